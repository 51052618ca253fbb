"""One file, parsed a statement at a time as its names are asked for."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property

import libcst as cst

from execlint.source.text import Source
from execlint.syntax.blocks import Block, Failures, File, piece_at
from execlint.syntax.layout import Place
from execlint.syntax.mask import FILLER, OPEN, Mask, mask
from execlint.syntax.outline import Piece, class_members, pieces
from execlint.syntax.prefilters import is_near_comment, may_be_bound
from execlint.syntax.validity import is_python
from execlint.syntax.words import (
    STAR_IMPORT,
    Excerpts,
    as_python_reads,
    other_spellings,
    searchable,
    word_offsets,
    word_set,
)

Places = dict[cst.CSTNode, Place["Module"]]
Prefilter = Callable[[str, int, int], bool]
"""Whether the name in a span of masked code is worth a parse. It may only err towards yes."""
_CASE = re.compile(r"case(?<![^\s]case)\b(?! *[=.,)])")
_TABLE = re.compile(r"\s*\w+ *(?::[^=\n]*)?= *[\[({]")
_REST_OF_STATEMENT = re.compile(r"(?:[^\n;\\]|\\\n)*")
_TABLE_CHARACTERS = 20_000
_BIND_OUTSIDE = ("global", ":=")
"""How a definition can bind a name in the scope round it."""
_NAME_AND_MORE = re.compile(r"[^(:\[]*")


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
        self._own_code: dict[tuple[int, int, bool], Excerpts] = {}
        self._filtered: dict[tuple[str, Prefilter], list[cst.Name]] = {}
        self._members: dict[Piece, list[Piece]] = {}
        self._spelt: dict[tuple[str, ...], bool] = {}
        places[self.root] = Place(self, root, root, root, root, 0, len(source.text))

    @cached_property
    def _mask(self) -> Mask:
        return mask(self.source.text)

    @cached_property
    def code(self) -> str:
        return self._mask.code

    @cached_property
    def searchable(self) -> str:
        return searchable(self.source.text)

    @cached_property
    def _has_cases(self) -> bool:
        return bool(_CASE.search(self.code))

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
    def _file(self) -> File[Module]:
        return File(self, self.source, self.code, self._places, self._failures, not self._whole)

    @cached_property
    def _top(self) -> Block[Module]:
        return Block(self._file, self.root)

    @cached_property
    def outline(self) -> list[Piece]:
        return pieces(self.code, 0, len(self.code)) if self._whole else self._top.pieces

    @cached_property
    def _other_spellings(self) -> dict[str, list[int]]:
        return other_spellings(self.code)

    @cached_property
    def _all_names(self) -> dict[str, list[int]]:
        offsets: dict[str, list[int]] = {}
        self._top.statements(self._top.pieces)
        for offset, name in self._file.names.items():
            offsets.setdefault(name.value, []).append(offset)
        return offsets

    def offsets(self, word: str, start: int = 0, end: int | None = None) -> list[int]:
        end = len(self.code) if end is None else end
        if self._whole:
            return [at for at in self._all_names.get(word, ()) if start <= at < end]
        if word in self._written and self.searchable.isascii():
            written = self._written[word]
            inside = written[bisect_left(written, start) : bisect_left(written, end)]
            return [at for at in inside if self.code[at] == word[0]]
        found = word_offsets(self.code, word, start, end)
        if unusual := self._other_spellings.get(word):
            return sorted(found + [at for at in unusual if start <= at < end])
        return found

    def names(
        self, word: str, start: int = 0, end: int | None = None, prefilter: Prefilter | None = None
    ) -> Iterator[cst.Name]:
        """Every Name node spelt `word` in a span: variables, attributes and keywords alike."""
        for offset in self.offsets(word, start, end):
            if (
                prefilter
                and not self._whole
                and not prefilter(self.code, offset, offset + len(word))
            ):
                continue
            if name := self._top.name_at(offset):
                yield name

    def names_if(self, word: str, prefilter: Prefilter) -> list[cst.Name]:
        """As `names`. The test is tried on the plain text first, which can save masking it."""
        if not self.mentions(word):
            return []
        if (word, prefilter) not in self._filtered:
            text, size = self.searchable, len(word)
            may_pass = self._whole or any(
                prefilter(text, at, at + size) or is_near_comment(text, at)
                for at in self.written_offsets(word)
            )
            names = self.names(word, prefilter=prefilter)
            self._filtered[word, prefilter] = list(names) if may_pass else []
        return self._filtered[word, prefilter]

    def own_names(self, word: str, start: int, end: int, is_module: bool) -> list[cst.Name]:
        """As `names` in the span of a scope, but perhaps only those that it could bind."""
        if self._whole or word in self._other_spellings:
            return list(self.names(word, start, end))
        if (scope := (start, end, is_module)) not in self._own_code:
            self._own_code[scope] = Excerpts(self.code, self._own_spans(*scope))
        return [
            name
            for offset in self._own_code[scope].offsets(word)
            if may_be_bound(self.code, word, offset, self._has_cases)
            and (name := self._top.name_at(offset))
        ]

    def _own_spans(self, start: int, end: int, is_module: bool) -> Iterator[tuple[int, int]]:
        """The code of a scope; for the module or a top-level class, less what it defines."""
        block = self.outline
        if not is_module:
            piece = piece_at(block, start)
            block = self._members_of(piece) if start <= piece.name else []
        binders = [way for way in _BIND_OUTSIDE if block and self.code.find(way, start, end) >= 0]
        for one in block:
            name = _NAME_AND_MORE.match(self.code, one.name) if one.keyword else None
            if name and all(self.code.find(way, one.start, one.end) < 0 for way in binders):
                yield start, name.end()
                start = one.end
        yield start, end

    def statements(self, wanted: list[Piece]) -> list[cst.BaseStatement]:
        """Return the statements in some pieces of the outline, less those that do not parse."""
        if not self._whole:
            return self._top.statements(wanted)
        starts = [piece.start for piece in wanted]
        return [statement for start in starts for statement in self._by_piece.get(start, ())]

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

    def loose_statements(self) -> list[cst.CSTNode]:
        """The top-level statements, though not all of the definitions and long tables."""
        loose = [one for one in self._top.pieces if not one.keyword and not self._is_table(one)]
        return [*self._top.statements(loose)]

    def _is_table(self, piece: Piece) -> bool:
        is_long = piece.end - piece.start > _TABLE_CHARACTERS and not self._whole
        return is_long and bool(_TABLE.match(self.code, piece.start))

    @cached_property
    def _starred(self) -> list[re.Match[str]]:
        return list(STAR_IMPORT.finditer(self.code))

    @cached_property
    def has_star_imports(self) -> bool:
        return bool(self._starred)

    def statements_at(self, offset: int) -> list[cst.CSTNode]:
        """The innermost that are parsed on their own."""
        return [*self._top.statements_at(offset)]

    def star_imports(self) -> Iterator[cst.ImportFrom]:
        for found in self._starred:
            for name in self.names(found[2], *found.span(2)):
                node: cst.CSTNode = name
                while isinstance(node, (cst.Name, cst.Attribute)):
                    node = self._places[node].parent
                if isinstance(node, cst.ImportFrom):
                    yield node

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
