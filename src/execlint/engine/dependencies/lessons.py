"""What a worker is asked to learn of a package, and what it answers."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from execlint.catalog.learnt import NamedEntryPoint, takes_text
from execlint.catalog.models import shipped_models
from execlint.catalog.rules import Trigger
from execlint.checks.gate import Gate
from execlint.engine.dependencies.installed import Installed


class Task(NamedTuple):
    package: Installed
    files: dict[str, list[str]]
    paths: list[str]
    entries: list[NamedEntryPoint]
    """What was learnt of other packages. Without any, the sinks are the modelled ones."""


class Lesson(NamedTuple):
    entries: list[NamedEntryPoint]
    sinks: list[tuple[str, int, str, str]]
    """Those that run more than constants: path, line, what is called, and the line's text."""
    unread: list[str]
    """Each file that could not be analysed, with the reason."""


@cache
def package_gate() -> Gate:
    """Return the gate of the shipped models alone, since a lesson is kept for all projects."""
    models = filter(takes_text, shipped_models("sinks").sinks)
    # To trace every call that a package makes into another would cost too much.
    listed = (
        replace(model, names=tuple(name for name in model.names if not name.endswith("*")))
        for model in models
    )
    return Gate([Trigger(sinks=True)], listed, ())
