"""What a rule is given: one file, with the answers that several rules share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import libcst as cst

from execlint.checks.exposure import Exposure, expose
from execlint.checks.gate import Watched
from execlint.checks.isolation.capsule_tasks import is_in_sandbox
from execlint.checks.sinks import Sink, find_sinks
from execlint.finding import Remedy
from execlint.flow.semantics import Semantics
from execlint.flow.values import ProjectFunction
from execlint.syntax.module import Module


@dataclass
class CheckedFile:
    semantics: Semantics
    module: Module
    watched: Watched
    suggest: Callable[[str, str], Remedy]
    """Advice to hand an expression to the remedy with some id, for a finding with no sink."""
    advise: Callable[[Exposure], Remedy]

    def sinks(self) -> Iterator[Sink]:
        """The modelled calls, other than those in a runner that the team trusts."""
        for sink in self._sinks:
            self.semantics.effort.moves = 0
            yield sink

    def exposures(self) -> Iterator[Exposure]:
        """The sinks that run their text on this host, with that text traced."""
        for exposure in self._exposures:
            self.semantics.effort.moves = 0
            yield exposure

    @cached_property
    def _sinks(self) -> list[Sink]:
        found = find_sinks(self.semantics, self.module, self.watched)
        return [one for one in found if not _in_trusted_runner(self.semantics, one.node)]

    @cached_property
    def _exposures(self) -> list[Exposure]:
        on_host = (one for one in self.sinks() if one.model.kind != "sandbox")
        exposed = (expose(self.semantics, one) for one in on_host)
        return [one for one in exposed if one and not is_in_sandbox(self.semantics, one)]


def _in_trusted_runner(semantics: Semantics, node: cst.CSTNode) -> bool:
    runners = semantics.models.runners
    functions = (one for _, one in semantics.tree.climb(node) if isinstance(one, cst.FunctionDef))
    values = (ProjectFunction(function, bound) for function in functions for bound in (False, True))
    return bool(runners) and any(
        runner.matches(semantics.resolver.names_of(value)) for value in values for runner in runners
    )
