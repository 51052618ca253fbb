"""Scans files under their settings, and applies suppressions and the choice of rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from execlint.catalog.models import Models
from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.config import Settings
from execlint.engine.discovery.files import discover
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.running.scan import Scan, ScanOptions, scan
from execlint.finding import Accepted, Finding, Problem
from execlint.source.loading import is_notebook
from execlint.source.text import SourceError

Progress = Callable[[int, int], None]
Scanner = Callable[..., Scan]
"""`scan`, or a stand-in that has the answers already."""


@dataclass
class ConfiguredScan:
    findings: list[Finding] = field(default_factory=list)
    accepted: list[Accepted] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    deselected: list[Finding] = field(default_factory=list)


def scan_as_configured(
    project: ProjectSettings,
    run: Settings,
    tree: Files,
    files: Sequence[str],
    *,
    every_file: Sequence[str] | None = None,
    progress: Progress | None = None,
    scanner: Scanner | None = None,
    learnt: Models | None = None,
) -> ConfiguredScan:
    """Findings of every severity in `files`. `every_file` lists the project, if that is at hand.

    `learnt` holds the sinks of installed packages, if those were read.
    """

    @cache
    def everything() -> Sequence[str]:
        return every_file or sorted({*discover(project, [""], root=Path(tree.root)).files, *files})

    scanner = scanner or scan
    collected = ConfiguredScan()
    for options, group in by_options(project, run, files).items():
        options = replace(options, learnt=learnt) if learnt else options
        scanned = scanner(Path(tree.root), group, everything, options, tree.overlay, progress)
        if scanner is scan:
            scanned = _with_sound_cells(scanned, tree, everything, options)
        _suppress(project, tree, scanned, collected, () if learnt else (DEPENDENCY_RULE,))
    return ConfiguredScan(
        [one for one in collected.findings if project.selects(one.path, one.code)],
        [one for one in collected.accepted if project.selects(one.finding.path, one.finding.code)],
        collected.problems,
        [one for one in collected.findings if not project.selects(one.path, one.code)],
    )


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


def _with_sound_cells(
    scanned: Scan, tree: Files, everything: Callable[[], Sequence[str]], options: ScanOptions
) -> Scan:
    """Scan again the notebooks that did not parse, without their broken cells."""
    paths = sorted({one.path for one in scanned.problems if one.cell and is_notebook(one.path)})
    if not paths:
        return scanned
    from execlint.engine.running.broken_cells import set_broken_cells_aside

    mended, problems = {}, []
    for path in paths:
        if aside := set_broken_cells_aside(tree, path):
            mended[path] = aside[0]
            problems += aside[1]
    again = scan(Path(tree.root), list(mended), everything, options, {**tree.overlay, **mended})
    return Scan(
        [one for one in scanned.findings if one.path not in mended] + again.findings,
        [one for one in scanned.problems if one.path not in mended] + again.problems + problems,
        sorted({*scanned.marked, *again.marked}),
    )


def _suppress(
    project: ProjectSettings,
    tree: Files,
    scanned: Scan,
    into: ConfiguredScan,
    not_run: tuple[str, ...],
) -> None:
    by_path = defaultdict(list)
    for finding in scanned.findings:
        by_path[finding.path].append(finding)
    troubled = {problem.path for problem in scanned.problems}
    for path in scanned.marked:
        settings = project.settings_for(path)
        if settings.no_suppressions or (path in troubled and path not in by_path):
            continue
        from execlint.engine.suppressions.applying import suppress

        try:
            source = tree.load(path)
        except SourceError:
            continue  # Its comments cannot be read, so they silence nothing.
        by_path[path], accepted = suppress(
            source,
            by_path[path],
            require_reason=settings.require_reason,
            incomplete=("XEC",) if path in troubled else not_run,
        )
        into.accepted += accepted
    into.findings += [finding for findings in by_path.values() for finding in findings]
    into.problems += scanned.problems
