"""Whether an option hands a sandbox the host's files or environment."""

from __future__ import annotations

import re
from posixpath import normpath

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.flow.calls import Given
from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.flow.search import search
from execlint.flow.selectors import EACH, REPLACED, Item
from execlint.flow.templates import HOLE, holes, template
from execlint.syntax.tree import find

_CONTAINERS = Knowledge("isolation/containers")


def host_path(mount: str) -> str:
    """What a path, or a `source:target` pair, gives away; nothing if it is a narrow one."""
    is_drive = re.match(r"[A-Za-z]:(?:\\|/?$|/:)", mount)
    source = mount[:2] + mount[2:].partition(":")[0] if is_drive else mount.partition(":")[0]
    path = normpath(source.replace(HOLE, "*"))
    known = _CONTAINERS["host-paths"].items()
    return next((what.format(path) for what, one in known if re.fullmatch(one, path)), "")


def is_each_variable(flow: Flow, given: Given) -> bool:
    """Whether it is a name, a pair or a `NAME=value` for each of this process's variables."""

    def edges(ref: Ref) -> list[Ref] | None:
        if ref.path[:1] == (REPLACED,) or _is_chosen(flow, ref.node):
            return []
        if (following := flow.sources(ref)) is not None:
            return following
        if isinstance(ref.node, cst.Tuple | cst.List):
            return [ref.to(one.value, ()) for one in ref.node.elements[:1]]
        return [ref.to(*one) for one in holes(template(flow, ref.node) or [])[:1]]

    steps = search([Ref(*given), Ref(*given.part(Item(0)))], edges).steps
    return any(one.path[:1] == (EACH,) and flow.is_one_of(one.node, "os.environ") for one in steps)


def _is_chosen(flow: Flow, node: cst.CSTNode) -> bool:
    """Whether a loop's variable is used only after a test of it."""
    if not isinstance(node, cst.Name):
        return False
    owners = (binding.owner for binding in flow.scopes.reaching(node).bindings)
    tested = (name for test, _ in flow.control.conditions(node) for name in find(test, cst.Name))
    is_looped = any(isinstance(one, cst.For | cst.CompFor) for one in owners)
    return is_looped and any(name.value == node.value for name in tested)
