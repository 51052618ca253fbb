"""The `except` clauses round a call, and whether they would hide a remedy's refusal."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import libcst as cst

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.surroundings import frame_of
from execlint.flow.questions import Flow
from execlint.ir import Instruction
from execlint.syntax import nodes

_SUPPRESS = ("suppress", "contextlib.suppress")
MAX_CALLS = 30
"""How many of the calls that lead to a sink are looked at, nearest first."""


class Handler(NamedTuple):
    spot: ir.Spot
    """The clause, a call of `suppress`, or the jump that ends a `finally`."""
    names: set[str]
    """The names in the expression that says what it takes."""

    def takes(self, error: str) -> bool:
        """Return whether it catches the exception of that name."""
        bases = getattr(builtins, error, Exception).__mro__
        return error in self.names or any(base.__name__ in self.names for base in bases)


def handlers_round(flow: Flow, value: Instruction) -> Iterator[list[Handler]]:
    """Yield the clauses of each `try` and `suppress` round a value, within its function."""

    def handler(node: cst.CSTNode, classes: cst.BaseExpression | None) -> Handler:
        return Handler(ir.Spot(value.scope.file, node), _caught(flow, value.scope.module, classes))

    for child, parent in pairwise(value.scope.file.outwards_from(value.node)):
        if isinstance(parent, cst.FunctionDef):
            return
        if isinstance(parent, cst.Try | cst.TryStar) and child is parent.body:
            yield [handler(clause, clause.type) for clause in parent.handlers]
            last = nodes.last_statement(parent.finalbody.body) if parent.finalbody else None
            if isinstance(last, cst.Return | cst.Break | cst.Continue):
                yield [handler(last, None)]
        elif isinstance(parent, cst.With) and child is parent.body:
            for item in parent.items:
                if isinstance(item.item, cst.Call) and nodes.dotted(item.item.func) in _SUPPRESS:
                    yield [handler(item.item, item.item)]


def _caught(flow: Flow, module: ir.Scope, classes: cst.BaseExpression | None) -> set[str]:
    if classes is None:
        return {"BaseException"}
    value = ir.bodies_at(module, module.file.span(classes)[0])[-1].by_node[classes]
    parts = ir.parts_of(value)
    # A variable may hold a tuple of classes.
    variables = [p for p in parts if isinstance(p, ir.Load) and not hasattr(builtins, p.name)]
    held = [item for variable in variables for item in flow.items(variable)]
    return {part.name for part in (*parts, *held)}


def hiding_handler(flow: Flow, sink: Instruction, error: str) -> Handler | None:
    """Return a handler that would drop `error` unreported, round the sink or its callers."""
    calls = [sink]
    for call in calls:
        handler = _final_handler(flow, call, error)
        if handler and not _reports(handler):
            return handler
        function = frame_of(call)
        if handler or not isinstance(function, ir.Function) or len(calls) >= MAX_CALLS:
            continue
        callers = (site.call for site in flow.nearby.usage(function).calls)
        calls += [caller for caller in callers if caller.path == sink.path and caller not in calls]
    return None


def _final_handler(flow: Flow, call: Instruction, error: str) -> Handler | None:
    """Return the handler in the call's function that ends the error's way, if there is one."""
    for clauses in handlers_round(flow, call):
        handler = next((clause for clause in clauses if clause.takes(error)), None)
        if handler is None:
            continue
        last = nodes.last_statement(getattr(handler.spot.node, "body", None))
        if not isinstance(last, cst.Raise) or not _keeps_cause(last):
            return handler
        raised = nodes.dotted(last.exc.func if isinstance(last.exc, cst.Call) else last.exc)
        error = raised if raised.endswith(("Error", "Exception")) else error
    return None


def _keeps_cause(statement: cst.Raise) -> bool:
    return not (statement.cause and nodes.dotted(statement.cause.item) == "None")


def _reports(handler: Handler) -> bool:
    """Return whether it passes on the error's message or traceback."""
    file, clause = handler.spot
    if not isinstance(clause, cst.ExceptHandler | cst.ExceptStarHandler):
        return False
    code = file.code[slice(*file.span(clause.body))]
    if clause.name:
        error = re.escape(nodes.dotted(clause.name.name))
        code = re.sub(rf"\b(?:type|isinstance)\(\s*{error}\b|\b{error}\.__class__", "", code)
        if re.search(rf"(?<![\w.]){error}\b", code):
            return True
    return not vocabulary.TRACEBACK_READERS.isdisjoint(re.findall(r"\w+", code))
