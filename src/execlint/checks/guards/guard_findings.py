"""A guard as a finding."""

from __future__ import annotations

from execlint import ir
from execlint.checks import places
from execlint.checks.guards.escape_routes import left_open
from execlint.checks.guards.guard import Guard
from execlint.finding import Finding, Origin, Related, Remedy, Severity
from execlint.source.kinds import is_test


def guard_finding(
    guard: Guard,
    severity: Severity,
    origin: Origin,
    remedy: Remedy,
    related: tuple[Related, ...],
) -> Finding:
    stands_alone = origin is Origin.UNKNOWN and not any(place.role == "sink" for place in related)
    if stands_alone and is_test(ir.spot(guard.place).path):
        severity = Severity.MEDIUM
    leaves_open, still_open = left_open(guard.blocks, guard.admits_only_arithmetic)
    advice = f"{remedy.advice.rstrip('.')}. Keep this check until no code behind it runs text."
    return places.finding(
        guard.place,
        guard.code,
        severity,
        origin,
        message=guard.message,
        remedy=Remedy(remedy.id, advice),
        related=related,
        leaves_open=leaves_open,
        still_open=still_open,
    )
