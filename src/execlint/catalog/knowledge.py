"""What rules know of programs and libraries apart from their models: tables in `rules/`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

from execlint.catalog.location import RULES
from execlint.catalog.patterns import Patterns, expand


class Knowledge:
    """One file, or a table in it. It is read when it is first asked."""

    def __init__(self, file: str, table: str = "") -> None:
        self._file, self._name = file, table
        self._names: dict[str, Patterns] = {}

    @cached_property
    def _table(self) -> Any:
        return _read(self._file)[self._name] if self._name else _read(self._file)

    def __getitem__(self, key: str) -> Any:
        return self._table[key]

    def fits(self, key: str, word: str) -> bool:
        """For a key that holds a regular expression."""
        return re.fullmatch(self._table[key], word) is not None

    def lists(self, key: str, names: Iterable[str]) -> bool:
        """For a key that holds dotted names."""
        if key not in self._names:
            self._names[key] = Patterns(name for one in self._table[key] for name in expand(one))
        return any(map(self._names[key].match, names))


@cache
def _read(file: str) -> dict[str, Any]:
    return tomllib.loads((RULES / f"{file}.toml").read_text(encoding="utf-8"))
