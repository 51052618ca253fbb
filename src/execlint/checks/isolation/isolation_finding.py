"""Builds the findings of the isolation rules."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter

from execlint.catalog.rules import rule
from execlint.checks import places
from execlint.checks.route import outside_sources, route, route_keys
from execlint.finding import Finding, Origin, Related, Remedy, Severity
from execlint.flow.traces import Trace
from execlint.ir import Placed

_line = attrgetter("path", "cell", "line")


def isolation_finding(
    placed: Placed,
    code: str,
    message: str,
    advice: str,
    traced: Trace,
    steps: Iterable[Related] = (),
    severity: Severity = Severity.HIGH,
) -> Finding:
    """Return a finding whose related places are the route of the text, and then `steps`."""
    remedy = rule(code).remedies[0]
    way = route(traced.leaves[0], placed) if traced.leaves else []
    added = {_line(step): step for step in steps}
    kept = [step for step in way if step.role == "source" or _line(step) not in added]
    return places.finding(
        placed,
        code,
        severity,
        Origin.UNKNOWN if traced.origin is Origin.OWN else traced.origin,
        message=message,
        remedy=Remedy(remedy, advice),
        related=(*kept, *added.values()),
        certainty=traced.certainty,
        routes=route_keys(traced),
        sources=outside_sources(traced),
    )
