"""The backward edges: where a value was just before.

They start no search. Where one is needed, they give a step that says so: `NEEDS_CALLERS` or
`NEEDS_WRITES`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from execlint import ir
from execlint.flow.calls import (
    Given,
    Result,
    Site,
    direct,
    entered,
    frame_of,
    frame_round,
    is_method_call,
)
from execlint.flow.edges import Move, moves
from execlint.flow.library import LibraryCall
from execlint.flow.liveness import CONTROL, Liveness
from execlint.flow.members import Members
from execlint.flow.objects import (
    Alias,
    External,
    Instance,
    Method,
    ProjectModule,
    Type,
    function_of,
)
from execlint.flow.overwrites import is_read_at_once, last_store
from execlint.flow.paths import (
    ALL,
    ANY,
    INSTANCE,
    RETURNED,
    Field,
    Item,
    Path,
    Slot,
    is_named,
    name_pattern,
)
from execlint.flow.places import Places
from execlint.flow.steps import NEEDS_CALLERS, NEEDS_WRITES, UNSEEN, Mark, Step
from execlint.flow.variables import BUILTIN_NAMES
from execlint.ir import Class, Function, Instruction


class Backward:
    def __init__(self, places: Places, liveness: Liveness) -> None:
        self.places, self.liveness, self.members = places, liveness, Members(places)
        self.types, self.classes, self.variables = places.types, places.classes, places.variables

    def __call__(self, step: Step) -> list[Step] | None:
        """Return the steps that flow into this one, or None if the value is made here."""
        value = step.value
        if isinstance(value, ir.Load):
            return self._variable(step, value)
        if isinstance(value, ir.Store | ir.SetAttribute | ir.SetItem):
            return [] if ir.is_unbound(value.value) else [step.to(value.value)]
        if isinstance(value, ir.Call):
            return self._call(step, value)
        if isinstance(value, ir.Parameter):
            return self._parameter(step, value)
        if isinstance(value, ir.GetAttribute | ir.GetItem):
            return self._part(step, value)
        if isinstance(value, ir.Phi):
            return [step.to(incoming) for _, incoming in self.live_incoming(value)]
        if isinstance(value, ir.Define):
            return self._definition(step, value.defined)
        if isinstance(value, ir.Import):
            member = (Field(value.name),) if value.name else ()
            return self._of_modules(step, self.variables.modules_of(value), (*member, *step.path))
        if isinstance(value, ir.Build):
            return self._container(step, moves(value))
        if isinstance(value, ir.Operator):
            return self._operator(step, value)
        return self.follow(step, moves(value)) or None

    def follow(
        self, step: Step, known: Iterable[Move], target: Instruction | None = None
    ) -> list[Step]:
        """Return the sources of those moves that give the wanted part of a value."""
        found = []
        for move in known:
            if move.target is (target or step.value):
                path = move.backwards(step.path)
                if path is not None:
                    found.append(step.to(move.source, path, move.marks))
        return found

    def live_incoming(self, phi: ir.Phi) -> list[tuple[ir.Block, Instruction]]:
        """Return the values of a phi that can really arrive."""
        incoming = [pair for pair in phi.incoming if not ir.is_unbound(pair[1])]
        if len(incoming) < 2:
            return incoming
        return [pair for pair in incoming if self.liveness.is_left(pair[0])] or incoming

    def _variable(self, step: Step, load: ir.Load) -> list[Step] | None:
        definitions, is_certain = self.variables.definitions(load)
        if not definitions:
            return None
        found = []
        for definition in definitions:
            if definition is load.definition:
                found.append(step.to(definition))
            else:
                # A function's variable belongs to one call of it, and any other to none.
                is_own = definition.scope is load.owner or definition.scope is load.scope
                frame = frame_of(load.owner, step.frame) if is_own else None
                found.append(step.within(frame, definition))
        if any(self.variables.may_be_starred_over(store, load) for store in definitions):
            found.append(step.being(UNSEEN).marked(Mark.DOUBT))
        if not is_certain and load.name in BUILTIN_NAMES:
            found.append(step.being(UNSEEN))
        if isinstance(load.owner, ir.Namespace) and not is_read_at_once(self.types, load):
            found += self._rebound(step, load, definitions[0], step.path)
        return found

    def _rebound(
        self, step: Step, reader: Instruction, definition: Instruction, path: Path
    ) -> list[Step]:
        """Return the step that stands for what other code assigns to a global."""
        if definition.scope.parent is not None and not isinstance(definition, ir.Store):
            return []
        store = next((one for one in self.variables.through_imports([definition])), None)
        if not isinstance(store, ir.Store) or store.owner.parent is not None:
            return []
        if isinstance(store.value, ir.Import):
            modules = self.variables.modules_of(store.value)
            if all(isinstance(module, External) for module in modules):
                return []
        return [step.within(None, store, path).being(NEEDS_WRITES).read_by(reader)]

    def _of_modules(self, step: Step, modules: Iterable[Type], path: Path) -> list[Step] | None:
        """Return the edges of a part of some modules, or None unless they are the project's."""
        if not path or type(path[0]) not in (Field, Item):
            return None
        found: list[Step] = []
        for module in modules:
            if isinstance(module, ProjectModule):
                found += self._of_module(step, module, str(path[0].key or "*"), path[1:])
        return found or None

    def _of_module(
        self, step: Step, module: ProjectModule, pattern: str, path: Path
    ) -> Iterator[Step]:
        project, names = self.types.project, [pattern]
        if pattern.endswith("*"):
            yield step.being(UNSEEN)
            scope = project.scope_at(module.path)
            names = [name for name in (scope.names() if scope else ()) if is_named(pattern, name)]
        for name in names:
            stores = self.variables.exported([module], name)
            yield from (step.within(None, store, path) for store in stores)
            if stores:
                yield from self._rebound(step, step.value, stores[0], path)
            elif below := project.submodule(module.path, name):
                yield from self._of_modules(step, [ProjectModule(below)], path) or ()
            elif isinstance(step.value, ir.Import) and not step.value.name:
                assigned = self.places.global_stores(
                    project.scope_at(module.path) or step.value.scope, name
                )
                yield from (
                    step.within(None, one, path, marks) for one, marks in assigned.places.items()
                )
                yield step.being(UNSEEN)

    def _container(self, step: Step, known: list[Move]) -> list[Step] | None:
        """Return the edges of a part of an object that is made here, and may be filled later."""
        if not step.path:
            return None
        is_plain = isinstance(step.value, ir.Build)
        if is_method_call(step.path) or (is_plain and isinstance(step.path[0], Field)):
            return [*self.follow(step, known), step.being(UNSEEN)]
        value = step.value
        found = self.follow(step, known)
        if not (isinstance(value, ir.Build) and value.kind in ("tuple", "generator", "slice")):
            found.append(step.being(NEEDS_WRITES))
        return found

    def _operator(self, step: Step, operator: ir.Operator) -> list[Step] | None:
        if operator.symbol == "catch":
            return [*self._caught(step, operator), step.being(UNSEEN)]
        if operator.symbol == "enter":
            return self._entered(step, operator)
        if operator.symbol == "await":
            return self.follow(step, moves(operator))
        known = moves(operator)
        if not known or not step.path or type(step.path[0]) in (Field, Result):
            return None
        return self._container(step, known)

    def _entered(self, step: Step, operator: ir.Operator) -> list[Step]:
        """A library's context manager is taken to give itself."""
        manager = operator.inputs[0]
        managers = self.types.of(manager)
        methods = [method for one in managers if (method := self.types.enter_method(one, operator))]
        called = Result(Site(operator, frame=step.frame))
        found = [step.to(manager, (Field(method.name), called, *step.path)) for method in methods]
        if not methods and not isinstance(ir.source_of(manager), ir.Call):
            found.append(step.being(UNSEEN).marked(Mark.DOUBT))
        return found if methods else [step.to(manager), *found]

    def _caught(self, step: Step, caught: ir.Operator) -> Iterator[Step]:
        """Yield what is raised in a `try` and in the functions that it calls."""
        blocks = (block for block in caught.body.blocks if block.handler)
        covered = [
            one for block in blocks if block.reaches(caught.block) for one in block.instructions
        ]
        for instruction in covered:
            if (
                isinstance(instruction, ir.Exit)
                and instruction.kind == "raise"
                and instruction.value
            ):
                yield step.to(instruction.value)
            if not isinstance(instruction, ir.Call):
                continue
            for function in filter(None, map(function_of, self.types.of(instruction.callee))):
                raised = [one.value for one in function.exits if one.kind == "raise" and one.value]
                yield from (step.within(None, value) for value in raised)
            is_next = (
                self.types.builtin_name(instruction.callee) == "next" and instruction.arguments
            )
            if is_next and step.path[:1] == (Field("value"),):
                yield step.to(instruction.arguments[0].value, (RETURNED, *step.path[1:]))

    def _part(self, step: Step, read: ir.GetAttribute | ir.GetItem) -> list[Step] | None:
        if (store := last_store(self.types, read)) and not self._is_hooked_below(store):
            return [step.to(store)]
        if isinstance(read, ir.GetAttribute):
            return self.attribute(step, read.holder, read.name)
        if ir.is_slice(read.key) and not step.path:
            return [step.to(read.holder, (), Mark.EDITED)]
        if ir.is_slice(read.key):
            return self._container(step, moves(read))
        if read.key.name == "__name__" and ProjectModule in map(type, self.types.of(read)):
            return self._of_modules(step, self.types.of(read), step.path)
        return [step.to(read.holder, (Item(self.types.key(read.key)), *step.path))]

    def _is_hooked_below(self, store: Instruction) -> bool:
        """Return whether a subclass makes a property of an attribute that a method assigns."""
        cls = self.classes.self_class(store.operands[0]) if store.name else None
        heirs = self.places.subclasses(cls) if cls else []
        return any(self.classes.method(heir, store.name) for heir in heirs)

    def attribute(self, step: Step, holder: Instruction, name: str) -> list[Step]:
        """Return the edges of `holder.name`."""
        path = step.path
        if name == "__dict__" and path and isinstance(path[0], Item):
            return [step.to(holder, (Field(path[0].key or "*"), *path[1:]))]
        if name == "*" and not (path and isinstance(path[0], Result)):
            return [step.to(holder, (ALL,), Mark.OPAQUE), step.being(UNSEEN)]
        if name == "__call__" and path:
            return [step.to(holder)]
        inner = step.to(holder, (Field(name), *path))
        if ir.called_name(holder) == "super":
            return self._inherited(inner)
        return self._promised(inner, name) if is_method_call(inner.path) else [inner]

    def _inherited(self, step: Step) -> list[Step]:
        """Return the edges of `super().name`."""
        method = step.value.scope
        if not isinstance(method, Function) or not method.owner or not method.receiver:
            return [step.being(UNSEEN)]
        # In a subclass with several bases, another class can come next.
        owner, receiver = method.owner, Given(method.receiver)
        lineages = map(self.classes.lineage, (owner, *self.places.subclasses(owner)))
        found: list[Step] = []
        for above in dict.fromkeys(tuple(order[order.index(owner) + 1 :]) for order in lineages):
            found += self.members.named(step, above, step.path, receiver, method.takes_class)
        return found or [step.being(UNSEEN)]

    def _promised(self, step: Step, name: str) -> list[Step]:
        """A method of an object of a stated class is found without asking where that was made."""
        if self.classes.self_class(step.value):
            return [step]
        known = [one for one in self.types.of(step.value) if not isinstance(one, Alias)]
        classes = [one.of for one in known if isinstance(one, Instance) and not one.is_exact]
        path = (INSTANCE, *step.path)
        stated = [
            step.within(None, cls.define, path) for cls in classes if self.classes.method(cls, name)
        ]
        is_settled = stated and len(stated) == len(known)
        return [*stated, step.marked(Mark.DOUBT) if is_settled else step]

    def _call(self, step: Step, call: ir.Call) -> list[Step] | None:
        if call.is_decorator:
            return self._decorated(step, call)
        if (reflected := self._reflected(step, call)) is not None:
            return reflected
        if library := self.types.library_call(call):
            return self._library(step, library)
        callees = self.types.of(call.callee)
        if Class in map(type, callees) and call.callee.name and not step.path:
            return None
        if any(isinstance(one, Function | Method | Class | Instance) for one in callees):
            return [through_callee(step, call)]
        is_library = any(isinstance(one, External) and not one.is_unknown for one in callees)
        is_variable = (
            isinstance(call.callee, ir.Load) and self.variables.definitions(call.callee).found
        )
        return [through_callee(step, call)] if is_variable and not is_library else None

    def _decorated(self, step: Step, call: ir.Call) -> list[Step]:
        """A decorator is taken to keep what it is given, besides what it is seen to return."""
        found = [step.to(call.arguments[0].value)]
        if is_own(
            self.types.of(call.callee.callee if isinstance(call.callee, ir.Call) else call.callee)
        ):
            return [*found, through_callee(step, call)] if step.path else found
        if step.path and not CONTROL.lists("transparent", self.types.names(call.callee)):
            found.append(step.being(UNSEEN).marked(Mark.DOUBT))
        return found

    def _library(self, step: Step, library: LibraryCall) -> list[Step] | None:
        call, first = library.call, step.path[0] if step.path else None
        callback = library.callback(step.frame)
        if library.is_partial and callback:
            if isinstance(first, Result):
                return [
                    step.to(callback[0], (Result(callback[1].then(first.site)), *step.path[1:]))
                ]
            return [step.to(callback[0])]
        if not library.has_result:
            return None
        if (
            library.model.overrides
            and isinstance(first, Field)
            and (new := call.keyword(first.name))
        ):
            return [step.to(new, step.path[1:])]
        known = library.moves
        if callback and (stored := library.callback_result) is not None:
            known = [*known, Move(callback[0], (Result(callback[1]),), call, stored)]
        if library.makes_container:
            return self._container(step, known)
        return self.follow(step, known) or None

    def _reflected(self, step: Step, call: ir.Call) -> list[Step] | None:
        """Return the edges of a call that is another spelling of a name."""
        name, given = self.types.builtin_name(call.callee), call.positional
        if name == "getattr" and len(given) > 1:
            key = self.types.key(given[1])
            found = self.attribute(
                step, given[0], key if isinstance(key, str) else name_pattern(given[1])
            )
            return [*found, *map(step.to, given[2:])]
        if not step.path:
            return None
        if name == "vars" and given:
            return self.attribute(step, given[0], "__dict__")
        if name == "type" and len(given) == 1 and isinstance(step.path[0], Result | Field):
            classes = [one for one in self.types.of(call) if isinstance(one, Class)]
            kinds = [kind for cls in classes for kind in (cls, *self.places.subclasses(cls))]
            return [step.within(None, kind.define) for kind in kinds] or None
        if name in ("locals", "vars") and isinstance(call.scope, Function):
            key = step.path[0].key
            stores = self.variables.visible(call.scope, key).found if isinstance(key, str) else ()
            return [step.to(store, step.path[1:]) for store in stores] or None
        if name in ("locals", "vars", "globals"):
            return self._of_modules(step, [ProjectModule(call.path)], step.path)
        if call.called_name in ("import_module", "__import__"):
            return self._of_modules(step, self.types.of(call), step.path)
        return None

    def _definition(self, step: Step, defined: Function | Class) -> list[Step] | None:
        if isinstance(defined, Class):
            return self.members.sources(step, defined)
        if not step.path:
            return None
        first = step.path[0]
        if isinstance(first, Result):
            return self._results(step, defined, first.site, step.path[1:])
        # An attribute of the function, or a library's way to call it, such as `task.delay()`.
        return [step.being(UNSEEN), step.being(NEEDS_WRITES)]

    def _results(self, step: Step, function: Function, site: Site, path: Path) -> list[Step]:
        """Return what a function gives a call."""
        frame = entered(function, site, step.frame)
        exits = [one for one in function.exits if one.value and not self.liveness.is_dead(one)]
        if not function.is_generator or path[:1] == (RETURNED,):
            path = path[1:] if function.is_generator else path
            found = [
                step.within(frame, one.value, path)
                for one in exits
                if one.kind == "return" and one.value
            ]
            # A function that returns nothing is a stub, whose real work is somewhere else.
            return found or [step.within(site.frame, site.call, path).being(UNSEEN)]
        if not function.is_context_manager and path and type(path[0]) in (Field, Result):
            return [step.within(site.frame, site.call, path).being(UNSEEN)]
        found = []
        for one in exits:
            if one.kind == "yield from" and one.value:
                found.append(step.within(frame, one.value, path or (ANY,)))
            elif one.kind == "yield" and one.value:
                found.append(
                    step.within(frame, one.value, path if function.is_context_manager else path[1:])
                )
        return found

    def _parameter(self, step: Step, parameter: ir.Parameter) -> list[Step]:
        function = parameter.scope
        assert isinstance(function, Function)
        frame = frame_of(function, step.frame)
        if function.receiver is parameter and function.owner:
            if frame and (given := frame.site.given_to(function, parameter)):
                return [step.given(frame.site._replace(doubt=0), one) for one in given]
            if not function.takes_class:
                return [step.within(None, function.owner.define, (INSTANCE, *step.path))]
            kinds = [function.owner, *self.places.subclasses(function.owner)]
            return [step.within(None, kind.define) for kind in kinds]
        if frame is None:
            return [step.being(NEEDS_CALLERS)]
        return list(arguments(step, parameter, frame.sites))


def through_callee(step: Step, call: ir.Call) -> Step:
    """Return the step that takes the result of a call as a part of what is called."""
    return step.to(call.callee, (Result(direct(call, step.frame)), *step.path))


def is_own(callees: Iterable[Type]) -> bool:
    """Return whether a call of some things runs code of the project's."""
    return any(isinstance(callee, Function | Method | Class | Instance) for callee in callees)


def arguments(step: Step, parameter: ir.Parameter, sites: list[Site]) -> Iterator[Step]:
    """Yield what some calls give a parameter, and its default if one may leave that out."""
    function, path = parameter.scope, step.path
    assert isinstance(function, Function)
    key = None
    if parameter.star and path:
        first = path[0]
        if type(first) is Slot and parameter.star == "**":
            yield step.being(UNSEEN)
            return
        is_method = type(first) in (Field, Result)
        key, path = (None, ()) if is_method else (None if first is ALL else first.key, path[1:])
    needs_default = not sites
    for site in sites:
        given = site.given_to(function, parameter, key)
        needs_default |= not given or bool(given[0].path)
        yield from (step.given(site, one, path) for one in given)
        is_missing = not (given or parameter.star or parameter.default)
        if is_missing or not isinstance(site.call, ir.Call):
            yield step.being(UNSEEN)
    if parameter.default and needs_default:
        yield step.within(frame_round(function, step.frame), parameter.default)
    if parameter.star == "**" and step.path:
        yield step.being(NEEDS_WRITES)
