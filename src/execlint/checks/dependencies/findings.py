"""The finding on a call whose text a package runs. It is ranked like any sink's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import libcst as cst

from execlint.catalog.learnt import Inlet
from execlint.catalog.remedies import remedies
from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies.handovers import Handover, handovers
from execlint.checks.exposure import Exposure
from execlint.checks.messages import subject_of
from execlint.checks.sink_findings import findings_on
from execlint.finding import Finding, Origin, Remedy, Severity
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode
from execlint.flow.selectors import Field
from execlint.flow.traces import Leaf, Trace
from execlint.flow.values import Instance, ProjectClass, ProjectFunction
from execlint.syntax import nodes


def dependency_findings(file: CheckedFile) -> Iterator[Finding]:
    by_call: dict[cst.CSTNode, list[tuple[Handover, Trace]]] = {}
    for one in handovers(file):
        if not file.is_trusted(one.sink.node) and (traced := _traced(file.flow, one)):
            by_call.setdefault(one.sink.node, []).append((one, traced))
    for found in by_call.values():
        yield from _findings(file, *min(found, key=lambda pair: _worst_first(*pair)))


def _worst_first(handover: Handover, traced: Trace) -> tuple[object, ...]:
    inlet = handover.inlet
    ceiling = Severity.MEDIUM if inlet.is_closed else Severity.CRITICAL
    rank = min(traced.origin.severity.rank, ceiling.rank)
    return -rank, inlet.is_likely, not inlet.is_whole, len(inlet.dependency.route)


def _traced(flow: Flow, handover: Handover) -> Trace | None:
    """Nothing where the argument is not seen to hold text that would be run."""
    inlet = handover.inlet
    texts = [one for one in handover.texts if one.path or not _is_object(flow, one.node)]
    if not texts:
        return None
    traced = trace(flow, texts, inlet.runs, "path" if inlet.is_path else "text")
    is_plain = inlet.is_whole and not inlet.is_likely
    if is_plain and (traced.origin is Origin.OWN or not all(one.path for one in texts)):
        return traced
    leaves = [one for one in traced.outside if _is_the_part_run(flow, inlet, one)]
    return replace(traced, leaves=leaves) if leaves else None


def _is_object(flow: Flow, argument: cst.CSTNode) -> bool:
    values = flow.types(argument)
    is_defined = all(isinstance(one, ProjectFunction | ProjectClass | Instance) for one in values)
    is_number = isinstance(argument, cst.BaseNumber) or nodes.is_constant(argument)
    return is_number or (bool(values) and is_defined)


def _is_the_part_run(flow: Flow, inlet: Inlet, leaf: Leaf) -> bool:
    """Text that went into a library's object is not taken to be the part of it that is run."""
    if inlet.is_path:
        return Mode.LOCATOR in leaf.step.mode and Mode.OPAQUE not in leaf.step.mode
    for ref in leaf.step.trail():
        before = ref.previous
        if before and before.path and Mode.OPAQUE & ref.mode & ~before.mode:
            keyword = nodes.last_name(getattr(flow.tree.parent(ref.node), "keyword", None))
            return not inlet.path or before.path[0] is Field(keyword)
    return not any(kind == "Field" for kind, _ in inlet.path) or Mode.OPAQUE not in leaf.step.mode


def _findings(file: CheckedFile, handover: Handover, traced: Trace) -> Iterator[Finding]:
    inlet, exposure = handover.inlet, Exposure(handover.sink, handover.texts, traced)
    advised = replace(file, advise=lambda *_: _remedy(inlet, traced.origin))
    for found in findings_on(advised, exposure):
        if found.code != DEPENDENCY_RULE:
            yield found
            continue
        subject = subject_of(file.flow.tree, exposure, found.origin)
        _, mark, remark = found.message.partition("; ")
        found = replace(found, message=_message(subject, handover) + mark + remark)
        if inlet.is_closed and found.severity.rank > Severity.MEDIUM.rank:
            message = f"{found.message}; the package admits only arithmetic"
            found = replace(found, severity=Severity.MEDIUM, message=message)
        certainty = "likely" if inlet.is_likely else found.certainty
        yield replace(found, dependency=inlet.dependency, certainty=certainty)


def _message(subject: str, handover: Handover) -> str:
    inlet, sink = handover.inlet, handover.sink
    package = f"{inlet.dependency.name} {inlet.dependency.version}".strip()
    place = f"{sink.name}({inlet.place.keyword}=)" if inlet.place.keyword else sink.name
    if inlet.is_path:
        return f"{subject} names a file that {package} runs, through {place}"
    how = "compiled as a template" if inlet.runs == "template" else "run"
    return f"{subject} is {how} by {package}, through {place}"


def _remedy(inlet: Inlet, origin: Origin) -> Remedy:
    obstacle = "the sink is in an installed package"
    if origin is Origin.OWN:
        return Remedy("lookup", "nothing, while the text stays your own.", obstacle=obstacle)
    advice = (
        f"a newer release of {inlet.dependency.name}, if that no longer runs this text; else pass "
        f"only values from a list of your own, or {remedies()['container'].title}."
    )
    return Remedy("container", advice, obstacle=obstacle)
