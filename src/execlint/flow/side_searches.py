"""The small backward searches that other questions ask on their way."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

import libcst as cst

from execlint.flow.ref import Mode, Ref
from execlint.flow.search import MAX_SIDE_STEPS, Edges, search
from execlint.flow.selectors import REPLACED, WRITTEN, Path, Result

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

MAX_SIDE_CALLERS = 6
MAX_SIDE_WRITES = 48
"""Values whose later writes are looked for. Each takes a forward search."""


def origins_of(
    flow: Flow,
    start: Ref,
    sees_writes: bool = False,
    callers: bool = True,
    through: Edges | None = None,
    budget: int = MAX_SIDE_STEPS,
) -> list[Ref]:
    """For a side question. It asks few callers, and looks for writes only close by."""
    unseen: list[Ref] = []
    asked: set[cst.CSTNode] = set()
    written = count(1)

    def edges(ref: Ref) -> list[Ref] | None:
        node, first = ref.node, ref.path[0] if ref.path else None
        if first is REPLACED or ref.mode & Mode.DOUBT:
            return []
        if through and (more := through(ref)) is not None:
            return list(more)
        if first is WRITTEN and not sees_writes:
            return []
        if first is WRITTEN:
            is_spent = Mode.LOST not in ref.mode and next(written) > MAX_SIDE_WRITES
            return [ref.lost(Mode.CUT)] if is_spent else flow.in_file.sources(ref)
        if isinstance(node, cst.Param) and flow.parameters.needs_callers(ref, node):
            asked.add(flow.tree.function_of(node))
            if not callers or len(asked) > MAX_SIDE_CALLERS:
                return [ref.lost(Mode.CUT if callers else Mode.PLAIN)]
        following = flow.sources(ref)
        is_unseen = following is None and isinstance(node, (cst.Param, cst.Call))
        if is_unseen and sees_writes and first and Result not in map(type, ref.path):
            unseen.append(ref)
            return [ref.found().to(node, (WRITTEN, *ref.path))]
        return following

    return search([start], edges, budget).ends + unseen


def constant(flow: Flow, node: cst.CSTNode, path: Path) -> cst.CSTNode | None:
    def edges(ref: Ref) -> list[Ref] | None:
        is_open = isinstance(ref.node, cst.Param) and not flow.classes.receiver_class(ref.node)
        following = None if is_open or isinstance(ref.node, cst.Call) else flow.sources(ref)
        return following and [one for one in following if type(one.node) is not cst.Annotation]

    ends = search([Ref(node, path)], edges, budget=24).ends
    is_one = len(ends) == 1 and not ends[0].path and Mode.LOST not in ends[0].mode
    return ends[0].node if is_one and not isinstance(ends[0].node, cst.Param) else None
