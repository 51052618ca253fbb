"""What a value refers to, as far as can be told without asking who calls a function.

The searches ask this at every call and attribute, so it must be quick and must not start one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from execlint import ir
from execlint.catalog.models import Model
from execlint.catalog.moves import move_model
from execlint.flow.calls import Result, Site, direct, spelt
from execlint.flow.classes import Classes
from execlint.flow.edges import Move, moves
from execlint.flow.library import LibraryCall
from execlint.flow.limits import LIMITS
from execlint.flow.objects import (
    UNKNOWN,
    Alias,
    External,
    Instance,
    Method,
    ProjectModule,
    Type,
    external,
    function_of,
    is_unknown,
    is_vague,
)
from execlint.flow.paths import EACH, Field, Item, Path, Selector, Slot
from execlint.flow.variables import BUILTIN_NAMES, Variables, defined, merged
from execlint.ir import Class, Function, Hint, Instruction

_LONGEST_NAME = 200
"""Longer names keep their two ends, which is all that a model looks at."""
_NAMESPACES = {"builtins", "builtins.__dict__"}
_IMPORTERS = {"builtins.__import__", "importlib.import_module", "pytest.importorskip"}
_UNIONS = {"Optional", "Union", "Annotated", "Final", "ClassVar"}
_VAGUE_HINTS = ("typing.", "typing_extensions.", "collections.abc.", "builtins.object")
_UNBOUND_METHOD = re.compile(r"builtins\.(?:dict|list|set|type\(\))\.")
STRING = External("builtins.str()")


class Types:
    def __init__(self, variables: Variables) -> None:
        self.variables, self.project = variables, variables.project
        self.classes = Classes(variables, self.of)
        self._query = self.project.store.query

    def of(self, value: Instruction, path: Path = ()) -> tuple[Type, ...]:
        """Return what a value, or a part of it, may refer to. The clearest come first."""
        if len(path) > LIMITS.nesting:
            return (UNKNOWN,)
        return self._query(self._of, (value, path), ())

    def _of(self, value: Instruction, path: Path) -> tuple[Type, ...]:
        found = _clearest(self._evaluate(value, path))
        if not isinstance(value, ir.Load | ir.GetAttribute | ir.Parameter):
            return found
        if any(map(is_unknown, found)) or (not path and all(map(is_vague, found))):
            # Some models know a library's object only by what it is usually called.
            return _clearest([*found, *self.parts([external(f"?.{value.name}")], path)])
        return found

    def _evaluate(self, value: Instruction, path: Path) -> Iterable[Type]:
        if isinstance(value, ir.Load):
            return self._of_variable(value, path)
        if isinstance(value, ir.GetAttribute):
            return self.parts(self.of(value.holder), (Field(value.name), *path))
        if isinstance(value, ir.Call):
            return self._of_call(value, path)
        if isinstance(value, ir.Store):
            return self._of_store(value, path)
        if isinstance(value, ir.Parameter):
            return self._of_parameter(value, path)
        if isinstance(value, ir.Import):
            member = (Field(value.name),) if value.name else ()
            return self.parts(self.variables.modules_of(value), (*member, *path))
        if isinstance(value, ir.Define):
            return self.parts([value.defined], path)
        if isinstance(value, ir.Phi):
            return self._of_phi(value, path)
        if isinstance(value, ir.Format) or ir.text_of(value) is not None:
            return self.parts([STRING], path)
        if isinstance(value, ir.Build) and not path:
            return [value]
        if isinstance(value, ir.Operator):
            return self._of_operator(value, path)
        if isinstance(value, ir.GetItem) and (same := self._subscripted(value)):
            return self.parts(same, path)
        if isinstance(value, ir.Opaque | ir.Exit):
            return [UNKNOWN]
        return self._moved(moves(value), value, path)

    def _of_phi(self, phi: ir.Phi, path: Path) -> list[Type]:
        values = list(islice(merged(phi), LIMITS.merges))
        found = [kind for value in values for kind in self.of(value, path)]
        return found if len(values) < LIMITS.merges else [*found, UNKNOWN]

    def _moved(self, known: list[Move], target: Instruction, path: Path) -> Iterator[Type]:
        for move in known:
            if move.target is target and not move.marks:
                part = move.backwards(path)
                if part is not None:
                    yield from self.of(move.source, part)

    def _of_variable(self, load: ir.Load, path: Path) -> list[Type]:
        definitions, is_certain = self.variables.definitions(load)
        found = [one for definition in definitions for one in self.of(definition, path)]
        if not is_certain:
            found += self.parts(self._undefined(load.owner.module, load.name), path)
        return found

    def _undefined(self, module: ir.Scope, name: str) -> Iterator[Type]:
        """Yield what a name is, if a module does not bind it itself."""
        starred = self.variables.starred(module)
        libraries = [one for one in starred if isinstance(one, External) and not one.is_unknown]
        yield from self.parts(libraries, (Field(name),))
        if name == "__builtins__":
            yield External("builtins")
        elif name in BUILTIN_NAMES and not self.variables.exported(starred, name):
            yield External(f"builtins.{name}")

    def _of_store(self, store: ir.Store | ir.SetAttribute, path: Path) -> list[Type]:
        if definition := defined(store):
            return list(self.parts([definition], path))
        found = [*self.of(store.value, path), *self.hinted(store.hint, store.scope, path)]
        # `X = wrap(X)` is a decorator written out.
        inner: Instruction | None = store.value
        while isinstance(inner, ir.Call):
            inner = inner.argument(0)
        if inner and inner is not store.value and inner.name == store.name:
            wrapped = [one for one in self.of(inner) if isinstance(one, Class | Function)]
            found += self.parts(wrapped, path)
        return found

    def _of_parameter(self, parameter: ir.Parameter, path: Path) -> Iterable[Type]:
        function = parameter.scope
        assert isinstance(function, Function)
        if function.receiver is parameter and (owner := function.owner):
            return self.parts([owner if function.takes_class else Instance(owner)], path)
        hinted = [] if parameter.star else list(self.hinted(parameter.hint, function.parent, path))
        found = hinted or list(self.parts([UNKNOWN], path))
        if isinstance(parameter.default, ir.Load | ir.GetAttribute | ir.Define):
            found += self.of(parameter.default, path)
        return found

    def _of_operator(self, operator: ir.Operator, path: Path) -> Iterable[Type]:
        if operator.symbol == "enter":
            managers = self.of(operator.inputs[0])
            found: list[Type] = []
            for manager in managers:
                if method := self.enter_method(manager, operator):
                    found += self.result(method, Site(operator, is_bound=True), path)
                else:
                    found += self.parts([manager], path)
            return found
        if operator.symbol == "await" or (path and type(path[0]) in (Item, Slot)):
            return self._moved(moves(operator), operator, path)
        if operator.symbol == "catch":
            return [UNKNOWN]
        # Paths, data frames and chains stay what they are under an operator.
        sides = operator.inputs if operator.symbol == "|" else operator.inputs[:1]
        is_arithmetic = operator.symbol in ("+", "-", "*", "/", "%", "|", "&", "@")
        kept = [one for side in sides if is_arithmetic for one in self.of(side)]
        return self.parts([one for one in kept if isinstance(one, External | ir.Build)], path)

    def enter_method(self, manager: Type, enter: ir.Operator) -> Function | None:
        """Return the project's method that says what `with` binds for an object."""
        if not isinstance(manager, Instance):
            return None
        return self.classes.method(manager.of, "__aenter__" if enter.is_async else "__enter__")

    def _subscripted(self, item: ir.GetItem) -> list[Type]:
        """Return what `Generic[T]` or `sys.modules[__name__]` is, which is no item of anything."""
        holders = self.of(item.holder)
        if item.key.name == "__name__" and External("sys.modules") in holders:
            return [ProjectModule(item.path)]
        looks_like_class = item.holder.name[:1].isupper() and not item.holder.name.isupper()
        is_generic = looks_like_class and ir.call_of(item) is not None
        return list(holders) if is_generic else []

    def _of_call(self, call: ir.Call, path: Path) -> list[Type]:
        found: list[Type] = []
        site = direct(call)
        for callee in self.of(call.callee) or (UNKNOWN,):
            if function := function_of(callee):
                bound = site._replace(is_bound=isinstance(callee, Method))
                found += self.result(function, bound, path)
            elif isinstance(callee, External) and (same := self._reflected(callee.name, call)):
                found += self.parts(same, path)
            else:
                found += self.parts([callee], (Result(site), *path))
        library = self.library_call(call)
        if library is None:
            return found
        moved = list(self._moved(library.moves, call, path))
        callback = library.callback(None)
        if callback and (stored := library.callback_result) is not None:
            called = Move(callback[0], (Result(callback[1]),), call, stored)
            moved += self._moved([called], call, path)
        is_other_spelling = moved and not library.makes_container and not call.receiver
        return moved if is_other_spelling else moved + found

    def result(self, function: Function, site: Site, path: Path) -> list[Type]:
        """Return what a call of a function gives: its summary, with the arguments filled in."""
        found, parameters = self._query(self._summary, (function, path), ((UNKNOWN,), ()))
        given = (one for parameter in parameters for one in site.given_to(function, parameter))
        return [*found, *(one for value, part in given for one in self.of(value, (*part, *path)))]

    def _summary(
        self, function: Function, path: Path
    ) -> tuple[tuple[Type, ...], tuple[ir.Parameter, ...]]:
        """Return what a function makes its result of, and the parameters that it returns."""
        promised = tuple(self.hinted(function.returns, function.parent, path))
        if not all(map(is_vague, self.hinted(function.returns, function.parent, ()))):
            return promised, ()
        if function.is_generator and not function.is_context_manager:
            if not path or type(path[0]) is not Slot:
                return (UNKNOWN,), ()
            path = path[1:]
        kind = "yield" if function.is_generator else "return"
        results = [one.value for one in function.exits if one.kind == kind and one.value]
        found, parameters = [*promised], []
        for source in (one for result in results for one in merged(ir.source_of(result))):
            if isinstance(source, ir.Parameter) and source is not function.receiver:
                parameters += [] if source.star else [source]
                found += self.hinted(source.hint, function.parent, path)
            else:
                found += self.of(source, path)
        return _clearest(found), tuple(parameters)

    def _reflected(self, callee: str, call: ir.Call) -> list[Type]:
        """Return the result of a call that is another spelling of a name."""
        first = call.argument(0)
        if callee == "builtins.super":
            return self._above(call)
        if callee == "builtins.globals":
            return [ProjectModule(call.path)]
        if first is None:
            return []
        if callee in _IMPORTERS and isinstance(name := self.key(first), str):
            return self.variables.module_named(call.path, name)
        if callee == "builtins.getattr" and (key := self.key(call.argument(1))):
            return list(self.parts(self.of(first), (Field(key),)))
        if callee == "builtins.vars":
            return list(self.parts(self.of(first), (Field("__dict__"),)))
        if callee == "builtins.type" and len(call.arguments) == 1:
            return [one.of for one in self.of(first) if isinstance(one, Instance)]
        if callee.removesuffix(".get") in _NAMESPACES:
            return [_library_part(External("builtins"), Item(self.key(first)))]
        return []

    def _above(self, call: ir.Call) -> list[Type]:
        owner = next((one for one in call.scope.outwards() if isinstance(one, Class)), None)
        if owner is None:
            return []
        if bases := self.classes.bases(owner):
            return [Instance(base, is_exact=True) for base in bases]
        return [type(base)(f"{base.name}()") for base in self.classes.outside_bases(owner)]

    def key(self, value: Instruction | None) -> str | int | None:
        """Return a literal that picks an item, or that of a variable which is given only one."""
        source = ir.source_of(value) if value else None
        if isinstance(source, ir.Load):
            definitions = self.variables.definitions(source).found
            source = definitions[0] if len(definitions) == 1 else None
        return ir.key_of(source)

    def hinted(self, hint: Hint | None, scope: ir.Scope, path: Path = ()) -> Iterator[Type]:
        """Yield what an annotation promises of a value, or of a part of it."""
        if hint is None or not hint.name:
            return
        wrapper, inner = hint.last_name, hint.arguments
        if inner and wrapper in _UNIONS:
            for option in inner:
                yield from self.hinted(option, scope, path)
        elif inner and wrapper.lower() == "type":
            yield from self.parts(self._named(inner[0].name, scope), path)
        elif inner and path and type(path[0]) in (Item, Slot):
            yield from self.hinted(_item_hint(hint, path[0]), scope, path[1:])
        else:
            for found in self._named(hint.name, scope):
                if isinstance(found, Class):
                    yield from self.parts([Instance(found)], path)
                elif isinstance(found, External | Alias) and not found.name.startswith(
                    _VAGUE_HINTS
                ):
                    yield from self.parts([type(found)(f"{found.name}()")], path)

    def _named(self, name: str, scope: ir.Scope) -> list[Type]:
        first, *rest = name.split(".")
        if not first.isidentifier() or first == "None":
            return []
        definitions, is_certain = self.variables.named(scope, first)
        found = [one for definition in definitions for one in self.of(definition)]
        if not is_certain:
            found += self._undefined(scope.module, first)
        return list(self.parts(found or [external(f"?.{first}")], tuple(map(Field, rest))))

    def parts(self, wholes: Iterable[Type], path: Path) -> Iterator[Type]:
        """Yield what a part of each of some things may be."""
        for whole in wholes:
            if not path:
                yield whole
            elif isinstance(whole, External | Alias):
                library: External | Alias = whole
                for selector in path:
                    library = _library_part(library, selector)
                yield library
            elif isinstance(whole, ir.Build):
                yield from self.of(whole, path)
            elif len(path) <= LIMITS.nesting:
                yield from self._query(self._part, (whole, path), ())

    def _part(self, whole: Type, path: Path) -> tuple[Type, ...]:
        first, rest = path[0], path[1:]
        if isinstance(whole, ProjectModule):
            if first is Field("__dict__"):
                return tuple(self.parts([whole], rest))
            is_named = isinstance(first.key, str) and type(first) in (Field, Item)
            return _clearest(
                self._of_module(whole, str(first.key), rest) if is_named else [UNKNOWN]
            )
        if function := function_of(whole):
            if not isinstance(first, Result):
                return tuple(self.parts([UNKNOWN], path))
            site = first.site._replace(is_bound=isinstance(whole, Method))
            return _clearest(self.result(function, site, rest))
        if isinstance(whole, Class) and isinstance(first, Result):
            return tuple(self.parts([Instance(whole, is_exact=True)], rest))
        assert isinstance(whole, Class | Instance)
        if isinstance(whole, Instance) and first is Field("__class__"):
            return tuple(self.parts([whole.of], rest))
        return _clearest(self._of_member(whole, path))

    def _of_module(self, module: ProjectModule, name: str, path: Path) -> Iterator[Type]:
        stores = self.variables.exported([module], name)
        found = [one for store in stores for one in self.of(store, path)]
        yield from found
        if not found and (below := self.project.submodule(module.path, name)):
            yield from self.parts([ProjectModule(below)], path)
        elif not stores and (scope := self.project.scope_at(module.path)):
            yield from self.parts(self._undefined(scope, name), path)

    def _of_member(self, whole: Class | Instance, path: Path) -> Iterator[Type]:
        cls, first = whole if isinstance(whole, Class) else whole.of, path[0]
        lineage = self.classes.lineage(cls)
        if isinstance(first, Field):
            name, rest = first.name, path[1:]
        elif isinstance(first, Result):
            name, rest = "__call__", path
        else:
            name, rest = "__getitem__", (Result(Site(cls.define)), *path[1:])
        stores = [] if first is EACH else self.classes.attribute(lineage, name)
        for store in stores:
            function = defined(store)
            if isinstance(function, Function):
                yield from self._of_method(function, isinstance(whole, Class), rest)
            else:
                yield from self._of_store(store, rest)
        hints = [(hint, owner) for owner in lineage if (hint := owner.hint(name))]
        for hint, owner in hints:
            yield from list(self.hinted(hint, owner.parent, rest)) or self.parts([UNKNOWN], rest)
        if not stores and not hints:
            suffix = "" if isinstance(whole, Class) else "()"
            bases = [type(base)(base.name + suffix) for base in self.classes.outside_bases(cls)]
            yield from self.parts(bases, path)

    def _of_method(self, function: Function, on_class: bool, path: Path) -> Iterable[Type]:
        if function.is_property:
            return self.result(function, Site(function.define, is_bound=True), path)
        if {"setter", "deleter"} & {*function.decorator_names}:
            return []
        return self.parts([Method(function) if function.binds(on_class) else function], path)

    def names(self, value: Instruction | None) -> list[str]:
        """Return the dotted names of a value that models are matched against."""
        return [name for found in self.of(value) for name in self.names_of(found)] if value else []

    def names_of(self, found: Type) -> list[str]:
        if isinstance(found, External | Alias):
            return [found.name]
        if isinstance(found, Instance):
            scope, name = found.of.module, f"{found.of.qualified_name}()"
        elif isinstance(found, Method):
            scope, name = (
                found.function.module,
                "().".join(found.function.qualified_name.rsplit(".", 1)),
            )
        elif isinstance(found, Class | Function):
            scope, name = found.module, found.qualified_name
        else:
            return []
        return [f"{module}.{name}" for module in self.project.dotted_names(scope.path)]

    def builtin_name(self, value: Instruction) -> str:
        """Return the name of the builtin that a value may be, or nothing."""
        if isinstance(value, ir.GetAttribute) and value.name not in BUILTIN_NAMES:
            return ""
        for found in self.of(value):
            if isinstance(found, External) and found.name.startswith("builtins."):
                return found.name.removeprefix("builtins.")
        return ""

    def is_one_of(self, value: Instruction | None, *names: str) -> bool:
        """Return whether a value may be the library's object that has one of these names."""
        # To resolve a method would parse it, so an attribute must be spelt like one of the names.
        spelling = value.name.strip("_") if isinstance(value, ir.GetAttribute) else ""
        if value is None or not any(spelling in name for name in names):
            return False
        return any(isinstance(found, External) and found.name in names for found in self.of(value))

    def is_only(self, callee: Instruction, model: Model) -> bool:
        """Return False for a variable that may also hold a function which a model is not about."""
        is_builtin = isinstance(callee, ir.Load) and not self.variables.definitions(callee).found
        if is_builtin or isinstance(callee, ir.GetAttribute):
            return True
        kinds = (kind for kind in self.of(callee) if not isinstance(kind, Alias))
        return all(model.matches(self.names_of(kind)) for kind in kinds)

    def library_call(self, call: ir.Call) -> LibraryCall | None:
        """Return how a call moves values, if `rules/flow/moves.toml` says."""
        return self._query(self._library_call, (call,), None)

    def _library_call(self, call: ir.Call) -> LibraryCall | None:
        callees = self.of(call.callee)
        if any(isinstance(callee, Function | Method | Class) for callee in callees):
            return None
        names = [callee.name for callee in callees if isinstance(callee, External | Alias)]
        # `dict.update(x, ...)` has its receiver for an argument, and a model of its own.
        unbound = [name for name in names if _UNBOUND_METHOD.match(name)]
        model = move_model(unbound or names)
        is_misread = model and unbound and not model.names[0].startswith("builtins.")
        if model is None or is_misread or (model.sent_by and not self._is_given_function(call)):
            return None
        # As in `add = lines.append`, the method may have been fetched earlier.
        method = ir.source_of(call.callee)
        if not self.is_only(method, model):
            return None
        receiver = method.holder if isinstance(method, ir.GetAttribute) else None
        return LibraryCall(call, model, receiver) if receiver or not model.has_receiver else None

    def _is_given_function(self, call: ir.Call) -> bool:
        """A signal's `connect` is; that of a socket or a database is not."""
        return any(map(function_of, self.of(call.arguments[0].value))) if call.arguments else False


def _clearest(found: Iterable[Type]) -> tuple[Type, ...]:
    distinct = tuple(dict.fromkeys(found))
    if len(distinct) > LIMITS.types:
        return (*sorted(distinct, key=is_vague)[: LIMITS.types], UNKNOWN)
    return tuple(sorted(distinct, key=is_vague)) if len(distinct) > 1 else distinct


def _item_hint(hint: Hint, selector: Selector) -> Hint:
    inner, position = hint.arguments, selector.key
    is_record = hint.last_name.lower() == "tuple" and inner[-1].name != "..."
    if is_record and isinstance(position, int) and position < len(inner):
        return inner[position]
    return inner[0] if type(selector) is Slot or inner[-1].name == "..." else inner[-1]


def _library_part(whole: External | Alias, selector: Selector) -> External | Alias:
    name, key = whole.name, selector.key if isinstance(selector, Item) else None
    if isinstance(key, str) and name in _NAMESPACES:
        return external(f"builtins.{key}")
    if isinstance(key, str) and (name == "sys.modules" or key == "__builtins__"):
        return external(key.replace("__builtins__", "builtins"))
    # `super().__init__(...)` does what a call of the base class does.
    is_constructor = selector is Field("__init__") and name.endswith("()")
    name = name[:-2] if is_constructor else name + spelt(selector)
    if len(name) >= _LONGEST_NAME:
        name = name[: _LONGEST_NAME // 3] + name[-_LONGEST_NAME // 3 :]
    return Alias(name) if isinstance(whole, Alias) else external(name)
