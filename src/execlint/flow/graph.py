"""The graph of values, with the edges that take a search of their own to find.

Ranking and proving ask different things of those edges, so each has a subclass.
"""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.models import Models
from execlint.catalog.moves import spelling
from execlint.flow.backward import Backward, arguments
from execlint.flow.calls import Frame, Result, Site, frame_round, has_call
from execlint.flow.forward import Callee, Forward, escape
from execlint.flow.liveness import CONTROL
from execlint.flow.members import stays_local
from execlint.flow.objects import External, Instance, Method, Type, is_unknown
from execlint.flow.paths import INSTANCE, Field, Path, as_stored
from execlint.flow.steps import (
    FLOWING,
    LIMIT,
    NEEDS_CALLERS,
    NEEDS_WRITES,
    UNSEEN,
    Edges,
    Found,
    Mark,
    Step,
    search,
)
from execlint.flow.usage import CallGraph, Usage
from execlint.flow.writes import Writes
from execlint.ir import Class, Function, Instruction
from execlint.source.kinds import is_test
from execlint.syntax.module import Prefilter


class Graph:
    elsewhere: Prefilter | None = None

    def __init__(self, backward: Backward, models: Models) -> None:
        self.backward, self.places, self.liveness = backward, backward.places, backward.liveness
        self.types, self.classes = backward.types, backward.classes
        self.forward = Forward(self.places, self)
        self.calls = CallGraph(self.places, self.towards_calls, self.holders)
        self.writes = Writes(self.calls, self.liveness, models)
        self.nearby = self
        """The graph in which the aliases of an object are looked for."""
        self._query = self.types.project.store.query

    # What the two kinds of graph do differently.

    def follows(self, step: Step) -> bool:
        """Return whether a search goes on along a step."""
        raise NotImplementedError

    def forward_limits(self) -> tuple[int, int]:
        """Return how many steps and functions one forward search may take."""
        raise NotImplementedError

    def is_in_reach(self, start: Step, step: Step) -> bool:
        """Return whether a small search asks for the callers, or the writes, that a step needs."""
        return True

    def may_be_own_method(self, call: ir.Call, frame: Frame | None) -> bool:
        return False

    def towards_calls(self, starts: tuple[Step, ...]) -> Found:
        """Return where some functions or classes get to, on the way to their calls."""
        return self.onward(starts)

    def holders(self, step: Step) -> list[Step]:
        """Return where an object is made, for a forward search that needs to know."""
        raise NotImplementedError

    def into_attribute(self, step: Step, cls: Class, path: Path) -> Iterator[Step]:
        raise NotImplementedError

    def into_variable(self, step: Step, store: ir.Store | ir.Parameter) -> Iterator[Step]:
        raise NotImplementedError

    def attribute_writes(self, step: Step, cls: Class) -> Iterator[Step]:
        """Yield what code outside a class assigns to the attribute that a path starts with."""
        raise NotImplementedError

    def global_writes(self, step: Step, store: ir.Store) -> Iterator[Step]:
        """Yield what is assigned to a global by other means than its name."""
        raise NotImplementedError

    # Backwards.

    def predecessors(self, step: Step) -> list[Step] | None:
        """Return the steps that flow into this one, or None if it is made or lost here."""
        if step.state is FLOWING:
            found = self.backward(step)
        elif step.state is NEEDS_CALLERS:
            found = list(self._from_callers(step.being(FLOWING)))
        elif step.state is NEEDS_WRITES:
            found = list(self._written_later(step.being(FLOWING)))
        else:
            return None
        return found and [one for one in found if self.follows(one)]

    def _from_callers(self, step: Step) -> Iterator[Step]:
        value = step.value
        if isinstance(value, ir.Define) and isinstance(value.defined, Class):
            yield from self._given_to_records(step, value.defined)
            return
        function = value.scope
        assert isinstance(value, ir.Parameter)
        assert isinstance(function, Function)
        usage = self.usage(function, step.frame)
        sites = [site for site in usage.calls if not self.liveness.is_dead(site.call)]
        instance = self._local_instance(step, function)
        if instance:
            sites = [site for site in sites if not _is_on_other_instance(site, instance)]
        # The callers of a public function are never all known, however far the search goes.
        is_compiled = value.hint is not None and value.hint.last_name == "CodeType"
        if is_public(function) and not is_compiled and not instance:
            yield step.being(UNSEEN)
        elif not usage.is_complete:
            yield step.being(LIMIT)
        elif usage.escapes or all(site.doubt for site in usage.calls):
            yield step.being(UNSEEN)
        yield from arguments(step, value, sites)

    def _local_instance(self, step: Step, method: Function) -> Instruction | None:
        """Return the call that makes a method's object, if no outside code can get at that."""
        if not step.marks & Mark.LOCAL or not method.owner or not method.binds(on_class=False):
            return None
        for earlier in step.trail():
            cls = earlier.value.defined if isinstance(earlier.value, ir.Define) else None
            if isinstance(cls, Class):
                which = earlier.path[0] if earlier.path else None
                is_meant = isinstance(which, Result) and method.owner in self.classes.lineage(cls)
                made = which.site.call if is_meant and isinstance(which, Result) else None
                return made if made and stays_local(made) and not method.takes_class else None
        return None

    def _given_to_records(self, step: Step, cls: Class) -> Iterator[Step]:
        for site in self.usage(cls).calls:
            arguments = self.classes.given_to_field(cls, site, str(step.path[0].key))
            yield from (step.given(site, given, step.path[1:]) for given in arguments)

    def _written_later(self, step: Step) -> Iterator[Step]:
        value = step.value
        if isinstance(value, ir.Define) and isinstance(value.defined, Class):
            yield from self.attribute_writes(step, value.defined)
        elif isinstance(value, ir.Store):
            yield from self.global_writes(step, value)
        else:
            aliases = self.nearby.onward((Step(value, frame=step.frame),))
            is_list = spelling("makes-list").match(ir.called_name(value))
            is_open = not is_list and not self.is_allocation(value)
            yield from self.writes.through(
                step, aliases, is_open and bool(step.marks & Mark.OPAQUE)
            )
            if not is_open or not step.marks & Mark.OPAQUE:
                yield from self.writes.escapes(step, aliases)

    def is_allocation(self, value: Instruction) -> bool:
        """Return whether it makes a container, all of whose parts the project gives it."""
        if isinstance(value, ir.Call):
            library = self.types.library_call(value)
            return library is not None and library.makes_container
        if isinstance(value, ir.Operator):
            # A special method of the project's may return an object that exists already.
            kinds = (kind for operand in value.inputs for kind in self.types.of(operand))
            return Instance not in map(type, kinds)
        is_keywords = isinstance(value, ir.Parameter) and bool(value.star)
        return is_keywords or isinstance(value, ir.Build | ir.GetItem | ir.Constant)

    def origins(
        self, start: Step, callers: int = 0, sees_writes: bool = False, through: Edges | None = None
    ) -> list[Step]:
        """Return the ends of a small backward search, which asks some functions' `callers`."""
        asked: set[ir.Scope] = set()
        unseen: list[Step] = []

        def edges(step: Step) -> list[Step] | None:
            if through and not step.is_lost and (more := through(step)) is not None:
                return list(more)
            if step.state is NEEDS_WRITES and not (sees_writes and self.is_in_reach(start, step)):
                return []
            if step.state is NEEDS_CALLERS:
                if not self.is_in_reach(start, step):
                    return [step.being(UNSEEN)]
                asked.add(step.value.scope)
                if len(asked) > callers:
                    return [step.being(LIMIT if callers else UNSEEN)]
            found = self.predecessors(step)
            is_object = isinstance(step.value, ir.Parameter | ir.Call) and step.path
            if found is None and sees_writes and is_object and not has_call(step.path):
                # What the project puts into an object is there, wherever that was made.
                unseen.append(step)
                return [] if step.marks & Mark.ESCAPED else [step.being(NEEDS_WRITES)]
            return found

        return search([start], edges).ends + unseen

    # Forwards.

    def onward(self, starts: tuple[Step, ...]) -> Found:
        """Return every place that the values at some steps get to."""
        unfinished = Found([], [start.being(LIMIT) for start in starts])
        return self._query(self._onward, (starts,), unfinished)

    def _onward(self, starts: tuple[Step, ...]) -> Found:
        return search(starts, self.successors(), self.forward_limits()[0])

    def successors(self, through: Edges | None = None) -> Edges:
        """Return the edges for one forward search, which enters only so many functions."""
        passed: set[ir.Scope] = set()
        most = self.forward_limits()[1]

        def edges(step: Step) -> list[Step] | None:
            if step.is_lost:
                return None
            value = step.value
            # To end at a call costs nothing more, and a function may have very many of those.
            is_only_called = len(value.users) == 1 and ir.call_of(value) and not step.path
            if (
                not is_only_called
                and value.scope not in passed
                and isinstance(value.scope, Function)
            ):
                if len(passed) == most:
                    return [step.being(LIMIT)]
                passed.add(value.scope)
            found = [*(self.forward(step) or ()), *((through and through(step)) or ())]
            return [one for one in found if self.follows(one)]

        return edges

    def usage(self, defined: Function | Class, frame: Frame | None = None) -> Usage:
        closure = frame_round(defined, frame) if isinstance(defined, Function) else None
        return self.calls.usage(defined, closure)

    def call_sites(self, function: Function, frame: Frame | None) -> tuple[list[Site], bool]:
        usage = (self.nearby if function.owner else self).usage(function, frame)
        return usage.calls, not usage.escapes

    def into_object(self, step: Step, holder: Instruction, path: Path) -> Iterator[Step]:
        if CONTROL.lists("only-keep", self.types.names(holder)):
            return
        ends = self.holders(Step(holder, frame=step.frame))
        # What is sent to a generator comes out of a `yield`, which no edge leads to.
        if not ends or any(map(_is_in_generator_object, ends)):
            yield escape(step, holder)
        for end in ends:
            cls, outer = self._instance_at(end)
            if cls and isinstance((inner := (*outer, *path))[0].key, str) and not has_call(inner):
                if end.is_lost or self._intercepts(cls, inner):
                    yield escape(step, holder)
                yield from self.into_attribute(step, cls, (Field(inner[0].key), *inner[1:]))
            elif cls or has_call(end.path) or end.state is LIMIT:
                yield escape(step, holder)
            else:
                yield step.within(
                    end.frame, end.value, (*as_stored(end.path), *path), end.marks & Mark.UNSURE
                )
                if end.is_lost or end.path or not self.is_allocation(end.value):
                    yield escape(step, holder)

    def _instance_at(self, end: Step) -> tuple[Class | None, Path]:
        """Return the class, if a search ended at one or at an instance, and the path in that."""
        value, path = end.value, end.path
        if isinstance(value, ir.Define) and isinstance(value.defined, Class):
            is_instance = path[:1] == (INSTANCE,) or Result in map(type, path[:1])
            return value.defined, as_stored(path[1:] if is_instance else path)
        callees = self.types.of(value.callee) if isinstance(value, ir.Call) else ()
        return next((callee for callee in callees if isinstance(callee, Class)), None), as_stored(
            path
        )

    def _intercepts(self, cls: Class, path: Path) -> bool:
        hooks = (str(path[0].key), "__setattr__" if isinstance(path[0], Field) else "__setitem__")
        return any(self.classes.method(cls, hook) for hook in hooks)

    def callees(self, callee: Instruction, frame: Frame | None) -> tuple[list[Callee], bool]:
        return self._query(self._callees, (callee, frame), ([], False))

    def _callees(self, callee: Instruction, frame: Frame | None) -> tuple[list[Callee], bool]:
        """Ask the types, and search only where the callee is a variable or a part of something."""
        known = self.types.of(callee)
        if known and all(isinstance(one, External) and not one.is_unknown for one in known):
            return [], False
        found: list[Callee] = []
        is_closed = True
        for end in self.holders(Step(callee, frame=frame)):
            made = self._made_at(end)
            # A `partial` gives the arguments to later parameters.
            is_closed &= not any(
                ir.called_name(one.value).startswith("partial") for one in end.trail()
            )
            is_closed &= bool(made) and not end.is_lost
            for one in made:
                runs = self.run_by(one, end)
                is_closed &= bool(runs) and not self._is_wrapped(runs)
                found += runs
        if not is_closed:
            found += [one for kind in known if not is_unknown(kind) for one in self.run_by(kind)]
            found += self.overrides(callee, found)
        return list(dict.fromkeys(found)), is_closed and bool(found)

    def overrides(self, callee: Instruction, found: list[Callee]) -> list[Callee]:
        """Return the methods that subclasses put in the place of some."""
        owners = [
            one.runs.owner for one in found if isinstance(one.runs, Function) and one.is_bound
        ]
        heirs = [heir for owner in owners if owner for heir in self.places.subclasses(owner)]
        methods = [self.classes.method(heir, callee.name) for heir in heirs if callee.name]
        return [Callee(method, not method.is_static) for method in methods if method]

    def _made_at(self, end: Step) -> list[Type]:
        value = end.value
        if isinstance(value, ir.Define) and not end.path:
            is_bound = end.marks & Mark.BOUND and isinstance(value.defined, Function)
            return [
                Method(value.defined)
                if is_bound and isinstance(value.defined, Function)
                else value.defined
            ]
        cls, outer = self._instance_at(end)
        return [Instance(cls)] if cls and not outer else []

    def run_by(self, callee: Type, end: Step | None = None) -> list[Callee]:
        """Return what a call of a thing runs. `end` is where a search found it."""
        closure, marks = (end.frame, end.marks & Mark.UNSURE) if end else (None, 0)
        if isinstance(callee, Function):
            return [Callee(callee, False, closure, marks)]
        if isinstance(callee, Method):
            return [Callee(callee.function, True, closure, marks)]
        if isinstance(callee, Instance):
            method = self.classes.method(callee.of, "__call__")
            return [Callee(method, True, None, marks)] if method else []
        if not isinstance(callee, Class):
            return []
        constructor = self.classes.method(callee, "__init__")
        found = [Callee(constructor, True, None, marks)] if constructor else []
        return [*found, Callee(callee, marks=marks)] if self.classes.is_record(callee) else found

    def _is_wrapped(self, callees: list[Callee]) -> bool:
        """Return whether a decorator may give the arguments to other parameters."""
        decorators = [call.callee for one in callees for call in one.runs.decorations]
        return not all(CONTROL.lists("transparent", self.types.names(one)) for one in decorators)


def _is_in_generator_object(end: Step) -> bool:
    """Return whether a search for an object has gone into a generator that is that object."""
    called = (step.value for step in end.trail() if len(step.path) == 1 and has_call(step.path))
    functions = (value.defined for value in called if isinstance(value, ir.Define))
    return any(
        isinstance(function, Function) and function.is_generator and not function.is_context_manager
        for function in functions
    )


def _is_on_other_instance(site: Site, instance: Instruction) -> bool:
    receiver = site.call.receiver if isinstance(site.call, ir.Call) and site.is_direct else None
    made = ir.source_of(receiver) if receiver else None
    return (
        isinstance(made, ir.Call)
        and made is not instance
        and stays_local(made)
        and made.called_name == ir.called_name(instance)
    )


def is_public(function: Function) -> bool:
    """Return whether code outside the project could call it."""
    if any(isinstance(scope, Function) for scope in function.parent.outwards()):
        return False
    names = function.qualified_name.split(".")
    if not function.name:
        stores = [user for user in function.define.users if isinstance(user, ir.Store)]
        if not stores:
            return False
        names.append(stores[0].name)
    is_private = any(name.startswith("_") and not name.endswith("__") for name in names)
    return not is_private and not is_test(function.path)
