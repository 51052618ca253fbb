"""Whether a name in masked code could be bound where it stands. This only saves parsing."""

from __future__ import annotations

import re
from keyword import iskeyword

_REACH = 300
_WALRUS = re.compile(r"[\s\\]*+:=")
_DEFINING = re.compile(r"\\|\b(?:def|class|type|import)\s")
_BEFORE_OPERAND = re.compile(
    r"(?:[-+/%<>&^~@]|[=!<>]=|\b(?:if|elif|while|return|not|and|or|in|is|assert|raise|await))\Z"
)
_BRACKET = re.compile(r"[][(){}]")
_CALLEE_BACKWARDS = re.compile(r"(\w++)[\s\\]*+(?!fed\b)(?=[!-~]..)", re.DOTALL)


def may_be_bound(code: str, word: str, start: int, has_cases: bool) -> bool:
    """`has_cases`: the file may hold a `case`, whose patterns look like calls and displays."""
    end = start + len(word)
    if start > 1 and code[start - 1] == "." and code[start - 2].isalpha():
        return False
    if _WALRUS.match(code, end):
        return True
    if code.startswith('"', end):
        return False
    before = code[max(start - _REACH, 0) : start]
    line = before.rfind("\n")
    if code.startswith(("(", "[", "."), end):
        return line < 0 or bool(_DEFINING.search(before, max(line - 1, 0)))
    last = before.rstrip(" ")
    if _BEFORE_OPERAND.search(last, max(len(last) - 7, 0)):
        return False
    return has_cases or not _is_item(before[::-1])


def _is_item(backwards: str) -> bool:
    """Whether it is in a call, a subscript or braces, and in no loop or lambda there."""
    depth = 0
    for bracket in _BRACKET.finditer(backwards):
        depth += 1 if bracket[0] in ")]}" else -1
        if depth < 0:
            inside = backwards[: bracket.start()][::-1]
            callee = _CALLEE_BACKWARDS.match(backwards, bracket.end())
            is_operand = bracket[0] == "{" or (callee and not iskeyword(callee[1][::-1]))
            return bool(is_operand) and "for" not in inside and "lambda" not in inside
    return False
