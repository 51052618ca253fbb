"""Cuts masked code into statements, so that libcst parses only those that a question needs."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_DEFINITION = re.compile(r"(?:async[\s\\]+)?(def|class)[\s\\]+")
_ODD_LINE = re.compile(r"\f[ \t]*+\S|^[ \t]*+\\", re.MULTILINE)
_ODD_DECORATOR = re.compile(r"(?:\f|\\\n)[ \t]*+@")
_CLASS_BODY = re.compile(r":[ \t]*\n(?:[ \t\f]*\n)*([ \t]+)(?=[^\s\\])")


class Piece(NamedTuple):
    """Whole lines that hold one statement, with its decorators and clauses."""

    start: int
    end: int
    keyword: str
    """`def`, `class` or nothing."""
    name: int
    """The offset of the defined name."""


@cache
def _line_at(indent: str) -> re.Pattern[str]:
    return re.compile(rf"\n{indent}(?=[^\s)\]}}\\])")


def _open_brackets(code: str, start: int, end: int) -> int:
    count = code[start:end].count
    return count("(") + count("[") + count("{") - count(")") - count("]") - count("}")


def _may_hide_statement(code: str) -> bool:
    """A line that opens with a form feed or a backslash is not seen as a boundary."""
    return ("\f" in code or "\\" in code) and bool(_ODD_LINE.search(code))


def pieces(code: str, start: int, end: int, indent: str = "") -> list[Piece]:
    """The statements of a block. Where a boundary is in doubt, two statements share a piece."""
    heads = [start + len(indent)]
    counted, depth = start, 0
    for line in _line_at(indent).finditer(code, start, end):
        depth += _open_brackets(code, counted, line.start())
        counted = line.start()
        if not depth and code[counted - 1] != "\\" and not _CLAUSE.match(code, line.end()):
            heads.append(line.end())
    found, was_odd = [], False
    for head, following in zip(heads, [*heads[1:], end + len(indent)], strict=True):
        stop = following - len(indent)
        is_odd = _may_hide_statement(code[head - len(indent) : stop])
        was_odd |= is_odd
        if following < end and (
            code.startswith("@", head) or (is_odd and _ODD_DECORATOR.search(code, head, stop))
        ):
            continue
        if not was_odd and (definition := _DEFINITION.match(code, head)):
            found.append(Piece(start, stop, definition[1], definition.end()))
        else:
            found.append(Piece(start, stop, "", -1))
        start, was_odd = stop, False
    return found


def class_members(code: str, piece: Piece) -> list[Piece]:
    """The statements in a top-level class, or none if its body is not an ordinary block."""
    counted, depth = piece.name, 0
    while (colon := code.find(":", counted + 1, piece.end)) >= 0:
        depth += _open_brackets(code, counted, colon)
        counted = colon
        if not depth:
            body = _CLASS_BODY.match(code, colon, piece.end)
            return pieces(code, body.start(1), piece.end, body[1]) if body else []
    return []
