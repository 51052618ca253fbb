"""Answers that outlive the analysis of one file, each with a record of what it read."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterator
from itertools import compress, takewhile
from typing import Any, TypeVar, TypeVarTuple, cast

Fact = tuple[Any, ...]
"""Something that an answer rests on: a file's text, or what the index says."""
T = TypeVar("T")
Key = TypeVarTuple("Key")

_PARTIAL = 1
"""It saw the stand-in for an answer that is still being worked out."""
_ORDERED = 2
"""It rests on a cycle, and so on where that was entered."""
_FIRST_FACT = 2
_MARK = object()
"""Stands among the answers, after those that outlived the last `forget`."""


class Store:
    """What an answer read is a set of facts, kept as the bits of a number."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[Any, int]] = {}
        self._bits: dict[Fact, int] = {}
        self._facts: list[Fact] = []
        self._read = 0
        self._read_before_mark = 0
        self._depths: dict[Hashable, int] = {}
        self._cycle_depth = sys.maxsize
        self._partial: list[Hashable] = []
        self._ordered: list[Hashable] = []

    def note(self, fact: Fact) -> None:
        if fact not in self._bits:
            self._bits[fact] = 1 << len(self._facts) + _FIRST_FACT
            self._facts.append(fact)
        self._read |= self._bits[fact]

    def query(self, question: Callable[[*Key], T], key: tuple[*Key], meanwhile: Any) -> T:
        """`meanwhile` is what the question gets if it comes to ask itself."""
        asked = (question, key)
        if known := self._answers.get(asked):
            self._read |= known[1]
            answer: T = known[0]
            return answer
        if asked in self._depths:
            self._cycle_depth = min(self._cycle_depth, self._depths[asked])
            self._read |= _PARTIAL
            return cast(T, meanwhile)
        outer, self._read = self._read, 0
        depth = self._depths[asked] = len(self._depths)
        try:
            answer = question(*key)
        finally:
            del self._depths[asked]
            if depth == self._cycle_depth:
                self._close_cycle()
            read, self._read = self._read, self._read | outer
        self._answers[asked] = answer, read
        if read & (_PARTIAL | _ORDERED):
            (self._partial if read & _PARTIAL else self._ordered).append(asked)
        return answer

    def _close_cycle(self) -> None:
        self._drop(self._partial)
        self._cycle_depth, self._read = sys.maxsize, self._read & ~_PARTIAL | _ORDERED

    def _drop(self, questions: list[Hashable]) -> None:
        while questions:
            self._answers.pop(questions.pop(), None)

    def begin(self) -> None:
        """Start another file. No answer that is kept depends on which files came before."""
        self._drop(self._ordered)
        self._read = 0

    def facts_read(self) -> Iterator[Fact]:
        """By the question that is being answered, or else since `begin`."""
        bits = f"{self._read >> _FIRST_FACT:b}".encode().replace(b"0", b"\0")
        return compress(self._facts, reversed(bits))

    def has_read(self, fact: Fact) -> bool:
        return bool(self._read & self._bits.get(fact, 0))

    def forget(self, is_stale: Callable[[Fact], bool]) -> set[Fact]:
        """Drop the answers that read a stale fact, and return those facts."""
        stale = set(filter(is_stale, self._facts))
        bits = sum(self._bits[fact] for fact in stale)
        # While one file is typed in, only the answers since its last edit can have read it.
        suspects: Iterator[tuple[Hashable, tuple[Any, int]]] = reversed(self._answers.items())
        if not bits & self._read_before_mark:
            suspects = takewhile(lambda one: one[0] is not _MARK, suspects)
        for key in [key for key, one in suspects if one[1] & bits]:
            del self._answers[key]
        self._answers.pop(_MARK, None)
        self._answers[_MARK] = None, 0
        self._read_before_mark = (1 << len(self._facts) + _FIRST_FACT) - 1 & ~bits
        return stale
