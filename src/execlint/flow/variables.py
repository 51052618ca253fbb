"""Which stores a read of a variable can see, across functions and through imports."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from execlint import ir
from execlint.flow.limits import LIMITS
from execlint.flow.objects import UNKNOWN, Alias, ProjectModule, Type, external
from execlint.ir import Instruction
from execlint.project.files import Project

BUILTIN_NAMES = frozenset(dir(builtins))
_IMPORTS_BY_NAME = ("import_module", "__import__")


class Definitions(NamedTuple):
    found: Sequence[Instruction]
    """Stores, parameters and phis."""
    is_certain: bool
    """False if the name may be unbound, and so be a builtin or come from a library's `*`."""


class Variables:
    def __init__(self, project: Project) -> None:
        self.project, self._query = project, project.store.query

    def definitions(self, load: ir.Load) -> Definitions:
        owner, variable = load.owner, load.variable
        if load.definition is None:
            before = load.body.start if load.body.is_declaration and load.scope is owner else None
            return self.visible(owner, variable, before)
        found = [] if ir.is_unbound(load.definition) else [load.definition]
        found += ir.stores_out_of_turn(owner, variable)
        if isinstance(owner, ir.Function) or variable != load.name:
            return Definitions(found, True)
        if not isinstance(owner, ir.Class):
            found += self._through_stars(owner, variable)
        may_matter = isinstance(owner, ir.Class) or variable in BUILTIN_NAMES or not found
        if not may_matter or not any(map(ir.is_unbound, merged(load.definition))):
            return Definitions(found, True)
        return self._beyond(owner, variable, found)

    def visible(self, scope: ir.Scope, variable: str, before: int | None = None) -> Definitions:
        """Return what code that runs later can see of a variable, or else code at an offset."""
        return self._query(self._visible, (scope, variable, before), Definitions((), False))

    def _visible(self, scope: ir.Scope, variable: str, before: int | None) -> Definitions:
        if isinstance(scope, ir.Namespace) and variable.isidentifier():
            stores, is_certain = self.own_stores(scope, variable, before)
            found: list[Instruction] = [*stores, *ir.stores_out_of_turn(scope, variable)]
            if not isinstance(scope, ir.Class):
                found += self._through_stars(scope, variable, stores if is_certain else ())
            if is_certain:
                return Definitions(found, True)
            return self._beyond(scope, variable, found)
        name = variable.partition("#")[0]
        named = (
            scope.body.named(name) if isinstance(scope, ir.Function) else ir.mentions(scope, name)
        )
        found = [one for one in named if _defines(one, scope, variable)]
        return Definitions([*found, *ir.stores_out_of_turn(scope, variable)], True)

    def _beyond(self, scope: ir.Scope, variable: str, found: list[Instruction]) -> Definitions:
        """A name that a class has not bound is looked up round it."""
        if scope.parent is None:
            return Definitions(found, False)
        outer = self.visible(scope.parent.owner_for_children(variable), variable)
        return Definitions([*found, *outer.found], outer.is_certain)

    def own_stores(
        self, scope: ir.Namespace, name: str, before: int | None = None
    ) -> tuple[list[ir.Store], bool]:
        """Return the stores that a module or class makes to a name, and whether one surely runs.

        A variable that is assigned again may be read in between. A definition or an import that
        is replaced is not.
        """
        found: list[ir.Store] = []
        is_certain = False
        for store in scope.stores(name):
            if before is not None and scope.file.span(store.node)[0] >= before:
                break
            if ir.is_unbound(store.value):
                is_certain = False
            elif store.block.is_reachable:
                if store.body.is_declaration or store.block.dominates(store.body.blocks[-1]):
                    found = [earlier for earlier in found if _may_be_read(scope, earlier, store)]
                    is_certain = True
                found.append(store)
        return found, is_certain

    def named(self, scope: ir.Scope, name: str) -> Definitions:
        """Return what a name would refer to in a scope once that has run, as in an annotation."""
        owner = scope if isinstance(scope, ir.Class) else scope.owner_for_children(name)
        return self.visible(owner, name)

    def module_named(self, importer: str, name: str) -> list[Type]:
        """Return the module that a file means by a dotted name, which may start with dots."""
        library = external(name)
        path = "" if library.name == "builtins" else self.project.module(importer, name)
        if name.startswith("."):
            return [ProjectModule(path) if path else UNKNOWN]
        if not path:
            return [library]
        # A folder with no `__init__.py` loses to an installed package of its name.
        return [ProjectModule(path), library if path.endswith("/") else Alias(name)]

    def modules_of(self, imported: ir.Import) -> list[Type]:
        return self.module_named(imported.path, imported.module)

    def starred(self, module: ir.Scope) -> list[Type]:
        """Return the modules of a module's `from ... import *` statements."""
        return [found for star in self._stars(module) for found in self.modules_of(star)]

    def may_be_starred_over(self, store: Instruction, load: ir.Load) -> bool:
        """Return whether a `from ... import *` of an unread module may come between the two."""
        module = store.scope
        if module.parent is not None or defined(store):
            return False
        start = ir.spot(store).span[0]
        end = ir.spot(load).span[0] if load.scope is module else module.end
        between = (star for star in self._stars(module) if start < ir.spot(star).span[0] < end)
        return any(ProjectModule not in map(type, self.modules_of(star)) for star in between)

    def _stars(self, module: ir.Scope) -> list[ir.Import]:
        assert isinstance(module, ir.Namespace)
        return self._query(ir.star_imports, (module,), [])

    def _through_stars(
        self, module: ir.Scope, name: str, own: Sequence[ir.Store] = ()
    ) -> list[ir.Store]:
        """Return what a module's `*` imports bind to a name, after its `own` stores."""
        found = []
        for star in self._stars(module):
            if not own or module.file.span(star.node) > module.file.span(own[0].node):
                found += self.exported(self.modules_of(star), name)
        return found

    def exported(self, modules: Iterable[Type], name: str) -> list[ir.Store]:
        """Return the stores to a name in those of some modules that are the project's."""
        paths = (module.path for module in modules if isinstance(module, ProjectModule))
        return [store for path in paths for store in self._query(self._exported, (path, name), [])]

    def _exported(self, path: str, name: str) -> list[ir.Store]:
        module = self.project.scope_at(path)
        if module is None:
            return []
        found = self.visible(module, name).found or self._lazily_exported(module, name)
        return [store for store in found if isinstance(store, ir.Store)]

    def _lazily_exported(self, module: ir.Namespace, name: str) -> Sequence[Instruction]:
        """Return what a module's `__getattr__` imports under a name."""
        hooks = [defined(store) for store in module.stores("__getattr__")]
        if not hooks or name.startswith("__"):
            return []
        for hook in hooks:
            if isinstance(hook, ir.Function) and name in hook.body.variables:
                return self.visible(hook, name).found
        is_listed = module.file.find_in_strings(name, module.start, module.end)
        if not is_listed or not any(map(module.file.mentions, _IMPORTS_BY_NAME)):
            return []
        # It imports by a table of names, so the modules below it that define the name are meant.
        folder = module.path.rpartition("/")[0]
        others = self.project.mentioning(module.path, name, LIMITS.users)
        below = [other for other in others if other.path.startswith(folder) and other is not module]
        stores = [
            store for other in below if name in other.defined_names for store in other.stores(name)
        ]
        return [store for store in stores if defined(store)]

    def through_imports(self, definitions: Iterable[Instruction]) -> list[Instruction]:
        """Return these, and those that they import, however many modules hand them on."""
        found = dict.fromkeys(one for definition in definitions for one in merged(definition))
        work = list(found)
        for store in work:
            if isinstance(store, ir.Store) and isinstance(store.value, ir.Import):
                imported = store.value
                stores = (
                    self.exported(self.modules_of(imported), imported.name) if imported.name else []
                )
                work += [other for other in stores if other not in found]
                found |= dict.fromkeys(stores)
        return list(found)


def merged(value: Instruction) -> Iterator[Instruction]:
    """Yield the values that a phi merges, through other phis. Any other value is its own."""
    seen = {value}
    work = [value]
    for current in work:
        if isinstance(current, ir.Phi):
            work += [other for other in dict.fromkeys(current.operands) if other not in seen]
            seen.update(current.operands)
        else:
            yield current


def defined(store: Instruction) -> ir.Function | ir.Class | None:
    """Return the function or class, if this is the store of a `def` or `class` statement."""
    value = store.value if isinstance(store, ir.Store) else None
    while isinstance(value, ir.Call) and value.is_decorator:
        value = value.arguments[0].value
    return value.defined if isinstance(value, ir.Define) and value.defined.store is store else None


def is_declared(store: ir.Store) -> bool:
    """Return whether it is the store of an import or a definition."""
    return isinstance(store.value, ir.Import) or defined(store) is not None


def _may_be_read(scope: ir.Namespace, store: ir.Store, replacing: ir.Store) -> bool:
    """Return whether other code can see what a store binds, before a later one replaces that."""
    if not is_declared(store):
        return True
    is_redefined = scope.parent is None and defined(store) and defined(replacing)
    return bool(is_redefined) and scope.has_between(store, replacing, "other")


def _defines(instruction: Instruction, scope: ir.Scope, variable: str) -> bool:
    if isinstance(instruction, ir.Store):
        is_own = instruction.owner is scope and instruction.variable == variable
        return is_own and instruction.block.is_reachable
    return isinstance(instruction, ir.Parameter) and instruction.name == variable
