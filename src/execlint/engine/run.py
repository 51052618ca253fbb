"""One check, from the named paths to the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import commonpath
from typing import TYPE_CHECKING, NamedTuple

from execlint.config import Settings
from execlint.engine.accepted.known_findings import KnownFindings
from execlint.engine.discovery.files import Listing, discover, worth_telling
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import is_outside, is_within, relative
from execlint.engine.ordering import report_order
from execlint.engine.running.configured_scan import (
    ConfiguredScan,
    Progress,
    Scanner,
    scan_as_configured,
)
from execlint.engine.scope import scope_of, unapplied_settings
from execlint.engine.thresholds import thresholds
from execlint.finding import Result, Scope, Severity, Skipped

if TYPE_CHECKING:
    from execlint.engine.dependencies.environment import Environment
    from execlint.engine.dependencies.package_sinks import PackageSinks


class Run(NamedTuple):
    project: ProjectSettings
    settings: Settings
    """For the keys that hold for the run as a whole."""
    tree: Files
    named: Sequence[str]
    write_baseline: Path | None = None
    progress: Progress | None = None

    @property
    def _known(self) -> KnownFindings:
        return KnownFindings(
            self.project, self.settings, self.tree, self.named, self.write_baseline
        )

    def result(self) -> Result:
        commit, environment = self._commit(), self._environment()
        listing = discover(self.project, self.named, self.tree.overlay)
        if environment:
            self._skip_installed(listing, environment)
        # Before the scan, which reads the settings of folders that are not reported on.
        for folder in (folders := _folders_of(listing.files)):
            self.project.settings_in(folder)
        scope = scope_of(self.project, self.settings, self.named)
        listing.warnings += unapplied_settings(self.project, self.settings)
        every_file = self._every_file(listing.files, environment)
        in_packages = self._package_sinks(environment, every_file or []) if environment else None
        learnt = in_packages.models if in_packages else None
        found = scan_as_configured(
            self.project,
            self.settings,
            self.tree,
            listing.files,
            every_file=every_file,
            progress=self.progress,
            learnt=learnt,
        )
        found.problems += listing.problems
        baselined = self._known.apply_baseline(found, folders, listing.warnings)
        if commit:
            self._known.apply_revision(found, commit, baselined, learnt)
        result = self._summarise(found, listing, scope, baselined.stale)
        if in_packages is None:
            return result
        every = [*found.findings, *found.deselected, *(one.finding for one in found.accepted)]
        return replace(result, packages=in_packages.without_reached(every))

    def judged(self, scanner: Scanner) -> ConfiguredScan:
        """Only the settings, suppressions and baseline, on named files that were scanned before."""
        found = scan_as_configured(
            self.project, self.settings, self.tree, self.named, scanner=scanner
        )
        self._known.apply_baseline(found, _folders_of(self.named), warnings=[])
        return found

    def _commit(self) -> str | None:
        """Looked up first, so that a wrong revision fails before the work."""
        if self.settings.since is None or self.write_baseline:
            return None
        from execlint.engine.git.objects import find_commit

        return find_commit(self.project.root, self.settings.since)

    def _environment(self) -> Environment | None:
        if not self.settings.dependencies:
            return None
        from execlint.engine.dependencies.environment import find_environment

        root = self.project.root
        folder = root / commonpath([path for path in self.named if not is_outside(path)] or [""])
        around = (one for one in (folder, *folder.parents) if one.is_relative_to(root))
        return find_environment(self.settings.environment, around)

    def _skip_installed(self, listing: Listing, environment: Environment) -> None:
        """A folder that `pip install --target` filled is known for what it is only once named."""
        for site in (relative(self.project.root, one) for one in environment.sites):
            is_named = any(is_within(path, site) for path in self.named)
            own = [path for path in listing.files if is_named or not is_within(path, site)]
            if len(own) < len(listing.files):
                listing.files = own
                listing.skipped.append(Skipped(site, "environment", is_folder=True))

    def _every_file(self, files: list[str], environment: Environment | None) -> list[str] | None:
        """Nothing where the scan can list them itself, should it need to."""
        if list(self.named) == [""]:
            return files
        if environment is None:
            return None
        listing = discover(self.project, [""])
        self._skip_installed(listing, environment)
        return sorted({*listing.files, *files})

    def _package_sinks(self, environment: Environment, files: Sequence[str]) -> PackageSinks:
        """Of the whole project's imports, so that naming files only filters the report."""
        from execlint.engine.dependencies.package_sinks import package_sinks

        return package_sinks(environment, self.tree, files, self.settings, self.progress)

    def _summarise(
        self, found: ConfiguredScan, listing: Listing, scope: Scope, stale: int
    ) -> Result:
        least, fail_on = thresholds(self.settings)
        findings = sorted(found.findings, key=report_order)
        accepted = sorted(found.accepted, key=lambda one: report_order(one.finding))
        hidden = tuple(one for one in findings if one.severity.rank < least.rank)
        problems = sorted(
            set(found.problems),
            key=lambda one: (one.path, one.cell or 0, one.line or 0, one.reason),
        )
        return Result(
            root=str(self.project.root),
            files=len(listing.files),
            findings=tuple(one for one in findings if one.severity.rank >= least.rank),
            problems=tuple(problems),
            accepted=tuple(one for one in accepted if one.finding.severity.rank >= least.rank),
            hidden=len(hidden),
            stale_baseline_entries=stale,
            fail_on=fail_on,
            scope=scope,
            skipped=worth_telling(self.project.root, listing, self.named),
            warnings=tuple(dict.fromkeys(listing.warnings)),
            hidden_findings=hidden,
            hidden_accepted=tuple(
                one for one in accepted if one.finding.severity.rank < least.rank
            ),
            deselected=sum(one.severity is not Severity.NOTE for one in found.deselected),
        )


def _folders_of(files: Sequence[str]) -> set[str]:
    return {file.rpartition("/")[0] for file in files}
