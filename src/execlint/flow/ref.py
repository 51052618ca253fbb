"""A value: where it stands, which part of it is meant, and in which calls."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import libcst as cst

from execlint.flow.calls import CallSite, Given
from execlint.flow.selectors import Path
from execlint.syntax.tree import Function


class Mode(int):
    """What lies between a value and the start of the search.

    A set of flags. It is no `Flag`, whose operators took a tenth of a search's time.
    """

    PLAIN: ClassVar[Mode]
    LOST: ClassVar[Mode]
    """The value comes from, or goes to, somewhere that cannot be seen."""
    CUT: ClassVar[Mode]
    """A bound on the search was hit."""
    GUESS: ClassVar[Mode]
    """A reasoned guess, such as a rare method's name on an object of unknown class."""
    DOUBT: ClassVar[Mode]
    """A step that is only not ruled out. It spoils a proof, and shows nothing."""
    BOUND: ClassVar[Mode]
    """A method that has been given its `self`."""
    PARSED: ClassVar[Mode]
    """A data parser."""
    FRAGMENT: ClassVar[Mode]
    """A template that puts the value among other code."""
    IDENTIFIER: ClassVar[Mode]
    """A template that puts the value where a name goes."""
    EDITED: ClassVar[Mode]
    """A call or a slice that changes the text."""
    QUOTED: ClassVar[Mode]
    """A `repr`, which makes a literal of the value."""
    NUMBERED: ClassVar[Mode]
    """A `chr` or `bytes`, which makes text of numbers."""
    LOCATOR: ClassVar[Mode]
    """An `open`: this is the file's path, not its content."""
    FIXED: ClassVar[Mode]
    """A test that the value is one of the constants of this table."""
    OPAQUE: ClassVar[Mode]
    """A call that is not modelled."""

    def __contains__(self, other: int) -> bool:
        return int.__and__(self, other) == other

    def __or__(self, other: int) -> Mode:
        return Mode(int.__or__(self, other))

    def then(self, other: Mode) -> Mode:
        """With another step's flags. A second guess on one route is only a doubt."""
        is_second_guess = self & other & Mode.GUESS
        return self | other | Mode.DOUBT if is_second_guess else self | other

    def only(self, flags: int) -> Mode:
        return Mode(self & flags)


Mode.PLAIN = Mode(0)
for _bit, _name in enumerate(list(Mode.__annotations__)[1:]):
    setattr(Mode, _name, Mode(1 << _bit))


class Construction(NamedTuple):
    definition: cst.ClassDef
    site: CallSite


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A call that a search has entered, so that it comes out again at the same one."""

    function: Function
    site: CallSite
    closure: Frame | None
    """The call in which the function was defined."""
    instance: Construction | None
    """Where a method's `self` was made."""
    depth: int


@dataclass(unsafe_hash=True, slots=True)
class Ref:
    """Never changed; but a frozen one would take several times as long to make."""

    node: cst.CSTNode
    """An expression or parameter. A class stands for any instance of it."""
    path: Path = ()
    mode: Mode = Mode.PLAIN
    stack: Frame | None = None
    read_at: cst.CSTNode | None = None
    """Where the path is read, so that a later write can be left out."""
    previous: Ref | None = field(default=None, compare=False)

    def to(self, node: cst.CSTNode, path: Path | None = None, mode: Mode = Mode.PLAIN) -> Ref:
        mode = self.mode.then(mode) if mode else self.mode
        if path is None:
            return Ref(node, self.path, mode, self.stack, self.read_at, self)
        read_at = self.read_at if bool(path) == bool(self.path) else self.node if path else None
        return Ref(node, path, mode, self.stack, read_at, self)

    def within(self, stack: Frame | None, node: cst.CSTNode, path: Path | None = None) -> Ref:
        """As `to`, for a value in another call. With no stack, it can be in any."""
        return Ref(node, self.path if path is None else path, self.mode, stack, None, self)

    def given(self, site: CallSite, argument: Given, path: Path | None = None) -> Ref:
        path = (*argument.path, *(self.path if path is None else path))
        if site.stack is self.stack:
            return self.to(argument.node, path, site.doubt)
        return self.within(site.stack, argument.node, path).adding(site.doubt)

    def reading(self, node: cst.CSTNode | None) -> Ref:
        return Ref(self.node, self.path, self.mode, self.stack, node, self.previous)

    def adding(self, mode: Mode) -> Ref:
        if not mode:
            return self
        return Ref(
            self.node, self.path, self.mode.then(mode), self.stack, self.read_at, self.previous
        )

    def lost(self, mode: Mode = Mode.PLAIN) -> Ref:
        return self.adding(Mode.LOST | mode)

    def found(self) -> Ref:
        """The same place, to go on from by other means though its value was lost from sight."""
        mode = self.mode.only(~Mode.LOST)
        return Ref(self.node, self.path, mode, self.stack, self.read_at, self.previous)

    def frame_of(self, function: cst.CSTNode) -> Frame | None:
        """The call by which the search entered a function that this value stands in."""
        frame = self.stack
        while frame and frame.function is not function:
            frame = frame.closure
        return frame

    def trail(self) -> Iterator[Ref]:
        """From here back to the start of the search."""
        ref: Ref | None = self
        while ref:
            yield ref
            ref = ref.previous
