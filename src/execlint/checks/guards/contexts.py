"""How a place relates to the run, kept up as a value moves along the engine's forward edges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.shapes import class_round, is_eval
from execlint.flow.graph import Graph
from execlint.flow.limits import LIMITS
from execlint.flow.paths import EACH, Path
from execlint.flow.questions import Flow
from execlint.flow.steps import Mark, Step
from execlint.ir import Instruction


class Context(NamedTuple):
    read: Instruction
    """Where the text was picked up, in a function on its route."""
    run: Instruction | None
    """Where it leaves that function: the sink, a call, a return or a store.

    None in a constructor, a validator or another method of the object that holds the text.
    """
    calls: tuple[ir.Call, ...] = ()
    """Those between that function and this place."""
    in_helper: bool = False
    """That function is itself a helper, whose job may be only to check."""

    def run_after(self, place: Instruction) -> Instruction | None:
        """Return the run, if it is still to come in the same function as a place."""
        return self.run if self.run and not self.calls and place.may_precede(self.run) else None

    def entering(self, call: ir.Call) -> Context:
        return self._replace(calls=(*self.calls, call))

    def leaving(self) -> Context:
        return self._replace(calls=self.calls[:-1])

    def is_in_time(self, place: Instruction) -> bool:
        """Return whether the text may not have run yet. What is stored or returned runs later."""
        if self.calls or not isinstance(self.run, ir.Call) or place.body is not self.run.body:
            return True
        return place.index < self.run.index and place.may_precede(self.run)


class Move(NamedTuple):
    value: Instruction
    path: Path
    context: Context


def is_idle(read: Instruction) -> bool:
    """Return whether no check can start at a value, since it is only run."""
    return bool(read.users) and all(map(is_eval, read.users))


class Contexts:
    def __init__(self, flow: Flow, runs: Iterable[Instruction] = ()) -> None:
        """`runs`: every place at which the text leaves a function on its way to the sink."""
        self.flow, self.runs = flow, list(dict.fromkeys(runs))

    def moves(self, start: Move, user: Instruction, to_any_method: bool = False) -> list[Move]:
        """Return where one use takes a value, if that is before the run."""
        value, path, context = start
        if isinstance(user, ir.Exit):
            held = (EACH, *path) if user.kind == "yield" else path
            calls = context.calls[-1:] if user.kind not in ("raise", "assert") else ()
            return [Move(call, held, context.leaving()) for call in calls]
        if isinstance(user, ir.Call) and (user in self.runs or not self._is_followed(user)):
            return []
        steps = self.graph_for(user, context).forward.used(Step(value, path), user)
        return list(self.placed(steps, start, user, to_any_method))

    def graph_for(self, place: Instruction, context: Context) -> Graph:
        """Return the graph that reaches every file in which what is stored here can be heeded."""
        is_called_from_afar = any(call.path != place.path for call in context.calls)
        is_stored = isinstance(place, ir.SetAttribute | ir.GetAttribute)
        return self.flow.likely if is_stored and is_called_from_afar else self.flow.nearby

    def late_reads(self, start: Move) -> list[Move]:
        """Return the reads of a variable by inner functions and generator expressions."""
        store = start.value
        if not isinstance(store, ir.Store | ir.Parameter):
            return []
        if store.scope.parent and not store.body.has_deferred_code:
            return []
        steps = (Step(read, start.path) for read in self.flow.places.readers(store).places)
        return list(self.placed(steps, start))

    def _is_followed(self, call: ir.Call) -> bool:
        """To look for the callee of just any call would take a search each time."""
        flow, name, holder = self.flow, call.called_name, call.receiver
        if flow.functions(call.callee) or flow.library_call(call):
            return True
        if holder is None:
            return not flow.builtin_name(call.callee)
        if name in guard_list("report") or hasattr(str, name):
            return False
        # An object that is handed to a constructor has its class only from the callers.
        return isinstance(holder, ir.GetAttribute) and bool(flow.classes.self_class(holder.holder))

    def placed(
        self,
        steps: Iterable[Step],
        start: Move,
        user: Instruction | None = None,
        to_any_method: bool = False,
    ) -> Iterator[Move]:
        """Yield the steps that follow a value, each with how it relates to the run."""
        for step in steps:
            value = step.value
            if step.is_lost or step.marks & Mark.DOUBT or is_idle(value):
                continue
            if isinstance(value, ir.Parameter) and isinstance(user, ir.Call) and step.frame:
                found = self.entering(value.scope, user, start.context)
            else:
                found = self.at(value, start.value, start.context, to_any_method)
            yield from (Move(value, step.path, context) for context in found)

    def entering(self, function: ir.Scope, call: ir.Call, context: Context) -> list[Context]:
        """Return none for a recursion. What the sink's function does is seen from the route."""
        is_open = any(caller.scope is function for caller in (*context.calls, call))
        is_runner = bool(self.runs) and function is self.runs[0].scope
        is_too_deep = len(context.calls) >= LIMITS.guard_calls
        return [] if is_open or is_runner or is_too_deep else [context.entering(call)]

    def at(
        self, read: Instruction, here: Instruction, context: Context, to_any_method: bool = False
    ) -> list[Context]:
        """Return those of a read, perhaps in another function, of what is known `here`."""
        function = read.scope
        if function is here.scope:
            return [context]
        levels = {here.scope: context}
        for depth, call in reversed(list(enumerate(context.calls))):
            levels.setdefault(call.scope, context._replace(calls=context.calls[:depth]))
        if isinstance(read, ir.GetAttribute):
            for run in self.runs:
                levels.setdefault(run.scope, Context(read, run))
            for constructor in self._constructors(function):
                levels.setdefault(constructor, context._replace(run=None, calls=()))
        if function in levels:
            return [levels[function]]
        if not isinstance(function, ir.Function):
            return []
        called = [
            inner
            for scope, outer in levels.items()
            for call in self.flow.remembered(_calls_of, (function, scope))
            if outer.is_in_time(call)
            for inner in self.entering(function, call, outer)
        ]
        if called or function.owner is None:
            return called
        if {*function.decorator_names} & {*guard_list("model-validators")}:
            return [Context(context.read, None, in_helper=True)]
        if context.calls:
            return [context] if function.owner is class_round(here.scope) else []
        return [context._replace(run=None)] if to_any_method else []

    def _constructors(self, method: ir.Scope) -> list[ir.Function]:
        owner, names = class_round(method), guard_list("constructors")
        return [made for name in names if owner and (made := self.flow.classes.method(owner, name))]


def _calls_of(_: Flow, question: tuple[ir.Function, ir.Scope]) -> list[ir.Call]:
    """Return the calls in a scope's own code that name a function, or are given a lambda."""
    function, scope = question
    if function.name:
        return [call for call in ir.calls_named(scope, function.name) if call.scope is scope]
    call = ir.call_given(function.define)
    return [call] if call and call.scope is scope else []
