"""Works out a run's fixes in memory, for `--fix` to write and `--diff` to show."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from execlint.engine.atomic import write_whole
from execlint.engine.ordering import place_order
from execlint.engine.patching import patch
from execlint.engine.roots import is_outside, relative
from execlint.engine.survey import Files
from execlint.errors import UsageError
from execlint.finding import Finding, Result
from execlint.source.loading import is_notebook, load_source
from execlint.source.text import SourceError

_MOST_ROUNDS = 10


@dataclass
class Change:
    """What the fixes do to one file."""

    file: Path
    before: bytes
    after: bytes
    applied: list[Finding] = field(default_factory=list)

    def write(self) -> None:
        try:
            unchanged = self.file.read_bytes() == self.before
        except OSError:
            unchanged = False
        if not unchanged:
            raise UsageError("the file changed while it was being checked")
        write_whole(self.file, self.after)


class Plan:
    """The fixes for a result's findings.

    `recheck` checks again with other contents for some files. A fix that overlaps another waits
    for such a round, so that a second run finds nothing left to change.
    """

    def __init__(
        self,
        result: Result,
        named: Collection[str],
        contents: Mapping[str, bytes],
        recheck: Callable[[Mapping[str, bytes]], Result],
    ) -> None:
        self.changes: dict[str, Change] = {}
        self.skipped: list[tuple[Finding, str]] = []
        self._root = Path(result.root)
        self._named = {relative(self._root, path) for path in named}
        supplied = {relative(self._root, path): data for path, data in contents.items()}
        self._files = Files(result.root, supplied)
        for _ in range(_MOST_ROUNDS):
            if not self._round(result):
                break
            fixed = {str(change.file): change.after for change in self.changes.values()}
            result = recheck({**contents, **fixed})

    def _round(self, result: Result) -> bool:
        """Returns whether another round could fix more."""
        by_path = defaultdict(list)
        for finding in sorted(result.findings, key=place_order):
            if finding.remedy and finding.remedy.fixable and not is_notebook(finding.path):
                by_path[finding.path].append(finding)
        self.skipped = []
        waiting = False
        for path, findings in by_path.items():
            try:
                waiting |= self._patch(path, findings)
            except SourceError as error:
                self.skipped += [(finding, error.reason) for finding in findings]
        return waiting

    def _patch(self, path: str, findings: list[Finding]) -> bool:
        change = self.changes.get(path) or self._open(path)
        lines = load_source(path, change.after).text.split("\n")
        if not all(one.snippet in "".join(lines[one.line - 1 : one.line]) for one in findings):
            raise SourceError("the file changed while it was being checked")
        change.after, applied, overlapping = patch(path, change.after, findings)
        change.applied += applied
        if applied:
            self.changes[path] = change
        self.skipped += [(finding, "its fix overlaps another") for finding in overlapping]
        return bool(applied and overlapping)

    def _open(self, path: str) -> Change:
        file = self._root / path
        leaves = file.is_symlink() and is_outside(relative(self._root, os.path.realpath(file)))
        if leaves and path not in self._named:
            raise SourceError("the file links out of the project; name it to have it fixed")
        data = self._files.read(path)
        return Change(file, data, data)
