"""What goes into the analysis of a file, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass, field

from execlint.catalog.models import Models
from execlint.finding import Finding, Problem
from execlint.project.store import Fact


@dataclass(frozen=True)
class ScanOptions:
    models: Models = field(default_factory=Models)
    """The team's own."""
    evaluator: str = ""
    jobs: int | None = None
    cache: bool = True
    exhaustive: bool = False
    remedy: str = ""
    """The remedy that every sink is given, in place of the one that its purpose suggests."""
    learnt: Models = field(default_factory=Models)
    """The sinks that `--dependencies` found in installed packages."""
    lent: frozenset[str] = frozenset()
    """The names that can be a sink in any file. The survey finds them."""


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    """On the file's sinks and on their guards, which may stand in other files."""
    problems: list[Problem] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    """The files that it depends on."""
    asked: list[Fact] = field(default_factory=list)
    """The searches of other files, and the answers of the index, that it depends on."""
