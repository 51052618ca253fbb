"""Builds the findings of the isolation rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import libcst as cst

from execlint.checks import places
from execlint.checks.route import route
from execlint.finding import Finding, Origin, Related, Remedy, Severity
from execlint.flow.origin import Trace
from execlint.syntax.tree import Tree


def isolation_finding(
    tree: Tree,
    node: cst.CSTNode,
    code: str,
    message: str,
    advice: str,
    traced: Trace,
    steps: Iterable[Related] = (),
    severity: Severity = Severity.HIGH,
) -> Finding:
    """`steps` follow the route of the text."""
    remedy = "wasm" if code == "XEC303" else "container"
    way = route(tree, traced.leaves[0], node) if traced.leaves else []
    added = {(one.path, one.cell, one.line): one for one in steps}
    kept = [
        one for one in way if one.role == "source" or (one.path, one.cell, one.line) not in added
    ]
    outside = (leaf for leaf in traced.leaves if leaf.origin not in (Origin.OWN, Origin.UNKNOWN))
    return places.finding(
        tree,
        node,
        code,
        severity,
        Origin.UNKNOWN if traced.origin is Origin.OWN else traced.origin,
        message=message,
        remedy=Remedy(remedy, f"{advice} (execlint remedy {remedy})"),
        related=(*kept, *added.values()),
        routes=tuple(
            sorted({places.fingerprint(tree, one.step.node, one.origin) for one in outside})
        ),
    )


def listed(items: Sequence[str]) -> str:
    """As in `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
