"""XEC303: a Capsule task is isolated only where Capsule starts it, or another task does."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.checks import places
from execlint.checks.exposure import Exposure
from execlint.checks.isolation.isolation_finding import isolation_finding
from execlint.finding import Finding, Origin
from execlint.flow.questions import Flow
from execlint.flow.steps import Step, search

_WASM = Knowledge("isolation/sandboxes", "wasm")


def is_in_sandbox(flow: Flow, exposure: Exposure) -> bool:
    """Return whether a sink is reached only from tasks that no plain Python calls."""
    calls = _outermost_calls(flow, exposure)
    return bool(calls) and all(not call.is_lost and _is_in_task(flow, call) for call in calls)


def never_entered(flow: Flow, exposure: Exposure) -> Iterator[Finding]:
    """Yield a finding if plain Python calls a task that leads to a sink."""
    if exposure.trace.origin is Origin.OWN:
        return
    on_host = (call for call in _outermost_calls(flow, exposure) if not _is_in_task(flow, call))
    for call, inner in (pair for outermost in on_host for pair in pairwise(outermost.trail())):
        if _is_in_task(flow, inner):
            yield isolation_finding(
                exposure.sink.value,
                "XEC303",
                f"the Capsule task {inner.value.scope.name} is called from plain Python, "
                f"so {exposure.sink.name} runs on the host",
                "start the task with capsule.run(file=..., args=...)",
                exposure.trace,
                [places.related("step", call.value, "called outside the sandbox here")],
            )
            return


def _outermost_calls(flow: Flow, exposure: Exposure) -> list[Step]:
    """Return the start of each chain of calls to a sink, if Capsule may be in use."""

    def callers(step: Step) -> list[Step] | None:
        function = step.value.scope
        sites = flow.callers(function) if isinstance(function, ir.Function) else []
        return [step.to(site.call) for site in sites] or None

    sink = exposure.sink.value
    files = {sink.scope.file, *(step.value.scope.file for step in exposure.trace.steps)}
    if not any(file.spells("capsule") for file in files):
        return []
    return search([Step(sink)], callers).ends


def _is_in_task(flow: Flow, step: Step) -> bool:
    function = step.value.scope
    calls = function.decorations if isinstance(function, ir.Function) else ()
    return any(_WASM.lists("task", flow.names(call.callee)) for call in calls)
