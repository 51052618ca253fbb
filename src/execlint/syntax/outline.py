"""Cuts masked code into statements, so that libcst parses only those that a question needs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_DEFINITION = re.compile(r"(?:async[\s\\]+)?(def|class)[\s\\]+")
_ODD_LINE = re.compile(r"\f[ \t]*+\S|\n[ \t]*+\\")
_ODD_DECORATOR = re.compile(r"(?:\f|\\\n)[ \t]*+@")
_BODY = re.compile(r":[ \t]*\n(?:[ \t\f]*\n)*([ \t]+)(?=[^\s\\])")
_AS_PARENTHESES = bytes.maketrans(b"[{]}", b"(())")
_OTHERS = bytes(range(256)).translate(None, b"()[]{}")


class Piece(NamedTuple):
    """Whole lines that hold one statement, with its decorators and clauses."""

    start: int
    end: int
    keyword: str
    """`def`, `class` or nothing."""
    name: int
    """The offset of the defined name."""


class Suite(NamedTuple):
    """The indented block of a function or class."""

    colon: int
    start: int
    """Of its first line."""
    end: int
    """Of its last line, or of the comments after that."""
    indent: str


@cache
def _line_at(indent: str) -> re.Pattern[str]:
    return re.compile(rf"\n{indent}(?=[^\s)\]}}\\])")


def _open_brackets(code: str, start: int, end: int) -> int:
    brackets = code[start:end].encode("ascii", "ignore").translate(_AS_PARENTHESES, _OTHERS)
    return 2 * brackets.count(b"(") - len(brackets)


def _may_hide_statement(code: str) -> bool:
    """A line that opens with a form feed or a backslash is not seen as a boundary."""
    return ("\f" in code or "\\" in code) and bool(_ODD_LINE.search("\n" + code))


def _heads(code: str, start: int, end: int, indent: str) -> list[int]:
    """Where each statement, decorator and clause of a block starts."""
    heads = [start + len(indent)]
    counted, depth = start, 0
    for line in _line_at(indent).finditer(code, start, end):
        depth += _open_brackets(code, counted, line.start())
        counted = line.start()
        if not depth and code[counted - 1] != "\\":
            heads.append(line.end())
    return heads


@lru_cache(maxsize=64)
def pieces(code: str, start: int, end: int, indent: str = "") -> list[Piece]:
    """The statements of a block. Where a boundary is in doubt, two statements share a piece."""
    first, *later = _heads(code, start, end, indent)
    heads = [first, *(head for head in later if not _CLAUSE.match(code, head))]
    found, was_odd, has_odd_lines = [], False, _may_hide_statement(code[start:end])
    for head, following in zip(heads, [*heads[1:], end + len(indent)], strict=True):
        stop = following - len(indent)
        is_odd = has_odd_lines and _may_hide_statement(code[head - len(indent) : stop])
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


def definition_bodies(code: str, run: Sequence[Piece]) -> list[Suite | None]:
    """Return the body of each definition in some neighbouring pieces, where it is an ordinary one.

    The list is empty if the definitions cannot be told apart for sure.
    """
    if _may_hide_statement(code[run[0].start : run[-1].end]):
        return []
    return [_suite(code, piece.name, piece.end) for piece in run if piece.keyword]


def _suite(code: str, start: int, end: int) -> Suite | None:
    counted, depth = start, 0
    for body in _BODY.finditer(code, start, end):
        depth += _open_brackets(code, counted, body.start())
        counted = body.start()
        if not depth:
            # Lines with both tabs and spaces can be level without being alike.
            is_plain = len(set(body[1])) == 1
            return Suite(counted, body.start(1), end, body[1]) if is_plain else None
    return None


def class_members(code: str, piece: Piece) -> list[Piece]:
    """The statements in a top-level class, or none if its body is not an ordinary block."""
    body = _suite(code, piece.name, piece.end)
    return pieces(code, body.start, body.end, body.indent) if body else []
