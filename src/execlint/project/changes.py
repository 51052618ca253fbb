"""The facts that an answer can rest on, and which of them a change to some files outdates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from functools import cache
from typing import NamedTuple

from execlint.project.index import Index
from execlint.project.store import Fact
from execlint.source.kinds import context_of, is_test
from execlint.syntax.words import find_word, is_member

FILE, WORD = "file", "word"
"""The kinds of fact. Any other is the name of a method of `Index`, with its arguments."""
_CONTEXTS = ("production", "example", "test")


def interest(path: str) -> tuple[int, str]:
    """Return a key that sorts production code first, so that a bound cuts off examples."""
    return _CONTEXTS.index(context_of(path)), path


def may_mention(text: str, word: str) -> bool:
    """A file that cannot be read has no text, and may mention anything."""
    return not text or find_word(text, word) >= 0


class Search(NamedTuple):
    """The arguments of a `WORD` fact: that no file but those that were opened holds a word."""

    word: str
    as_member: bool
    folder: str
    with_tests: bool
    last: str
    """The file at which it had found enough, if it did not read on to the end."""

    def reaches(self, path: str) -> bool:
        if not path.startswith(self.folder) or (is_test(path) and not self.with_tests):
            return False
        return not self.last or interest(path) <= interest(self.last)


class Change:
    """Files that were edited, added or removed, and the index before and after.

    The store, the editor's session and the cache all judge their answers by this.
    """

    def __init__(
        self, paths: Set[str], text_of: Callable[[str], str], before: Index, after: Index
    ) -> None:
        self._paths, self._before, self._after = paths, before, after
        self._present = [path for path in paths if path in after.files]
        self._text_of = cache(text_of)
        self._outdated: dict[Fact, bool] = {}

    def outdates_any(self, read: Iterable[str], facts: Iterable[Fact]) -> bool:
        """Return whether it touches a file that was read, or outdates another kind of fact."""
        return not self._paths.isdisjoint(read) or any(map(self.outdates, facts))

    def outdates(self, fact: Fact) -> bool:
        if fact not in self._outdated:
            self._outdated[fact] = self._outdates(fact)
        return self._outdated[fact]

    def _outdates(self, fact: Fact) -> bool:
        if fact[0] == FILE:
            return fact[1] in self._paths
        if fact[0] == WORD:
            search = Search(*fact[1:])
            return any(self._finds(search, path) for path in filter(search.reaches, self._present))
        if fact[0] == "importers":
            return self._changes_users(*fact[1:])
        before, after = self._before, self._after
        return before is not after and before.answer(fact) != after.answer(fact)

    def _finds(self, search: Search, path: str) -> bool:
        if search.as_member:
            return is_member(self._text_of(path), search.word)
        return find_word(self._text_of(path), search.word) >= 0

    def _changes_users(self, module: str, name: str) -> bool:
        """Return whether a file that mentions a module's name is a new, lost or edited importer."""

        def may_use(path: str) -> bool:
            is_seen = is_test(module) or not is_test(path)
            return is_seen and may_mention(self._text_of(path), name)

        edited = set(filter(may_use, self._present))
        if self._before is self._after and not edited:
            return False  # The index is slow to answer.
        before = set(self._before.importers(module, name))
        after = set(self._after.importers(module, name))
        return bool(edited & after) or any(map(may_use, before ^ after))
