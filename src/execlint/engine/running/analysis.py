"""Runs the rules that a file triggers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from execlint.advice import advise, suggest
from execlint.advice.sharing import Sharing
from execlint.checks.checked_file import CheckedFile
from execlint.checks.exposure import Exposure
from execlint.checks.gate import Watched
from execlint.checks.guards import Guard
from execlint.checks.registry import import_checks, registered_rules
from execlint.engine.outcome import ScanOptions
from execlint.finding import Finding, Remedy
from execlint.flow.questions import Flow
from execlint.ir import ModuleScope

import_checks()


def analyse(
    flow: Flow, module: ModuleScope, watched: Watched, options: ScanOptions
) -> Iterator[Finding]:
    """The findings that start from a file. They may stand in others."""

    def advice(exposure: Exposure, guards: list[Guard]) -> Remedy:
        return advise(flow, exposure, guards, sharing, options.evaluator, options.remedy)

    file = CheckedFile(
        flow, module, watched, partial(suggest, options.evaluator), advice, options.learnt
    )
    sharing = Sharing(flow, file.exposures)
    for rule in registered_rules():
        if watched.triggers & rule.triggers:
            yield from rule.run(file)
