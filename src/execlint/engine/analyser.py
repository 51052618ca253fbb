"""Analyses files of one project in this process. Only this module leads to libcst."""

from __future__ import annotations

import gc
from collections.abc import Callable
from functools import partial

from execlint.engine.analysis import analyse
from execlint.engine.outcome import Outcome, ScanOptions
from execlint.engine.survey import gate_for
from execlint.finding import Problem
from execlint.flow.semantics import Semantics
from execlint.project.files import Project
from execlint.project.index import Index
from execlint.source.text import Source, SourceError
from execlint.syntax.validity import check_syntax
from execlint.syntax.words import imports

MAX_NODES_KEPT = 200_000
"""Parsed statements are shared between files, up to a bound that keeps memory flat."""
MAX_MODULES_KEPT = 3000


class Analyser:
    def __init__(self, index: Index, load: Callable[[str], Source], options: ScanOptions) -> None:
        self._options = options
        self._gate = gate_for(options)
        self._new_project = partial(Project, index, load, whole_files=options.exhaustive)
        self._project = self._new_project()

    def outcome(self, path: str) -> Outcome:
        """Never raises. Call it on a deep stack."""
        if len(self._project.tree) > MAX_NODES_KEPT or len(self._project) > MAX_MODULES_KEPT:
            self._project = self._new_project()
            gc.collect()
        project = self._project
        project.begin()
        outcome = Outcome()
        try:
            self._analyse(path, outcome)
        except SourceError as error:
            outcome.problems.append(Problem(path, error.line, error.reason, error.cell))
        except Exception as error:
            reason = f"execlint failed on it ({type(error).__name__}: {error})"
            outcome.problems.append(Problem(path, None, reason))
        outcome.read, outcome.asked = sorted(project.read), sorted(project.asked)
        return outcome

    def _analyse(self, path: str, outcome: Outcome) -> None:
        module = self._project.open(path)
        watched = self._gate.watched(module.searchable, imports(module.searchable))
        semantics = Semantics(self._project, self._options.models)
        try:
            findings = list(analyse(semantics, module, watched, self._options))
        except Exception:
            check_syntax(module.source, module.code)
            raise
        failures = [failure for owner, failure in self._project.tree.failures if owner == path]
        # Where each word that could be a sink is seen to be none, the gate could have said so.
        if findings or failures or self._options.exhaustive:
            check_syntax(module.source, module.code)
        outcome.findings += findings
        if failures:
            raise failures[0]
