"""Whether an option hands a sandbox the host's files or environment."""

from __future__ import annotations

import re
from posixpath import normpath

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.flow.calls import Given
from execlint.flow.paths import EACH, KEY, Item
from execlint.flow.questions import Flow
from execlint.flow.steps import Step, search
from execlint.flow.templates import HOLE, holes, template

_CONTAINERS = Knowledge("isolation/containers")


def host_path(mount: str) -> str:
    """Return what a path, or a `source:target` pair, gives away; nothing for a narrow one."""
    is_drive = re.match(r"[A-Za-z]:(?:\\|/?$|/:)", mount)
    source = mount[:2] + mount[2:].partition(":")[0] if is_drive else mount.partition(":")[0]
    path = normpath(source.replace(HOLE, "*"))
    known = _CONTAINERS["host-paths"].items()
    return next((what.format(path) for what, pattern in known if re.fullmatch(pattern, path)), "")


def is_each_variable(flow: Flow, given: Given) -> bool:
    """Return whether it is a name, a pair or a `NAME=value` for each environment variable."""

    def edges(step: Step) -> list[Step] | None:
        value = step.value
        if _is_picked(value):
            return []
        if (following := flow.predecessors(step)) is not None:
            return following
        if isinstance(value, ir.Build):
            return [step.to(entry.value, ()) for entry in value.entries[:1]]
        return [step.to(*hole.given) for hole in holes(template(flow, value) or [])[:1]]

    steps = search([Step(*given), Step(*given.part(Item(0)))], edges).steps
    looped = (step.value for step in steps if step.path[:1] in ((EACH,), (KEY,)))
    return any(flow.is_one_of(value, "os.environ") for value in looped)


def _is_picked(value: ir.Instruction) -> bool:
    """Return whether it is a loop's variable, and is used here only after a test of it."""
    item = ir.source_of(value)
    if not isinstance(value, ir.Load) or not isinstance(item, ir.Iterate):
        return False
    tested = (part for passed in ir.conditions(value.block) for part in ir.parts_of(passed.test))
    return any(ir.source_of(part) is item for part in tested)
