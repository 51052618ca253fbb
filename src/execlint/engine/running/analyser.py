"""Analyses files of one project in this process. Only this module leads to libcst."""

from __future__ import annotations

import gc
from collections.abc import Callable

from execlint.engine.outcome import Outcome, ScanOptions
from execlint.engine.running.analysis import analyse
from execlint.engine.running.survey import gate_for
from execlint.finding import Problem
from execlint.flow.questions import Flow
from execlint.project.changes import FILE
from execlint.project.files import Project
from execlint.project.index import Index
from execlint.project.store import Fact
from execlint.source.text import Source, SourceError
from execlint.syntax.validity import check_syntax
from execlint.syntax.words import imports

MAX_NODES_KEPT = 400_000
"""Parsed statements are shared between files, up to a bound that keeps memory flat."""
MAX_MODULES_KEPT = 3000
MAX_NODES_REPLACED = 50_000
"""Each edit leaves its file's old nodes in the tree. A large tree may hold a quarter of those."""


class Analyser:
    def __init__(self, index: Index, load: Callable[[str], Source], options: ScanOptions) -> None:
        self._load, self._options, self._gate = load, options, gate_for(options)
        self._start_afresh(index)

    def _start_afresh(self, index: Index) -> None:
        self._project = Project(index, self._load, whole_files=self._options.exhaustive)
        self._start_flow()

    def _start_flow(self) -> None:
        self._flow = Flow(self._project, self._options.models)
        self._analysed: set[str] = set()
        self._nodes_replaced = 0

    @property
    def index(self) -> Index:
        return self._project.index

    @property
    def is_full(self) -> bool:
        """Whether it must forget all that it has read before the next file."""
        # Replaced nodes have their own bound, so that an edit is seldom the last straw.
        nodes = len(self._project.tree) - self._nodes_replaced
        return nodes > MAX_NODES_KEPT or len(self._project) > MAX_MODULES_KEPT

    def set_file(self, path: str, exists: bool = True) -> set[Fact]:
        """Load a file again, and forget the answers that read it. Returns the stale facts."""
        try:
            source: Source | SourceError | None = self._load(path) if exists else None
        except SourceError as error:
            source = error
        return self._project.set_file(path, source)

    def outcome(self, path: str) -> Outcome:
        """Never raises. Call it on a deep stack."""
        project = self._project
        project.forget_failures()
        if self.is_full:
            self._start_afresh(project.index)
            del project
            gc.collect()
        elif self._nodes_replaced > max(MAX_NODES_REPLACED, len(project.tree) // 4):
            project.drop_trees()
            self._start_flow()
            gc.collect()
        nodes_before = len(self._project.tree)
        store = self._project.store
        store.begin()
        outcome = Outcome()
        try:
            self._analyse(path, outcome)
        except SourceError as error:
            outcome.problems.append(Problem(path, error.line, error.reason, error.cell))
        except Exception as error:
            reason = f"execlint failed on it ({type(error).__name__}: {error})"
            outcome.problems.append(Problem(path, None, reason))
        if path in self._analysed:
            self._nodes_replaced += len(self._project.tree) - nodes_before
        self._analysed.add(path)
        facts = sorted(store.facts_read())
        outcome.read = [fact[1] for fact in facts if fact[0] == FILE]
        outcome.asked = [fact for fact in facts if fact[0] != FILE]
        return outcome

    def _analyse(self, path: str, outcome: Outcome) -> None:
        module = self._project.open(path)
        text = module.file.searchable
        watched = self._gate.watched(text, imports(text), self._options.lent)
        try:
            findings = list(analyse(self._flow, module, watched, self._options))
        except Exception:
            check_syntax(module.file.source, module.file.code)
            raise
        failures = [failure for owner, failure in self._project.failures if owner == path]
        # Where each word that could be a sink is seen to be none, the gate could have said so.
        if findings or failures or self._options.exhaustive:
            check_syntax(module.file.source, module.file.code)
        outcome.findings += findings
        if failures:
            raise failures[0]
