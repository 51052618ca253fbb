"""A bound on the work for one sink. It counts questions and not seconds, so results repeat."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, TypeVarTuple

from execlint.flow.questions import Flow
from execlint.project.files import Project
from execlint.project.store import Fact, Store

T = TypeVar("T")
Key = TypeVarTuple("Key")
NEW_QUESTION = 5
"""What one counts for that has to be worked out, against one that is remembered."""
LOOK, OPENED_FILE, NODES_PER_QUESTION = 3, 20, 2
QUESTIONS_PER_STEP = 20_000
QUESTIONS_PER_SINK = 60_000


class Spent(Exception):
    """The answers that were finished stay in the store."""


class MeteredStore(Store):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._size = project, 0
        self.asked = 0
        self.overruns = 0
        self._limit = sys.maxsize

    def query(self, question: Callable[[*Key], T], key: tuple[*Key], meanwhile: T) -> T:
        self.asked += 1 if (question, key) in self._answers else NEW_QUESTION
        if self.asked > self._limit:
            raise Spent
        return super().query(question, key, meanwhile)

    def note(self, fact: Fact) -> None:
        """Each look at a file counts too, as does what was opened and parsed since the last."""
        size = len(self._project) * OPENED_FILE + len(self._project.tree) // NODES_PER_QUESTION
        self.asked, self._size = self.asked + LOOK + size - self._size, size
        super().note(fact)

    @contextmanager
    def allowance(self, questions: int) -> Iterator[None]:
        """Leaves the block early once it has asked that many."""
        outer, self._limit = self._limit, min(self._limit, self.asked + questions)
        try:
            yield
        except Spent:
            self.overruns += 1
        finally:
            self._limit = outer


def meter_of(flow: Flow) -> MeteredStore:
    assert isinstance(flow.store, MeteredStore)
    return flow.store
