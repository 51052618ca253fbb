"""Finds where a finding's suppression can be written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from execlint.engine.suppressions.applying import suppress
from execlint.engine.suppressions.comments import REASON_TO_FILL_IN
from execlint.finding import Edit, Finding
from execlint.source.loading import source_of_text
from execlint.source.text import Source
from execlint.syntax.mask import CLOSE, OPEN, mask

_MOST_LINES_TRIED = 5


def suppression_edit(text: str, finding: Finding) -> Edit | None:
    """An edit to `text`, which has LF line ends, that is seen to silence the finding."""
    comment = f"# execlint: ignore[{finding.code}] {REASON_TO_FILL_IN}"
    source = Source(finding.path, text)
    for edit in _candidates(source, finding, comment):
        at = source.line_starts[edit.line - 1] + edit.column - 1
        down = edit.text.count("\n")
        moved = replace(
            finding, cell=None, line=finding.line + down, end_line=finding.end_line + down
        )
        after = source_of_text(finding.path, text[:at] + edit.text + text[at:])
        if suppress(after, [moved], require_reason=False)[1]:
            return edit
    return None


def _candidates(source: Source, finding: Finding, comment: str) -> Iterator[Edit]:
    """The end of one of the finding's lines; or else a new line above it."""
    code, starts, lines = mask(source.text).code, source.line_starts, source.text.split("\n")

    def can_end_in_comment(line: int) -> bool:
        """Not inside a string, and not after a backslash."""
        end = starts[line] - 1
        return code.count(OPEN, 0, end) == code.count(CLOSE, 0, end) and code[end - 1] != "\\"

    ends = filter(can_end_in_comment, range(finding.line, min(finding.end_line, len(lines)) + 1))
    for line, _ in zip(ends, range(_MOST_LINES_TRIED), strict=False):
        column = len(lines[line - 1]) + 1
        yield Edit(line, column, line, column, f"  {comment}")
    line = finding.line
    while line > 1 and not can_end_in_comment(line - 1):
        line -= 1
    indent = lines[line - 1].removesuffix(lines[line - 1].lstrip())
    yield Edit(line, 1, line, 1, f"{indent}{comment}\n")
