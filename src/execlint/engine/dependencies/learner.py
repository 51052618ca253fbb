"""Analyses the files of installed packages in this process."""

from __future__ import annotations

import gc

from execlint.catalog.learnt import learnt_models
from execlint.catalog.models import Models
from execlint.catalog.rules import Trigger
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies.budget import MeteredStore
from execlint.checks.dependencies.inherited import Inheritance
from execlint.checks.dependencies.learning import learnt_from
from execlint.checks.gate import Gate
from execlint.engine.dependencies.lessons import Lesson, Task, package_gate
from execlint.finding import Remedy
from execlint.flow.limits import LIMITS
from execlint.flow.questions import Flow
from execlint.project.files import Project
from execlint.project.index import Index
from execlint.source.text import SourceError
from execlint.syntax.words import Imports

MAX_NODES_KEPT = 200_000
_NODES_WORTH_COLLECTING = 20_000


def lesson_of(task: Task) -> Lesson:
    """Return what some files of a package teach. It never raises, and needs a deep stack."""
    learner = _Learner(task)
    for path in task.paths:
        learner.read(path)
    learner.forget()
    return learner.lesson


class _Learner:
    """It starts with no answers, so how far a bounded search gets depends on the task alone."""

    def __init__(self, task: Task) -> None:
        self.task, self.lesson = task, Lesson([], [], [])
        self._learnt = learnt_models(task.entries)
        self._gate = package_gate()
        if task.entries:
            self._gate = Gate([Trigger(sinks=True)], self._learnt.sinks, ())
        self._index = Index({path: Imports(*taken) for path, taken in task.files.items()})
        self._inheritance = Inheritance(task.entries)
        self._flow = self._new_flow()

    def _new_flow(self) -> Flow:
        project = Project(self._index, self.task.package.load)
        project.store = self._store = MeteredStore(project)
        return Flow(project, Models())

    def forget(self) -> None:
        is_large = len(self._flow.project.tree) > _NODES_WORTH_COLLECTING
        self._flow = self._new_flow()
        if is_large:
            gc.collect()

    def read(self, path: str) -> None:
        if len(self._flow.project.tree) > MAX_NODES_KEPT:
            self.forget()
        failures, unread = self._flow.project.failures, self.lesson.unread
        try:
            self._learn(path)
        except SourceError as error:
            failures.append((path, error))
        except Exception as error:
            unread.append(f"{path}: execlint failed on it ({type(error).__name__}: {error})")
        unread.extend(f"{at}: {error.reason}" for at, error in failures)

    def _learn(self, path: str) -> None:
        flow, package = self._flow, self.task.package
        module = flow.project.open(path)
        imports = self._index.files[path]
        # Another file of the package may lend any name that this one imports.
        watched = self._gate.watched(module.file.searchable, imports, set(imports.names.split()))
        file = CheckedFile(flow, module, watched, _no_advice, _no_advice, self._learnt)
        for entries, sink in learnt_from(file, package.name, package.version):
            self.lesson.entries.extend(entries)
            if sink:
                self.lesson.sinks.append((sink.path, sink.line, sink.label, sink.snippet))
        with self._store.budget(LIMITS.questions_per_step):
            self.lesson.entries.extend(self._inheritance.entry_points(flow, module))


def _no_advice(*_: object) -> Remedy:
    return Remedy("", "")
