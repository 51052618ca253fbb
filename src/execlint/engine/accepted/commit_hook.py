"""`--as-hook`: what a commit's files add to the findings that naming them does not report.

A commit can complete a route while it holds neither end of it, or add a source to a sink that the
baseline accepts. Both show only beside the findings from before the commit.
"""

from __future__ import annotations

from collections.abc import Sequence

from execlint.catalog.models import Models
from execlint.config import Settings
from execlint.engine.accepted.known_findings import Baselined
from execlint.engine.accepted.revision import Revision, renamed_files
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.focus import Focus, paths_of
from execlint.engine.git import objects as git
from execlint.engine.running.configured_scan import ConfiguredScan, scan_as_configured
from execlint.finding import Finding, Severity
from execlint.source.scripts import SUFFIXES


def added_by_commit(
    found: ConfiguredScan,
    focus: Focus,
    baselined: Baselined,
    head: str,
    project: ProjectSettings,
    settings: Settings,
    tree: Files,
    files: Sequence[str],
    learnt: Models | None,
) -> set[Finding]:
    """Return the open findings that the named files' changes since `head` add in other files.

    A baselined finding to which they add a source is moved back to the open ones first.
    """
    elsewhere = [
        finding
        for finding in found.findings
        if finding.severity is not Severity.NOTE
        and len(paths_of(finding)) > 1
        and not focus.has_finding(finding)
    ]
    in_baseline = [entry.finding for entry in found.accepted if entry.by == "baseline"]
    with_unrecorded_source = [
        finding for finding in in_baseline if set(finding.routes) - baselined.sources_of(finding)
    ]
    if not elsewhere and not with_unrecorded_source:
        return set()

    old_tree, old_files = _without_changes(head, project, tree, files, focus)
    before = scan_as_configured(project, settings, old_tree, old_files, learnt=learnt).findings
    renames = renamed_files(old_tree, old_files, tree, set(files) - set(old_files))
    revision = Revision(before, renames)
    new = set(revision.new_among([*in_baseline, *found.findings]))
    reopened = revision.reopened(new.intersection(with_unrecorded_source), baselined.sources_of)
    found.accepted = [entry for entry in found.accepted if entry.finding not in reopened]
    found.findings += reopened.values()
    return {*reopened.values(), *new.intersection(elsewhere)}


def _without_changes(
    head: str, project: ProjectSettings, tree: Files, files: Sequence[str], focus: Focus
) -> tuple[Files, list[str]]:
    """Return today's tree and its files, with the named and the deleted ones as `head` has them.

    All other files stay as they are, so that untracked work cannot fail the commit.
    """
    named = set(filter(focus.has_file, files))

    def is_changed(path: str) -> bool:
        if path in named:
            return True
        is_python = path.lower().endswith(SUFFIXES)
        return is_python and not (project.root / path).exists() and not project.excludes(path)

    committed = git.read_files(project.root, head, is_changed)
    links = {path for path in named if (project.root / path).is_symlink()}
    old_files = (set(files) - named) | links | committed.keys()
    return Files(tree.root, {**tree.overlay, **committed}), sorted(old_files)
