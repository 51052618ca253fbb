"""The checked files, for the reports that quote more of them than a finding holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from execlint.engine.discovery.reader import Files
    from execlint.finding import Finding, OutsideSource, Problem, Related
    from execlint.report.notebook_lines import NotebookLines
    from execlint.source.text import Source


class Checkout:
    """Files are read on demand. One that has gone or changed since the check is not quoted."""

    def __init__(
        self, root: str, contents: Mapping[str, bytes], archived: Mapping[str, bytes]
    ) -> None:
        self.root, self._contents, self._archived = root, contents, archived
        self._lines: dict[str, dict[int | None, Sequence[str]]] = {}
        self._notebooks: dict[str, NotebookLines] = {}

    @cached_property
    def files(self) -> Files:
        from execlint.engine.discovery.reader import Files
        from execlint.engine.discovery.roots import by_relative_path

        supplied = by_relative_path(Path(self.root), self._contents)
        return Files(self.root, {**supplied, **self._archived})

    def lines(self, at: Finding | Related | OutsideSource) -> Sequence[str]:
        """The lines of the file or cell that holds a place, or none."""
        from execlint.source.text import SourceError

        if at.path not in self._lines:
            try:
                self._lines[at.path] = _by_cell(self.files.load(at.path))
            except (SourceError, ValueError):
                self._lines[at.path] = {}
        lines = self._lines[at.path].get(at.cell, ())
        is_current = 0 < at.line <= len(lines) and lines[at.line - 1].startswith(at.snippet)
        return lines if is_current else ()

    def region(self, finding: Finding) -> tuple[int, int, int, int]:
        """Its start and end in the file."""
        start = self.in_file(finding.path, finding.cell, finding.line, finding.column)
        end = self.in_file(finding.path, finding.cell, finding.end_line, finding.end_column)
        return *start, *end

    def line_of(self, problem: Problem) -> int | None:
        if problem.cell is None:
            return problem.line
        return self.in_file(problem.path, problem.cell, problem.line or 1, 1)[0]

    def in_file(self, path: str, cell: int | None, line: int, column: int) -> tuple[int, int]:
        """A line and column as hosts count them, which in a notebook is in its JSON."""
        if cell is None:
            return line, column
        from execlint.report.notebook_lines import NotebookLines
        from execlint.source.text import SourceError

        if path not in self._notebooks:
            try:
                self._notebooks[path] = NotebookLines(self.files.read(path))
            except (SourceError, ValueError):
                self._notebooks[path] = NotebookLines(b"")
        return self._notebooks[path].position(cell, line, column) or (line, column)


def _by_cell(source: Source) -> dict[int | None, Sequence[str]]:
    lines = source.written or source.text.removesuffix("\n").split("\n")
    if not source.cells:
        return {None: lines}
    ends = [first - 1 for first, _ in source.cells[1:]] + [len(lines)]
    spans = zip(source.cells, ends, strict=True)
    return {cell: lines[first - 1 : end] for (first, cell), end in spans}
