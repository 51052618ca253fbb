"""What a rule is given: one file, with the answers that several rules share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from execlint import ir
from execlint.catalog.models import Models
from execlint.checks.exposure import Exposure, expose
from execlint.checks.gate import Watched
from execlint.checks.guards.guard import Guard
from execlint.checks.isolation.capsule_tasks import is_in_sandbox
from execlint.checks.sinks import Sink, find_sinks
from execlint.finding import Remedy
from execlint.flow.objects import Method
from execlint.flow.questions import Flow


@dataclass
class CheckedFile:
    flow: Flow
    module: ir.ModuleScope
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

    def is_trusted(self, value: ir.Instruction) -> bool:
        return _in_trusted_runner(self.flow, value)

    @cached_property
    def _sinks(self) -> list[Sink]:
        found = find_sinks(self.flow, self.module, self.watched)
        return [sink for sink in found if not self.is_trusted(sink.value)]

    @cached_property
    def _exposures(self) -> list[Exposure]:
        on_host = (sink for sink in self.sinks() if sink.model.kind != "sandbox")
        exposed = (expose(self.flow, sink) for sink in on_host)
        return [one for one in exposed if one and not is_in_sandbox(self.flow, one)]


def _in_trusted_runner(flow: Flow, value: ir.Instruction) -> bool:
    runners = flow.models.runners
    functions = (scope for scope in value.scope.outwards() if isinstance(scope, ir.Function))
    forms = (form for function in functions for form in (function, Method(function)))
    return any(runner.matches(flow.typing.names_of(form)) for form in forms for runner in runners)
