"""One file checked alone under its project's settings, for a host that hands over its text."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.roots import find_root, real_path, relative
from execlint.engine.ordering import place_order
from execlint.engine.running.scan import ScanOptions, scan_source
from execlint.engine.thresholds import thresholds
from execlint.finding import Finding, Problem, Severity
from execlint.source.decoding import with_lf
from execlint.source.loading import source_of_text

if TYPE_CHECKING:
    from execlint.engine.accepted.baseline_file import Entry

_LEAST_ACCEPTED = Severity.MEDIUM
"""Text that the whole project shows to be its own is of unknown origin to one file."""


class Checked(NamedTuple):
    findings: list[Finding]
    problems: list[Problem]


@cache
def _project(root: Path) -> ProjectSettings:
    return ProjectSettings(root)


@cache
def project_of(folder: Path) -> ProjectSettings:
    return _project(find_root(folder))


@cache
def _baseline(file: Path) -> list[Entry]:
    from execlint.engine.accepted.baseline_file import read_baseline

    return read_baseline(file)


def check_text(filename: str, text: str, *, notes: bool, noqa: bool) -> Checked:
    """A `noqa` on a finding's own line is left to the host. Without `noqa`, none counts."""
    project = project_of(real_path(filename).parent)
    path = relative(project.root, filename)
    if project.excludes(path):
        return Checked([], [])
    settings = project.settings_for(path)
    source = source_of_text(path, with_lf(text))
    options = ScanOptions(settings.models, settings.evaluator, exhaustive=settings.exhaustive)
    scanned = scan_source(source, options)
    findings = scanned.findings
    if scanned.marked and not settings.no_suppressions:
        from execlint.engine.suppressions.applying import suppress

        findings, _ = suppress(
            source,
            findings,
            require_reason=settings.require_reason,
            # A guard's sink may stand in another file, and then its finding is not seen here.
            incomplete=("XEC",) if scanned.problems else ("XEC2", DEPENDENCY_RULE),
            least_cap=_LEAST_ACCEPTED,
            silences=lambda comment, line, finding: (
                not comment.is_noqa or (noqa and line != finding.line)
            ),
        )
    findings = [one for one in findings if project.selects(path, one.code)]
    folder = path.rpartition("/")[0]
    if findings and project.baselines_in(folder):
        from execlint.engine.accepted.baseline import baseline_for

        baseline, _ = baseline_for(project, settings.baseline, [folder], _baseline)
        findings, _ = baseline.split(findings, _LEAST_ACCEPTED)
    least = Severity.NOTE if notes else thresholds(settings)[0]
    shown = [one for one in findings if one.severity.rank >= least.rank]
    return Checked(sorted(shown, key=place_order), scanned.problems)
