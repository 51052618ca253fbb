"""The finding on each sink, and those on its guards, wherever they stand."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.rules import rule
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.exposure import Exposure
from execlint.checks.guards import Guard, Guards, guard_finding, guards_of
from execlint.checks.messages import sink_message
from execlint.checks.route import outside_sources, route, route_keys
from execlint.finding import Finding, Origin, Related, Severity
from execlint.source.kinds import is_test


def sink_findings(file: CheckedFile) -> Iterator[Finding]:
    for exposure in file.exposures():
        yield from findings_on(file, exposure)


def findings_on(file: CheckedFile, exposure: Exposure) -> Iterator[Finding]:
    flow = file.flow
    sink, traced = exposure.sink, exposure.trace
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
    if is_test(sink.value.path) and not (exposure.texts and traced.outside):
        severity = min(severity, Severity.MEDIUM, key=lambda one: one.rank)
    remedy = file.advise(exposure, guards)
    steps = route(traced.leaves[0], sink.value) if traced.leaves else []
    message = sink_message(exposure, origin)
    if is_closed:
        message += "; a check admits only arithmetic, but huge numbers can still hang the process"
    found = places.finding(
        sink.value,
        sink.model.rule,
        severity,
        origin,
        message=message,
        remedy=remedy,
        related=(*steps, *(one for guard in guards for one in _guard_places(guard))),
        leaves_open=leaves_open,
        still_open=still_open,
        certainty=traced.certainty,
        routes=route_keys(traced),
        sources=outside_sources(traced),
    )
    is_own_guard = rule(sink.model.rule).role == "guard"
    if not is_own_guard:
        yield found
    here = places.related("sink", sink.value, f"run by {sink.name}")
    for guard in guards:
        is_sink = ir.spot(guard.place) == ir.spot(sink.value) and is_own_guard
        related = tuple(steps) if is_sink else (here,)
        yield guard_finding(guard, severity, origin, remedy, related)


def _guard_places(guard: Guard) -> Iterator[Related]:
    if guard.call is not None:
        yield places.related("step", guard.call, "sent to the check")
    yield places.related("guard", guard.place, "checked here")
