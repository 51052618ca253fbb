"""`--since`: what a branch adds to the findings, and what it adds to the accepted risks."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from execlint.catalog.models import Models
from execlint.config import Settings
from execlint.engine.accepted.baseline import baseline_for
from execlint.engine.accepted.baseline_file import Entry, read_baseline
from execlint.engine.accepted.known_findings import Baselined
from execlint.engine.accepted.past import PastProject
from execlint.engine.accepted.revision import Revision, renamed_files
from execlint.engine.discovery.files import discover
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.focus import Focus, paths_of
from execlint.engine.running.configured_scan import (
    ConfiguredScan,
    lost_or_lowered,
    scan_as_configured,
)
from execlint.engine.thresholds import thresholds
from execlint.finding import Accepted, Finding


@dataclass(frozen=True)
class Branch:
    """Today's files and settings, beside those of the commit that they started from."""

    project: ProjectSettings
    settings: Settings
    tree: Files
    named: Sequence[str]
    files: Sequence[str]
    learnt: Models | None
    past: PastProject

    def set_aside_old_findings(
        self, found: ConfiguredScan, focus: Focus, baselined: Baselined
    ) -> None:
        """Leave open only what neither the commit nor the baseline knows: a finding or a source."""
        in_baseline = [entry.finding for entry in found.accepted if entry.by == "baseline"]
        with_sources = [finding for finding in in_baseline if finding.routes]
        if not any(map(focus.has_finding, [*found.findings, *with_sources])):
            return
        # The baseline's copies take part, or they would leave their place to a new copy.
        today = [*in_baseline, *found.findings]
        before = self.past.scan(self.project, self.named).findings
        revision = self._revision(before, today)
        new = set(revision.new_among(today))
        reopened = revision.reopened(filter(new.__contains__, in_baseline), baselined.sources_of)
        found.accepted = [entry for entry in found.accepted if entry.finding not in reopened]
        found.accepted += [Accepted(old, "revision") for old in found.findings if old not in new]
        found.findings = [
            *(revision.explained(finding) for finding in found.findings if finding in new),
            *reopened.values(),
        ]

    def newly_accepted(self, found: ConfiguredScan, folder: str) -> list[Accepted]:
        """Return the risks that today's comments, baselines and settings accept, and the commit's
        did not. `folder` has the settings that govern the run.

        Raises `UsageError` if the commit's settings or baselines cannot be read.
        """
        old_project = self.past.settings()
        old_settings = old_project.settings_in(folder)
        listed = discover(old_project, ["", *self.named], self.tree.overlay).files
        least = thresholds(old_settings)[0].rank
        accepted = [entry for entry in found.accepted if entry.by != "revision"]
        if _what_settings_hide(old_project) == _what_settings_hide(self.project):
            judge = self.project  # This shares one scan of the commit between both questions.
        else:
            judge = old_project
            accepted += self._hidden_by_new_settings(found, old_project, listed)
        accepted = [entry for entry in accepted if entry.finding.severity.rank >= least]
        today = [entry.finding for entry in accepted]
        if not today:
            return []
        before = self.past.scan(judge, self.named)
        accepted_before = [
            *(entry.finding for entry in before.accepted),
            *(entry.finding for entry in before.silenced),
            *self._in_old_baseline(before.findings, old_project, old_settings),
        ]
        new = set(self._revision(accepted_before, today).new_among(today))
        return [entry for entry in accepted if entry.finding in new]

    def _hidden_by_new_settings(
        self, found: ConfiguredScan, old_project: ProjectSettings, listed: Sequence[str]
    ) -> list[Accepted]:
        """Return what the commit's settings would report in today's files, and today's do not."""
        checked = set(self.files)
        files = [path for path in listed if path in checked or self.project.excludes(path)]
        as_before = scan_as_configured(
            old_project, self.settings, self.tree, files, learnt=self.learnt
        )
        least = thresholds(self.settings)[0].rank
        shown = [finding for finding in _reportable(found) if finding.severity.rank >= least]
        keys = {entry.finding.fingerprint: entry.setting for entry in found.silenced}
        too_mild = {finding.fingerprint for finding in _reportable(found) if finding not in shown}

        def cause(finding: Finding) -> str:
            if self.project.excludes(finding.path):
                return "exclude"
            if finding.fingerprint in keys:
                return keys[finding.fingerprint]
            if any(map(self.project.excludes, paths_of(finding))):
                return "exclude"
            return "min-severity" if finding.fingerprint in too_mild else ""

        hidden = lost_or_lowered(_reportable(as_before), shown)
        return [Accepted(finding, "settings", cause(finding)) for finding in hidden]

    def _in_old_baseline(
        self, findings: Sequence[Finding], old_project: ProjectSettings, old_settings: Settings
    ) -> list[Finding]:
        def read(file: Path) -> list[Entry]:
            old_file = self.past.baseline(file)
            return read_baseline(old_file) if os.path.exists(old_file) else []

        folders = {finding.path.rpartition("/")[0] for finding in findings}
        baseline, _ = baseline_for(old_project, old_settings.baseline, folders, read)
        _, accepted = baseline.following(findings).split(findings)
        return [entry.finding for entry in accepted]

    def _revision(self, before: Sequence[Finding], today: Sequence[Finding]) -> Revision:
        paths = {path for finding in today for path in paths_of(finding)}
        added = {path for path in paths if not self.past.has_file(path)}
        old_files = self.past.files(self.project) if added else []
        return Revision(before, renamed_files(self.past.tree, old_files, self.tree, added))


def _reportable(found: ConfiguredScan) -> list[Finding]:
    return [*found.findings, *(entry.finding for entry in found.accepted)]


def _what_settings_hide(project: ProjectSettings) -> list[tuple[str, Settings]]:
    """Return the settings files that were read, without the keys that are paths."""
    return [
        (file, settings._replace(baseline=None, environment=None))
        for file, settings in project.files_read()
    ]
