"""The index of names: which files hold a word. A file enters it once it is searched often."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from keyword import iskeyword

from execlint.syntax.words import find_word, is_member, word_set

_SEARCHES_BEFORE_INDEX = 20
"""To list the words of a file costs about as much as this many searches of it."""


class Mentions:
    def __init__(self, text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._holders: dict[str, list[str]] = defaultdict(list)
        self._indexed: set[str] = set()
        self._searches: Counter[str] = Counter()

    def forget(self, path: str) -> None:
        """An edited file is past its count of searches, so it is not indexed again."""
        self._indexed.discard(path)

    def holding(self, paths: Iterable[str], word: str, or_unread: bool = False) -> Iterator[str]:
        """Yield those of some files that hold a word, or else that have no text to search."""
        indexed = self._indexed if word.isidentifier() and not iskeyword(word) else ()
        holders = set(self._holders.get(word, ()))
        for path in paths:
            if path in indexed:
                if path in holders:
                    yield path
            elif text := self._text_of(path):
                self._count_search(path, text)
                if find_word(text, word) >= 0:
                    yield path
            elif or_unread:
                yield path

    def with_member(self, paths: Iterable[str], word: str) -> Iterator[str]:
        """Yield those in which it is an attribute or a function's name."""
        return (path for path in self.holding(paths, word) if is_member(self._text_of(path), word))

    def _count_search(self, path: str, text: str) -> None:
        self._searches[path] += 1
        # Only in ASCII do the list of words and a search agree on where a word ends.
        if self._searches[path] == _SEARCHES_BEFORE_INDEX and text.isascii():
            self._indexed.add(path)
            for word in word_set(text):
                self._holders[word].append(path)
