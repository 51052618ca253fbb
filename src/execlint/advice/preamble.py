"""Finds where a new import goes: below all that has to open a file."""

from __future__ import annotations

import re
from typing import NamedTuple

from execlint.syntax.module import Module
from execlint.syntax.outline import pieces

_DOCSTRING = re.compile(r"""[\s(]*(?:[rRuU]?"\?*'[\s\\]*)+[\s)]*(?:;|\Z)""")
_FUTURE = re.compile(r"from[\s\\]+__future__\b")
_IMPORT = re.compile(r"(?:import|from)\b")
_DEFINITION = re.compile(r"@|(?:async|def|class)\b")
_STAYS_ON_TOP = re.compile(r"#!|coding[:=]")


class Place(NamedTuple):
    offset: int
    gap: str
    """The blank lines to leave after it."""


def place_for_import(module: Module) -> Place | None:
    """None where other code shares a line with the docstring or a `__future__` import."""
    if (first := _first_statement(module.code)) is None:
        return None
    starts, line = module.source.line_starts, module.source.position(first).line - 1
    if _IMPORT.match(module.code, first):
        return Place(starts[line], "")
    gap = "\n\n" if _DEFINITION.match(module.code, first) else "\n"
    return Place(starts[_above_its_comment(module, line)], gap)


def _first_statement(code: str) -> int | None:
    may_be_docstring = True
    for piece in pieces(code, 0, len(code)):
        if not (text := code[piece.start : piece.end].lstrip()):
            continue
        if not (_FUTURE.match(text) or (may_be_docstring and _DOCSTRING.match(text))):
            return piece.end - len(text)
        if ";" in text:
            break
        may_be_docstring = False
    return None


def _above_its_comment(module: Module, line: int) -> int:
    """A comment on a statement stays with it; one that opens the file stays on top."""
    starts, text = module.source.line_starts, module.source.text
    for above in range(line, 0, -1):
        previous = slice(starts[above - 1], starts[above])
        is_comment = text[previous].startswith("#") and module.code[previous].isspace()
        if not is_comment or _STAYS_ON_TOP.search(text[previous]):
            return above
    return line
