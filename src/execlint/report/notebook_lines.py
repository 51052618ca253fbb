"""Where a cell's text stands in a notebook's JSON."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator

from execlint.source.decoding import LINE_END
from execlint.source.notebook import all_cells
from execlint.source.text import SourceError

_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?')
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.")
"""One character as JSON spells it. A surrogate pair is one."""

_Character = tuple[str, int]
"""With its offset in the JSON."""


class NotebookLines:
    def __init__(self, data: bytes) -> None:
        self._text = data.decode(json.detect_encoding(data), "replace")
        self._starts = [0, *(end.end() for end in LINE_END.finditer(self._text))]
        # `json` gives no positions, so it is handed each string value's offset in its place.
        outline = _STRING.sub(lambda text: text[0] if text[2] else f'"{text.start()}"', self._text)
        try:
            self._cells = all_cells(json.loads(outline))
        except (SourceError, ValueError, RecursionError):
            self._cells = []

    def position(self, cell: int, line: int, column: int) -> tuple[int, int] | None:
        """The line and column in the file. All numbers count from 1."""
        at, before, offset = (1, 1), "", None
        for character, start in self._characters(cell):
            offset = start
            if (before, character) != ("\r", "\n") and (before or character != "\ufeff"):
                is_end = character in ("\r", "\n", "")
                if at >= (line, column) or (is_end and at[0] == line):
                    break
                at = (at[0] + 1, 1) if is_end else (at[0], at[1] + 1)
            before = character
        if offset is None:
            return None
        row = bisect_right(self._starts, offset)
        return row, offset - self._starts[row - 1] + 1

    def _characters(self, cell: int) -> Iterator[_Character]:
        """They end with an empty one, at the last closing quote."""
        match self._cells[cell - 1 : cell]:
            case [{"source": source}] | [{"input": source}]:
                starts = source if isinstance(source, list) else [source]
            case _:
                return
        offsets = (int(start) for start in starts if isinstance(start, str))
        strings = [_STRING.match(self._text, offset) for offset in offsets]
        ends = []
        for string in filter(None, strings):
            ends.append(string.end(1) - 1)
            for spelt in _CHARACTER.finditer(self._text, string.start() + 1, ends[-1]):
                is_escape = len(spelt[0]) > 1
                yield json.loads(f'"{spelt[0]}"') if is_escape else spelt[0], spelt.start()
        yield from (("", end) for end in ends[-1:])
