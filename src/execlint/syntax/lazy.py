"""The body of a function or class, whose statements are parsed only when they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import libcst as cst

from execlint.syntax.outline import Piece


class LazySuite(cst.IndentedBlock):
    """Reading `body` parses all of its statements, though not the long definitions among them."""

    start: int
    end: int
    pieces: Callable[[], list[Piece]]
    statements: Callable[[list[Piece]], list[cst.BaseStatement]]

    def __init__(
        self,
        start: int,
        end: int,
        pieces: Callable[[], list[Piece]],
        statements: Callable[[list[Piece]], list[cst.BaseStatement]],
    ) -> None:
        # A libcst node is frozen, so plain assignments would fail.
        vars(self).update(start=start, end=end, pieces=pieces, statements=statements)

    @property
    def body(self) -> Sequence[cst.BaseStatement]:  # type: ignore[override]
        return self.statements(self.pieces())
