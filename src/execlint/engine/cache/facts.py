"""What the survey knows of each file, and which files that leaves to analyse."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from execlint.syntax.words import Imports


class Facts(NamedTuple):
    """Flat, since one of these for each file is read from the cache on every run."""

    digest: str
    is_candidate: bool = False
    """It may hold a sink, or it cannot be decoded."""
    is_marked: bool = False
    """It may hold a suppression."""
    names: str = " "
    packages: str = " "
    modules: str = " "
    borrowed: str = ""
    """It may hold a sink too, if another file imports one of these from its library."""

    @property
    def imports(self) -> Imports:
        return Imports(self.names, self.packages, self.modules)


def candidates(facts: Mapping[str, Facts]) -> list[str]:
    """The files to analyse."""

    @cache
    def is_lent(name: str) -> bool:
        library, _, member = name.partition(".")
        users = (one.imports for one in facts.values() if f" {library} " in one.packages)
        return any(one.takes(member) or one.takes("*") for one in users)

    return sorted(
        path
        for path, one in facts.items()
        if one.is_candidate or any(map(is_lent, one.borrowed.split()))
    )
