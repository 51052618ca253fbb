"""Bounds the work on a package. It counts questions and not seconds, so that results repeat."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, TypeVarTuple

from execlint.flow.questions import Flow
from execlint.project.files import Project
from execlint.project.store import Fact, Store

T = TypeVar("T")
Key = TypeVarTuple("Key")

# What each kind of work costs, against a question whose answer is remembered.
_NEW_QUESTION = 5
_LOOK_AT_FILE = 3
_OPENED_FILE = 20
_NODES_PER_QUESTION = 2


class _OverBudget(Exception):
    """Leaves a search. The answers that were finished stay in the store."""


class MeteredStore(Store):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.spent = 0
        self.overruns = 0
        self._project = project
        self._cost_of_reading = 0
        self._limit = sys.maxsize

    def query(self, question: Callable[[*Key], T], key: tuple[*Key], meanwhile: Any) -> T:
        self.spent += 1 if (question, key) in self._answers else _NEW_QUESTION
        if self.spent > self._limit:
            raise _OverBudget
        return super().query(question, key, meanwhile)

    def note(self, fact: Fact) -> None:
        """Charge for the look at a file, and for what was opened and parsed since the last."""
        project = self._project
        cost = len(project) * _OPENED_FILE + len(project.tree) // _NODES_PER_QUESTION
        self.spent += _LOOK_AT_FILE + cost - self._cost_of_reading
        self._cost_of_reading = cost
        super().note(fact)

    @contextmanager
    def budget(self, questions: int) -> Iterator[None]:
        """Leave the block early once it has asked this many questions."""
        outer = self._limit
        self._limit = min(outer, self.spent + questions)
        try:
            yield
        except _OverBudget:
            self.overruns += 1
        finally:
            self._limit = outer


def meter_of(flow: Flow) -> MeteredStore:
    assert isinstance(flow.store, MeteredStore)
    return flow.store
