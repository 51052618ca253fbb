"""The reads of the text while it is one field or item of a request, a message or the like."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.checks.guards.carriers import Context, anchor_of, comes_first, reads_of
from execlint.flow.selectors import Field, Item, Selector
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.syntax import nodes
from execlint.syntax.tree import Tree

MAX_HOLDERS = 12
_UNSURE = Mode.OPAQUE | Mode.LOCATOR | Mode.LOST


def held_uses(semantics: Semantics, exposure: Exposure) -> Iterator[tuple[cst.CSTNode, Context]]:
    """As in `check(job); run(job)`, where each of the two reads `job.code`."""
    steps = (one for one in exposure.trace.steps if _is_holder(semantics, one))
    for step in islice(steps, MAX_HOLDERS):
        context = Context(anchor_of(semantics, step, exposure.sink.node), step)
        for read in reads_of(semantics, step.node):
            if comes_first(semantics, read, context):
                yield from _parts(semantics, read, step.path[0], replace(context, sees_all=False))


def _is_holder(semantics: Semantics, step: Step) -> bool:
    if len(step.path) != 1 or step.mode & _UNSURE or not isinstance(step.node, cst.Name):
        return False
    part = step.path[0]
    is_named = isinstance(part, Field) or (isinstance(part, Item) and isinstance(part.key, str))
    return is_named and not semantics.classes.self_class(step.node)


def _parts(
    semantics: Semantics, holder: cst.CSTNode, part: Selector, context: Context
) -> Iterator[tuple[cst.CSTNode, Context]]:
    tree = semantics.tree
    if picked := _picked(tree, holder, part):
        yield picked, context
    call = tree.call_given(holder)
    if call and call is not context.anchor and not context.calls:
        for _, parameter, _ in semantics.moves.changes.receivers(call, holder):
            for read in semantics.usages.reads(parameter.name):
                yield from _parts(semantics, read, part, context.entering(call))


def _picked(tree: Tree, holder: cst.CSTNode, part: Selector) -> cst.CSTNode | None:
    """The `job.code`, `job["code"]` or `job.get("code")` that a read of `job` starts."""
    parent = tree.parent(holder)
    if isinstance(parent, cst.Subscript):
        return parent if part == Item(nodes.key_value(nodes.index(parent))) else None
    if not isinstance(parent, cst.Attribute):
        return None
    if parent.attr.value == "get" and (call := tree.call_of(parent)):
        return call if part == Item(nodes.key_value(nodes.argument(call, 0))) else None
    return parent if part == Field(parent.attr.value) else None
