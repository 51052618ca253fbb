"""The index of names: which files hold a word. Most searches stop long before the last file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from execlint.syntax.words import find_word, member_words

_SEARCHES_WITHOUT_INDEX = 16
"""To list the members in a file costs about as much as this many searches of it."""


class Mentions:
    def __init__(self, paths: list[str], text_of: Callable[[str], str]) -> None:
        self._paths, self._text_of = paths, text_of
        self._members: dict[str, set[str]] = {}
        self._searches = 0
        self._found: dict[tuple[str, int, bool], list[str]] = {}

    def forget(self, path: str) -> None:
        self._members.pop(path, None)
        self._found.clear()

    def files_with(self, word: str, most: int, as_member: bool) -> list[str]:
        if (asked := (word, most, as_member)) not in self._found:
            found = self._with_member(word) if as_member else self._holding(word)
            self._found[asked] = list(islice(found, most))
        return self._found[asked]

    def _holding(self, word: str) -> Iterator[str]:
        return (path for path in self._paths if find_word(self._text_of(path), word) >= 0)

    def _with_member(self, word: str) -> Iterator[str]:
        members = self._members
        self._searches += 1
        for path in self._paths:
            if path not in members:
                text = self._text_of(path)
                if self._searches < _SEARCHES_WITHOUT_INDEX and word not in text:
                    continue
                members[path] = member_words(text)
            if word in members[path]:
                yield path
