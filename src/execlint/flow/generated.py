"""Tells a template that generates code from one that pastes in someone's code."""

from __future__ import annotations

import re

from execlint.catalog.moves import spelling
from execlint.flow.calls import Given
from execlint.flow.ref import Ref
from execlint.flow.selectors import Marker
from execlint.flow.templates import HOLE, Template, holes, shape
from execlint.syntax import nodes
from execlint.syntax.tree import Tree

_DEFINITION = re.compile(rf"(?:^|[\s(=])(?:(?:def|class) +[\w{HOLE}{{%]|lambda\b[^:]*:)")
_BEFORE_NAME = re.compile(
    rf"(?:[\w.]|\b(?:def|class) +|\b(?:def|class) [\w{HOLE}]+\([^)]*|\blambda\b[^:]*)"
    rf"(?<!=){HOLE}*\Z"
)
_AFTER_NAME = re.compile(r"[\w.(]| *=(?!=)")
_OPEN_STRING = re.compile(r"""(?:[^'"]|'[^']*'|"[^"]*")*+['"]""")
_RUNS_STRINGS = re.compile(r"\b(?:exec|eval|compile)\(")
_CONTEXT = 200


def defines_something(text: str) -> bool:
    return bool(_DEFINITION.search(text))


def name_holes(tree: Tree, parts: Template) -> list[bool]:
    """For each hole, whether it holds a name, a parameter list or a quoted value, and not code."""
    text, given = shape(parts), holes(parts)
    offsets = [found.start() for found in re.finditer(HOLE, text)]
    spelt = [(tree.compact(one.node), one.path) for one in given]
    # A value that stands once where only a name can is a name wherever else it stands.
    names = {
        key
        for key, hole, at in zip(spelt, given, offsets, strict=True)
        if _takes_a_name(text, at, hole)
    }
    is_inert = not _RUNS_STRINGS.search(text)
    return [
        key in names or (is_inert and _is_quoted(tree, text, at, hole))
        for key, hole, at in zip(spelt, given, offsets, strict=True)
    ]


def is_name(ref: Ref) -> bool:
    """As in `field.name`: what a code generator reads off the objects that it is given."""
    picks_member = any(
        isinstance(getattr(one, "key", None), str) for one in ref.path if type(one) is not Marker
    )
    return not picks_member and bool(spelling("holds-name").search(nodes.last_name(ref.node)))


def _holds_code(hole: Given) -> bool:
    return bool(spelling("holds-code").search(nodes.last_name(hole.node)))


def _takes_a_name(text: str, at: int, hole: Given) -> bool:
    if _holds_code(hole):
        return False
    return bool(
        _BEFORE_NAME.search(text, max(at - _CONTEXT, 0), at) or _AFTER_NAME.match(text, at + 1)
    )


def _is_quoted(tree: Tree, text: str, at: int, hole: Given) -> bool:
    is_repr = getattr(tree.parent(hole.node), "conversion", None) == "r"
    line = text.rfind("\n", 0, at) + 1
    return not _holds_code(hole) and (is_repr or bool(_OPEN_STRING.match(text, line, at)))
