"""Applies fixes to a file's bytes, and changes nothing else in them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from execlint.finding import Edit, Finding
from execlint.source.decoding import encoding_of
from execlint.source.loading import load_source
from execlint.source.text import SourceError
from execlint.syntax.validity import check_syntax

_LINE_END = re.compile(r"\r\n?|\n")


class Patched(NamedTuple):
    data: bytes
    applied: list[Finding]
    overlapping: list[Finding]


def patch(path: str, data: bytes, findings: Iterable[Finding]) -> Patched:
    """Raises `SourceError` where the result would not be faithful, or would not parse."""
    edits: set[Edit] = set()
    applied, overlapping = [], []
    for finding in findings:
        if finding.remedy and finding.remedy.fix:
            added = set(finding.remedy.fix.edits) - edits
            if any(_overlap(one, other) for one in added for other in edits) or any(
                _overlap(*pair) for pair in combinations(added, 2)
            ):
                overlapping.append(finding)
            else:
                edits |= added
                applied.append(finding)
    patched = _edit_bytes(data, sorted(edits, key=lambda edit: (*_span(edit), edit.text)))
    try:
        check_syntax(load_source(path, patched))
    except SourceError as error:
        raise SourceError(f"the result {error.reason}", error.line) from error
    return Patched(patched, applied, overlapping)


def _span(edit: Edit) -> tuple[tuple[int, int], tuple[int, int]]:
    return (edit.line, edit.column), (edit.end_line, edit.end_column)


def _overlap(one: Edit, other: Edit) -> bool:
    (start, end), (other_start, other_end) = _span(one), _span(other)
    return start < other_end and other_start < end


def _edit_bytes(data: bytes, edits: Sequence[Edit]) -> bytes:
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
        if text.encode(encoding) == data:
            return _edit_text(text, edits).encode(encoding)
    except UnicodeError as error:
        raise SourceError(f"the result cannot be written in {encoding}") from error
    raise SourceError(f"writing {encoding} would change other bytes too")


def _edit_text(text: str, edits: Sequence[Edit]) -> str:
    ends = list(_LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends), len(text)]
    pieces, position = [], 0
    for edit in edits:
        if edit.end_line > len(starts):
            raise SourceError("the file changed while it was being checked")
        line_end = ends[min(edit.line, len(ends)) - 1][0] if ends else "\n"
        pieces.append(text[position : starts[edit.line - 1] + edit.column - 1])
        pieces.append(edit.text.replace("\n", line_end))
        position = starts[edit.end_line - 1] + edit.end_column - 1
    return "".join(pieces) + text[position:]
