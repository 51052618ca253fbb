"""The finding on each sink, and those on its guards, wherever they stand."""

from __future__ import annotations

from collections.abc import Iterator

from execlint.catalog.rules import rule
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.exposure import Exposure
from execlint.checks.guards import Guard, Guards, guard_finding, guards_of
from execlint.checks.messages import sink_message
from execlint.checks.route import outside_sources, route, route_keys
from execlint.finding import Finding, Origin, Related, Severity
from execlint.source.kinds import is_test
from execlint.syntax.tree import Tree


def sink_findings(file: CheckedFile) -> Iterator[Finding]:
    for exposure in file.exposures():
        yield from findings_on(file, exposure)


def findings_on(file: CheckedFile, exposure: Exposure) -> Iterator[Finding]:
    flow = file.flow
    tree, sink, traced = flow.tree, exposure.sink, exposure.trace
    origin = traced.origin
    is_outside = origin is not Origin.OWN or traced.loads_file
    guards, is_closed, leaves_open, still_open = (
        guards_of(flow, exposure) if is_outside else Guards([])
    )
    severity = origin.severity
    if guards:
        origin = Origin.FILE if origin is Origin.OWN else origin
        at_least_high = max(severity, Severity.HIGH, key=lambda one: one.rank)
        severity = Severity.MEDIUM if is_closed else at_least_high
    if is_test(tree.module(sink.node).path) and not (exposure.texts and traced.outside):
        severity = min(severity, Severity.MEDIUM, key=lambda one: one.rank)
    remedy = file.advise(exposure, guards)
    steps = route(tree, traced.leaves[0], sink.node) if traced.leaves else []
    message = sink_message(tree, exposure, origin)
    if is_closed:
        message += "; a check admits only arithmetic, but huge numbers can still hang the process"
    found = places.finding(
        tree,
        sink.node,
        sink.model.rule,
        severity,
        origin,
        message=message,
        remedy=remedy,
        related=(*steps, *(one for guard in guards for one in _guard_places(tree, guard))),
        leaves_open=leaves_open,
        still_open=still_open,
        certainty=traced.certainty,
        routes=route_keys(tree, traced),
        sources=outside_sources(tree, traced),
    )
    is_own_guard = rule(sink.model.rule).role == "guard"
    if not is_own_guard:
        yield found
    here = places.related(tree, "sink", sink.node, f"run by {sink.name}")
    for guard in guards:
        is_sink = guard.node is sink.node and is_own_guard
        related = tuple(steps) if is_sink else (here,)
        yield guard_finding(tree, guard, severity, origin, remedy, related)


def _guard_places(tree: Tree, guard: Guard) -> Iterator[Related]:
    if guard.call is not None:
        yield places.related(tree, "step", guard.call, "sent to the check")
    yield places.related(tree, "guard", guard.node, "checked here")
