"""A guard as a finding."""

from __future__ import annotations

from dataclasses import replace

from execlint.checks import places
from execlint.checks.guards.guard import Guard
from execlint.finding import ROUTE_FAMILIES, Finding, Origin, Related, Remedy, Severity
from execlint.syntax.tree import Tree


def guard_finding(
    tree: Tree,
    guard: Guard,
    severity: Severity,
    origin: Origin,
    remedy: Remedy,
    related: tuple[Related, ...],
) -> Finding:
    return places.finding(
        tree,
        guard.node,
        guard.code,
        severity,
        origin,
        message=guard.message,
        remedy=replace(remedy, advice=f"{remedy.advice.rstrip('.')}. This check can then go."),
        related=related,
        leaves_open=tuple(guard.open_routes),
        still_open=_explained(guard),
    )


def _explained(guard: Guard) -> str:
    families = (
        ROUTE_FAMILIES[family] + (f" ({', '.join(names)})" if names else "")
        for family, names in guard.open_routes.items()
    )
    return f"{', '.join(families)}. A longer list will not close them all."
