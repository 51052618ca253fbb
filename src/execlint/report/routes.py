"""The way that a finding's text takes, from its source to its sink."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from execlint.finding import Finding, Origin, OutsideSource, Related, Role
from execlint.report.grouping import Block, is_code_tool, is_guard, is_sink, place_of
from execlint.source.cell_syntax import is_code

_IN_PROCESS = "runs here, with this process's files and keys"
_SINK_LABELS = {
    "XEC101": _IN_PROCESS,
    "XEC102": _IN_PROCESS,
    "XEC103": _IN_PROCESS,
    "XEC104": "runs here, with this user's files and network",
    "XEC105": "lets model output run on the host",
    "XEC106": "handed to the package that runs it",
    "XEC107": "picks any function that is there",
}


class Route(NamedTuple):
    start: Related
    """An outside source, or the furthest place that the text was traced back to."""
    steps: list[Related]

    @property
    def start_role(self) -> str:
        return "source" if self.start.role == "source" else "from"


def own_step(finding: Finding) -> Related:
    role: Role = "guard" if is_guard(finding) else "sink"
    label = "trusted here" if is_guard(finding) else _SINK_LABELS.get(finding.code, "reported here")
    return Related(role, finding.path, finding.line, label, finding.cell, finding.snippet)


def whole_route(finding: Finding) -> list[Related]:
    """The finding's related places and its own, from source to sink."""
    before = [step for step in finding.related if step.role != "sink"]
    return [*before, own_step(finding), *sinks_of(finding)]


def in_package(finding: Finding) -> tuple[Related, ...]:
    """How the route goes on after the project's call. Its paths are not the project's."""
    return finding.dependency.route if finding.dependency else ()


def sinks_of(finding: Finding) -> list[Related]:
    return [step for step in finding.related if step.role == "sink"]


def route_of(finding: Finding) -> Route | None:
    """Without its guards and sink."""
    way = [step for step in finding.related if step.role in ("source", "step")]
    return Route(way[0], way[1:]) if way and not is_code_tool(finding) else None


def routes(block: Block) -> list[Route]:
    """One from each place where a lead's text starts, with the steps to every such lead."""
    found: dict[object, Route] = {}
    for route in filter(None, map(route_of, block.leads)):
        steps = found.setdefault(place_of(route.start), Route(route.start, [])).steps
        steps += [step for step in route.steps if step not in steps]
    return list(found.values())


def other_sources(block: Block) -> list[OutsideSource]:
    """Those that no route of the block starts from."""
    shown = {place_of(route.start) for route in routes(block)}
    shown.update(map(place_of, filter(is_code_tool, block.leads)))
    return [source for source in block.sources if place_of(source) not in shown]


def source_label(source: OutsideSource) -> str:
    return f"comes from {source.label or source.origin}"


def origins(finding: Finding) -> list[Origin]:
    """Every kind of source that reaches it, worst first."""
    kinds = {finding.origin, *(source.origin for source in finding.sources)}
    return [origin for origin in Origin if origin in kinds]


def evidence(finding: Finding) -> Related | None:
    """For a finding that is no sink, the last step is what the message rests on."""
    route = route_of(finding)
    return route.steps[-1] if route and route.steps and not is_sink(finding) else None


def argument_line(finding: Finding, lines: Sequence[str]) -> int:
    """The line to quote of a call that spans several.

    It is the one that the text arrives on, that the message names, or of the first argument.
    """
    span = range(finding.line, min(finding.end_line, len(lines)) + 1)
    code = [number for number in span if is_code(lines[number - 1])]
    if len(code) < 2:
        return finding.line
    route = route_of(finding)
    for step in reversed([route.start, *route.steps] if route else []):
        if (step.path, step.cell) == (finding.path, finding.cell) and step.line in code[1:]:
            return step.line
    for keyword, name in re.findall(r"(\w+)=|\(`?(\w+)`?\)", finding.message):
        for number in code:
            if re.search(rf"\b{keyword or name}\b", lines[number - 1]):
                return number
    is_bare = lines[finding.line - 1].partition("#")[0].rstrip().endswith("(")
    return code[1] if is_bare and not is_code_tool(finding) else finding.line
