"""Parses a file a statement at a time, and leaves each long block in one for later."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, Generic

import libcst as cst

from execlint.source.text import Source, SourceError
from execlint.syntax.layout import Owner, Place, UnknownSyntax, lay_out
from execlint.syntax.lazy import LazySuite, Wanted
from execlint.syntax.limits import check_nesting, is_oversized
from execlint.syntax.outline import Piece, Suite, pieces, suites
from execlint.syntax.validity import parse

MIN_LAZY_CHARACTERS = 400
"""A shorter block costs less to parse with its header than on its own."""
_MAX_LAZY_INDENT = 100
"""Each level reads all below it again."""
_MAX_RUN = 50_000
"""Characters of neighbouring statements to parse at once, which bounds the parser's memory."""

_KEEP_THEIR_INDENT = ('"""', "'''", "\\\n", "\f")

Failures = list[tuple[str, SourceError]]
_start = itemgetter(0)


def piece_at(block: Sequence[Piece], offset: int) -> Piece:
    return block[bisect_right(block, offset, key=_start) - 1]


@dataclass
class File(Generic[Owner]):
    """What the blocks of one file share."""

    owner: Owner
    source: Source
    code: str
    places: dict[cst.CSTNode, Place[Owner]]
    failures: Failures
    is_lazy: bool
    names: dict[int, cst.Name] = field(default_factory=dict)
    """Those parsed so far, by offset."""


class Block(Generic[Owner]):
    """The statements of a module, or with `suite` those of a clause."""

    def __init__(self, file: File[Owner], root: cst.CSTNode, suite: Suite | None = None) -> None:
        self._file, self.node = file, root
        self._span = span = suite or Suite(-1, 0, len(file.code), "")
        self._parsed: dict[Piece, list[cst.BaseStatement] | SourceError] = {}
        self._inner: list[tuple[int, Block[Owner]]] = []
        if suite:
            end = span.start + len(file.code[span.start : span.end].rstrip(" \t\f\n\\;,"))
            self.node = LazySuite(
                span.start + len(span.indent), end, self._load, lambda: self.pieces, self.statements
            )

    @cached_property
    def pieces(self) -> list[Piece]:
        _, start, end, indent = self._span
        is_lazy = self._file.is_lazy
        return pieces(self._file.code, start, end, indent) if is_lazy else [Piece(0, end, "", -1)]

    def name_at(self, offset: int) -> cst.Name | None:
        if offset not in self._file.names:
            piece = piece_at(self.pieces, offset)
            if type(self._parsed.get(piece)) is not list:
                self.statements([piece])
            if position := bisect_right(self._inner, offset, key=_start):
                _, inner = self._inner[position - 1]
                if offset < inner._span.end:
                    return inner.name_at(offset)
        return self._file.names.get(offset)

    def statements_at(self, offset: int) -> list[cst.BaseStatement]:
        found = self.statements([piece_at(self.pieces, offset)])
        if position := bisect_right(self._inner, offset, key=_start):
            _, inner = self._inner[position - 1]
            if offset < inner._span.end:
                return inner.statements_at(offset)
        return found

    def statements(self, wanted: Sequence[Piece]) -> list[cst.BaseStatement]:
        """One that cannot be parsed is left out, and noted as a failure each time."""
        run: list[Piece] = []
        for piece in (one for one in wanted if one not in self._parsed):
            if run and (run[-1].end != piece.start or piece.end - run[0].start > _MAX_RUN):
                self._parse(run)
                run = []
            run.append(piece)
        if run:
            self._parse(run)
        found: list[cst.BaseStatement] = []
        for parsed in map(self._parsed.__getitem__, wanted):
            if isinstance(parsed, SourceError):
                self._file.failures.append((self._file.source.path, parsed))
            else:
                found += parsed
        return found

    def _load(self, wanted: Wanted) -> list[cst.BaseStatement]:
        if isinstance(wanted, int):
            return self.statements([piece_at(self.pieces, wanted)])
        if wanted is None:
            return self.statements(self.pieces)
        (passes, until), code = wanted, self._file.code
        earlier = self.pieces[: bisect_left(self.pieces, until, key=_start)]
        return self.statements([one for one in earlier if passes(code[one.start : one.end])])

    def _parse(self, run: list[Piece]) -> None:
        """Together, which is quicker; but a statement's fault must not cost its neighbours."""
        try:
            statements = self._laid_out(run[0].start, run[-1].end)
        except SourceError as error:
            if len(run) == 1:
                self._parsed[run[0]] = error
            for piece in run if len(run) > 1 else ():
                self._parse([piece])
            return
        if len(run) == 1:
            self._parsed[run[0]] = statements
            return
        places = self._file.places
        self._parsed |= {piece: [] for piece in run}
        for piece, held in groupby(statements, lambda one: piece_at(run, places[one].start)):
            self._parsed[piece] = list(held)

    def _laid_out(self, start: int, end: int) -> list[cst.BaseStatement]:
        file, statements = self._file, None
        if file.is_lazy and end - start > MIN_LAZY_CHARACTERS and self._may_split(start, end):
            statements = self._headers(start, end)
        if statements is None:
            statements = self._read(start, file.source.text[start:end], file.code[start:end])
        own = file.places[self.node]
        above = Place(file.owner, self.node, own.frame, own.enclosure, own.statement, start, end)
        try:
            file.names |= lay_out(statements, above, file.code, file.places)
        except UnknownSyntax as unknown:
            rest = file.code[unknown.offset : end]
            line, _, cell = file.source.position(end - len(rest.lstrip()))
            reason = f"execlint does not know this syntax ({unknown.kind})"
            raise SourceError(reason, line, cell) from None
        return statements

    def _may_split(self, start: int, end: int) -> bool:
        """The limit on size is for a function as a whole, and for each member of a class."""
        is_class = piece_at(self.pieces, start).keyword == "class"
        is_within_limit = is_class or not is_oversized(self._file.code, start, end)
        return is_within_limit and len(self._span.indent) < _MAX_LAZY_INDENT

    def _headers(self, start: int, end: int) -> list[cst.BaseStatement] | None:
        """The statements, with a `LazySuite` for each long block. Nothing if there is none."""
        text, code = self._file.source.text, self._file.code
        found = suites(code, start, end, self._span.indent)
        later = [one for one in found if one and one.end - one.start > MIN_LAZY_CHARACTERS]
        if not later:
            return None
        try:
            statements = self._read(
                start, *(_without(later, one, start, end) for one in (text, code))
            )
        except SourceError:
            return None  # Only the text as it is written gives the fault's line.
        for clause, suite in zip(_clauses(statements), found, strict=False):
            if suite and suite.end - suite.start > MIN_LAZY_CHARACTERS:
                inner = Block(self._file, clause, suite)
                object.__setattr__(clause, "body", inner.node)
                insort(self._inner, (suite.start, inner), key=_start)
        return statements

    def _read(self, start: int, text: str, code: str) -> list[cst.BaseStatement]:
        source = self._file.source
        check_nesting(source, code, start)
        indent = self._span.indent
        if not any(one in text for one in _KEEP_THEIR_INDENT):
            # Blank lines, comments and an outer block would all become nodes.
            flush = ("\n" + text[: len(code.rstrip(" \n"))]).replace(f"\n{indent}", "\n")
            return [*parse(source, start, flush[1:]).body]
        if not indent:
            return [*parse(source, start, text).body]
        wrapper, *rest = parse(source, start, "if 1:\n" + text, 1).body
        block = cst.ensure_type(cst.ensure_type(wrapper, cst.If).body, cst.IndentedBlock)
        return [*block.body, *rest]


def _without(blocks: list[Suite], text: str, start: int, end: int) -> str:
    kept = zip(
        [start, *(one.end for one in blocks)], [*(one.colon for one in blocks), end], strict=True
    )
    return ":pass\n".join([text[first:last] for first, last in kept])


def _clauses(statements: list[Any]) -> Iterator[cst.CSTNode]:
    """Each `def`, `if`, `else` and the like at the level of these statements, in order."""
    work = statements[::-1]
    while work:
        clause = work.pop()
        if not isinstance(clause, (cst.SimpleStatementLine, cst.Match)):
            yield clause
            ends = (getattr(clause, name, None) for name in ("finalbody", "orelse"))
            work += [*filter(None, ends), *reversed(getattr(clause, "handlers", ()))]
