"""One file: where its words stand, and its statements, which are parsed when asked for."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property

import libcst as cst

from execlint.source.text import Source, SourceError
from execlint.syntax.blocks import Block, Failures, File, piece_at
from execlint.syntax.layout import Place, Places
from execlint.syntax.mask import FILLER, OPEN, Mask, mask
from execlint.syntax.outline import Piece, class_members, pieces
from execlint.syntax.prefilters import is_near_comment
from execlint.syntax.validity import is_python
from execlint.syntax.words import (
    STAR_IMPORT,
    as_python_reads,
    other_spellings,
    searchable,
    word_offsets,
    word_set,
)

Prefilter = Callable[[str, int, int], bool]
"""Whether the name in a span of masked code is worth a parse. It may only err towards yes."""
_REST_OF_STATEMENT = re.compile(r"(?:[^\n;\\]|\\\n)*")


class Module:
    def __init__(
        self, source: Source, places: Places, failures: Failures, whole: bool = False
    ) -> None:
        self.source, self.path = source, source.path
        self.root = root = cst.Module(body=[])
        self._places, self._failures = places, failures
        # One broken statement must not cost the rest of the file.
        self._whole = whole and is_python(source)
        self._offsets: dict[str, list[int]] = {}
        self._written: dict[str, list[int]] = {}
        self._members: dict[Piece, list[Piece]] = {}
        self._spelt: dict[tuple[str, ...], bool] = {}
        places[self.root] = Place(root, root, 0, len(source.text))

    @cached_property
    def _mask(self) -> Mask:
        return mask(self.source.text)

    @cached_property
    def code(self) -> str:
        return self._mask.code

    @cached_property
    def searchable(self) -> str:
        return searchable(self.source.text)

    def mentions(self, word: str) -> bool:
        """Cheaper than asking for the word's offsets, which needs the mask."""
        return bool(self.written_offsets(word))

    def written_offsets(self, word: str) -> list[int]:
        """Its offsets in the searchable text, be it in strings and comments."""
        if word not in self._written:
            self._written[word] = word_offsets(self.searchable, word)
        return self._written[word]

    def spells(self, *parts: str) -> bool:
        """Whether a name or a string holds one of these, in any letter case."""
        if parts not in self._spelt:
            written = self.source.text.lower()
            counts = {one: written.count(one) for one in parts if one in written}
            remarks = "\n".join(one for _, one in self._mask.comments).lower() if counts else ""
            self._spelt[parts] = any(count > remarks.count(one) for one, count in counts.items())
        return self._spelt[parts]

    @cached_property
    def _file(self) -> File:
        return File(self.source, self.code, self._places, self._failures, not self._whole)

    @cached_property
    def _top(self) -> Block:
        return Block(self._file, self.root)

    @cached_property
    def outline(self) -> list[Piece]:
        return pieces(self.code, 0, len(self.code)) if self._whole else self._top.pieces

    @cached_property
    def _other_spellings(self) -> dict[str, list[int]]:
        return other_spellings(self.code)

    def statements(self, wanted: list[Piece]) -> list[cst.BaseStatement]:
        """Return the statements in some pieces of the outline, less those that do not parse."""
        if not self._whole:
            return self._top.statements(wanted)
        starts = [piece.start for piece in wanted]
        return [statement for start in starts for statement in self._by_piece.get(start, ())]

    def refuse(self, offset: int, reason: str) -> list[cst.BaseStatement]:
        """Note that the statements at an offset are not analysed, and return none."""
        line, _, cell = self.source.position(offset)
        self._failures.append((self.path, SourceError(reason, line, cell)))
        return []

    @cached_property
    def _by_piece(self) -> dict[int, list[cst.BaseStatement]]:
        found: dict[int, list[cst.BaseStatement]] = {}
        for statement in self._top.statements(self._top.pieces):
            piece = piece_at(self.outline, self._places[statement].start)
            found.setdefault(piece.start, []).append(statement)
        return found

    def all_offsets(self, word: str) -> list[int]:
        """Return where a word stands in its code, in order."""
        if word not in self._offsets:
            self._offsets[word] = self._search(word) if self.mentions(word) else []
        return self._offsets[word]

    def _search(self, word: str) -> list[int]:
        if self.source.text.isascii():
            return [at for at in self.written_offsets(word) if self.code[at] == word[0]]
        return sorted(word_offsets(self.code, word) + self._other_spellings.get(word, []))

    def find(
        self, word: str, start: int, end: int, prefilter: Prefilter | None = None
    ) -> list[int]:
        """Return where a word stands in a span of its code, and passes a prefilter."""
        if not self.mentions(word):
            return []
        size = len(word)
        if prefilter and "code" not in vars(self):
            # To try the plain text first can save masking it.
            text, written = self.searchable, self.written_offsets(word)
            if not any(
                prefilter(text, at, at + size) or is_near_comment(text, at) for at in written
            ):
                return []
        offsets = self.all_offsets(word)
        inside = offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]
        if prefilter:
            return [at for at in inside if prefilter(self.code, at, at + size)]
        return inside

    def words_to_end_of_statement(self, offset: int) -> set[str]:
        rest = _REST_OF_STATEMENT.match(self.code, offset)
        return word_set(as_python_reads(rest[0])) if rest else set()

    def find_in_strings(self, text: str, start: int, end: int) -> list[int]:
        """Return where some text is written in the strings of a span."""
        found, offset = [], start - 1
        while (offset := self.source.text.find(text, offset + 1, end)) >= 0:
            if self.code[offset] in (OPEN, FILLER):
                found.append(offset)
        return found

    @property
    def star_import_offsets(self) -> list[int]:
        return [found.start() for found in self._starred] if "*" in self.source.text else []

    def statement_of(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._places[node].statement

    def outwards_from(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """Yield one of its nodes, and each one round that."""
        yield node
        while node is not self.root:
            yield (node := self._places[node].parent)

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        """Return the offsets at which one of its nodes starts and ends."""
        place = self._places[node]
        return place.start, place.end

    @cached_property
    def _starred(self) -> list[re.Match[str]]:
        return list(STAR_IMPORT.finditer(self.code))

    def member_at(self, offset: int) -> Piece:
        """The top-level statement, or in a top-level class the member."""
        piece = piece_at(self.outline, offset)
        members = self._members_of(piece)
        return piece_at(members, offset) if members and offset >= members[0].start else piece

    def _members_of(self, piece: Piece) -> list[Piece]:
        if piece.keyword != "class":
            return []
        if piece not in self._members:
            self._members[piece] = class_members(self.code, piece)
        return self._members[piece]
