"""The index of names: which files hold a word."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate

from execlint.syntax.words import find_word


class Mentions:
    """The files' text as one string, since one long search is quicker than many short ones."""

    def __init__(self, paths: Iterable[str], text_of: Callable[[str], str]) -> None:
        self._paths = sorted(paths)
        texts = [text_of(path) for path in self._paths]
        self._ends = list(accumulate(len(text) + 1 for text in texts))
        self._text = "\n".join(texts)
        self._edited: dict[str, str] = {}

    def set_file(self, path: str, text: str) -> None:
        self._edited[path] = text

    def files_with(self, word: str) -> list[str]:
        found, start = [], 0
        while (offset := find_word(self._text, word, start)) >= 0:
            position = bisect_right(self._ends, offset)
            found.append(self._paths[position])
            start = self._ends[position]
        edited = (path for path, text in self._edited.items() if find_word(text, word) >= 0)
        return sorted({*found} - self._edited.keys() | {*edited})
