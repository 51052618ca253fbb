"""What import statements bind."""

from __future__ import annotations

from collections.abc import Iterable

import libcst as cst

from execlint.flow.values import UNKNOWN, Alias, External, ProjectModule, Value
from execlint.project.files import Project
from execlint.syntax.module import Module
from execlint.syntax.nodes import dotted
from execlint.syntax.reaching import Binding
from execlint.syntax.scopes import Scopes

_BUILTINS = {"builtins", "__builtin__", "six.moves.builtins", "future.builtins"}


def external(name: str) -> External:
    """One name for the builtins, whichever way they are reached."""
    is_builtins = name in _BUILTINS or name.endswith(".__builtins__")
    return External("builtins" if is_builtins else name)


class Imports:
    def __init__(self, project: Project, scopes: Scopes) -> None:
        self.project, self.scopes, self.tree = project, scopes, project.tree

    def module_named(self, importer: Module, name: str) -> list[Value]:
        path = self.project.module(importer.path, name) if name not in _BUILTINS else ""
        if name.startswith("."):
            return [ProjectModule(path)] if path else [External(UNKNOWN)]
        # A folder with no `__init__.py` loses to an installed package of its name.
        if not path or path.endswith("/"):
            return [external(name), *([ProjectModule(path)] if path else [])]
        return [ProjectModule(path), Alias(name)]

    def source(self, alias: cst.ImportAlias) -> tuple[list[Value], str]:
        """The module that is imported, and the name that is taken from it, if any."""
        return self.project.store.query(self._source, (alias,), None)

    def _source(self, alias: cst.ImportAlias) -> tuple[list[Value], str]:
        statement, name = self.tree.parent(alias), dotted(alias.name)
        if isinstance(statement, cst.ImportFrom):
            return self._origin(statement), name
        name = name if alias.asname else name.partition(".")[0]
        return self.module_named(self.tree.module(alias), name), ""

    def _origin(self, statement: cst.ImportFrom) -> list[Value]:
        name = "." * len(statement.relative) + dotted(statement.module)
        return self.module_named(self.tree.module(statement), name)

    def starred(self, module: Module) -> list[Value]:
        """The modules of its `from ... import *` statements."""
        return self.project.store.query(self._starred, (module,), [])

    def _starred(self, module: Module) -> list[Value]:
        return [one for statement in module.star_imports() for one in self._origin(statement)]

    def exported(self, modules: Iterable[Value], name: str) -> list[Binding]:
        """The bindings of a name in those modules that are the project's."""
        paths = (one.path for one in modules if name and isinstance(one, ProjectModule))
        query = self.project.store.query
        return [one for path in paths for one in query(self._exported, (path, name), [])]

    def _exported(self, path: str, name: str) -> list[Binding]:
        """Its own, those that a `*` may put in their place, or those of a lazy `__getattr__`."""
        module = self.project.try_open(path)
        if module is None:
            return []
        own = list(self.scopes.final(module.root, name).bindings)
        if found := own + self.star_bindings(module, name, own):
            return found
        hooks = self.scopes.bindings(module.root, "__getattr__")
        return [one for hook in hooks for one in self.scopes.bindings(hook.owner, name)]

    def star_bindings(self, module: Module, name: str, own: Iterable[Binding]) -> list[Binding]:
        """What the module's `*` imports bind to a name after its `own` bindings."""
        since = min((self.tree.start(one.target) for one in own), default=-1)
        later = (one for one in module.star_imports() if self.tree.start(one) > since)
        return self.exported((one for statement in later for one in self._origin(statement)), name)

    def definitions(self, bindings: Iterable[Binding]) -> list[Binding]:
        """These, and the ones that they import, however many modules hand them on."""
        found = list(bindings)
        for binding in found:
            if isinstance(binding.owner, cst.ImportAlias):
                modules, name = self.source(binding.owner)
                found += [one for one in self.exported(modules, name) if one not in found]
        return found
