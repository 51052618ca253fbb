"""While an open file does not parse, it keeps the findings of its last text that did."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from execlint.engine.discovery.buffers import Buffer, as_saved
from execlint.finding import Finding, Problem
from execlint.source.decoding import LINE_END
from execlint.source.loading import load_source
from execlint.source.text import SourceError
from execlint.syntax.validity import check_syntax


@dataclass(frozen=True)
class Part:
    """A file, or one cell of a notebook."""

    typed: str | None
    good: str | None
    """The last text that parsed. None if there was none, or if the cell is not Python."""
    fault: Problem | None = None
    """Why the typed text does not parse."""


@dataclass(frozen=True)
class OpenFile:
    path: str
    buffer: Buffer
    parts: dict[int | None, Part]
    """By cell number. A file that is no notebook has the one part None."""

    @property
    def faults(self) -> list[Problem]:
        return [part.fault for part in self.parts.values() if part.fault]

    def analysed(self) -> bytes:
        """Return the bytes to analyse. A cell that never parsed is left out of them."""
        if not isinstance(self.buffer, str):
            return as_saved(tuple(part.good for part in self.parts.values()))
        good = self.parts[None].good
        return as_saved(self.buffer if good is None else good)

    def is_outdated(self, cell: int | None) -> bool:
        """Return whether an earlier text is analysed in place of the typed one."""
        part = self.parts[cell]
        return part.fault is not None and part.good is not None

    def as_typed(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the findings at their lines in the typed text, less those that were deleted."""
        moved = []
        new_lines: dict[int | None, dict[int, int]] = {}
        for finding in findings:
            if finding.remedy and self.faults:  # Its edits are for another text.
                remedy = replace(finding.remedy, fix=None, replacement=None)
                finding = replace(finding, remedy=remedy)
            if not self.is_outdated(finding.cell):
                moved.append(finding)
                continue
            if finding.cell not in new_lines:
                new_lines[finding.cell] = _new_lines(self.parts[finding.cell])
            if finding.line in new_lines[finding.cell]:
                moved.append(_moved(finding, new_lines[finding.cell]))
        return moved


def opened(path: str, buffer: Buffer, before: OpenFile | None) -> OpenFile:
    """Return the state of a file whose text is now `buffer`."""
    texts: dict[int | None, str | None] = (
        {None: buffer} if isinstance(buffer, str) else dict(enumerate(buffer, 1))
    )
    earlier = before.parts if before else {}
    unchanged = {part.typed: part for part in earlier.values()}
    parts = {}
    for cell, text in texts.items():
        if text in unchanged:  # The cell may have a new number.
            part = unchanged[text]
            parts[cell] = replace(part, fault=part.fault and replace(part.fault, cell=cell))
        elif text is None or (fault := _fault(path, cell, text)) is None:
            parts[cell] = Part(text, text)
        elif earlier.keys() == texts.keys():
            parts[cell] = Part(text, earlier[cell].good, fault)
        else:
            parts[cell] = Part(text, None, fault)
    return OpenFile(path, buffer, parts)


def _fault(path: str, cell: int | None, text: str) -> Problem | None:
    try:
        check_syntax(load_source(path, as_saved((text,) if cell else text)))
    except SourceError as error:
        return Problem(path, error.line, error.reason, cell)
    return None


def _new_lines(part: Part) -> dict[int, int]:
    """Return the typed line for each line of the last good text that has not been deleted."""
    matcher = SequenceMatcher(
        None, LINE_END.split(part.good or ""), LINE_END.split(part.typed or "")
    )
    lines: dict[int, int] = {}
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old, new = range(old_start + 1, old_end + 1), range(new_start + 1, new_end + 1)
        lines.update(zip(old, new, strict=False))
    return lines


def _moved(finding: Finding, new_lines: dict[int, int]) -> Finding:
    related = tuple(
        replace(step, line=new_lines.get(step.line, step.line))
        if (step.path, step.cell) == (finding.path, finding.cell)
        else step
        for step in finding.related
    )
    line = new_lines[finding.line]
    end_line = new_lines.get(finding.end_line, line + finding.end_line - finding.line)
    return replace(finding, line=line, end_line=end_line, related=related)
