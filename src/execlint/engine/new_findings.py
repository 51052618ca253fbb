"""Tells new findings from known ones, for baselines and revisions alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from execlint.engine.ordering import place_order
from execlint.finding import Finding, Severity


class KnownFinding(NamedTuple):
    """Room for one finding."""

    key: str
    severity: Severity
    routes: frozenset[str] | None = None
    """None where routes were not recorded."""
    renamed: bool = False
    """A file on the routes has been renamed, which changes their keys but not their number."""

    def equals(self, finding: Finding) -> bool:
        return finding.severity is self.severity and self.routes in (None, set(finding.routes))

    def covers(self, finding: Finding) -> bool:
        if finding.severity.rank > self.severity.rank:
            return False
        if self.routes is None or self.routes.issuperset(finding.routes):
            return True
        return self.renamed and len(finding.routes) <= len(self.routes)


def split_new(
    findings: Iterable[Finding],
    known: Iterable[KnownFinding],
    key: Callable[[Finding], str] = lambda finding: finding.fingerprint,
) -> tuple[list[Finding], list[Finding]]:
    """The new findings and the old. Of equal copies, the last in the file are the new ones."""
    room = defaultdict(list)
    for one in sorted(known, key=lambda one: (one.severity.rank, len(one.routes or ()))):
        room[one.key].append(one)
    new = sorted(findings, key=lambda finding: (-finding.severity.rank, place_order(finding)))
    old = []
    # Unchanged findings go first, so that a changed one cannot take their place.
    for fits in (KnownFinding.equals, KnownFinding.covers):
        waiting, new = new, []
        for finding in waiting:
            places = room[key(finding)]
            if place := next((one for one in places if fits(one, finding)), None):
                places.remove(place)
                old.append(finding)
            else:
                new.append(finding)
    return new, old
