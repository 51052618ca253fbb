"""Where a new import can go. It goes by the outline, so that no import has to be parsed."""

from __future__ import annotations

import re

from execlint.flow.questions import Flow
from execlint.syntax.module import Module
from execlint.syntax.outline import pieces

_DOCSTRING = re.compile(r"""[\s(]*(?:[rRuU]?"\?*'[\s\\]*)+[\s)]*(?:;|\Z)""")
_FUTURE = re.compile(r"from[\s\\]+__future__\b")
_IMPORT = re.compile(r"(?:import|from)\b")
TOP_IMPORT = re.compile(r"^(?:import|from)\b(?:[^\n(\\]|\\\n|\([^)]*\))*\n", re.MULTILINE)
_DEFINITION = re.compile(r"@|(?:async|def|class)\b")
_STAYS_ON_TOP = re.compile(r"#!|coding[:=]")


def import_ends(_: Flow, module: Module) -> list[int]:
    """The offset after each top-level import."""
    return [found.end() for found in TOP_IMPORT.finditer(module.code)]


def top_of(_: Flow, module: Module) -> tuple[int, str] | None:
    """Where an import goes below all that has to open a file, and the blank lines after it."""
    code, text, starts = module.code, module.source.text, module.source.line_starts
    if (first := _first_statement(code)) is None:
        return None
    line = module.source.position(first).line - 1
    if _IMPORT.match(code, first):
        return starts[line], ""
    # A comment on a statement stays with it; one that opens the file stays on top.
    for above in range(line, 0, -1):
        previous = slice(starts[above - 1], starts[above])
        is_comment = text[previous].startswith("#") and code[previous].isspace()
        if not is_comment or _STAYS_ON_TOP.search(text[previous]):
            line = above
            break
    return starts[line], "\n\n" if _DEFINITION.match(code, first) else "\n"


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
