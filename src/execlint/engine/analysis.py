"""Runs the rules that a file triggers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from execlint.advice import advise, suggest
from execlint.checks.checked_file import CheckedFile
from execlint.checks.exposure import Exposure
from execlint.checks.gate import Watched
from execlint.checks.registry import import_checks, registered_rules
from execlint.engine.outcome import ScanOptions
from execlint.finding import Finding, Remedy
from execlint.flow.semantics import Semantics
from execlint.syntax.module import Module

import_checks()


def analyse(
    semantics: Semantics, module: Module, watched: Watched, options: ScanOptions
) -> Iterator[Finding]:
    """The findings that start from a file. They may stand in others."""

    def advice(exposure: Exposure) -> Remedy:
        return advise(semantics, exposure, options.evaluator, options.remedy)

    file = CheckedFile(semantics, module, watched, partial(suggest, options.evaluator), advice)
    for rule in registered_rules():
        if watched.triggers & rule.triggers:
            semantics.effort.moves = 0
            yield from rule.run(file)
