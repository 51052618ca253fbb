"""Which of a project's findings belong to the paths that were named."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from execlint.engine.discovery.roots import is_outside
from execlint.finding import Finding, OutsideSource, Related


class Focus:
    """Selects the findings whose sink, guard or outside source lies in the named paths."""

    def __init__(self, named: Iterable[str], findings: Iterable[Finding] = ()) -> None:
        self._named = set(named)
        # A guard has no sources of its own: it shares those of its sinks.
        self._reached_sinks = {
            (finding.path, finding.cell, finding.line)
            for finding in findings
            if any(self.has_file(source.path) for source in finding.sources)
        }

    @property
    def is_whole_project(self) -> bool:
        return "" in self._named

    def has_file(self, path: str) -> bool:
        """Return whether a file was named, or lies in a folder that was."""
        if self.is_whole_project and not is_outside(path):
            return True
        while path and path not in self._named:
            path = path.rpartition("/")[0]
        return bool(path)

    def has_finding(self, finding: Finding) -> bool:
        if any(self.has_file(place.path) for place in key_places(finding)):
            return True
        sinks = (place for place in finding.related if place.role == "sink")
        return any((sink.path, sink.cell, sink.line) in self._reached_sinks for sink in sinks)


def paths_of(finding: Finding) -> set[str]:
    """Return the files that a finding and its routes stand in."""
    return {place.path for place in (*key_places(finding), *finding.related)}


def key_places(finding: Finding) -> Iterator[Finding | OutsideSource | Related]:
    """Yield the finding itself, its outside sources, and its guards or sinks."""
    yield finding
    yield from finding.sources
    yield from (place for place in finding.related if place.role != "step")
