"""The command's findings, for a host such as flake8 that asks for them one file at a time."""

from __future__ import annotations

import os
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from execlint.engine.discovery.buffers import as_saved
from execlint.engine.discovery.files import discover
from execlint.engine.discovery.project_settings import ProjectSettings, locate
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import find_root, real_path, relative
from execlint.engine.focus import Focus, key_places
from execlint.engine.git.repository import nearest_with
from execlint.engine.run import Run
from execlint.engine.thresholds import thresholds
from execlint.errors import UsageError
from execlint.finding import Finding, Problem, Result, Severity
from execlint.source.decoding import with_lf
from execlint.source.loading import source_of_text
from execlint.source.text import SourceError

if TYPE_CHECKING:
    from execlint.engine.suppressions.comments import SuppressionComment


class Placed(NamedTuple):
    finding: Finding
    line: int
    """In the file that was asked about."""
    is_elsewhere: bool
    """The finding stands in a file that the host does not check, and `line` leads to it."""


class Checked(NamedTuple):
    findings: list[Placed]
    problems: list[Problem]


class FileByFile:
    """Analyses each project once for one run of the host.

    `paths` are those that the host was given. A `noqa` on a finding's own line is left to the
    host, and without `noqa` none counts.
    """

    def __init__(self, paths: Sequence[str], *, notes: bool = False, noqa: bool = True) -> None:
        self._paths, self._notes, self._noqa = paths, notes, noqa
        self._projects: dict[Path, _Project | UsageError] = {}

    def prepare(self) -> None:
        """Analyse the projects now, so that the host's workers do not each do it."""
        for path in filter(os.path.exists, self._paths):
            self._project(path)

    def check(self, filename: str, text: str) -> Checked:
        """Return what there is to show in a file, whose text may differ from that on disk."""
        project = self._project(filename)
        if isinstance(project, UsageError):
            raise UsageError(str(project))
        return project.check(relative(project.root, filename), with_lf(text), self._notes)

    def _project(self, path: str) -> _Project | UsageError:
        folder = real_path(path) if os.path.isdir(path) else real_path(path).parent
        if nearest_with(folder, ".git") or not self._paths:
            root = find_root(folder)
        else:
            root, _ = locate([*self._paths, str(folder)], None)
        if root not in self._projects:
            try:
                self._projects[root] = _Project(root, self._paths, self._noqa)
            except UsageError as error:
                self._projects[root] = error
        return self._projects[root]


def _holds_loose_scripts(root: Path, paths: Sequence[str]) -> bool:
    """Return whether the root is the home or temporary folder, and only files in it were given.

    Its subfolders are then no part of any project, and can take minutes to read.
    """
    shared = {real_path(os.path.expanduser("~")), real_path(tempfile.gettempdir())}
    if root not in shared or (root / ".git").exists() or (root / "pyproject.toml").exists():
        return False
    return all(real_path(path).parent == root and not os.path.isdir(path) for path in paths)


class _Project:
    def __init__(self, root: Path, paths: Sequence[str], noqa: bool) -> None:
        self.root, self._noqa = root, noqa
        # Every finding is kept, since each file has the threshold of its own settings.
        flags: dict[str, object] = {"since": None, "min_severity": Severity.NOTE}
        if _holds_loose_scripts(root, paths):
            flags["extend_exclude"] = ("*/",)
        self._for_runs = ProjectSettings(root, flags=flags)
        self._settings = ProjectSettings(root)
        inside = [path for path in paths if real_path(path).is_relative_to(root)]
        named = [relative(root, path) for path in inside if os.path.exists(path)]
        is_all_named = any(root.is_relative_to(real_path(path)) for path in paths)
        self._checked_by_host = Focus([""] if is_all_named else named)
        self._named = ["", *named]
        listing = discover(self._for_runs, self._named)
        self._files = set(listing.files)
        self._skipped = Focus(skipped.path for skipped in listing.skipped)
        self._on_disk: dict[str, Checked] | None = None
        if named or is_all_named:
            self._on_disk = self._by_file(self._run(self._named, {}))

    def check(self, path: str, text: str, notes: bool) -> Checked:
        if self._on_disk is not None and path not in self._files and self._skipped.has_file(path):
            # The host walks into folders that the command skips, such as a virtual environment.
            return Checked([], [])
        if self._on_disk is not None and path in self._files and self._is_on_disk(path, text):
            by_file = self._on_disk
        else:
            by_file = self._by_file(self._run([path], {path: as_saved(text)}), path)
        findings, problems = by_file.get(path, Checked([], []))
        least = Severity.NOTE if notes else thresholds(self._settings.settings_for(path))[0]
        shown = [placed for placed in findings if placed.finding.severity.rank >= least.rank]
        return Checked(sorted(shown, key=lambda placed: placed.line), problems)

    def _is_on_disk(self, path: str, text: str) -> bool:
        try:
            return Files(str(self.root), {}).load(path).text == source_of_text(path, text).text
        except SourceError:
            return False

    def _run(self, named: Sequence[str], overlay: dict[str, bytes]) -> Result:
        def is_applied_here(comment: SuppressionComment, line: int, finding: Finding) -> bool:
            if not comment.is_noqa:
                return True
            is_checked = finding.path in overlay or self._checked_by_host.has_file(finding.path)
            return self._noqa and not (is_checked and line == finding.line)

        _, folder = locate([str(self.root / path) for path in named[1:] or named], self.root)
        tree = Files(str(self.root), overlay)
        return Run(self._for_runs, folder, tree, named, comment_filter=is_applied_here).result()

    def _by_file(self, result: Result, asked: str | None = None) -> dict[str, Checked]:
        by_file: dict[str, Checked] = defaultdict(lambda: Checked([], []))
        for problem in result.problems:
            by_file[problem.path].problems.append(problem)
        for finding in result.findings:
            by_file[finding.path].findings.append(Placed(finding, finding.line, False))
            is_checked = finding.path == asked or self._checked_by_host.has_file(finding.path)
            if is_checked and not finding.cell:
                continue
            lines = {(place.path, place.line) for place in key_places(finding)}
            for path, line in lines:
                if path != finding.path:
                    by_file[path].findings.append(Placed(finding, line, True))
        return by_file
