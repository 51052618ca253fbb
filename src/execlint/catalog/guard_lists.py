"""The word lists in `rules/guards/`."""

from __future__ import annotations

import tomllib
from functools import cache

from execlint.catalog.location import RULES


@cache
def _lists() -> dict[str, tuple[str, ...]]:
    files = sorted((RULES / "guards").glob("*.toml"))
    tables = (tomllib.loads(file.read_text(encoding="utf-8")) for file in files)
    return {name: tuple(words) for table in tables for name, words in table.items()}


def guard_list(name: str) -> tuple[str, ...]:
    return _lists()[name]
