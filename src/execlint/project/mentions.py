"""The index of names: which files hold a word."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from execlint.syntax.words import find_word, word_set

_MANY_WORDS = 40
"""After so many searches, it pays to list each file's words."""


class Mentions:
    def __init__(self, paths: Iterable[str], text_of: Callable[[str], str]) -> None:
        self._texts = {path: text_of(path) for path in paths}
        self._found: dict[str, list[str]] = {}
        self._words: dict[str, set[str]] = {}

    def set_file(self, path: str, text: str) -> None:
        self._texts[path] = text
        self._words.pop(path, None)
        for word, paths in self._found.items():
            self._found[word] = sorted(
                {*paths} - {path} | ({path} if self._has(path, word) else set())
            )

    def files_with(self, word: str) -> list[str]:
        if len(self._found) == _MANY_WORDS and not self._words:
            plain = (one for one in self._texts.items() if one[1].isascii())
            self._words = {path: word_set(text) for path, text in plain}
        if word not in self._found:
            self._found[word] = sorted(path for path in self._texts if self._has(path, word))
        return self._found[word]

    def _has(self, path: str, word: str) -> bool:
        words = self._words.get(path)
        return find_word(self._texts[path], word) >= 0 if words is None else word in words
