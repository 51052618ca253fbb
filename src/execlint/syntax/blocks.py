"""Parses a file a statement at a time, and leaves the body of each long definition for later."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import libcst as cst

from execlint.source.text import Source, SourceError
from execlint.syntax.layout import Place, Places, UnknownSyntax, lay_out
from execlint.syntax.lazy import LazySuite
from execlint.syntax.limits import check_nesting, has_too_many_branches, is_oversized
from execlint.syntax.outline import Piece, Suite, definition_bodies, pieces
from execlint.syntax.validity import parse

MIN_LAZY_CHARACTERS = 400
"""A shorter block costs less to parse with its header than on its own."""
_MAX_LAZY_INDENT = 100
"""Each level reads all below it again."""
_MAX_RUN = 50_000
"""Characters of neighbouring statements to parse at once, which bounds the parser's memory."""

_DEFINITION = cst.FunctionDef | cst.ClassDef
_KEEP_THEIR_INDENT = ('"""', "'''", "\\\n", "\f")

Failures = list[tuple[str, SourceError]]


def piece_at(block: Sequence[Piece], offset: int) -> Piece:
    return block[bisect_right(block, offset, key=attrgetter("start")) - 1]


@dataclass
class File:
    """What the blocks of one file share."""

    source: Source
    code: str
    places: Places
    failures: Failures
    is_lazy: bool


class Block:
    """The statements of a module, or with `suite` those of a function or class."""

    def __init__(self, file: File, root: cst.CSTNode, suite: Suite | None = None) -> None:
        self._file, self.node = file, root
        self._span = span = suite or Suite(-1, 0, len(file.code), "")
        self._parsed: dict[Piece, list[cst.BaseStatement] | SourceError] = {}
        if suite:
            end = span.start + len(file.code[span.start : span.end].rstrip(" \t\f\n\\;,"))
            self.node = LazySuite(
                span.start + len(span.indent), end, lambda: self.pieces, self.statements
            )

    @cached_property
    def pieces(self) -> list[Piece]:
        _, start, end, indent = self._span
        is_lazy = self._file.is_lazy
        return pieces(self._file.code, start, end, indent) if is_lazy else [Piece(0, end, "", -1)]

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

    def _parse(self, run: list[Piece]) -> None:
        """Together, which is quicker; but a statement's fault must not cost its neighbours."""
        try:
            statements = self._laid_out(run)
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

    def _laid_out(self, run: list[Piece]) -> list[cst.BaseStatement]:
        file, statements = self._file, None
        start, end = run[0].start, run[-1].end
        if file.is_lazy and end - start > MIN_LAZY_CHARACTERS and self._may_split(start, end):
            statements = self._headers(run)
        if statements is None:
            statements = self._read(start, file.source.text[start:end], file.code[start:end])
        above = Place(self.node, file.places[self.node].statement, start, end)
        try:
            lay_out(statements, above, file.code, file.places)
        except UnknownSyntax as unknown:
            rest = file.code[unknown.offset : end]
            line, _, cell = file.source.position(end - len(rest.lstrip()))
            reason = f"execlint does not know this syntax ({unknown.kind})"
            raise SourceError(reason, line, cell) from None
        return statements

    def _may_split(self, start: int, end: int) -> bool:
        """The limits on size are for a function as a whole, and for each member of a class."""
        is_class = piece_at(self.pieces, start).keyword == "class"
        span = self._file.code, start, end
        is_within_limit = is_class or not (is_oversized(*span) or has_too_many_branches(*span))
        return is_within_limit and len(self._span.indent) < _MAX_LAZY_INDENT

    def _headers(self, run: list[Piece]) -> list[cst.BaseStatement] | None:
        """Return the statements with a `LazySuite` for each long body; None if there is none."""
        text, code = self._file.source.text, self._file.code
        start, end = run[0].start, run[-1].end
        found = definition_bodies(code, run)
        later = [one for one in found if one and one.end - one.start > MIN_LAZY_CHARACTERS]
        if not later:
            return None
        try:
            statements = self._read(
                start, *(_without(later, one, start, end) for one in (text, code))
            )
        except SourceError:
            return None  # Only the text as it is written gives the fault's line.
        definitions = (node for node in statements if isinstance(node, _DEFINITION))
        for definition, suite in zip(definitions, found, strict=False):
            if suite and suite.end - suite.start > MIN_LAZY_CHARACTERS:
                object.__setattr__(definition, "body", Block(self._file, definition, suite).node)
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
