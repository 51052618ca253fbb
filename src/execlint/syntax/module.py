"""One file, parsed a statement at a time as its names are asked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

import libcst as cst

from execlint.source.text import Source, SourceError
from execlint.syntax.layout import Place, lay_out
from execlint.syntax.limits import check_nesting
from execlint.syntax.mask import mask
from execlint.syntax.outline import Piece, class_members, pieces
from execlint.syntax.validity import parse
from execlint.syntax.words import (
    STAR_IMPORT,
    as_python_reads,
    find_word,
    other_spellings,
    searchable,
    word_offsets,
)

Places = dict[cst.CSTNode, Place["Module"]]
Failures = list[tuple[str, SourceError]]
Worth = Callable[[Piece, int], bool]
"""Whether the name at an offset, in a piece, is worth a parse. It may only err towards yes."""
_DEFINED = re.compile(r"\bdef[\s\\]+([^\s\\(\[]+)")

_TABLE = re.compile(r"\s*\w+ *(?::[^=\n]*)?= *[\[({]")
_TABLE_CHARACTERS = 20_000
_NAME = re.compile(r"\w+")
_ASSIGNED = re.compile(r"\s*(\w+)\s*[:=]")
_RENAMED = re.compile(r"\s+as\s+(\w+)")


class Module:
    """A top-level class is parsed as its header alone, and its members hang from that node."""

    def __init__(
        self, source: Source, places: Places, failures: Failures, whole: bool = False
    ) -> None:
        self.source, self.path = source, source.path
        self.root = cst.Module(body=[])
        self._places, self._failures, self._whole = places, failures, whole
        self._parsed: dict[int, dict[int, cst.Name] | SourceError] = {}
        self._statements: dict[int, list[cst.CSTNode]] = {}
        self._mentioned: dict[str, bool] = {}
        self._members: dict[Piece, list[Piece]] = {}
        places[self.root] = Place(self, self.root, 0, len(source.text))

    @cached_property
    def code(self) -> str:
        return mask(self.source.text).code

    @cached_property
    def searchable(self) -> str:
        return searchable(self.source.text)

    def mentions(self, word: str) -> bool:
        """Cheaper than asking for the word's offsets, which needs the mask."""
        if word not in self._mentioned:
            self._mentioned[word] = find_word(self.searchable, word) >= 0
        return self._mentioned[word]

    @cached_property
    def _outline(self) -> list[Piece]:
        return pieces(self.code, 0, len(self.code))

    @cached_property
    def _pieces(self) -> list[Piece]:
        return [Piece(0, len(self.code), "", -1)] if self._whole else self._outline

    @cached_property
    def _other_spellings(self) -> dict[str, list[int]]:
        return other_spellings(self.code)

    @cached_property
    def _all_names(self) -> dict[str, list[int]]:
        offsets: dict[str, list[int]] = {}
        for offset, name in self._names_in(self._pieces[0], self.root).items():
            offsets.setdefault(name.value, []).append(offset)
        return offsets

    def offsets(self, word: str, start: int = 0, end: int | None = None) -> list[int]:
        end = len(self.code) if end is None else end
        if self._whole:
            return [at for at in self._all_names.get(word, ()) if start <= at < end]
        unusual = [at for at in self._other_spellings.get(word, ()) if start <= at < end]
        return sorted([*word_offsets(self.code, word, start, end), *unusual])

    def names(
        self, word: str, start: int = 0, end: int | None = None, worth: Worth | None = None
    ) -> Iterator[cst.Name]:
        """Every Name node spelt `word` in a span: variables, attributes and keywords alike."""
        for offset in self.offsets(word, start, end):
            outer = piece = _piece_at(self._pieces, offset)
            members = self._members_of(outer)
            if members and offset >= members[0].start:
                piece = _piece_at(members, offset)
            if worth and not self._whole and not worth(piece, offset):
                continue
            names = self._names_in(outer, self.root)
            if piece is not outer and outer.name in names:
                names = self._names_in(piece, self._places[names[outer.name]].parent)
            if offset in names:
                yield names[offset]

    def loose_statements(self) -> list[cst.CSTNode]:
        """The top-level statements, though not all of the definitions and long tables."""
        loose = [piece for piece in self._pieces if not piece.keyword and not self._is_table(piece)]
        for piece in loose:
            self._names_in(piece, self.root)
        return [one for piece in loose for one in self._statements.get(piece.start, ())]

    def _is_table(self, piece: Piece) -> bool:
        is_long = piece.end - piece.start > _TABLE_CHARACTERS and not self._whole
        return is_long and bool(_TABLE.match(self.code, piece.start))

    @cached_property
    def _starred(self) -> list[re.Match[str]]:
        return list(STAR_IMPORT.finditer(self.code))

    def star_imports(self) -> Iterator[cst.ImportFrom]:
        for found in self._starred:
            for name in self.names(found[2], *found.span(2)):
                node: cst.CSTNode = name
                while isinstance(node, cst.Name | cst.Attribute):
                    node = self._places[node].parent
                if isinstance(node, cst.ImportFrom):
                    yield node

    def names_built_on(self, word: str) -> list[str]:
        """Top-level names that may hand `word` on: re-exports, subclasses, instances, factories."""
        found = []
        for offset in word_offsets(self.code, word):
            piece = _piece_at(self._outline, offset)
            line = self.code[self.code.rfind("\n", 0, offset) + 1 : offset]
            is_base = piece.keyword == "class" and ":" not in self.code[piece.name : offset]
            is_result = piece.keyword == "def" and ("return " in line or "->" in line)
            if (is_base or is_result) and (name := _NAME.match(self.code, piece.name)):
                found.append(name[0])
            elif not piece.keyword and (assigned := _ASSIGNED.match(line)):
                found.append(assigned[1])
            elif not piece.keyword and "import" in self.code[piece.start : offset]:
                renamed = _RENAMED.match(self.code, offset + len(word))
                found.append(renamed[1] if renamed else word)
        return found

    def defined_words(self, start: int, end: int) -> list[str]:
        """The names after each `def` in a span."""
        return [as_python_reads(word) for word in _DEFINED.findall(self.code, start, end)]

    def _members_of(self, piece: Piece) -> list[Piece]:
        if piece.keyword != "class":
            return []
        if piece not in self._members:
            self._members[piece] = class_members(self.code, piece)
        return self._members[piece]

    def _names_in(self, piece: Piece, parent: cst.CSTNode) -> dict[int, cst.Name]:
        if piece.start not in self._parsed:
            try:
                self._parsed[piece.start] = self._parse(piece, parent)
            except SourceError as error:
                self._parsed[piece.start] = error
        names = self._parsed[piece.start]
        if isinstance(names, SourceError):
            self._failures.append((self.path, names))
            return {}
        return names

    def _parse(self, piece: Piece, parent: cst.CSTNode) -> dict[int, cst.Name]:
        members = self._members_of(piece) if parent is self.root else []
        end = members[0].start if members else piece.end
        check_nesting(self.source, self.code, piece.start, end)
        text = self.source.text[piece.start : end] + (" pass" if members else "")
        statements: list[cst.CSTNode]
        if parent is self.root:
            statements = [*parse(self.source, piece.start, text).body]
        else:
            wrapper, *rest = parse(self.source, piece.start, "if 1:\n" + text, 1).body
            statements = [*cst.ensure_type(wrapper, cst.If).body.body, *rest]
        names = lay_out(statements, Place(self, parent, piece.start, end), self.code, self._places)
        self._statements[piece.start] = statements
        if members:
            self._places[statements[0]].end = piece.end
        return names


def _piece_at(block: list[Piece], offset: int) -> Piece:
    return block[bisect_right(block, offset, key=lambda piece: piece.start) - 1]
