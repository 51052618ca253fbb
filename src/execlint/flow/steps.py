"""A step of a search, and the one search. Which way it goes is up to the edges that it is given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from heapq import heappop, heappush
from typing import Final

from execlint.flow.calls import Frame, Given, Site
from execlint.flow.keyed_uses import KeyedUses
from execlint.flow.limits import LIMITS
from execlint.flow.paths import Path
from execlint.ir import Instruction


class Mark:
    """What lies between a step and the start of its search, as the bits of a number.

    It is no `Flag`, whose operators would take a tenth of a search's time.
    """

    GUESS: Final = 1
    """A reasoned guess, such as a rare method's name on an object of unknown class."""
    DOUBT: Final = 2
    """An edge that is only not ruled out. It can spoil a proof, and shows nothing."""
    BOUND: Final = 4
    """A method that has been given its `self`."""
    PARSED: Final = 8
    """A data parser."""
    FRAGMENT: Final = 16
    """A template that puts the value among other code."""
    EDITED: Final = 32
    """A call or a slice that changes the text."""
    INERT: Final = 64
    """A `repr` or an `isidentifier` test, which makes it safe in a hole of generated code."""
    NUMBERED: Final = 128
    """A `chr` or `bytes`, which makes text of numbers."""
    LOCATOR: Final = 256
    """An `open`: this is the file's path, not its content."""
    OPAQUE: Final = 512
    """A call that is not modelled."""
    ESCAPED: Final = 1024
    """The step stands where an object is handed to code that may change it."""
    SECOND_GUESS: Final = 2048
    LOCAL: Final = 4096
    """An instance that never leaves the function which makes it."""
    QUOTED: Final = 8192
    """A template that puts the value between quotes, which those of a `repr` would close."""
    UNSURE: Final = GUESS | DOUBT


class State(IntEnum):
    """Whether a search can go on from a step, and what that takes."""

    FLOWING = 0
    UNSEEN = 1
    """The value comes from, or goes to, somewhere that cannot be seen."""
    LIMIT = 2
    """One of the limits was hit."""
    NEEDS_CALLERS = 3
    """It is a parameter, and may come from any caller."""
    NEEDS_WRITES = 4
    """It stands for what is put into an object, or assigned to a global, after that is made."""


FLOWING, UNSEEN, LIMIT, NEEDS_CALLERS, NEEDS_WRITES = State


@dataclass(unsafe_hash=True, slots=True)
class Step:
    """Never changed; but a frozen one would take several times as long to make."""

    value: Instruction
    path: Path = ()
    """Backwards, the part of the value that is wanted. Forwards, where in it the start now is."""
    frame: Frame | None = None
    marks: int = 0
    state: State = FLOWING
    reader: Instruction | None = None
    """Where the path is read, so that a later write can be left out."""
    previous: Step | None = field(default=None, compare=False)

    @property
    def is_lost(self) -> bool:
        """Whether the search lost sight of the value here."""
        return self.state is not FLOWING

    @property
    def is_whole(self) -> bool:
        """Whether it is seen to be the value itself, and no part of it."""
        return not self.path and self.state is FLOWING

    def to(self, value: Instruction, path: Path | None = None, marks: int = 0) -> Step:
        """Return the next step, in the same call."""
        marks = _joined(self.marks, marks) if marks else self.marks
        if path is None:
            return Step(value, self.path, self.frame, marks, FLOWING, self.reader, self)
        reader = self.reader
        if path and not self.path:
            reader = self.value
        elif self.path and not path:
            reader = None
        return Step(value, path, self.frame, marks, FLOWING, reader, self)

    def within(
        self, frame: Frame | None, value: Instruction, path: Path | None = None, marks: int = 0
    ) -> Step:
        """Return the next step, in another call. With no frame, that can be any."""
        marks = _joined(self.marks, marks) if marks else self.marks
        return Step(value, self.path if path is None else path, frame, marks, FLOWING, None, self)

    def given(self, site: Site, argument: Given, path: Path | None = None, marks: int = 0) -> Step:
        """Return the step to an argument of a call."""
        path = (*argument.path, *(self.path if path is None else path))
        return self.within(site.frame, argument.value, path, site.doubt | marks)

    def marked(self, marks: int) -> Step:
        """Return the same step with more marks."""
        marks = _joined(self.marks, marks)
        return Step(
            self.value, self.path, self.frame, marks, self.state, self.reader, self.previous
        )

    def unmarked(self, marks: int) -> Step:
        marks = self.marks & ~marks
        return Step(
            self.value, self.path, self.frame, marks, self.state, self.reader, self.previous
        )

    def being(self, state: State) -> Step:
        """Return the same step in another state."""
        return Step(
            self.value, self.path, self.frame, self.marks, state, self.reader, self.previous
        )

    def read_by(self, reader: Instruction | None) -> Step:
        return Step(
            self.value, self.path, self.frame, self.marks, self.state, reader, self.previous
        )

    def trail(self) -> Iterator[Step]:
        """Yield the steps from here back to the start of the search."""
        step: Step | None = self
        while step:
            yield step
            step = step.previous


def _joined(marks: int, more: int) -> int:
    """A third guess on one route is only a doubt."""
    if marks & more & Mark.GUESS:
        more |= Mark.DOUBT if marks & Mark.SECOND_GUESS else Mark.SECOND_GUESS
    return marks | more


Edges = Callable[[Step], Iterable[Step] | None]
"""Returns the steps that follow one, or None if the search ends there."""


@dataclass
class Found:
    steps: list[Step]
    """All that was reached, in order."""
    ends: list[Step]

    @property
    def is_complete(self) -> bool:
        return all(end.state is not LIMIT for end in self.ends)

    @cached_property
    def wholes(self) -> KeyedUses[Step]:
        """Return the steps that stand for all of their value."""
        return KeyedUses([step for step in self.steps if step.is_whole], lambda step: step.value)


def search(
    starts: Iterable[Step],
    edges: Edges,
    budget: int = 0,
    priority: Callable[[Step], tuple[float, ...]] | None = None,
) -> Found:
    """Return all that the edges lead to: breadth first, and the lower priority first."""
    budget = budget or LIMITS.side_steps
    steps: list[Step] = []
    ends: list[Step] = []
    seen: set[Step] = set()
    work: list[tuple[tuple[float, ...], int, Step]] = []
    following: Iterable[Step] | None = starts
    while True:
        for step in following or ():
            if len(step.path) > LIMITS.path:
                step = step.to(step.value, step.path[:1]).being(LIMIT)
            count = len(seen)
            seen.add(step)
            if len(seen) > count:
                heappush(work, (priority(step) if priority else (), count, step))
        if not work:
            break
        step = heappop(work)[2]
        if len(steps) == budget:
            ends.append(step.being(LIMIT))
            break
        steps.append(step)
        following = edges(step)
        if following is None:
            ends.append(step)
    return Found(steps, ends)
