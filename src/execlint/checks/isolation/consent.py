"""Whether running on the host has to be asked for."""

from __future__ import annotations

import re

import libcst as cst

from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership

_ALLOWS = re.compile(
    r"allow|permit|unsafe|insecure|danger|trust|fall_?back|local|host|unsandbox|consent|confirm",
    re.IGNORECASE,
)
_FORBIDS = re.compile(r"requir|strict|only|enforce", re.IGNORECASE)
_SETTING = re.compile(r"\b(?:environ|getenv|input)\b")


def is_opt_in(flow: Flow, test: cst.BaseExpression, holds: bool, is_near: bool) -> bool:
    """Whether a test comes out this way only after somebody has switched something on.

    Next to the fallback any switch that is off by default counts; elsewhere its name must say so.
    """
    tree, flag = flow.tree, test
    if compared := equality(test) or membership(test):
        flag, holds = compared[0], holds == compared[2]
        holds ^= nodes.is_constant(compared[1], "False", "None")
    ends = flow.ends(flag)
    text = " ".join(
        [tree.compact(test), *(nodes.dotted(step.node) for end in ends for step in end.trail())]
    )
    is_named = bool((_ALLOWS if holds else _FORBIDS).search(text))
    if not is_near and not is_named:
        return False
    defaults = {
        tree.compact(end.node)
        for end in ends
        if nodes.is_constant(end.node, "True", "False") and not _is_argument(flow, end.node)
    }
    if defaults:
        return str(holds) not in defaults
    sources = [step.node for end in ends for step in end.trail()]
    reads = (tree.compact(one) for one in sources if isinstance(one, cst.Call | cst.Comparison))
    return is_named or (holds and any(map(_SETTING.search, [text, *reads])))


def _is_argument(flow: Flow, node: cst.CSTNode) -> bool:
    """Whether a caller chooses it; the second argument of `get` is a default."""
    call = flow.tree.call_given(node)
    return call is not None and nodes.called_name(call) not in ("get", "getattr", "Field", "field")
