"""A project that stays open while it is edited, and is analysed again only where it changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from execlint.config import Settings
from execlint.engine.accepted.known_findings import apply_baseline
from execlint.engine.discovery.buffers import Buffer, as_saved
from execlint.engine.discovery.files import discover
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.focus import Focus
from execlint.engine.last_good import OpenFile, opened
from execlint.engine.ordering import place_order
from execlint.engine.outcome import Outcome, ScanOptions
from execlint.engine.running.configured_scan import ConfiguredScan, apply_settings, by_options
from execlint.engine.running.incremental import Backlog, IncrementalAnalysis
from execlint.engine.thresholds import thresholds
from execlint.finding import Finding, Problem

_UNUSED_SUPPRESSION = "XEC902"


@dataclass
class Checked:
    """What there is to show in an open file."""

    findings: list[Finding] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    outdated: list[Problem] = field(default_factory=list)
    """Why the findings are those of an earlier text, if the file could hold any."""
    can_suppress: bool = True


class Session:
    """Paths are relative to the root. Call it on a deep stack. Bad settings raise `UsageError`.

    With `alone`, it reads no file and no settings: the open files are all there is.
    """

    def __init__(self, root: Path, alone: bool = False) -> None:
        self.root, self._alone = root, alone
        self._open: dict[str, OpenFile] = {}
        self._overlay: dict[str, bytes] = {}
        self._files = Files(str(root), self._overlay)
        self._listed: dict[str, int | None] = {}
        """Each file on disk, with its stamp when it was last read."""
        self._settings_listed: dict[str, Settings] = {}
        self._project = ProjectSettings(root, isolated=True)
        self._analyses: dict[ScanOptions, IncrementalAnalysis] = {}
        self._reported: list[str] = []
        self._changed: set[str] = set()
        self._must_list = not alone

    def set_text(self, path: str, buffer: Buffer | None) -> None:
        """Open a file or change it. None closes it, so that the disk counts again."""
        before = self._open.get(path)
        if buffer == (before.buffer if before else None):
            return
        self._changed.add(path)
        if buffer is None:
            del self._open[path], self._overlay[path]
        else:
            self._open[path] = opened(path, buffer, before)
            self._overlay[path] = self._open[path].analysed()

    def expect_changes_on_disk(self) -> None:
        """Have the next `refresh` list the whole project again."""
        self._must_list = not self._alone

    def refresh(self) -> None:
        """Take in the edits, the settings, and changes on disk to what the open files rest on."""
        project = self._project = ProjectSettings(self.root, isolated=self._alone)
        self._reported = sorted(path for path in self._open if not project.excludes(path))
        settings = {path: project.settings_for(path) for path in ("", *self._reported)}
        if any(self._settings_listed.get(path, now) != now for path, now in settings.items()):
            self.expect_changes_on_disk()
        self._settings_listed = settings
        if self._must_list:
            listed = discover(project, [""]).files
            self._changed |= self._listed.keys() ^ listed
            self._listed = {path: self._listed.get(path) for path in listed}
            self._restamp(listed)
            self._must_list = False
        else:
            rested_on = {path for one in self._analyses.values() for path in one.read_for_open()}
            self._restamp(rested_on & self._listed.keys())
        self._update_analyses()

    def backlog(self) -> Backlog:
        parts = [one.backlog() for one in self._analyses.values()]
        return Backlog(
            [path for part in parts for path in part.urgent],
            [path for part in parts for path in part.others],
            sum(part.cost for part in parts),
        )

    def analyse(self, path: str) -> None:
        for analysis in self._analyses.values():
            analysis.analyse(path)

    def give_up(self, path: str, reason: str) -> None:
        """Report a file as not analysed, until it changes."""
        for analysis in self._analyses.values():
            analysis.keep(path, Outcome(problems=[Problem(path, None, reason)], read=[path]))

    def check(self) -> dict[str, Checked]:
        """Do all that is left to do, and give the results."""
        self.refresh()
        urgent, others, _ = self.backlog()
        for path in urgent + others:
            self.analyse(path)
        return self.results()

    def results(self) -> dict[str, Checked]:
        """For each open file, the findings of `execlint check` that stand in it."""
        results = {path: Checked() for path in self._open}
        by_settings = defaultdict(list)
        for path in self._reported:
            by_settings[id(self._project.settings_for(path))].append(path)
        # A suppression may be there for the guard of a sink that has yet to be seen.
        is_partial = any(one.has_unseen() for one in self._analyses.values())
        for paths in by_settings.values():
            settings = self._project.settings_for(paths[0])
            found = self._judged(paths, settings)
            for path in paths:
                results[path].can_suppress = not settings.no_suppressions
            least = thresholds(settings)[0]
            for one in sorted(found.findings, key=place_order):
                is_early = is_partial and one.code == _UNUSED_SUPPRESSION
                if one.severity.rank >= least.rank and not is_early:
                    results[one.path].findings.append(one)
            for problem in dict.fromkeys(found.problems):
                results[problem.path].problems.append(problem)
        for analysis in self._analyses.values():
            for path in analysis.open:
                self._allow_for_faults(self._open[path], results[path], analysis)
        return results

    def _allow_for_faults(
        self, file: OpenFile, checked: Checked, analysis: IncrementalAnalysis
    ) -> None:
        """Fit the results for the text that was analysed to the text that is typed."""
        if not file.faults:
            return
        checked.findings = file.as_typed(checked.findings)
        checked.can_suppress = False
        if analysis.could_hold_sink(file.path, as_saved(file.buffer)):
            checked.outdated = [fault for fault in file.faults if file.is_outdated(fault.cell)]
        else:
            checked.problems = [problem for problem in checked.problems if not problem.cell]

    def _cells_left_out(self, path: str) -> list[Problem]:
        file = self._open[path]
        return [fault for fault in file.faults if fault.cell and not file.is_outdated(fault.cell)]

    def _judged(self, paths: Sequence[str], settings: Settings) -> ConfiguredScan:
        """Apply comments, the choice of rules and the baseline to files that share settings."""
        [options] = by_options(self._project, settings, paths)
        scanned = self._analyses[_as_analysed(options)].scan(paths)
        scanned.problems += [fault for path in paths for fault in self._cells_left_out(path)]
        found = apply_settings(self._project, self._files, [scanned])
        apply_baseline(found, self._project, settings, Focus(paths), paths)
        return found

    def _restamp(self, paths: Iterable[str]) -> None:
        for path in paths:
            stamp = self._files.stamp(path)
            if stamp != self._listed[path] or stamp is None:
                self._listed[path] = stamp
                self._changed.add(path)

    def _update_analyses(self) -> None:
        """There is one for each set of models that an open file is under."""
        groups: dict[ScanOptions, list[str]] = defaultdict(list)
        for options, paths in by_options(self._project, Settings(), self._reported).items():
            groups[_as_analysed(options)] += paths
        present = self._listed.keys() | self._reported
        if groups:
            self._analyses = {key: one for key, one in self._analyses.items() if key in groups}
        for options in groups.keys() - self._analyses.keys():
            self._analyses[options] = IncrementalAnalysis(self._files, options)
        for options, analysis in self._analyses.items():
            analysis.open = set(groups.get(options, ()))
            analysis.update(present, self._changed)
        self._changed.clear()


def _as_analysed(options: ScanOptions) -> ScanOptions:
    """Without the choices that change only how fast a run is."""
    return replace(options, jobs=None, cache=True, exhaustive=False)
