"""Builds the findings of the isolation rules."""

from __future__ import annotations

from collections.abc import Iterable

from execlint.catalog.rules import rule
from execlint.checks import places
from execlint.checks.route import outside_sources, route, route_keys
from execlint.finding import Finding, Origin, Related, Remedy, Severity
from execlint.flow.traces import Trace
from execlint.ir import Placed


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
    added = {(one.path, one.cell, one.line): one for one in steps}
    kept = [
        one for one in way if one.role == "source" or (one.path, one.cell, one.line) not in added
    ]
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
