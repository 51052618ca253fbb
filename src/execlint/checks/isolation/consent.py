"""Whether running on the host has to be asked for."""

from __future__ import annotations

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership
from execlint.syntax.tree import find

_CONSENT = Knowledge("isolation/sandboxes", "consent")


def is_opt_in(flow: Flow, test: cst.BaseExpression, holds: bool, is_near: bool) -> bool:
    """Whether a test comes out this way only after somebody has switched something on.

    Next to the fallback any switch that is off by default counts; elsewhere its name must say so.
    """
    flag = test
    if compared := equality(test) or membership(test):
        flag, holds = compared[0], holds == compared[2]
        holds ^= nodes.is_constant(compared[1], "False", "None")
    ends = flow.ends(flag)
    passed = [step.node for end in ends for step in end.trail()]
    named = (*find(test, cst.Name, cst.SimpleString), *passed)
    words = " ".join(nodes.dotted(one) or nodes.string_value(one) or "" for one in named)
    is_named = _CONSENT.fits("allows" if holds else "forbids", words)
    if not is_near and not is_named:
        return False
    if defaults := [end.node for end in ends if _is_default(flow, end.node)]:
        return holds not in map(nodes.truth, defaults)
    reads = (
        one
        for node in (test, *passed)
        if isinstance(node, cst.BaseExpression)
        for one in find(node, cst.Name, cst.Attribute)
    )
    return is_named or (holds and any(_CONSENT.lists("settings", flow.names(one)) for one in reads))


def _is_default(flow: Flow, node: cst.CSTNode) -> bool:
    """A truth value that no caller chooses."""
    call = flow.tree.call_given(node)
    is_chosen = call and not _CONSENT.fits("takes-default", nodes.called_name(call))
    return nodes.is_constant(node, "True", "False") and not is_chosen
