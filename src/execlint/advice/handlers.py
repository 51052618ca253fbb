"""The `except` clauses round a call, and whether they would hide a remedy's refusal."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from execlint.advice import vocabulary
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.tree import Function, find

MAX_CALLS = 30
"""How many of the calls that lead to a sink are looked at, nearest first."""


class Handler(NamedTuple):
    node: cst.ExceptHandler | cst.ExceptStarHandler | cst.Call
    """The clause, or a call of `suppress`."""
    names: set[str]
    """The names in the expression that says what it takes."""

    def takes(self, error: str) -> bool:
        """Return whether it catches the exception of that name."""
        bases = getattr(builtins, error, Exception).__mro__
        return error in self.names or any(base.__name__ in self.names for base in bases)


def handlers_round(flow: Flow, node: cst.CSTNode) -> Iterator[list[Handler]]:
    """Yield the clauses of each `try` and `suppress` round a node, within its function."""
    for child, parent in flow.tree.climb(node):
        if isinstance(parent, cst.FunctionDef):
            return
        if isinstance(parent, cst.Try | cst.TryStar) and child is parent.body:
            yield [Handler(clause, _caught(flow, clause.type)) for clause in parent.handlers]
        elif isinstance(parent, cst.With) and child is parent.body:
            for item in parent.items:
                if isinstance(item.item, cst.Call) and nodes.called_name(item.item) == "suppress":
                    yield [Handler(item.item, _caught(flow, item.item))]


def _caught(flow: Flow, classes: cst.BaseExpression | None) -> set[str]:
    if classes is None:
        return {"BaseException"}
    names = list(find(classes, cst.Name))
    # A variable may hold a tuple of classes.
    variables = [name for name in names if not hasattr(builtins, name.value)]
    held = [item for name in variables if flow.scopes.is_read(name) for item in flow.items(name)]
    return {nodes.last_name(node) for node in (*names, *held)}


def hiding_handler(flow: Flow, sink: cst.CSTNode, error: str) -> Handler | None:
    """Return a handler that would drop `error` unreported, round the sink or round its callers."""
    calls = [sink]
    for call in calls:
        handler = _final_handler(flow, call, error)
        if handler and not _reports(flow, handler):
            return handler
        function = flow.tree.frame(call)
        if not handler and isinstance(function, Function) and len(calls) < MAX_CALLS:
            calls += [site.node for site in flow.callers(function) if site.node not in calls]
    return None


def _final_handler(flow: Flow, call: cst.CSTNode, error: str) -> Handler | None:
    """Return the handler in the call's function that ends the error's way, if there is one."""
    for clauses in handlers_round(flow, call):
        handler = next((clause for clause in clauses if clause.takes(error)), None)
        if handler is None:
            continue
        last = nodes.last_statement(getattr(handler.node, "body", None))
        if not isinstance(last, cst.Raise) or not _keeps_cause(last):
            return handler
        if last.exc is not None:
            raised = nodes.called_name(last.exc) or nodes.last_name(last.exc)
            error = raised if raised.endswith(("Error", "Exception")) else error
    return None


def _keeps_cause(statement: cst.Raise) -> bool:
    return not (statement.cause and nodes.is_constant(statement.cause.item, "None"))


def _reports(flow: Flow, handler: Handler) -> bool:
    """Return whether it passes on the error's message or traceback."""
    if isinstance(handler.node, cst.Call):
        return False
    bound = nodes.last_name(handler.node.name.name) if handler.node.name else ""
    for name in find(handler.node.body, cst.Name):
        if name.value in vocabulary.TRACEBACK_READERS:
            return True
        if name.value == bound and not _reads_only_class(flow, name):
            return True
    return False


def _reads_only_class(flow: Flow, error: cst.Name) -> bool:
    is_tested = nodes.called_name(flow.tree.call_given(error)) in ("type", "isinstance")
    return is_tested or nodes.last_name(flow.tree.parent(error)) == "__class__"
