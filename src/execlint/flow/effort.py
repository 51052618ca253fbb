"""How much more one sink's search may spend. It spends less as less can change."""

from __future__ import annotations

from collections import Counter
from math import log2
from typing import NamedTuple

import libcst as cst

from execlint.finding import Origin, Severity
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import MAX_PATH, MAX_STEPS


class Allowance(NamedTuple):
    steps: int
    caller_searches: int
    """Functions whose callers are looked up."""
    visits: int
    """Parts of one expression, or calls that it is looked at in."""
    path: int
    """Nested keys, attributes and calls of a value."""


FOR_A_PROOF = Allowance(MAX_STEPS, 80, 400, MAX_PATH)
"""While all that is found is the program's own."""
FOR_RANKING = Allowance(600, 16, 6, 8)
"""From then on, for a worse source."""
FOR_MORE_SOURCES = Allowance(300, 3, 4, 8)
"""Once a remote source is found."""
MAX_STEPS_ASIDE = 120
"""For the side questions, to which an unknown answer is allowed in a note."""
MAX_WIDE_WRITES = 8
"""Short of a proof, the values whose writes are looked for in other files."""
_FORK = 6
"""The steps that a choice between two ways counts for."""
_WEAK = Mode.GUESS | Mode.OPAQUE


class Distance(NamedTuple):
    """Of a value from the sink."""

    steps: int
    with_forks: float
    """One of many ways counts as far, so that a wide fork cannot use up the allowance."""


_AT_THE_SINK = Distance(0, 0)


class Effort:
    def __init__(self) -> None:
        self._allowance = FOR_A_PROOF
        self._steps = self._steps_aside = 0
        self._searched: set[cst.CSTNode] = set()
        self._searched_before = self._wide_writes = 0
        self._visits: Counter[cst.CSTNode] = Counter()
        self._firsts: dict[object, Ref] = {}
        self._distances: dict[Ref, Distance] = {}

    @property
    def is_proving(self) -> bool:
        return self._allowance is FOR_A_PROOF

    def found(self, origin: Origin) -> None:
        is_remote = origin.severity is Severity.CRITICAL
        allowance = FOR_MORE_SOURCES if is_remote else FOR_RANKING
        if origin is not Origin.OWN and allowance.steps < self._allowance.steps:
            self._allowance, self._steps, self._searched_before = allowance, 0, len(self._searched)

    def divide(self, ref: Ref, following: list[Ref]) -> None:
        steps, with_forks = self.distance(ref)
        distance = Distance(steps + 1, with_forks + 1 + _FORK * log2(len(following) or 1))
        for one in following:
            self._distances.setdefault(one, distance)

    def distance(self, ref: Ref) -> Distance:
        return self._distances.get(ref, _AT_THE_SINK)

    def stronger(self, ref: Ref) -> Ref | None:
        """The same value, if it was reached before by a way that is at least as sure."""
        key = (ref.node, ref.path, ref.stack, ref.read_at, ref.mode & ~_WEAK)
        first = self._firsts.setdefault(key, ref)
        return first if first is not ref and first.mode in ref.mode else None

    def allows_step(self, ref: Ref, is_aside: bool) -> bool:
        if is_aside:
            self._steps_aside += 1
            is_wanted = self._allowance is not FOR_MORE_SOURCES
            return is_wanted and self._steps_aside <= MAX_STEPS_ASIDE
        self._steps += 1
        self._visits[ref.node] += not isinstance(ref.node, (cst.ClassDef, cst.Module, cst.Param))
        return (
            self._steps <= self._allowance.steps
            and self._visits[ref.node] <= self._allowance.visits
            and len(ref.path) <= self._allowance.path
        )

    def allows_wide_writes(self, is_shared: bool) -> bool:
        self._wide_writes += is_shared and not self.is_proving
        return self.is_proving or (is_shared and self._wide_writes <= MAX_WIDE_WRITES)

    def allows_callers(self, function: cst.CSTNode) -> bool:
        if len(self._searched) - self._searched_before < self._allowance.caller_searches:
            self._searched.add(function)
        return function in self._searched
