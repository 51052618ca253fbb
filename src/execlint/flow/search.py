"""The one search. What it follows, and in which direction, is up to the edges that it is given."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from typing import NamedTuple

from execlint.flow.ref import Mode, Ref

MAX_STEPS = 5000
MAX_SIDE_STEPS = 600
"""For a question that is asked on the way, such as what class a value has."""
MAX_PATH = 12

Edges = Callable[[Ref], Iterable[Ref] | None]
"""Nothing where the value is made, or goes out of sight."""
Rank = tuple[float, ...]


class Answer(NamedTuple):
    steps: list[Ref]
    """All that was reached, in order."""
    ends: list[Ref]
    complete: bool
    """False if a bound was hit. The ends then say where."""


UNFINISHED = Answer([], [], False)


def search(
    starts: Iterable[Ref],
    edges: Edges,
    budget: int = MAX_SIDE_STEPS,
    rank: Callable[[Ref], Rank] | None = None,
) -> Answer:
    """Breadth first, and the lower `rank` first."""
    steps: list[Ref] = []
    ends: list[Ref] = []
    seen: set[Ref] = set()
    work: list[tuple[Rank, int, Ref]] = []
    following: Iterable[Ref] | None = starts
    while True:
        for ref in following or ():
            if len(ref.path) > MAX_PATH:
                ref = ref.to(ref.node, ref.path[:1]).lost(Mode.CUT)
            count = len(seen)
            seen.add(ref)
            if len(seen) > count:
                heappush(work, (rank(ref) if rank else (), count, ref))
        if not work:
            break
        ref = heappop(work)[2]
        if len(steps) == budget:
            ends.append(ref.lost(Mode.CUT))
            break
        steps.append(ref)
        if (following := edges(ref)) is None:
            ends.append(ref)
    return Answer(steps, ends, not any(one.mode & Mode.CUT for one in ends))
