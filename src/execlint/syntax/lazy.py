"""A block whose statements are parsed only when they are asked for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence

import libcst as cst

from execlint.syntax.outline import Piece

Wanted = tuple[Callable[[str], object], int] | int | None
"""The statements that pass a test and start before an offset, the one at an offset, or all."""


class LazySuite(cst.IndentedBlock):
    """Reading `body` parses all of its statements, though not the longer blocks in those."""

    start: int
    end: int
    load: Callable[[Wanted], list[cst.BaseStatement]]
    pieces: Callable[[], list[Piece]]
    statements: Callable[[list[Piece]], list[cst.BaseStatement]]

    def __init__(
        self,
        start: int,
        end: int,
        load: Callable[[Wanted], list[cst.BaseStatement]],
        pieces: Callable[[], list[Piece]],
        statements: Callable[[list[Piece]], list[cst.BaseStatement]],
    ) -> None:
        vars(self).update(start=start, end=end, load=load, pieces=pieces, statements=statements)

    @property
    def body(self) -> Sequence[cst.BaseStatement]:  # type: ignore[override]
        return self.load(None)


def lines_with(
    block: cst.BaseSuite, wanted: Callable[[str], object], until: int = sys.maxsize
) -> Sequence[cst.CSTNode]:
    """The `body` of a block, perhaps less what starts later or has masked code not wanted."""
    return block.load((wanted, until)) if isinstance(block, LazySuite) else block.body


def first_lines(block: cst.BaseSuite) -> Sequence[cst.CSTNode]:
    """The same, perhaps with only its first statement."""
    return block.load(block.start) if isinstance(block, LazySuite) else block.body


def last_lines(block: cst.BaseSuite) -> Sequence[cst.CSTNode]:
    """The same, perhaps with only its last statement."""
    return block.load(block.end - 1) if isinstance(block, LazySuite) else block.body
