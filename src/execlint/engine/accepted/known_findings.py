"""Sets aside the findings that a baseline or an earlier revision already has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from execlint.catalog.models import Models
from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.config import Settings
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import is_within
from execlint.engine.running.configured_scan import ConfiguredScan
from execlint.finding import Accepted, Finding


class Baselined(NamedTuple):
    sources_of: Callable[[Finding], set[str]] = lambda _: set()
    stale: int = 0


class KnownFindings(NamedTuple):
    project: ProjectSettings
    settings: Settings
    tree: Files
    named: Sequence[str]
    write_baseline: Path | None

    def apply_baseline(
        self, found: ConfiguredScan, folders: set[str], warnings: list[str]
    ) -> Baselined:
        """Move the known findings to the accepted."""
        in_use = self.settings.baseline or any(map(self.project.baselines_in, folders))
        if not in_use and not self.write_baseline:
            return Baselined()
        from execlint.engine.accepted.baseline import baseline_for, write_baseline
        from execlint.engine.accepted.baseline_file import Entry

        troubled = {problem.path for problem in found.problems}

        def covered(entry: Entry) -> bool:
            return (
                any(is_within(entry.path, path) for path in self.named)
                and not any(path == "." or is_within(entry.path, path) for path in troubled)
                and self.project.selects(entry.path, entry.code)
                and (self.settings.dependencies or entry.code != DEPENDENCY_RULE)
                and not self.project.is_excluded_by_flag(entry.path)
            )

        if file := self.write_baseline:
            baseline, said = write_baseline(file, found.findings, covered, whole="" in self.named)
            stale = 0
        else:
            baseline, said = baseline_for(self.project, self.settings.baseline, folders)
            stale = baseline.count_stale(found.findings, covered)
        found.findings, known = baseline.split(found.findings)
        found.accepted += known
        warnings += said
        return Baselined(baseline.sources_of, stale)

    def apply_revision(
        self, found: ConfiguredScan, commit: str, baselined: Baselined, learnt: Models | None
    ) -> None:
        """Report what neither the revision nor the baseline knows, be it a finding or a source."""
        from execlint.engine.accepted.since import revision_of

        in_baseline = [one.finding for one in found.accepted if one.by == "baseline"]
        if not found.findings and not any(one.routes for one in in_baseline):
            return
        # The baseline's copies take part, or they would leave their place to a new copy.
        everything = [*in_baseline, *found.findings]
        revision = revision_of(everything, self.project, self.settings, self.tree, commit, learnt)
        new = set(revision.new_among(everything))
        back = {
            one: f"it is in the baseline, but has {revision.new_sources_in_words(one)}"
            for one in in_baseline
            if one in new and revision.lacks_a_source_of(one, baselined.sources_of(one))
        }
        found.accepted = [one for one in found.accepted if one.finding not in back]
        found.accepted += [Accepted(one, "revision") for one in found.findings if one not in new]
        found.findings = [
            *(revision.explained(one) for one in found.findings if one in new),
            *(replace(one, reopened=why) for one, why in back.items()),
        ]
