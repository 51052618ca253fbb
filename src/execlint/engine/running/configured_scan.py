"""Scans files under their settings, and applies suppressions and the choice of rules."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from execlint.catalog.models import Models
from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.config import Settings
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.running.scan import Scan, ScanOptions, scan
from execlint.finding import Accepted, Finding, Problem, Silenced
from execlint.source.loading import is_notebook
from execlint.source.text import SourceError

if TYPE_CHECKING:
    from execlint.engine.suppressions.applying import CommentFilter

Progress = Callable[[int, int], None]

_QUIETING_MODELS = ("runners", "passes", "sources")
"""The kinds of a project's own models that can hide a finding or lower its severity."""


@dataclass
class ConfiguredScan:
    findings: list[Finding] = field(default_factory=list)
    accepted: list[Accepted] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    silenced: list[Silenced] = field(default_factory=list)
    remedies: list[str] = field(default_factory=list)
    """The files that may be copies of remedies."""

    def every_finding(self) -> list[Finding]:
        """Return the findings, whether they are open, accepted or silenced."""
        set_aside: list[Accepted | Silenced] = [*self.accepted, *self.silenced]
        return [*self.findings, *(entry.finding for entry in set_aside)]


def scan_as_configured(
    project: ProjectSettings,
    run: Settings,
    tree: Files,
    files: Sequence[str],
    *,
    progress: Progress | None = None,
    learnt: Models | None = None,
    comment_filter: CommentFilter | None = None,
) -> ConfiguredScan:
    """Return the findings of every severity in a project that consists of `files`.

    `learnt` holds the sinks of installed packages, if those were read.
    """
    scans, quieted = [], []
    for options, group in by_options(project, run, files).items():
        if learnt:
            options = replace(options, learnt=learnt)
        scanned = _scan_group(tree, group, files, options, progress)
        scans.append(scanned)
        if kinds := [kind for kind in _QUIETING_MODELS if getattr(options.models, kind)]:
            # What a model hides leaves no trace, so it takes a scan without the model to count it.
            plain_options = replace(options, models=Models(sinks=options.models.sinks))
            plain = _scan_group(tree, group, files, plain_options, progress)
            quieted += [
                Silenced(finding, " or ".join(kinds), project.settings_file_for(finding.path))
                for finding in lost_or_lowered(plain.findings, scanned.findings)
            ]
    not_run = () if learnt else (DEPENDENCY_RULE,)
    found = apply_settings(project, tree, scans, not_run, comment_filter)
    found.silenced += quieted
    return found


def apply_settings(
    project: ProjectSettings,
    tree: Files,
    scans: Iterable[Scan],
    not_run: tuple[str, ...] = (DEPENDENCY_RULE,),
    comment_filter: CommentFilter | None = None,
) -> ConfiguredScan:
    """Return the scans' findings, sorted by what comments and the choice of rules make of them."""
    found = ConfiguredScan()
    for scanned in scans:
        findings, accepted = _suppress(project, tree, scanned, not_run, comment_filter)
        for finding in findings:
            if key := project.key_that_turns_off(finding.path, finding.code):
                is_flag = key in project.flags
                file = None if is_flag else project.settings_file_for(finding.path)
                found.silenced.append(Silenced(finding, key, file))
            else:
                found.findings.append(finding)
        found.accepted += [
            entry for entry in accepted if project.selects(entry.finding.path, entry.finding.code)
        ]
        found.problems += scanned.problems
        found.remedies += scanned.remedies
    return found


def lost_or_lowered(before: Iterable[Finding], after: Iterable[Finding]) -> Iterator[Finding]:
    """Yield the findings of one scan that another scan of the same files lacks or ranks lower."""

    def place(finding: Finding) -> tuple[object, ...]:
        return finding.code, finding.path, finding.cell, finding.line, finding.column

    ranks: dict[tuple[object, ...], int] = defaultdict(int)
    for finding in after:
        ranks[place(finding)] = max(ranks[place(finding)], finding.severity.rank)
    return (finding for finding in before if finding.severity.rank > ranks[place(finding)])


def by_options(
    project: ProjectSettings, run: Settings, files: Sequence[str]
) -> dict[ScanOptions, list[str]]:
    """One group, unless the packages of a repository declare different models."""
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.rpartition("/")[0]].append(file)
    groups: dict[tuple[Models, str], list[str]] = defaultdict(list)
    for folder, inside in by_folder.items():
        settings = project.settings_in(folder)
        groups[settings.models, settings.evaluator] += inside
    base = ScanOptions(
        jobs=run.jobs, cache=not run.no_cache, exhaustive=run.exhaustive, remedy=run.remedy
    )
    return {
        replace(base, models=models, evaluator=evaluator): sorted(group)
        for (models, evaluator), group in groups.items()
    }


def _scan_group(
    tree: Files,
    group: Sequence[str],
    files: Sequence[str],
    options: ScanOptions,
    progress: Progress | None,
) -> Scan:
    """Scan a group of the files, and then its unparsable notebooks without their broken cells."""
    root = Path(tree.root)
    scanned = scan(root, group, files, options, tree.overlay, progress)
    broken = {problem.path for problem in scanned.problems if problem.cell}
    if not any(map(is_notebook, broken)):
        return scanned
    from execlint.engine.running.broken_cells import set_broken_cells_aside

    mended, problems = {}, []
    for path in sorted(filter(is_notebook, broken)):
        if aside := set_broken_cells_aside(tree, path):
            mended[path] = aside[0]
            problems += aside[1]
    again = scan(
        root, list(mended), files, options, ChainMap(mended, cast("dict[str, bytes]", tree.overlay))
    )
    return Scan(
        [one for one in scanned.findings if one.path not in mended] + again.findings,
        [one for one in scanned.problems if one.path not in mended] + again.problems + problems,
        sorted({*scanned.marked, *again.marked}),
        scanned.remedies,
    )


def _suppress(
    project: ProjectSettings,
    tree: Files,
    scanned: Scan,
    not_run: tuple[str, ...],
    comment_filter: CommentFilter | None,
) -> tuple[list[Finding], list[Accepted]]:
    """Return the findings that no comment silences, and those that one does."""
    by_path = defaultdict(list)
    for finding in scanned.findings:
        by_path[finding.path].append(finding)
    troubled = {problem.path for problem in scanned.problems}
    accepted = []
    for path in scanned.marked:
        settings = project.settings_for(path)
        if settings.no_suppressions or (path in troubled and path not in by_path):
            continue
        from execlint.engine.suppressions.applying import suppress

        try:
            source = tree.load(path)
        except SourceError:
            continue  # Its comments cannot be read, so they silence nothing.
        by_path[path], suppressed = suppress(
            source,
            by_path[path],
            require_reason=settings.require_reason,
            incomplete=("XEC",) if path in troubled else not_run,
            comment_filter=comment_filter,
        )
        accepted += suppressed
    return [finding for findings in by_path.values() for finding in findings], accepted
