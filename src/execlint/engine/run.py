"""One check, from the named paths to the result."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import commonpath
from typing import TYPE_CHECKING, NamedTuple

from execlint.config import Settings
from execlint.engine.accepted.known_findings import Baselined, apply_baseline
from execlint.engine.discovery.files import Listing, discover, worth_telling
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import is_outside, is_within, relative
from execlint.engine.focus import Focus
from execlint.engine.ordering import report_order
from execlint.engine.running.configured_scan import ConfiguredScan, Progress, scan_as_configured
from execlint.engine.scope import scope_of, unapplied_settings
from execlint.engine.thresholds import thresholds
from execlint.errors import UsageError
from execlint.finding import Accepted, Finding, Result, Scope, Severity, Skipped

if TYPE_CHECKING:
    from execlint.catalog.models import Models
    from execlint.engine.dependencies.environment import Environment
    from execlint.engine.dependencies.package_sinks import PackageSinks
    from execlint.engine.suppressions.applying import CommentFilter


class Run(NamedTuple):
    """The whole project is analysed, and the named paths then choose what is reported."""

    project: ProjectSettings
    folder: str
    """Its settings give the keys that hold for the run as a whole."""
    tree: Files
    named: Sequence[str]
    write_baseline: Path | None = None
    progress: Progress | None = None
    as_hook: bool = False
    comment_filter: CommentFilter | None = None

    @property
    def settings(self) -> Settings:
        return self.project.settings_in(self.folder)

    def result(self) -> Result:
        project, settings = self.project, self.settings
        base, base_warnings = self._base_commit()
        environment = self._environment()
        listing = discover(project, self.named, self.tree.overlay)
        if environment:
            self._skip_installed(listing, environment)
        # Before the scan, which reads the settings of folders that are not reported on.
        for folder in {file.rpartition("/")[0] for file in listing.files}:
            project.settings_in(folder)
        scope = scope_of(project, settings, self.named)
        listing.warnings += [*base_warnings, *unapplied_settings(project, settings)]

        files = self._every_file(listing.files, environment)
        in_packages = self._package_sinks(environment, files) if environment else None
        learnt = in_packages.models if in_packages else None
        found = scan_as_configured(
            project,
            settings,
            self.tree,
            files,
            progress=self.progress,
            learnt=learnt,
            comment_filter=self.comment_filter,
        )
        if copies := set(found.remedies).intersection(listing.files):
            from execlint.engine.outdated_remedies import outdated_warnings

            listing.warnings += outdated_warnings(project.root, sorted(copies))
        focus = Focus(self.named, found.every_finding())
        found.problems = [problem for problem in found.problems if focus.has_file(problem.path)]
        found.problems += listing.problems
        baselined = apply_baseline(
            found, project, settings, focus, listing.files, self.write_baseline
        )
        listing.warnings += baselined.warnings

        newly_accepted: list[Accepted] = []
        added: set[Finding] = set()
        if base:
            newly_accepted = self._compare(
                base, found, focus, baselined, files, learnt, listing.warnings
            )
        elif self.as_hook and scope.commit:
            from execlint.engine.accepted.commit_hook import added_by_commit

            head, tree = scope.commit, self.tree
            try:
                added = added_by_commit(
                    found, focus, baselined, head, project, settings, tree, files, learnt
                )
            except UsageError as error:
                # As in a sparse, partial clone. The named files are still checked.
                listing.warnings.append(f"the commit was not compared with HEAD: {error}")
        found = _in_focus(found, focus, added)
        result = replace(
            self._summarise(found, listing, scope, baselined.stale),
            newly_accepted=tuple(newly_accepted),
        )
        if in_packages is None:
            return result
        return replace(result, packages=in_packages.without_reached(found.every_finding()))

    def _base_commit(self) -> tuple[str | None, list[str]]:
        """Return the commit to compare with, and warnings. A wrong one fails before the work."""
        ref = self.settings.since
        if ref is None or self.write_baseline:
            return None, []
        from execlint.engine.git.objects import find_commit, merge_base

        commit = find_commit(self.project.root, ref)
        if base := merge_base(self.project.root, commit):
            return base, []
        warning = (
            f"this clone has no commit that {ref} and HEAD share, so {ref} itself was compared; "
            "if the clone is shallow, fetch more of its history"
        )
        return commit, [warning]

    def _compare(
        self,
        base: str,
        found: ConfiguredScan,
        focus: Focus,
        baselined: Baselined,
        files: Sequence[str],
        learnt: Models | None,
        warnings: list[str],
    ) -> list[Accepted]:
        """Set aside the findings that a commit has too, and return the newly accepted risks."""
        from execlint.engine.accepted.past import project_at
        from execlint.engine.accepted.since import Branch

        with project_at(base, self.project, self.settings, learnt) as past:
            branch = Branch(self.project, self.settings, self.tree, self.named, files, learnt, past)
            branch.set_aside_old_findings(found, focus, baselined)
            try:
                accepted = branch.newly_accepted(found, self.folder)
            except UsageError as error:
                # The branch may be the very one that mends them, so this must not fail it.
                warnings.append(f"newly accepted risks are not listed: in the revision, {error}")
                return []
        accepted = [entry for entry in accepted if focus.has_finding(entry.finding)]
        return sorted(accepted, key=lambda entry: report_order(entry.finding))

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

    def _every_file(self, named_files: list[str], environment: Environment | None) -> list[str]:
        """Return the project's files and the named ones, or none if there is nothing to report."""
        if "" in self.named or not named_files:
            return named_files
        listing = discover(self.project, [""])
        if environment:
            self._skip_installed(listing, environment)
        return sorted({*listing.files, *named_files})

    def _package_sinks(self, environment: Environment, files: Sequence[str]) -> PackageSinks:
        from execlint.engine.dependencies.package_sinks import package_sinks

        return package_sinks(environment, self.tree, files, self.settings, self.progress)

    def _summarise(
        self, found: ConfiguredScan, listing: Listing, scope: Scope, stale: int
    ) -> Result:
        least, fail_on = thresholds(self.settings)
        findings = sorted(found.findings, key=report_order)
        accepted = sorted(found.accepted, key=lambda one: report_order(one.finding))
        hidden = tuple(one for one in findings if one.severity.rank < least.rank)
        silenced = sorted(
            (entry for entry in found.silenced if entry.finding.severity is not Severity.NOTE),
            key=lambda entry: report_order(entry.finding),
        )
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
            deselected=sum(entry.is_deselected for entry in silenced),
            silenced=tuple(silenced),
        )


def _in_focus(found: ConfiguredScan, focus: Focus, added: Collection[Finding]) -> ConfiguredScan:
    return ConfiguredScan(
        [finding for finding in found.findings if focus.has_finding(finding) or finding in added],
        [entry for entry in found.accepted if focus.has_finding(entry.finding)],
        found.problems,
        [entry for entry in found.silenced if focus.has_finding(entry.finding)],
    )
