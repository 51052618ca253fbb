"""An attribute or a global that is only ever seen to be empty is set somewhere unseen."""

from __future__ import annotations

from collections import defaultdict

from execlint import ir
from execlint.finding import Origin
from execlint.flow.steps import NEEDS_WRITES, Mark, Step
from execlint.flow.traces import Leaf, Trace


def unset_places(found: Trace) -> list[Leaf]:
    """Return an unknown leaf for each such place that a trace has read."""
    stores: dict[str, list[Step]] = defaultdict(list)
    for step in found.steps:
        is_global = isinstance(step.value, ir.Store) and isinstance(step.value.owner, ir.Namespace)
        is_shared = is_global or isinstance(step.value, ir.SetAttribute)
        if is_shared and not step.is_lost and not step.marks & Mark.LOCATOR:
            stores[step.value.name].append(step)
    filled = {
        step.value for step in found.steps if step.state is NEEDS_WRITES and found.edges.get(step)
    }
    return [
        Leaf(Origin.UNKNOWN, steps[0])
        for steps in stores.values()
        if all(
            _is_empty(value := step.value.operands[-1]) and value not in filled for step in steps
        )
    ]


def _is_empty(value: ir.Instruction) -> bool:
    if isinstance(value, ir.Build):
        return not value.entries
    return ir.is_none(value) or ir.text_of(value) == ""
