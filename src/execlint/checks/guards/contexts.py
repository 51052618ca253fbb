"""How a place relates to the run, kept up as a value moves along the engine's forward edges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import Path, Slot
from execlint.flow.values import ProjectFunction
from execlint.syntax import nodes

MAX_DEPTH = 4
"""Calls between the text's route and a check."""


class Context(NamedTuple):
    read: cst.CSTNode
    """Where the text was picked up, in a function on its route."""
    run: cst.CSTNode | None
    """Where it leaves that function: the sink, a call, or a statement that returns or stores it.

    None in a constructor, a validator or another method of the object that holds the text.
    """
    calls: tuple[cst.Call, ...] = ()
    """Those between that function and this place."""
    in_helper: bool = False
    """That function is itself a helper, whose job may be only to check."""

    @property
    def run_in_sight(self) -> cst.CSTNode | None:
        """The run, if it stands in the same function as the place that has this context."""
        return None if self.calls else self.run

    def entering(self, call: cst.Call) -> Context:
        return Context(self.read, self.run, (*self.calls, call), self.in_helper)

    def leaving(self) -> Context:
        return Context(self.read, self.run, self.calls[:-1], self.in_helper)

    def is_in_time(self, flow: Flow, node: cst.CSTNode) -> bool:
        """Whether the text cannot have run yet. What is stored or returned runs later still."""
        if self.calls or not isinstance(self.run, cst.BaseExpression):
            return True
        return flow.control.in_order(node, self.run)


class Move(NamedTuple):
    node: cst.CSTNode
    path: Path
    context: Context


def is_idle(flow: Flow, read: cst.CSTNode) -> bool:
    """Whether no check can start at it: it is a target, or `eval` or `exec` is given it."""
    call = flow.tree.call_given(read)
    is_run = call and nodes.called_name(call) in ("eval", "exec") and flow.builtin_name(call.func)
    return bool(is_run) or isinstance(flow.tree.parent(read), cst.AssignTarget)


class Contexts:
    def __init__(self, flow: Flow, runs: Iterable[cst.CSTNode] = ()) -> None:
        """`runs`: every place at which the text leaves a function on its way to the sink."""
        self.flow, self.tree, self.runs = flow, flow.tree, list(dict.fromkeys(runs))

    def moves(self, start: Move, to_any_method: bool = False) -> Iterator[Move]:
        """Where a value goes next, if that is before the run."""
        node, path, context = start
        parent, call = self.tree.parent(node), self.tree.call_given(node)
        if isinstance(parent, (cst.Return, cst.Yield)):
            held = (Slot(None), *path) if isinstance(parent, cst.Yield) else path
            yield from (Move(one, held, context.leaving()) for one in context.calls[-1:])
        elif not isinstance(parent, cst.Lambda) and not (call and call in self.runs):
            # Only the callee of a call is worth a look in other files.
            flow = self.flow if call and self.is_own(call) else self.flow.in_file
            yield from self.placed(flow.uses(Ref(node, path)) or (), start, to_any_method)

    def is_own(self, call: cst.Call) -> bool:
        """Whether it runs a function of the project."""
        if self.flow.functions(call.func):
            return True
        name, holder = nodes.called_name(call), nodes.receiver(call)
        is_known = (
            name in guard_list("report") or hasattr(str, name) or self.flow.library_call(call)
        )
        # An object that is handed to a constructor has its class only from the callers.
        is_given = isinstance(holder, cst.Attribute) and self.flow.classes.self_class(holder.value)
        callees = self.flow.callees(call.func) if is_given and not is_known else ()
        return any(isinstance(one, ProjectFunction) for one in callees)

    def placed(
        self, refs: Iterable[Ref], start: Move, to_any_method: bool = False
    ) -> Iterator[Move]:
        call = self.tree.call_given(start.node)
        for ref in (one for one in refs if not one.mode & (Mode.LOST | Mode.DOUBT)):
            if is_idle(self.flow, ref.node):
                continue
            if not isinstance(ref.node, cst.Param) or not call:
                found = self.at(ref.node, start.node, start.context, to_any_method)
            elif isinstance(function := self.tree.function_of(ref.node), cst.Lambda):
                found = [start.context]
            else:
                found = self.entering(function, call, start.context)
            yield from (Move(ref.node, ref.path, context) for context in found)

    def entering(self, function: cst.CSTNode, call: cst.Call, context: Context) -> list[Context]:
        """Nothing in a recursion. What a function on the route does is seen from the route."""
        is_open = any(self.tree.frame(one) is function for one in (*context.calls, call))
        is_runner = bool(self.runs) and function is self.tree.frame(self.runs[0])
        is_too_deep = len(context.calls) >= MAX_DEPTH
        return [] if is_open or is_runner or is_too_deep else [context.entering(call)]

    def at(
        self, read: cst.CSTNode, here: cst.CSTNode, context: Context, to_any_method: bool = False
    ) -> list[Context]:
        """For a read, perhaps in another function, of a variable or field that is known `here`."""
        tree, function = self.tree, self.tree.frame(read)
        levels = [(tree.frame(here), context)]
        for depth, outer in reversed(list(enumerate(context.calls))):
            levels.append((tree.frame(outer), context._replace(calls=context.calls[:depth])))
        if isinstance(read, cst.Attribute):
            levels += [(tree.frame(run), Context(read, run)) for run in self.runs]
            levels += [(one, context._replace(run=None, calls=())) for one in self._builders(read)]
        if near := [where for frame, where in levels if frame is function][:1]:
            return near
        if not isinstance(function, cst.FunctionDef):
            return []
        called = [
            inner
            for frame, where in dict(reversed(levels)).items()
            for call in tree.calls_spelt(function.name.value, frame)
            if where.is_in_time(self.flow, call)
            for inner in self.entering(function, call, where)
        ]
        owner = tree.class_of(function)
        if called or owner is None:
            return called
        if {*nodes.decorator_names(function)} & {*guard_list("model-validators")}:
            return [Context(context.read, None, in_helper=True)]
        if context.calls:
            return [context] * (owner is tree.class_of(tree.frame(here)))
        return [context._replace(run=None)] * to_any_method

    def _builders(self, field: cst.Attribute) -> list[cst.CSTNode]:
        owner, names = self.tree.class_of(self.tree.frame(field)), guard_list("constructors")
        bindings = (self.flow.scopes.bindings(owner, name) for name in names if owner)
        return [one.owner for found in bindings for one in found]
