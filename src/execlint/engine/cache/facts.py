"""What the survey knows of each file, and which files that leaves to analyse."""

from __future__ import annotations

from collections.abc import Mapping, Set
from pathlib import Path
from posixpath import join, split
from typing import NamedTuple

from execlint.project.index import Index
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
    spelt: str = ""
    """The names of sinks, and of what makes their objects, that it could take from another file."""
    lends: str = ""
    """The sinks that it makes available to other files, each as `member:maker`."""
    sources: str = ""
    """The last name of each module that it takes members from."""
    is_remedy: bool = False
    """It starts as a copy of a remedy does."""

    @property
    def imports(self) -> Imports:
        return Imports(self.names, self.packages, self.modules)


def lent_members(facts: Mapping[str, Facts]) -> frozenset[str]:
    """Return the names that can be a sink in any file of the project."""
    spelt = set(" ".join(file.spelt for file in facts.values()).split())
    imported = set(" ".join(f"{file.sources}{file.names}" for file in facts.values()).split())
    lenders = (path for path, file in facts.items() if file.lends)
    reached = (path for path in lenders if _may_be_imported(path, facts, imported))
    loans = set(" ".join(facts[path].lends for path in reached).split())
    pairs = (loan.split(":") for loan in loans)
    return frozenset(
        member for member, maker in pairs if member in spelt and (not maker or maker in spelt)
    )


def _may_be_imported(path: str, facts: Mapping[str, Facts], imported: Set[str]) -> bool:
    """Return False for a script that no import names. A package can import by a computed name."""
    folder, name = split(path)
    return name.removesuffix(".py") in imported or join(folder, "__init__.py") in facts


def borrowers(facts: Mapping[str, Facts], members: Set[str]) -> set[str]:
    """Return the files that could take one of these members from another file."""
    return {path for path, file in facts.items() if not members.isdisjoint(file.spelt.split())}


def candidates(facts: Mapping[str, Facts], lent: Set[str]) -> list[str]:
    """Return the files to analyse."""
    own = {path for path, file in facts.items() if file.is_candidate}
    return sorted(own | borrowers(facts, lent))


def index_of(facts: Mapping[str, Facts], root: Path) -> Index:
    return Index({path: file.imports for path, file in facts.items()}, root.name)
