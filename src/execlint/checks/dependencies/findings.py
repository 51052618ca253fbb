"""The finding on a call whose text a package runs. It is ranked like any sink's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from execlint import ir
from execlint.catalog.learnt import EntryPoint
from execlint.catalog.remedies import remedies
from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies.package_calls import PackageCall, package_calls
from execlint.checks.exposure import Exposure
from execlint.checks.messages import subject_of
from execlint.checks.sink_findings import findings_on
from execlint.finding import Finding, Origin, Remedy, Severity
from execlint.flow.objects import Instance, Method
from execlint.flow.origins import trace
from execlint.flow.paths import Field
from execlint.flow.questions import Flow
from execlint.flow.steps import Mark, Step
from execlint.flow.traces import Trace

_PLACE = ("line", "column", "end_line", "end_column", "snippet", "fingerprint")


def dependency_findings(file: CheckedFile) -> Iterator[Finding]:
    """Yield one finding for each call: that of its worst argument."""
    by_place: dict[ir.Spot, list[tuple[PackageCall, Trace]]] = defaultdict(list)
    for call in package_calls(file):
        if not file.is_trusted(call.sink.value) and (traced := _traced(file.flow, call)):
            by_place[ir.spot(call.sink.value)].append((call, traced))
    for arguments in by_place.values():
        yield from _findings(file, *min(arguments, key=_worst_first))


def _worst_first(argument: tuple[PackageCall, Trace]) -> tuple[int, bool, bool, int]:
    (_, entry, _), traced = argument
    ceiling = Severity.MEDIUM if entry.is_closed else Severity.CRITICAL
    rank = min(traced.origin.severity.rank, ceiling.rank)
    return -rank, entry.is_likely, not entry.is_whole, len(entry.dependency.route)


def _traced(flow: Flow, call: PackageCall) -> Trace | None:
    """Return where an argument comes from, or None if it is not seen to hold text that is run."""
    entry = call.entry
    texts = [text for text in call.texts if text.path or not _is_object(flow, text.value)]
    if not texts:
        return None
    traced = trace(flow, texts, entry.runs, "path" if entry.is_path else "text")
    is_plain = entry.is_whole and not entry.is_likely
    if is_plain and (traced.origin is Origin.OWN or any(not text.path for text in texts)):
        return traced
    leaves = [leaf for leaf in traced.outside if _is_the_part_run(entry, leaf.step)]
    return replace(traced, leaves=leaves) if leaves else None


def _is_object(flow: Flow, argument: ir.Instruction) -> bool:
    if isinstance(argument, ir.Constant):
        return ir.text_of(argument) is None
    kinds = flow.types(argument)
    return bool(kinds) and all(
        isinstance(kind, ir.Definition | Method | Instance) for kind in kinds
    )


def _is_the_part_run(entry: EntryPoint, source: Step) -> bool:
    """Return False for text that went into a library's object, unless as the field that is run."""
    is_opaque = bool(source.marks & Mark.OPAQUE)
    if entry.is_path:
        return bool(source.marks & Mark.LOCATOR) and not is_opaque
    for step in source.trail():
        reader = step.previous
        if reader and reader.path and step.marks & ~reader.marks & Mark.OPAQUE:
            return not entry.path or _is_given_as(step.value, reader)
    return not is_opaque or all(kind != "Field" for kind, _ in entry.path)


def _is_given_as(argument: ir.Instruction, reader: Step) -> bool:
    """Return whether an argument's keyword is the field that a step reads."""
    call, field = ir.call_given(argument), reader.path[0]
    return call is not None and isinstance(field, Field) and call.keyword(field.name) is argument


def _findings(file: CheckedFile, call: PackageCall, traced: Trace) -> Iterator[Finding]:
    entry, exposure = call.entry, Exposure(call.sink, call.texts, traced)
    advised = replace(file, advise=lambda *_: _remedy(entry, traced.origin))
    for found in findings_on(advised, exposure):
        if found.code != DEPENDENCY_RULE:
            yield found
            continue
        _, semicolon, remark = found.message.partition("; ")
        message = _message(subject_of(exposure, found.origin), call) + semicolon + remark
        severity = found.severity
        if entry.is_closed and severity.rank > Severity.MEDIUM.rank:
            message += "; the package admits only arithmetic"
            severity = Severity.MEDIUM
        if isinstance(call.sink.value, ir.SetAttribute):
            found = _moved(found, ir.spot(call.sink.value).statement)
        yield replace(
            found,
            message=message,
            severity=severity,
            dependency=entry.dependency,
            certainty="likely" if entry.is_likely else found.certainty,
        )


def _moved(found: Finding, spot: ir.Spot) -> Finding:
    there = places.finding(spot, found.code, found.severity, found.origin, message="", remedy=None)
    return replace(found, **{name: getattr(there, name) for name in _PLACE})


def _message(subject: str, call: PackageCall) -> str:
    entry, name = call.entry, call.sink.name
    package = f"{entry.dependency.name} {entry.dependency.version}".strip()
    through = f"{name}({entry.argument.keyword}=)" if entry.argument.keyword else name
    if entry.is_path:
        return f"{subject} names a file that {package} runs, through {through}"
    how = "compiled as a template" if entry.runs == "template" else "run"
    return f"{subject} is {how} by {package}, through {through}"


def _remedy(entry: EntryPoint, origin: Origin) -> Remedy:
    obstacle = "the sink is in an installed package"
    if origin is Origin.OWN:
        return Remedy("lookup", "nothing, while the text stays your own.", obstacle=obstacle)
    advice = (
        f"a newer release of {entry.dependency.name}, if that no longer runs this text; else pass "
        f"only values from a list of your own, or {remedies()['container'].title}."
    )
    return Remedy("container", advice, obstacle=obstacle)
