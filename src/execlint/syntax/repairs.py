"""Respells valid Python for libcst. Every name, literal and line keeps its order."""

from __future__ import annotations

import re
from collections.abc import Iterator

from execlint.syntax.mask import CLOSE, OPEN, mask

_STRINGS_IN_A_ROW = 1000
"""libcst takes 3,000."""
_ODD_INDENT = re.compile(r"^(?<!\\\n)(?=[ \t]*+[\f\\])(?:[ \t\f]*+\\\n)*[ \t\f]*", re.MULTILINE)
_ANNOTATED_IN_PARENTHESES = re.compile(
    r"(?:^|[;:])[ \t\f]*+(\(++ *+)[\w.]++(?:\[[^\[\]\n]*+\])? *+(\)++) *+:(?!=)", re.MULTILINE
)
_NEXT_STRING = re.compile(rf"{CLOSE}(?=[\s\\]*+([bfrtu]{{0,2}}){OPEN})", re.IGNORECASE)
_LAZY = re.compile(
    r"(?:^(?<!\\\n)|[;:])(?:[ \t\f]|\\\n)*+(lazy(?:[ \t\f]|\\\n)++)(?=(?:import|from)\b)",
    re.MULTILINE,
)

_Edit = tuple[int, int, str]


def repaired(text: str) -> str:
    """For text that libcst refuses."""
    code = mask(text).code
    return _edited(text, sorted([*_indents(code), *_annotations(code), *_strings(code)]))


def with_plain_imports(text: str) -> str:
    """A `lazy` import binds the same names, so nothing else has to know of it."""
    if "lazy" not in text or not _LAZY.search(text):
        return text
    return _edited(text, [(*one.span(1), "") for one in _LAZY.finditer(mask(text).code)])


def _edited(text: str, edits: list[_Edit]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, new in edits:
        parts += (text[done:start], new)
        done = end
    return "".join(parts) + text[done:]


def _indents(code: str) -> Iterator[_Edit]:
    """Depth counts from the last form feed; among lone backslashes, the first indent gives it."""
    for found in _ODD_INDENT.finditer(code):
        indents = [one.rpartition("\f")[2] for one in found[0].split("\\\n")]
        yield *found.span(), "\n" * (len(indents) - 1) + next(filter(None, indents), "")


def _annotations(code: str) -> Iterator[_Edit]:
    """`(a): int` becomes `a: int`."""
    for found in _ANNOTATED_IN_PARENTHESES.finditer(code):
        if found[1].count("(") == len(found[2]):
            yield *found.span(1), ""
            yield *found.span(2), ""


def _strings(code: str) -> Iterator[_Edit]:
    """A `+` joins adjacent t-strings, and breaks up a very long row of other strings."""
    for number, found in enumerate(_NEXT_STRING.finditer(code), 1):
        if "t" in found[1].lower() or number % _STRINGS_IN_A_ROW == 0:
            yield found.end(), found.end(), "+"
