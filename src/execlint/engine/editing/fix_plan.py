"""Works out a run's fixes in memory, for `--fix` to write and `--diff` to show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import by_relative_path, relative
from execlint.engine.editing.patching import Change, compatible, open_change
from execlint.engine.ordering import place_order
from execlint.finding import Edit, Finding, Result
from execlint.source.text import SourceError

_MOST_ROUNDS = 10


class FixPlan:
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
        self._files = Files(result.root, by_relative_path(self._root, contents))
        for _ in range(_MOST_ROUNDS):
            if not self._round(result):
                break
            fixed = {str(change.file): change.after for change in self.changes.values()}
            result = recheck({**contents, **fixed})

    def _round(self, result: Result) -> bool:
        """Returns whether another round could fix more."""
        by_path = defaultdict(list)
        for finding in sorted(result.findings, key=place_order):
            if _edits(finding):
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
        change = self.changes.get(path) or open_change(self._files, path, self._named)
        change.lines(findings)
        applied, overlapping = compatible(findings, _edits)
        change.apply(edit for finding in applied for edit in _edits(finding))
        change.applied += applied
        if applied:
            self.changes[path] = change
        self.skipped += [(finding, "its fix overlaps another") for finding in overlapping]
        return bool(applied and overlapping)


def _edits(finding: Finding) -> tuple[Edit, ...]:
    return finding.remedy.edits if finding.remedy else ()
