"""Tells new findings from known ones, for baselines and revisions alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from execlint.engine.ordering import place_order
from execlint.finding import Finding, OutsideSource, Severity

SourceKey = tuple[str, str, str]


def source_key(source: OutsideSource) -> SourceKey:
    return source.origin, source.path, "".join(source.snippet.split())


class KnownFinding(NamedTuple):
    """Room for one finding."""

    key: str
    severity: Severity
    routes: frozenset[str] | None = None
    """None where routes were not recorded."""
    renamed_sources: tuple[SourceKey, ...] | None = None
    """Where a source's file has been renamed, which changes its route's key, the sources."""

    def equals(self, finding: Finding) -> bool:
        return finding.severity is self.severity and self.routes in (None, set(finding.routes))

    def covers(self, finding: Finding) -> bool:
        return finding.severity.rank <= self.severity.rank and self.has_sources_of(finding)

    def has_sources_of(self, finding: Finding) -> bool:
        if self.routes is None or self.routes.issuperset(finding.routes):
            return True
        if self.renamed_sources is None or len(finding.routes) > len(self.routes):
            return False
        return Counter(map(source_key, finding.sources)) <= Counter(self.renamed_sources)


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
