"""Named places: finds by its name each read of a variable, and each access to an attribute."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Alias, External, Instance, ProjectModule, Type, is_vague
from execlint.flow.steps import Mark
from execlint.flow.types import Types
from execlint.flow.variables import defined, merged
from execlint.ir import Class, Instruction
from execlint.syntax import prefilters
from execlint.syntax.module import Prefilter
from execlint.syntax.skimming import aliases_of, may_be_imported, reflects

_BY_NAME_AT_RUN_TIME = ("sys.modules", "importlib.import_module", "builtins.__import__")


class Found(NamedTuple):
    places: dict[Instruction, int]
    """Each with `Mark.GUESS`, if it is not sure that this is the variable or attribute meant."""
    is_complete: bool
    """False if some were left out: past a limit, or on objects whose class is not known."""


_UNFINISHED = Found({}, False)


class Places:
    def __init__(self, types: Types) -> None:
        self.types, self.classes, self.variables = types, types.classes, types.variables
        self.project, self._query = types.project, types.project.store.query

    # Variables.

    def readers(
        self,
        store: ir.Store | ir.Parameter,
        wanted: Prefilter | None = None,
        elsewhere: Prefilter | None = None,
    ) -> Found:
        """Return the reads that see a store, besides those that use it in SSA.

        `wanted` narrows the places that are looked at, and `elsewhere` those in other modules.
        """
        owner = store.owner if isinstance(store, ir.Store) else store.scope
        if isinstance(owner, ir.Function) and not owner.body.has_deferred_code:
            return Found({}, True)
        return self._query(self._readers, (store, owner, wanted, elsewhere), _UNFINISHED)

    def _readers(
        self,
        store: Instruction,
        owner: ir.Scope,
        wanted: Prefilter | None,
        elsewhere: Prefilter | None,
    ) -> Found:
        loads = self._query(self._late_loads, (owner, store.name, wanted), [])
        if isinstance(owner, ir.Namespace) and store.body.is_declaration:
            named = owner.script.named(store.name) if owner.script_mentions(store.name) else ()
            loads = [*loads, *(load for load in named if isinstance(load, ir.Load))]
        own: dict[Instruction, int] = dict.fromkeys(
            (load for load in loads if store in self._seen_by(load)), 0
        )
        if not isinstance(store, ir.Store) or owner.parent is not None:
            return Found(own, True)
        # Other modules import a library's module for themselves.
        is_module = isinstance(store.value, ir.Import) and not store.value.name
        if is_module and all(isinstance(one, External) for one in self.types.of(store.value)):
            return Found(own, True)
        others = _bounded((read, 0) for read in self._imported(store, elsewhere or wanted))
        return Found(own | others.places, others.is_complete)

    def _late_loads(self, owner: ir.Scope, name: str, wanted: Prefilter | None) -> list[ir.Load]:
        named = ir.mentions(owner, name, wanted or prefilters.may_be_read)
        loads = (load for load in named if isinstance(load, ir.Load))
        return [
            one for one in loads if not one.definition or one.is_shared or one.owner is not owner
        ]

    def _seen_by(self, load: ir.Load) -> list[Instruction]:
        return [one for found in self.variables.definitions(load).found for one in merged(found)]

    def _imported(self, store: ir.Store, wanted: Prefilter | None) -> Iterator[Instruction]:
        exports = [(store.path, store.name)]
        for path, name in exports:
            for module in self.project.importers(path, name):
                for alias in self._query(aliases_of, (module.file, name), []):
                    if (module.path, alias) not in exports:
                        exports.append((module.path, alias))
                        yield from self._reading(module, alias, store, wanted)
                yield from self._reading(module, name, store, wanted)

    def _reading(
        self, module: ir.Scope, name: str, store: ir.Store, wanted: Prefilter | None
    ) -> list[Instruction]:
        return self._query(self._reads_by_store, (module, name, wanted), {}).get(store, [])

    def _reads_by_store(
        self, module: ir.Scope, name: str, wanted: Prefilter | None
    ) -> dict[Instruction, list[Instruction]]:
        """Return a module's reads of an imported name, by each store that they can see."""
        variables, imports = self.variables, self.project.index.files[module.path]
        prefilter = may_be_imported(imports, wanted or prefilters.may_be_read)
        found: dict[Instruction, list[Instruction]] = {}
        for read in ir.mentions(module, name, prefilter):
            seen: Iterable[Instruction] = ()
            if isinstance(read, ir.GetAttribute):
                seen = variables.exported(self.types.of(read.holder), name)
            elif isinstance(read, ir.Load):
                seen = variables.definitions(read).found
            for store in variables.through_imports(seen):
                found.setdefault(store, []).append(read)
        return found

    def global_stores(self, module: ir.Scope, name: str) -> Found:
        """Return each `module.name = ...`."""
        return self._query(self._global_stores, (module, name), _UNFINISHED)

    def _global_stores(self, module: ir.Scope, name: str) -> Found:
        found: dict[Instruction, int] = {}
        for user in dict.fromkeys([module, *self.project.importers(module.path, name)]):
            for store in ir.mentions(user, name, prefilters.is_foreign_store):
                holders = self.types.of(store.holder) if isinstance(store, ir.SetAttribute) else ()
                if ProjectModule(module.path) in holders:
                    found[store] = 0
                elif any(map(_is_any_module, holders)):
                    found[store] = Mark.DOUBT
        return Found(found, True)

    def module_values(self, module: ir.Scope) -> list[Instruction]:
        """Return the places where a module is taken as a value: imports, `globals()` and so on."""
        return self._query(self._module_values, (module,), [])

    def _module_values(self, module: ir.Scope) -> list[Instruction]:
        word = self.project.dotted_names(module.path)[0].rpartition(".")[2]
        candidates: list[Instruction] = [*ir.calls_named(module, "globals")]
        for table in ir.mentions(module, "modules"):
            candidates += table.users
        for user in self.project.importers(module.path, word):
            for body in ir.bodies_mentioning(user, word, prefilters.is_bare):
                candidates += [one for one in body.named(word) if isinstance(one, ir.GetAttribute)]
                imports = (one for one in body.instructions if isinstance(one, ir.Import))
                candidates += [
                    one for one in imports if word in (one.name, one.module.split(".")[-1])
                ]
            for name in ("import_module", "__import__"):
                candidates += ir.calls_named(user, name)
        found = [one for one in candidates if ProjectModule(module.path) in self.types.of(one)]
        own = (call for name in ("locals", "vars") for call in ir.calls_named(module, name))
        return found + [call for call in own if call.scope is module and not call.arguments]

    # Classes.

    def subclasses(self, cls: Class) -> list[Class]:
        """Return them, direct or not. A list longer than the limit has been cut short."""
        return self._query(self._subclasses, (cls,), [])

    def _subclasses(self, cls: Class) -> list[Class]:
        found = [cls]
        for base in found:
            if len(found) > LIMITS.subclasses + 1:
                break
            found += [
                child for child in self._query(self._children, (base,), []) if child not in found
            ]
        return found[1:]

    def _children(self, base: Class) -> list[Class]:
        if base.store is None:
            return []
        reads = [
            *ir.copies_of(base.store),
            *self.readers(base.store, prefilters.may_be_base).places,
        ]
        reads += [user for read in reads for user in read.users if isinstance(user, ir.GetItem)]
        users = (user for read in reads for user in read.users if isinstance(user, ir.Define))
        heirs = (user.defined for user in users if isinstance(user.defined, Class))
        return [heir for heir in dict.fromkeys(heirs) if base in self.classes.lineage(heir)[1:]]

    def constructions(self, cls: Class) -> list[ir.Call]:
        """Return the first few calls that name a class, in its own module and then in others."""
        return self._query(self._constructions, (cls,), [])

    def _constructions(self, cls: Class) -> list[ir.Call]:
        found = []
        for module in (cls.module, *self.project.importers(cls.path, cls.name)):
            for callee in ir.mentions(module, cls.name, prefilters.is_called):
                if (call := ir.call_of(callee)) and cls in self.types.of(callee):
                    found.append(call)
            if len(found) >= LIMITS.constructions:
                break
        return found[: LIMITS.constructions]

    def listings(self, cls: Class) -> list[ir.Call]:
        """Return each call of `__subclasses__` that may list a class."""
        bases = self.classes.lineage(cls)[1:]
        most = LIMITS.rare_modules
        modules = self.project.with_member(cls.path, "__subclasses__", most) if bases else []
        calls = (call for module in modules for call in ir.calls_named(module, "__subclasses__"))
        return [
            call
            for call in calls
            if call.receiver and any(one in bases for one in self.types.of(call.receiver))
        ]

    def family(self, cls: Class) -> list[Class]:
        """Return the classes that an instance of this one, or of a subclass, also belongs to."""
        kinds = (cls, *self.subclasses(cls))
        return list(dict.fromkeys(one for kind in kinds for one in self.classes.lineage(kind)))

    def definers(self, near: ir.Scope, name: str) -> list[Class]:
        """Return the classes, in the package of a scope, with a method of this name."""
        return self._query(self._definers, (near.module, name), [])

    def _definers(self, home: ir.Scope, name: str) -> list[Class]:
        modules = dict.fromkeys([home, *self.project.with_member(home.path, name, LIMITS.users)])
        stores = (
            one for module in modules for one in ir.mentions(module, name, prefilters.is_definition)
        )
        methods = (method for method in map(defined, stores) if isinstance(method, ir.Function))
        return list(dict.fromkeys(method.owner for method in methods if method.owner))

    def guessed_definers(self, near: ir.Scope, name: str) -> list[Class]:
        """Return the same if the name is rare enough to guess an object's class by, else none."""
        if spelling("common-method").match(name):
            return []
        definers = self.definers(near, name)
        if not self._are_few(definers):
            # Namesakes in other files must not undo a guess that the file supports by itself.
            definers = [cls for cls in definers if cls.path == near.path]
        return definers if self._are_few(definers) else []

    def _are_few(self, classes: list[Class]) -> bool:
        return len({self.classes.lineage(cls)[-1] for cls in classes}) <= LIMITS.rare_definitions

    # Attributes.

    def reads(self, cls: Class, name: str, elsewhere: Prefilter | None = None) -> Found:
        """Return each `x.name` where `x` may be the class or an instance of it."""
        return self._query(self._accesses, (cls, name, ir.GetAttribute, elsewhere), _UNFINISHED)

    def stores(self, cls: Class, name: str) -> Found:
        """Return each `x.name = ...` of that kind, other than those on a method's own `self`."""
        return self._query(self._accesses, (cls, name, ir.SetAttribute, None), _UNFINISHED)

    def _accesses(
        self, cls: Class, name: str, kind: type[Instruction], elsewhere: Prefilter | None
    ) -> Found:
        is_store = kind is ir.SetAttribute
        usual = prefilters.is_foreign_store if is_store else prefilters.is_attribute
        homes = {one.module for one in self.classes.lineage(cls)}
        is_method = self.classes.method(cls, name) is not None
        modules, is_everywhere = self._modules_for(cls, name, is_method and not elsewhere)
        has_open = False

        def judged() -> Iterator[tuple[Instruction, int | None]]:
            nonlocal has_open
            for module in modules:
                prefilter = elsewhere if elsewhere and module not in homes else usual
                for access in ir.mentions(module, name, prefilter):
                    holder = access.operands[0] if isinstance(access, kind) else None
                    if holder and not (is_store and self.classes.self_class(holder)):
                        marks = self.sureness(cls, name, holder)
                        has_open |= marks == Mark.DOUBT
                        yield access, None if marks == Mark.DOUBT else marks

        found = _bounded(judged())
        return Found(found.places, found.is_complete and is_everywhere and not has_open)

    def chained(self, near: ir.Scope, field: str, name: str) -> list[ir.GetAttribute]:
        """Return each `x.field.name` in a package, where the class of `x.field` is not known."""
        found = []
        for module in self.project.with_member(near.path, field, LIMITS.users):
            for holder in ir.mentions(module, field, prefilters.followed_by(name)):
                if isinstance(holder, ir.GetAttribute) and self.is_open(self.types.of(holder)):
                    found += [one for one in holder.users if isinstance(one, ir.GetAttribute)]
        return [read for read in found if read.name == name]

    def _modules_for(self, cls: Class, name: str, is_wide: bool) -> tuple[list[ir.Scope], bool]:
        """Return where to look for an attribute, and whether that is all of the package.

        A common name is looked for where the class is imported; with `is_wide`, also where a
        subclass, an instance or a factory is.
        """
        project, lineage = self.project, self.classes.lineage(cls)
        others = project.with_member(cls.path, name, LIMITS.rare_modules + 1)
        is_rare = len(others) <= LIMITS.rare_modules
        modules = [one.module for one in lineage]
        for one in lineage:
            if one is cls or one.stores(name):
                top = one.qualified_name.partition(".")[0]
                find = project.sharers if is_wide and not is_rare else project.importers
                modules += find(one.path, top)
        return list(dict.fromkeys([*modules, *(others if is_rare else ())])), is_rare

    def anywhere(self, near: ir.Scope, name: str, kind: type[Instruction]) -> list[Instruction]:
        """Return the accesses to a rare attribute on objects whose class is not known."""
        return self._query(self._anywhere, (near.module, name, kind), [])

    def _anywhere(self, home: ir.Scope, name: str, kind: type[Instruction]) -> list[Instruction]:
        if spelling("common-method").match(name):
            return []
        modules = self.project.with_member(home.path, name, LIMITS.rare_modules + 1)
        if len(modules) > LIMITS.rare_modules:
            return []
        prefilter = (
            prefilters.is_stored_attribute if kind is ir.SetAttribute else prefilters.is_attribute
        )
        named = (one for module in modules for one in ir.mentions(module, name, prefilter))
        return [one for one in named if isinstance(one, kind)]

    def assignments(self, near: ir.Scope, name: str) -> list[ir.SetAttribute]:
        """Return each assignment to an attribute of some name, in the package of a scope."""
        return self._query(self._assignments, (near.module, name), [])

    def _assignments(self, home: ir.Scope, name: str) -> list[ir.SetAttribute]:
        modules = self.project.mentioning(home.path, name, len(self.project.index.files))
        named = (
            one
            for module in modules
            for one in ir.mentions(module, name, prefilters.is_stored_attribute)
        )
        return [one for one in named if isinstance(one, ir.SetAttribute)]

    def stores_on_unknown(self, cls: Class, name: str) -> list[Instruction]:
        """Return what is assigned to an attribute of this name on objects of unknown class."""
        return self._query(self._stores_on_unknown, (cls.module, name), [])

    def _stores_on_unknown(self, home: ir.Scope, name: str) -> list[Instruction]:
        pairs: list[tuple[Instruction, Instruction]] = []
        for module in self.project.mentioning(home.path, name, len(self.project.index.files)):
            stores = ir.mentions(module, name, prefilters.is_foreign_store)
            pairs += [(one.holder, one) for one in stores if isinstance(one, ir.SetAttribute)]
            literals = (
                ir.literals(module, name, is_whole=True) if module.file.mentions("setattr") else []
            )
            for call in filter(None, map(ir.call_given, literals)):
                if call.called_name == "setattr" and len(call.positional) == 3:
                    pairs.append((call.positional[0], call.positional[2]))
        return [stored for holder, stored in pairs if self.is_open(self.types.of(holder))]

    def reflections(
        self, cls: Class, word: str, name: str, is_wide: bool = True
    ) -> list[Instruction]:
        """Return each `getattr`, `setattr`, `vars` or `__dict__` that may reach an attribute."""
        computed = self._query(self._reflections, (cls, word, "", is_wide), [])
        return (
            computed + self._reflections(cls, word, name, is_wide) if "attr" in word else computed
        )

    def _reflections(self, cls: Class, word: str, literal: str, is_wide: bool) -> list[Instruction]:
        """Return those that spell out the name `literal`, or else those that work a name out."""
        top = cls.qualified_name.partition(".")[0]
        lineage = self.classes.lineage(cls)
        importers = self.project.importers(cls.path, top)[: LIMITS.users] if is_wide else []
        users = dict.fromkeys([cls.module, *importers])
        found = []
        for scope in (*lineage, *users):
            if literal and not scope.file.mentions(literal):
                continue
            prefilter = reflects(scope.file, literal, "" if scope in lineage else top)
            for named in ir.mentions(scope, word, prefilter):
                access = named if word == "__dict__" else ir.call_of(named)
                holder = _reflected_holder(access)
                holders = self.types.of(holder) if holder else ()
                if access and any(self.may_be(cls, "", one) for one in holders):
                    found.append(access)
        return list(dict.fromkeys(found))

    def sureness(self, cls: Class, name: str, holder: Instruction) -> int | None:
        """Return the marks of taking `holder.name` for the class's, or None if it is not."""
        holders = self.types.of(holder)
        if any(self.may_be(cls, name, found) for found in holders):
            return 0
        if not self.is_open(holders):
            return None
        return Mark.GUESS if self._is_rare(cls, name, holder) else Mark.DOUBT

    def is_open(self, found: Iterable[Type]) -> bool:
        """Return whether a value may come from somewhere unknown."""
        known = [one for one in found if not isinstance(one, Alias)]
        bases = (self.classes.outside_bases(one.of) for one in known if isinstance(one, Instance))
        is_protocol = any(base.name.endswith(".Protocol") for names in bases for base in names)
        return not known or is_protocol or any(map(is_vague, known))

    def may_be(self, cls: Class, name: str, found: Type) -> bool:
        """Return whether a thing may be the class or an instance, and have the class's `name`."""
        if not isinstance(found, Instance | Class):
            return False
        classes, other = self.classes, found.of if isinstance(found, Instance) else found
        if cls in classes.lineage(other):
            method = classes.method(cls, name) if name else None
            return method is None or classes.method(other, name) is method
        is_general = isinstance(found, Instance) and not found.is_exact
        if not is_general or other in classes.lineage(cls):
            return is_general
        # A mixin shares its instances with the class.
        is_other = bool(name and classes.method(other, name)) or not self.subclasses(other)
        return not is_other and other in self.family(cls)

    def _is_rare(self, cls: Class, name: str, holder: Instruction) -> bool:
        """Return whether few classes but this one's family have a method of the name.

        For an object in the class's own file, only the classes there count.
        """
        if spelling("common-method").match(name):
            return False
        family = self.classes.lineage(cls)
        others = [
            one for one in self.definers(cls, name) if self.classes.lineage(one)[-1] not in family
        ]
        if holder.path == cls.path:
            others = [one for one in others if one.path == cls.path]
        return self._are_few(others)


def _bounded(found: Iterable[tuple[Instruction, int | None]]) -> Found:
    kept: dict[Instruction, int] = {}
    users: set[ir.Scope] = set()
    for instruction, marks in found:
        users.add(instruction.scope)
        if len(users) > LIMITS.users:
            return Found(kept, False)
        if marks is not None:
            kept[instruction] = marks
    return Found(kept, True)


def _is_any_module(found: Type) -> bool:
    return isinstance(found, External) and found.name.startswith(_BY_NAME_AT_RUN_TIME)


def _reflected_holder(access: Instruction | None) -> Instruction | None:
    if isinstance(access, ir.Call):
        is_method = access.called_name == "__setattr__" and len(access.arguments) == 2
        return access.receiver if is_method else access.argument(0)
    return access.holder if isinstance(access, ir.GetAttribute | ir.SetAttribute) else None
