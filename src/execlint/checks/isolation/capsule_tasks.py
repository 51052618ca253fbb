"""XEC303: a Capsule task is isolated only where Capsule starts it, or another task does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from execlint.checks import places
from execlint.checks.exposure import Exposure
from execlint.checks.isolation.findings import isolation_finding
from execlint.finding import Finding, Origin
from execlint.flow.questions import Flow

_MAX_FUNCTIONS = 30


class _Start(NamedTuple):
    """Where a chain of calls to a sink begins."""

    is_sandboxed: bool
    task: cst.FunctionDef | None
    """The outermost task on the chain."""
    call: cst.CSTNode | None
    """The call of that task."""


def is_in_sandbox(flow: Flow, exposure: Exposure) -> bool:
    """Whether the sink is reached only from tasks that no plain Python calls."""
    starts = _starts(flow, exposure)
    return bool(starts) and all(one.is_sandboxed for one in starts)


def never_entered(flow: Flow, exposure: Exposure) -> Iterator[Finding]:
    direct = [one for one in _starts(flow, exposure) if not one.is_sandboxed and one.task]
    for _, task, call in direct[:1]:
        if task and call and exposure.trace.origin is not Origin.OWN:
            yield isolation_finding(
                flow.tree,
                exposure.sink.node,
                "XEC303",
                f"the Capsule task {task.name.value} is called from plain Python, "
                f"so {exposure.sink.name} runs on the host",
                "start the task with capsule.run(file=..., args=...)",
                exposure.trace,
                [places.related(flow.tree, "step", call, "called outside the sandbox here")],
            )


def _starts(flow: Flow, exposure: Exposure) -> list[_Start]:
    tree, sink = flow.tree, exposure.sink.node
    modules = {tree.module(sink), *(tree.module(step.node) for step in exposure.trace.steps)}
    if not any("capsule" in module.source.text for module in modules):
        return []
    found = []
    work = [(sink, _Start(False, None, None))]
    seen: set[tuple[cst.CSTNode, cst.CSTNode | None]] = set()
    for node, start in work:
        function = tree.frame(node)
        if not isinstance(function, cst.FunctionDef) or len(seen) > _MAX_FUNCTIONS:
            found.append(start)
        elif (function, start.task) not in seen:
            seen.add((function, start.task))
            is_task = _is_task(flow, function)
            calls = [site.node for site in flow.callers(function)]
            work += [(one, _Start(False, function, one) if is_task else start) for one in calls]
            if not calls:
                found.append(_Start(True, function, None) if is_task else start)
    return found


def _is_task(flow: Flow, function: cst.FunctionDef) -> bool:
    return any(
        flow.is_one_of(one.decorator, f"capsule.{name}", f"capsule.decorator.{name}")
        for one in function.decorators
        for name in ("task", "task()")
    )
