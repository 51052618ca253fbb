"""Python text, and the way from an offset in it to a place in its file."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple


class SourceError(Exception):
    """A file cannot be read as Python."""

    def __init__(self, reason: str, line: int | None = None, cell: int | None = None) -> None:
        super().__init__(reason)
        self.reason, self.line, self.cell = reason, line, cell


class Position(NamedTuple):
    line: int
    column: int
    cell: int | None


@dataclass(frozen=True)
class Source:
    path: str
    text: str
    """Decoded, with no BOM and only LF line ends. For a notebook, its code cells in a row."""
    cells: tuple[tuple[int, int], ...] = ()
    """For each code cell, its first line in `text` and its number in the notebook."""
    written: tuple[str, ...] = ()
    """For a Jupyter or Databricks notebook, the lines of `text` as their author wrote them."""

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self.line_starts, offset)
        column = offset - self.line_starts[line - 1] + 1
        if not self.cells:
            return Position(line, column, None)
        first_line, cell = self.cells[bisect_right(self.cells, line, key=lambda one: one[0]) - 1]
        return Position(line - first_line + 1, column, cell)

    def line_at(self, offset: int) -> str:
        """The line to show for an offset."""
        line = bisect_right(self.line_starts, offset)
        if line <= len(self.written):
            return self.written[line - 1]
        return self.text[self.line_starts[line - 1] : self.line_starts[line] - 1]
