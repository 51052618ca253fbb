"""Keeps a project's outcomes between edits, and knows which of them an edit has outdated."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from execlint.engine.cache.facts import Facts, borrowers, candidates, index_of, lent_members
from execlint.engine.discovery.reader import Files
from execlint.engine.outcome import Outcome, ScanOptions
from execlint.engine.running.scan import Scan, merged
from execlint.engine.running.survey import surveyor
from execlint.project.changes import Change
from execlint.project.index import Index

if TYPE_CHECKING:
    from execlint.engine.running.analyser import Analyser

_MOST_RELOADED = 10
"""After more changes at once, as from a checkout, it is quicker to forget all answers."""


class Backlog(NamedTuple):
    """The files whose sinks are yet to be analysed."""

    urgent: list[str]
    """They are open, or had findings in an open file."""
    others: list[str]
    """They could still turn out to have a guard in an open file."""
    cost: int
    """How many files the analysis of the others is likely to read."""


class IncrementalAnalysis:
    """The outcome of each file that may hold a sink, and which of those no longer hold."""

    def __init__(self, files: Files, options: ScanOptions) -> None:
        self.open: set[str] = set()
        self._files, self._options = files, options
        self._facts: dict[str, Facts] = {}
        self._index = Index({})
        self._analyser: Analyser | None = None
        self._outcomes: dict[str, Outcome] = {}
        self._stale: set[str] = set()

    def update(self, present: Collection[str], touched: set[str]) -> None:
        """`present` are all the project's files. Those that are `touched` may have changed."""
        changed = self._survey(present, touched)
        if not changed:
            return
        old_index = self._index
        self._reload(changed)
        self._outdate(Change(changed, self._files.searchable, old_index, self._index))
        if (lent := lent_members(self._facts)) != self._options.lent:
            changed |= borrowers(self._facts, lent ^ self._options.lent)
            self._options, self._analyser = replace(self._options, lent=lent), None
        present_facts = {path: self._facts[path] for path in changed & self._facts.keys()}
        to_analyse = set(candidates(present_facts, lent))
        for path in changed:
            if path in to_analyse:
                self._stale.add(path)
            else:
                self._stale.discard(path)
                self._outcomes.pop(path, None)

    def _survey(self, present: Collection[str], touched: set[str]) -> set[str]:
        """Returns the files that are new, gone or different."""
        before, survey = self._facts, surveyor(self._files, self._options)
        looked_at = sorted(one for one in present if one in touched or one not in before)
        self._facts = {path: one for path, one in before.items() if path in present}
        for path, found in zip(looked_at, survey(looked_at), strict=True):
            if isinstance(found, Facts):
                self._facts[path] = found
            else:
                self._facts.pop(path, None)
        suspects = {*looked_at, *(before.keys() - self._facts.keys())}
        return {path for path in suspects if before.get(path) != self._facts.get(path)}

    def _outdate(self, change: Change) -> None:
        # Not the facts that the store calls stale: it may have been emptied since an outcome.
        for path in self._outcomes.keys() - self._stale:
            outcome = self._outcomes[path]
            if change.outdates_any(outcome.read, outcome.asked):
                self._stale.add(path)

    def _reload(self, changed: set[str]) -> None:
        if self._analyser and len(changed) <= _MOST_RELOADED:
            for path in changed:
                self._analyser.set_file(path, exists=path in self._facts)
            self._index = self._analyser.index
        else:
            self._index, self._analyser = index_of(self._facts, Path(self._files.root)), None

    def backlog(self) -> Backlog:
        urgent, others, cost = [], [], 0
        for path in sorted(self._stale) if self.open else ():
            last = self._outcomes.get(path) or Outcome(read=[path])
            if path in self.open or any(one.path in self.open for one in last.findings):
                urgent.append(path)
            else:
                others.append(path)
                cost += len(last.read)
        return Backlog(urgent, others, cost)

    def has_unseen(self) -> bool:
        return not self._stale <= self._outcomes.keys()

    def read_for_open(self) -> Iterable[str]:
        for path, outcome in self._outcomes.items():
            if path in self.open or any(one.path in self.open for one in outcome.findings):
                yield from outcome.read

    def analyse(self, path: str) -> None:
        from execlint.engine.running.analyser import Analyser

        if path in self._stale:
            self._analyser = self._analyser or Analyser(
                self._index, self._files.load, self._options
            )
            self.keep(path, self._analyser.outcome(path))

    def keep(self, path: str, outcome: Outcome) -> None:
        if path in self._stale:
            self._outcomes[path] = outcome
            self._stale.remove(path)

    def could_hold_sink(self, path: str, data: bytes) -> bool:
        [as_typed] = surveyor(Files(self._files.root, {path: data}), self._options)([path])
        return path in self._outcomes or (isinstance(as_typed, Facts) and as_typed.is_candidate)

    def scan(self, paths: Sequence[str]) -> Scan:
        wanted = set(paths)
        outcomes = [self._outcomes[path] for path in sorted(self._outcomes)]
        return Scan(
            merged(one for outcome in outcomes for one in outcome.findings if one.path in wanted),
            [one for outcome in outcomes for one in outcome.problems if one.path in wanted],
            [path for path in paths if self._facts[path].is_marked],
        )
