"""Sets aside the findings that a baseline has, and writes a new baseline."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.config import Settings
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.roots import is_within
from execlint.engine.focus import Focus
from execlint.engine.running.configured_scan import ConfiguredScan
from execlint.finding import Finding


class Baselined(NamedTuple):
    sources_of: Callable[[Finding], set[str]] = lambda _: set()
    stale: int = 0
    warnings: Collection[str] = ()


def apply_baseline(
    found: ConfiguredScan,
    project: ProjectSettings,
    settings: Settings,
    focus: Focus,
    files: Collection[str] = (),
    write_to: Path | None = None,
) -> Baselined:
    """Move the findings that a baseline has to the accepted ones.

    The baselines of the findings' folders count, and so do those of `files`, which may have stale
    entries. With `write_to`, the findings in focus are first recorded in that file.
    """
    paths = {*files, *(finding.path for finding in found.findings)}
    folders = {path.rpartition("/")[0] for path in paths}
    if not (write_to or settings.baseline or any(map(project.baselines_in, folders))):
        return Baselined()
    from execlint.engine.accepted.baseline import baseline_for, write_baseline
    from execlint.engine.accepted.baseline_file import Entry

    troubled = {problem.path for problem in found.problems}
    in_focus = {finding.fingerprint for finding in found.findings if focus.has_finding(finding)}

    def covered(entry: Entry) -> bool:
        return (
            (focus.has_file(entry.path) or entry.fingerprint in in_focus)
            and not any(path == "." or is_within(entry.path, path) for path in troubled)
            and project.selects(entry.path, entry.code)
            and (settings.dependencies or entry.code != DEPENDENCY_RULE)
            and not project.is_excluded_by_flag(entry.path)
        )

    if write_to:
        recorded = [finding for finding in found.findings if finding.fingerprint in in_focus]
        baseline, warnings = write_baseline(write_to, recorded, covered, focus.is_whole_project)
        stale = 0
    else:
        baseline, warnings = baseline_for(project, settings.baseline, folders)
        baseline = baseline.following(found.findings)
        stale = baseline.count_stale(found.findings, covered)
    found.findings, known = baseline.split(found.findings)
    found.accepted += known
    return Baselined(baseline.sources_of, stale, warnings)
