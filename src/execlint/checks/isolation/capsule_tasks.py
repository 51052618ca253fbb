"""XEC303: a Capsule task is isolated only where Capsule starts it, or another task does."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.checks import places
from execlint.checks.exposure import Exposure
from execlint.checks.isolation.isolation_finding import isolation_finding
from execlint.finding import Finding, Origin
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import search

_WASM = Knowledge("isolation/sandboxes", "wasm")
_MAX_CALLS = 100


def is_in_sandbox(flow: Flow, exposure: Exposure) -> bool:
    """Whether the sink is reached only from tasks that no plain Python calls."""
    chains = _chains(flow, exposure)
    return bool(chains) and all(
        Mode.CUT not in one.mode and _task_round(flow, one.node) for one in chains
    )


def never_entered(flow: Flow, exposure: Exposure) -> Iterator[Finding]:
    outside = (one for one in _chains(flow, exposure) if not _task_round(flow, one.node))
    pairs = (pair for one in outside for pair in pairwise(step.node for step in one.trail()))
    for call, inner in islice((one for one in pairs if _task_round(flow, one[1])), 1):
        if exposure.trace.origin is not Origin.OWN:
            yield isolation_finding(
                flow.tree,
                exposure.sink.node,
                "XEC303",
                f"the Capsule task {_task_round(flow, inner)} is called from plain Python, "
                f"so {exposure.sink.name} runs on the host",
                "start the task with capsule.run(file=..., args=...)",
                exposure.trace,
                [places.related(flow.tree, "step", call, "called outside the sandbox here")],
            )


def _chains(flow: Flow, exposure: Exposure) -> list[Ref]:
    """The outermost call of each chain of calls to a sink."""
    tree, sink = flow.tree, exposure.sink.node
    modules = {tree.module(sink), *(tree.module(step.node) for step in exposure.trace.steps)}

    def edges(ref: Ref) -> list[Ref] | None:
        function = tree.frame(ref.node)
        sites = flow.callers(function) if isinstance(function, cst.FunctionDef) else []
        return [ref.to(one.node) for one in sites] or None

    is_used = any(module.spells("capsule") for module in modules)
    return search([Ref(sink)], edges, _MAX_CALLS).ends if is_used else []


def _task_round(flow: Flow, node: cst.CSTNode) -> str:
    """The name of the function that a node stands in, if that is a task."""
    function = flow.tree.frame(node)
    if not isinstance(function, cst.FunctionDef):
        return ""
    names = (name for one in function.decorators for name in flow.names(one.decorator))
    return function.name.value if _WASM.lists("task", names) else ""
