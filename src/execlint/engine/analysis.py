"""Runs every check on one file."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.advice import advise
from execlint.checks import isolation, places
from execlint.checks.exposure import Exposure, expose
from execlint.checks.gate import Watched
from execlint.checks.guards import guards_of
from execlint.checks.guards.findings import guard_finding
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.interpreters import open_interpreters
from execlint.checks.messages import sink_message
from execlint.checks.route import outside_sources, route, route_keys
from execlint.checks.sinks import find_sinks
from execlint.engine.outcome import ScanOptions
from execlint.finding import Finding, Origin, Related, Remedy, Severity
from execlint.flow.semantics import Semantics
from execlint.flow.values import ProjectFunction
from execlint.syntax.module import Module
from execlint.syntax.tree import Tree


def analyse(
    semantics: Semantics, module: Module, watched: Watched, options: ScanOptions
) -> Iterator[Finding]:
    """The findings on a file's sinks and on their guards, wherever those stand."""
    for sink in find_sinks(semantics, module, watched):
        semantics.effort.moves = 0
        if _in_trusted_runner(semantics, sink.node):
            continue
        yield from isolation.open_sandboxes(semantics, sink)
        exposure = None if sink.model.rule in isolation.SANDBOX_RULES else expose(semantics, sink)
        if exposure and not isolation.is_in_sandbox(semantics, exposure):
            yield from _sink_findings(semantics, exposure, options)
            yield from isolation.missed_sandboxes(semantics, exposure)
    if watched.interpreter:
        semantics.effort.moves = 0
        yield from open_interpreters(semantics, module, options.evaluator)


def _in_trusted_runner(semantics: Semantics, node: cst.CSTNode) -> bool:
    runners = semantics.models.runners
    functions = (one for _, one in semantics.tree.climb(node) if isinstance(one, cst.FunctionDef))
    values = (ProjectFunction(function, bound) for function in functions for bound in (False, True))
    return bool(runners) and any(
        runner.matches(semantics.resolver.names_of(value)) for value in values for runner in runners
    )


def _sink_findings(
    semantics: Semantics, exposure: Exposure, options: ScanOptions
) -> Iterator[Finding]:
    tree, sink, traced = semantics.tree, exposure.sink, exposure.trace
    origin = traced.origin
    guards = guards_of(semantics, exposure) if origin is not Origin.OWN or traced.loads_file else []
    severity = origin.severity
    if guards:
        origin = Origin.FILE if origin is Origin.OWN else origin
        at_least_high = max(severity, Severity.HIGH, key=lambda one: one.rank)
        severity = Severity.MEDIUM if any(one.is_closed for one in guards) else at_least_high
    remedy = advise(semantics, exposure, options.evaluator, options.remedy)
    steps = route(tree, traced.leaves[0], sink.node) if traced.leaves else []
    message = sink_message(tree, exposure, origin)
    if any(one.is_closed for one in guards):
        message += "; a check admits only arithmetic, so huge numbers and fragility are left"
    found = places.finding(
        tree,
        sink.node,
        sink.model.rule,
        severity,
        origin,
        message=message,
        remedy=remedy,
        related=(*steps, *(one for guard in guards for one in _guard_places(tree, guard))),
        routes=route_keys(tree, traced),
        sources=outside_sources(tree, traced),
    )
    if sink.model.rule != "XEC209":
        yield found
    here = places.related(tree, "sink", sink.node, f"run by {sink.name}")
    for guard in guards:
        is_sink = guard.node is sink.node and sink.model.rule == "XEC209"
        related = tuple(steps) if is_sink else (here,)
        yield guard_finding(
            tree, guard, severity, origin, Remedy(remedy.id, remedy.advice), related
        )


def _guard_places(tree: Tree, guard: Guard) -> Iterator[Related]:
    if guard.call is not None:
        yield places.related(tree, "step", guard.call, "sent to the check")
    yield places.related(tree, "guard", guard.node, "checked here")
