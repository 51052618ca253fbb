"""Where a sink's text comes from. Two questions are asked over the same edges.

*Ranking* looks for the worst source, and may guess. If it finds only the program's own text, the
*proof* follows every alias and every doubt, and any limit ends it. Only a proof makes a note.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from math import log2
from typing import Literal

from execlint import ir
from execlint.finding import Origin, Severity
from execlint.flow.calls import Given
from execlint.flow.graph import Graph
from execlint.flow.limits import LIMITS
from execlint.flow.placeholders import unset_places
from execlint.flow.questions import Flow
from execlint.flow.steps import LIMIT, NEEDS_CALLERS, NEEDS_WRITES, Mark, Step, search
from execlint.flow.text_edges import Runs, TextEdges
from execlint.flow.traces import Leaf, Trace
from execlint.project.changes import FILE
from execlint.source.kinds import context_of

What = Literal["text", "path"]
"""What a sink is given: the text, or the path of a file that holds it."""
Prune = Callable[[Step, Callable[[Step], Iterable[Step]]], list[Step]]
"""Is given a step and the way to find its edges, and returns those to follow."""

_WORST_FIRST = list(Origin)
_WEAK = Mark.GUESS | Mark.SECOND_GUESS | Mark.OPAQUE
_FORK = 6
"""The steps that a choice between two ways counts for, so that a long chain is not starved."""
_REPEATS = 8
_STRETCH = 25
"""Routes whose lengths are within the same stretch of steps count as equally long."""


def trace(flow: Flow, texts: Iterable[Given], runs: Runs = "program", what: What = "text") -> Trace:
    """Return where some texts come from. Its origin is `own` only if that is proved."""
    return flow.remembered(_trace, (tuple(texts), runs, what))


def _trace(flow: Flow, question: tuple[tuple[Given, ...], Runs, What]) -> Trace:
    texts, runs, what = question
    found = _Search(flow, flow.likely, runs).run(texts, what)
    if found.origin is Origin.OWN:
        found.leaves = [*unset_places(found), *found.leaves]
    if found.origin is Origin.OWN:
        proof = _Search(flow, flow.exact, runs).run(texts, what)
        if proof.origin is not Origin.OWN:
            return proof
    return found


def pruned_trace(flow: Flow, texts: Iterable[Given], runs: Runs, what: What, prune: Prune) -> Trace:
    """Return the ranking along only those edges that `prune` leaves, which also bounds it."""
    return _Search(flow, flow.likely, runs, prune).run(texts, what)


class _Budget:
    """What one search may still spend. That shrinks as less can change its answer."""

    def __init__(self) -> None:
        self.steps, self.callers = LIMITS.proof_steps, LIMITS.proof_steps
        self._worst = Severity.NOTE
        self._asked: set[ir.Scope] = set()

    @property
    def is_all_own(self) -> bool:
        return self._worst is Severity.NOTE

    def note(self, origin: Origin) -> None:
        if origin.severity is Severity.CRITICAL and self._worst is not Severity.CRITICAL:
            self.steps, self.callers = LIMITS.further_steps, LIMITS.further_callers
        elif origin is not Origin.OWN and self.is_all_own:
            self.steps, self.callers = LIMITS.ranking_steps, LIMITS.ranking_callers
        self._worst = max(self._worst, origin.severity, key=lambda severity: severity.rank)

    def spend(self, step: Step) -> bool:
        """Return whether there is enough left to go on from a step."""
        self.steps -= 1
        if step.state is NEEDS_CALLERS and step.value.scope not in self._asked:
            self.callers -= 1
            if self.callers < 0:
                return False
            self._asked.add(step.value.scope)
        return self.steps >= 0


class _Search:
    def __init__(self, flow: Flow, graph: Graph, runs: Runs, prune: Prune | None = None) -> None:
        self.flow, self.graph, self.prune = flow, graph, prune
        self.found, self.budget = Trace(), _Budget()
        self.text = TextEdges(flow, graph, runs, self.found)
        self._distances: dict[Step, tuple[int, float]] = {}
        self._firsts: dict[object, Step] = {}
        self._repeats: Counter[object] = Counter()
        self._repeated: set[Step] = set()

    def run(self, texts: Iterable[Given], what: What) -> Trace:
        found = self.found
        first = starts = [Step(value, path, reader=value) for value, path in texts]
        if what == "path":
            first = [step for start in starts for step in self.text.file(start, [start.value])]
        found.edges[None] = first
        reached = search(first, self._edges, 2 * LIMITS.proof_steps, self._priority)
        for end in reached.ends:
            self.text.end(end, Origin.UNKNOWN)
        for path in dict.fromkeys(path for path, _ in self.flow.project.failures):
            if self.flow.store.has_read((FILE, path)) and starts:
                self.text.end(starts[0].being(LIMIT), Origin.UNKNOWN, f"{path} could not be read")
        found.steps = sorted(filter(self._counts, reached.steps), key=self._nearness)
        found.leaves = sorted(
            (one for one in found.leaves if self._counts(one.step)), key=_interest
        )
        return found

    def _counts(self, step: Step) -> bool:
        """A `repr` or a checked name is harmless in a hole of generated code."""
        return not (step.marks & Mark.INERT and self.found.generates)

    def _edges(self, step: Step) -> list[Step]:
        before = len(self.found.leaves)
        following = self.prune(step, self._after) if self.prune else list(self._after(step))
        for leaf in self.found.leaves[before:]:
            if self._counts(leaf.step):
                self.budget.note(leaf.origin)
        self.found.edges[step] = following
        hops, weighted = self._distances.get(step, (0, 0))
        distance = hops + 1, weighted + 1 + _FORK * log2(len(following) or 1)
        for one in following:
            if one not in self._distances:
                # A value that is met again in each of many calls seldom gives anything new.
                place = one.value, one.path, one.state
                self._repeats[place] += 1
                self._distances[one] = distance
                if self._repeats[place] > _REPEATS:
                    self._repeated.add(one)
        return following

    def _after(self, step: Step) -> Iterable[Step]:
        if not self._counts(step):
            return self.text.end(step.unmarked(Mark.INERT), Origin.OWN)
        if step.marks & Mark.DOUBT and not self.budget.is_all_own:
            return []
        # The same value may have been reached already, by a way that is at least as sure.
        key = (step.value, step.path, step.frame, step.state, step.reader, step.marks & ~_WEAK)
        first = self._firsts.setdefault(key, step)
        if first is not step and not first.marks & ~step.marks:
            return [first]
        if not self.prune and not self.budget.spend(step):
            return self.text.end(step.being(LIMIT), Origin.UNKNOWN)
        following = [one for one in self.text.after(step) if self.graph.follows(one)]
        if step.state is NEEDS_CALLERS and not self.budget.is_all_own:
            given = [one for one in following if not isinstance(one.value, ir.Constant)]
            self.budget.callers -= len(given) // LIMITS.callers_per_function
        return following

    def _urgency(self, step: Step) -> tuple[int, ...]:
        marks = step.marks
        asides = (Mark.DOUBT, Mark.INERT, Mark.LOCATOR, Mark.OPAQUE)
        return *(marks & aside for aside in asides), step.state is NEEDS_WRITES

    def _priority(self, step: Step) -> tuple[float, ...]:
        distance = self._distances.get(step, (0, 0))[1]
        doubt, *others = self._urgency(step)
        return doubt, step in self._repeated, *others, distance

    def _nearness(self, step: Step) -> tuple[float, ...]:
        return *self._urgency(step), self._distances.get(step, (0, 0))[0]


def _interest(leaf: Leaf) -> tuple[object, ...]:
    """Worst first; production code before the rest, and a sure route before a guess."""
    step = leaf.step
    is_aside = context_of(step.value.path) != "production"
    is_vague = (
        bool(step.marks & (Mark.OPAQUE | Mark.DOUBT) or step.state is LIMIT) and not leaf.label
    )
    # Of the local sources, a long route is too often a false one to name the origin.
    is_local = leaf.origin.severity is Severity.HIGH
    length = sum(1 for _ in step.trail()) // _STRETCH if is_local else 0
    return (
        *(-leaf.origin.severity.rank, is_aside, leaf.is_likely, step.marks & Mark.LOCATOR, length),
        *(_WORST_FIRST.index(leaf.origin), is_vague, not isinstance(step.value, ir.Parameter)),
    )
