"""Collects the edits of one fix, and spells the names that it needs without a clash."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import libcst as cst

from execlint.advice.handlers import keeps_its_handler
from execlint.advice.preamble import place_for_import
from execlint.finding import Edit, Fix
from execlint.flow.imports import module_named, star_imports
from execlint.flow.semantics import Semantics
from execlint.flow.values import Alias, External, ProjectModule
from execlint.syntax import nodes
from execlint.syntax.mask import comments
from execlint.syntax.scopes import Binding


class Unfixable(Exception):
    """The rewrite would lose something, or change what valid input gives."""


class Draft:
    def __init__(self, semantics: Semantics, sink: cst.CSTNode) -> None:
        self._semantics, self._sink = semantics, sink
        self._tree, self._module = semantics.tree, semantics.tree.module(sink)
        self._edits: list[Edit] = []

    def fix(self, narrows: str) -> Fix:
        return Fix(tuple(dict.fromkeys(self._edits)), narrows)

    def replace(self, node: cst.BaseExpression, text: str) -> None:
        old = self._tree.text(node)
        if len(comments(old)) != len(comments(text)):
            raise Unfixable
        # Before Python 3.12, a field cannot hold its string's quotes; the old ones do fit.
        in_field = self._tree.enclosing(node, cst.FormattedString, cst.TemplatedString)
        if in_field and any(mark in text and mark not in old for mark in "\"'\\"):
            raise Unfixable
        field = self._tree.enclosing(node, cst.FormattedStringExpression)
        if field and field.equal:
            raise Unfixable
        self._edit(self._tree.start(node), self._tree.end(node), text)

    def raises(self, error: str, instead_of: str) -> None:
        """Code that handles the old error, as by keeping the raw text, must get the new one."""
        if not keeps_its_handler(self._tree, self._sink, instead_of, error):
            raise Unfixable

    def builtin(self, name: str) -> str:
        is_shadowed = self._visible(name) or self._is_starred(name)
        return self.imported("builtins", name) if is_shadowed else name

    def imported(self, module: str, member: str) -> str:
        """How to spell a member of a standard module at the sink, adding an import if need be."""
        found = module_named(self._semantics.project, self._module, module)
        if any(isinstance(one, Alias) for one in found):
            raise Unfixable
        for word, wanted, suffix in (
            (member, f"{module}.{member}", ""),
            (module, module, f".{member}"),
        ):
            for name in self._imported_names(word):
                if self._is_ready(name, wanted):
                    return name + suffix
        aliases = (module + ("", "_", f"_{number}")[min(number, 2)] for number in count())
        name = next(alias for alias in aliases if self._is_free(alias, module))
        if (place := place_for_import(self._module)) is None:
            raise Unfixable
        statement = f"import {module}" if name == module else f"import {module} as {name}"
        self._edit(place.offset, place.offset, f"{statement}\n{place.gap}")
        return f"{name}.{member}"

    def scopes(self) -> Iterator[cst.CSTNode]:
        """The sink's scope and those round it, innermost first."""
        scope = self._sink
        while not isinstance(scope, cst.Module):
            yield (scope := self._semantics.scopes.scope(scope))

    def _visible(self, word: str) -> list[Binding]:
        bindings = self._semantics.scopes.bindings
        return [one for scope in self.scopes() for one in bindings(scope, word)]

    def _imported_names(self, word: str) -> Iterator[str]:
        for name in self._module.names(word):
            if alias := self._tree.enclosing(name, cst.ImportAlias):
                yield nodes.last_name(alias.asname.name) if alias.asname else word

    def _imports(self, binding: Binding, wanted: str) -> bool:
        is_import = isinstance(binding.owner, cst.ImportAlias)
        return is_import and [*self._semantics.resolver.bound(binding)] == [External(wanted)]

    def _is_ready(self, name: str, wanted: str) -> bool:
        """Whether an import that has surely run before the sink gives `name` that meaning."""
        bindings, tree = self._visible(name), self._tree
        if not bindings or not all(self._imports(one, wanted) for one in bindings):
            return False
        scope_of = self._semantics.scopes.scope
        nearest = scope_of(bindings[0].owner)
        lines = (
            tree.parent(tree.parent(one.owner))
            for one in bindings
            if scope_of(one.owner) is nearest
        )
        return not isinstance(nearest, cst.ClassDef) and any(
            isinstance(line, cst.SimpleStatementLine)
            and tree.end(line) <= tree.start(self._sink)
            and tree.contains(tree.parent(line), self._sink)
            for line in lines
        )

    def _is_free(self, name: str, module: str) -> bool:
        """Whether a new import at the top would bind `name` at the sink, and disturb nothing."""
        scope_of = self._semantics.scopes.scope
        return not self._is_starred(name, module) and all(
            self._imports(one, module) and scope_of(one.owner) is self._module.root
            for one in self._visible(name)
        )

    def _is_starred(self, name: str, unless: str = "") -> bool:
        """Whether `import *` brings in the name from one of the project's modules."""
        return any(
            not self._imports(binding, unless)
            for sources in star_imports(self._semantics.project, self._module)
            for source in sources
            if isinstance(source, ProjectModule)
            for binding in self._semantics.resolver.exported(source.path, name)
        )

    def _edit(self, start: int, end: int, text: str) -> None:
        first, last = self._module.source.position(start), self._module.source.position(end)
        self._edits.append(Edit(first.line, first.column, last.line, last.column, text))
