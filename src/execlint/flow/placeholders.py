"""An attribute or global that is only seen to be empty is set somewhere unseen."""

from __future__ import annotations

import libcst as cst

from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.flow.selectors import REPLACED, WRITTEN
from execlint.syntax import nodes
from execlint.syntax.tree import Function


def is_shared(flow: Flow, value: cst.CSTNode) -> bool:
    """Whether it is, or is put straight into, something that other functions can set."""
    if isinstance(value, (cst.ClassDef, cst.Module)):
        return True
    targets = nodes.targets(flow.tree.parent(value), value)
    is_local = isinstance(flow.scopes.scope(value), Function) and cst.Attribute not in map(
        type, targets
    )
    return bool(targets) and not is_local and not isinstance(flow.tree.parent(value), cst.Param)


def is_placeholder(flow: Flow, value: cst.CSTNode) -> bool:
    is_display = isinstance(value, (nodes.Display, cst.Dict)) and not value.elements
    is_empty = is_display or nodes.is_constant(value, "None") or nodes.string_value(value) == ""
    return is_empty and is_shared(flow, value)


def are_placeholders(flow: Flow, sources: list[Ref]) -> bool:
    """For a container, that waits until its writes are known."""
    values = [one.node for one in sources if one.path[:1] not in ((WRITTEN,), (REPLACED,))]
    is_text = not any(isinstance(one, (nodes.Display, cst.Dict)) for one in values)
    return bool(values) and is_text and all(is_placeholder(flow, one) for one in values)
