"""Which handlers can catch what a statement raises."""

from __future__ import annotations

import builtins

import libcst as cst

from execlint.flow.questions import Flow
from execlint.flow.values import External, ProjectClass


def may_catch(flow: Flow, handler: cst.ExceptHandler, raising: cst.CSTNode) -> bool:
    """True in doubt."""
    raised = raising.exc if isinstance(raising, cst.Raise) else None
    lineage = _classes(flow, raised.func if isinstance(raised, cst.Call) else raised)
    if not isinstance(raising, cst.Raise):
        lineage = set((AssertionError if isinstance(raising, cst.Assert) else SystemExit).mro())
    if handler.type is None or not lineage:
        return True
    listed = [one.value for one in getattr(handler.type, "elements", ())] or [handler.type]
    return any((caught := _classes(flow, one)) <= lineage or not caught for one in listed)


def _classes(flow: Flow, node: cst.CSTNode | None) -> set[object]:
    """An exception's class and its bases; nothing if they are not all known."""
    found: set[object] = set()
    values = list(flow.types(node))
    for value in values:
        if isinstance(value, ProjectClass):
            found.update(flow.classes.lineage(value.node))
            values += flow.classes.outside_bases(value.node)
        elif isinstance(value, External):
            kind = getattr(builtins, value.name.removeprefix("builtins."), None)
            if not isinstance(kind, type):
                return set()
            found.update(kind.__mro__)
    return found
