"""One position of a backward search."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Flag, auto

import libcst as cst

from execlint.flow.calls import CallSite
from execlint.flow.selectors import Path
from execlint.syntax.tree import Function


class Mode(Flag):
    """What lies between a step and the start of the search."""

    PLAIN = 0
    LOST = auto()
    """The value comes from somewhere that cannot be seen."""
    CUT = auto()
    """A bound on the search was hit."""
    WHOLE = auto()
    """With an empty path, everything inside the value counts too."""
    PARSED = auto()
    """A data parser."""
    FRAGMENT = auto()
    """A template that puts the value among other code."""
    IDENTIFIER = auto()
    """A template that puts the value where a name goes."""
    LOCATOR = auto()
    """An `open`: this is the file's path, not its content."""
    FIXED = auto()
    """A test that the value is one of the constants of this table."""
    OPAQUE = auto()
    """A call that is not modelled."""

    # Each combination is one object, and `Enum` hashes in Python code.
    __hash__ = object.__hash__


Stack = tuple[tuple[Function, CallSite], ...]


@dataclass(unsafe_hash=True, slots=True)
class Step:
    """Never changed; but a frozen one would take several times as long to make."""

    node: cst.CSTNode
    path: Path = ()
    mode: Mode = Mode.PLAIN
    stack: Stack = ()
    """The calls whose results are being followed, so that each returns to its own caller."""
    previous: Step | None = field(default=None, compare=False)

    def to(
        self,
        node: cst.CSTNode,
        path: Path | None = None,
        mode: Mode = Mode.PLAIN,
        stack: Stack | None = None,
    ) -> Step:
        path = self.path if path is None else path
        mode = self.mode if mode is Mode.PLAIN else self.mode | mode
        return Step(node, path, mode, self.stack if stack is None else stack, self)

    def lost(self, mode: Mode = Mode.PLAIN) -> Step:
        return Step(self.node, self.path, self.mode | Mode.LOST | mode, self.stack, self.previous)

    def caller_of(self, function: cst.CSTNode) -> tuple[CallSite, Stack] | None:
        """The call by which the search entered a function, and the stack below it."""
        for depth in reversed(range(len(self.stack))):
            if self.stack[depth][0] is function:
                return self.stack[depth][1], self.stack[:depth]
        return None

    def trail(self) -> Iterator[Step]:
        """From here back to the start of the search, which is the way that the value travels."""
        step: Step | None = self
        while step:
            yield step
            step = step.previous
