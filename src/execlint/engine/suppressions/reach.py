"""The lines that a suppression comment speaks for."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from execlint.source.continuation import OpenTokens
from execlint.source.text import Position, Source


class _LineEnd(NamedTuple):
    ends_statement: bool
    takes_comment: bool


class Reach:
    """Lines count from 0 here, through all of a notebook's cells."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._lines = source.text.split("\n")

    def of(self, offset: int) -> list[Position]:
        starts = self._source.line_starts
        line = bisect_right(starts, offset) - 1
        stands_alone = self._is_comment(line) and (not line or self._ends[line - 1].takes_comment)
        lines = [line, *self._below(line)] if stands_alone else self._up_to(line)
        # Quotes nested in an f-string can be misread as leaving something open. Then reach less.
        if not self._ends[line].takes_comment:
            lines = [line]
        elif stands_alone and not self._ends[-1].ends_statement:
            lines = lines[:2]
        places = (self._source.position(starts[one]) for one in lines)
        cell = self._source.position(offset).cell
        return [place for place in places if place.cell == cell]

    def _up_to(self, line: int) -> list[int]:
        """A line that ends in a backslash or inside a string can have no comment of its own."""
        first = line
        while first and not self._ends[first - 1].takes_comment:
            first -= 1
        return list(range(first, line + 1))

    def _below(self, comment: int) -> range:
        """The next statement: of a compound one its header, with any decorators."""
        final = len(self._lines) - 1
        first = comment + 1
        while first <= final and self._is_comment(first):
            first += 1
        last = first
        if self._ends[comment].ends_statement:
            start = first
            while last < final:
                if self._ends[last].ends_statement:
                    if not self._lines[start].lstrip().startswith(("@", "#")):
                        break
                    start = last + 1
                last += 1
        return range(first, min(last, final) + 1)

    def _is_comment(self, line: int) -> bool:
        return self._lines[line].lstrip().startswith("#")

    @cached_property
    def _ends(self) -> list[_LineEnd]:
        state, ends = OpenTokens(), []
        for line in self._lines:
            state.read(line)
            ends.append(_LineEnd(state.at_statement_start, state.takes_comment))
        return ends
