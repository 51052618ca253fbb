"""Findings as a reader meets them: those with one cause together, the most urgent first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from execlint.catalog.rules import rule
from execlint.finding import Context, Finding, Origin, OutsideSource, Related, Result

Place = tuple[str, int | None, int]

CONTEXTS: tuple[Context, ...] = ("production", "example", "test")
_MOST_URGENT = 3


@dataclass(frozen=True)
class Block:
    leads: tuple[Finding, ...]
    """Sinks with one cause, or one finding that is neither a sink nor a reported sink's guard."""
    guards: tuple[Finding, ...] = ()

    @property
    def lead(self) -> Finding:
        return self.leads[0]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return *self.leads, *self.guards

    @property
    def context(self) -> Context:
        """A guard in production code makes it so, wherever its sinks are."""
        return min((finding.context for finding in self.findings), key=CONTEXTS.index)

    @cached_property
    def is_in_one_file(self) -> bool:
        steps = (step for lead in self.leads for step in lead.related)
        places: list[Finding | Related | OutsideSource] = [*self.findings, *steps, *self.sources]
        return len({(place.path, place.cell) for place in places}) == 1

    @property
    def every_guard(self) -> list[Finding | Related]:
        """In route order. One that is accepted or not selected has only its place."""
        steps = {place_of(step): step for step in self.lead.related if step.role == "guard"}
        every: list[Finding | Related] = []
        for at, step in steps.items():
            every += [guard for guard in self.guards if place_of(guard) == at] or [step]
        return every or list(self.guards)

    @property
    def sources(self) -> list[OutsideSource]:
        """Each place once, worst first."""
        found = {place_of(source): source for lead in self.leads for source in lead.sources}
        return sorted(found.values(), key=lambda source: source.origin.order)


def with_accepted(result: Result) -> list[Finding]:
    return [*result.findings, *(risk.finding for risk in result.accepted)]


def place_of(item: Finding | Related | OutsideSource) -> Place:
    return item.path, item.cell, item.line


def is_guard(finding: Finding) -> bool:
    return rule(finding.code).role == "guard"


def is_sink(finding: Finding) -> bool:
    return rule(finding.code).role == "sink"


def role_of(finding: Finding) -> str:
    """What its row in a block is called."""
    return "guard" if is_guard(finding) else "sink" if is_sink(finding) else "here"


def is_code_tool(finding: Finding) -> bool:
    """Whether it only builds an agent's executor, and so is its own source."""
    places = [place_of(step) for step in finding.related]
    is_from_model = rule(finding.code).sink_kind == "agent" and finding.origin is Origin.MODEL
    return is_from_model and places == [place_of(finding)]


def guard_places(finding: Finding) -> list[Place]:
    return list(dict.fromkeys(place_of(step) for step in finding.related if step.role == "guard"))


def blocks(findings: Sequence[Finding]) -> list[Block]:
    """Production code, then examples, then tests. A guard joins the block of each of its sinks."""
    guards_at: dict[Place, list[Finding]] = defaultdict(list)
    by_cause: dict[object, list[Finding]] = defaultdict(list)
    for number, finding in enumerate(findings):
        if is_guard(finding):
            guards_at[place_of(finding)].append(finding)
        else:
            by_cause[_cause(finding) if is_sink(finding) else number].append(finding)
    every = []
    for leads in by_cause.values():
        guards = (guard for place in guard_places(leads[0]) for guard in guards_at[place])
        every.append(Block(tuple(leads), tuple(guards)))
    joined = {guard for block in every for guard in block.guards}
    every += _guard_blocks([found for found in findings if is_guard(found) and found not in joined])
    return sorted(every, key=lambda block: (CONTEXTS.index(block.context), _urgency(block)))


def fix_first(every: Iterable[Block]) -> list[Block]:
    return sorted(every, key=priority)[:_MOST_URGENT]


def priority(block: Block) -> tuple[object, ...]:
    """An example waits for production code that is one severity lower, and a test for both."""
    rank = block.lead.severity.rank - (1 if block.context == "example" else 0)
    return block.context == "test", -rank, CONTEXTS.index(block.context), _urgency(block)


def _guard_blocks(guards: list[Finding]) -> list[Block]:
    """A home-made interpreter's block takes in the checks that name nothing but it."""
    interpreters = {place_of(guard): guard for guard in guards if guard.code == "XEC207"}
    checks: dict[Finding, list[Finding]] = defaultdict(list)
    for guard in interpreters.values():
        match guard.related:
            case [named] if (owner := interpreters.get(place_of(named))) and len(owner.related) > 1:
                if owner.severity.rank >= guard.severity.rank:
                    checks[owner].append(guard)
    taken = {check for some in checks.values() for check in some}
    return [Block((guard,), tuple(checks[guard])) for guard in guards if guard not in taken]


def _cause(sink: Finding) -> object:
    """The same guards, or failing those the same source. One heading and fix must suit them all."""
    start = tuple(place_of(step) for step in sink.related[:1]) or (sink.path, sink.message)
    cause = frozenset(guard_places(sink)) or (sink.message if is_code_tool(sink) else start)
    verdict = sink.severity, sink.origin, sink.certainty, sink.context, sink.leaves_open
    return cause, verdict, sink.remedy and sink.remedy.id


def _urgency(block: Block) -> tuple[object, ...]:
    """Within a severity a guard counts most, since its author expected hostile text."""
    lead = block.lead
    is_guarded = is_guard(lead) or bool(guard_places(lead))
    return (
        -lead.severity.rank,
        not is_guarded,
        lead.certainty != "sure",
        lead.origin.order,
        -len(block.findings),
        (lead.path, lead.cell or 0, lead.line, lead.column),
    )
