"""Tells a template that generates code from one that pastes in someone's code."""

from __future__ import annotations

import re

from execlint.flow.templates import HOLE

_DEFINITION = re.compile(rf"(?:^|[\s(=])(?:(?:def|class) +[\w{HOLE}{{%]|lambda\b[^:]*:)")
_BEFORE_NAME = re.compile(
    rf"(?:[\w.]|\b(?:def|class) +|\b(?:def|class) [\w{HOLE}]+\([^)]*|\blambda\b[^:]*)\Z"
)
_AFTER_NAME = re.compile(r"[\w.(]| *=(?!=)")
_NAME_LIKE = re.compile(r"name|alias", re.IGNORECASE)


def defines_something(text: str) -> bool:
    return bool(_DEFINITION.search(text))


def name_holes(shape: str) -> list[bool]:
    """For each hole, whether it stands where only a name or a parameter list can."""
    return [
        bool(_BEFORE_NAME.search(shape[max(at - 200, 0) : at]) or _AFTER_NAME.match(shape, at + 1))
        for at in (found.start() for found in re.finditer(HOLE, shape))
    ]


def holds_a_name(attribute: str) -> bool:
    """As in `field.name`: what a code generator reads off the objects that it is given."""
    return bool(_NAME_LIKE.search(attribute))
