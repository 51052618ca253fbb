"""One version of a text in the editor, and places in it as the editor counts them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from lsprotocol import types

from execlint.finding import Edit
from execlint.source.decoding import LINE_END

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def length_in_units(text: str, encoding: str) -> int:
    """In the units of a position encoding."""
    codec, size = _CODECS[encoding]
    return len(text.encode(codec, "surrogatepass")) // size


@dataclass(frozen=True)
class Text:
    """Lines and columns given to it are a finding's: from 1, in characters, after any BOM."""

    uri: str
    text: str
    encoding: str
    version: int | None = None
    language: str = "python"

    @cached_property
    def lines(self) -> list[str]:
        return LINE_END.split(self.text)

    def position(self, line: int, column: int) -> types.Position:
        if line > len(self.lines):
            line, column = len(self.lines), len(self.text) + 1
        mark = line == 1 and self.text.startswith("\ufeff")
        before = self.lines[line - 1][: column - 1 + mark]
        return types.Position(line - 1, length_in_units(before, self.encoding))

    def range(self, line: int, column: int, end_line: int, end_column: int) -> types.Range:
        return types.Range(self.position(line, column), self.position(end_line, end_column))

    def whole_line(self, line: int) -> types.Range:
        """Without its indentation."""
        code = self.lines[min(line, len(self.lines)) - 1].removeprefix("\ufeff")
        return self.range(line, len(code) - len(code.lstrip()) + 1, line, len(code) + 1)

    def text_edit(self, edit: Edit) -> types.TextEdit:
        line_end = LINE_END.search(self.text)
        where = self.range(edit.line, edit.column, edit.end_line, edit.end_column)
        return types.TextEdit(where, edit.text.replace("\n", line_end[0] if line_end else "\n"))

    def changed(self, change: types.TextDocumentContentChangeEvent, version: int) -> Text:
        """Whole texts are asked for, but a notebook's cells are changed in parts all the same."""
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self._offset(change.range.start), self._offset(change.range.end)
            text = self.text[:start] + text + self.text[end:]
        return replace(self, text=text, version=version)

    def _offset(self, position: types.Position) -> int:
        if position.line >= len(self.lines):
            return len(self.text)
        starts = [0, *(end.end() for end in LINE_END.finditer(self.text))]
        codec, size = _CODECS[self.encoding]
        before = self.lines[position.line].encode(codec, "replace")[: position.character * size]
        return starts[position.line] + len(before.decode(codec, "ignore"))
