"""Findings as a reader meets them: a sink with its guards, and the route that leads to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from execlint.finding import Finding, Related, Role

Place = tuple[str, int | None, int]

_IN_PROCESS = "runs here, with this process's files and keys"
_SINK_LABELS = {
    "XEC101": _IN_PROCESS,
    "XEC102": _IN_PROCESS,
    "XEC103": _IN_PROCESS,
    "XEC104": "runs here, with this user's files and network",
    "XEC105": "lets model output run on the host",
}


@dataclass(frozen=True)
class Block:
    lead: Finding
    guards: tuple[Finding, ...] = ()


def place_of(item: Finding | Related) -> Place:
    return item.path, item.cell, item.line


def is_guard(finding: Finding) -> bool:
    return finding.code.startswith("XEC2")


def blocks(findings: tuple[Finding, ...]) -> list[Block]:
    """In the same order. A guard joins each of its sinks, or stands alone if none is here."""
    guards_at: dict[Place, list[Finding]] = defaultdict(list)
    for guard in filter(is_guard, findings):
        guards_at[place_of(guard)].append(guard)

    def guards_of(sink: Finding) -> tuple[Finding, ...]:
        places = dict.fromkeys(place_of(step) for step in sink.related if step.role == "guard")
        return tuple(guard for place in places for guard in guards_at[place])

    every = [Block(found, () if is_guard(found) else guards_of(found)) for found in findings]
    joined = {guard for block in every for guard in block.guards}
    return [block for block in every if block.lead not in joined]


def route(finding: Finding) -> list[Related]:
    """The finding's related places and its own, from source to sink."""
    role: Role = "guard" if is_guard(finding) else "sink"
    label = "trusted here" if is_guard(finding) else _SINK_LABELS.get(finding.code, "reported here")
    own = Related(role, finding.path, finding.line, label, finding.cell, finding.snippet)
    before = [step for step in finding.related if step.role != "sink"]
    after = [step for step in finding.related if step.role == "sink"]
    return [*before, own, *after]


def one_per_line(steps: Iterable[Related]) -> list[Related]:
    """Merge neighbouring steps on one source line, so that it is quoted once."""
    merged: list[Related] = []
    for step in steps:
        if merged and place_of(merged[-1]) == place_of(step):
            last = merged.pop()
            step = replace(
                step,
                role=last.role if step.role == "step" else step.role,
                label="; ".join(dict.fromkeys(filter(None, [last.label, step.label]))),
                snippet=step.snippet or last.snippet,
            )
        merged.append(step)
    return merged


def focus(step: Related, finding: Finding) -> int:
    """The column of a step's line that an excerpt must keep."""
    return finding.column if place_of(step) == place_of(finding) else 1
