"""What a rule is given: one file, with the answers that several rules share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import libcst as cst

from execlint.catalog.models import Models
from execlint.checks.exposure import Exposure, expose
from execlint.checks.gate import Watched
from execlint.checks.guards.guard import Guard
from execlint.checks.isolation.capsule_tasks import is_in_sandbox
from execlint.checks.sinks import Sink, find_sinks
from execlint.finding import Remedy
from execlint.flow.questions import Flow
from execlint.flow.values import ProjectFunction
from execlint.syntax.module import Module


@dataclass
class CheckedFile:
    flow: Flow
    module: Module
    watched: Watched
    suggest: Callable[[str, str], Remedy]
    """Advice to hand an expression to the remedy with some id, for a finding with no sink."""
    advise: Callable[[Exposure, list[Guard]], Remedy]
    learnt: Models
    """The sinks of installed packages, which XEC106 reports."""

    def sinks(self) -> list[Sink]:
        """The modelled calls, other than those in a runner that the team trusts."""
        return self._sinks

    def exposures(self) -> list[Exposure]:
        """The sinks that run their text on this host, with that text traced."""
        return self._exposures

    def is_trusted(self, node: cst.CSTNode) -> bool:
        return _in_trusted_runner(self.flow, node)

    @cached_property
    def _sinks(self) -> list[Sink]:
        found = find_sinks(self.flow, self.module, self.watched)
        return [one for one in found if not self.is_trusted(one.node)]

    @cached_property
    def _exposures(self) -> list[Exposure]:
        on_host = (one for one in self.sinks() if one.model.kind != "sandbox")
        exposed = (expose(self.flow, one) for one in on_host)
        return [one for one in exposed if one and not is_in_sandbox(self.flow, one)]


def _in_trusted_runner(flow: Flow, node: cst.CSTNode) -> bool:
    runners = flow.models.runners
    functions = (one for _, one in flow.tree.climb(node) if isinstance(one, cst.FunctionDef))
    values = (ProjectFunction(function, bound) for function in functions for bound in (False, True))
    return bool(runners) and any(
        runner.matches(flow.names_of(value)) for value in values for runner in runners
    )
