"""Guards: checks that are recognised by what they do to the text on its way to a sink."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from execlint import ir
from execlint.checks.exposure import Exposure
from execlint.checks.guards import escape_routes
from execlint.checks.guards.bytecode_checks import bytecode_guards
from execlint.checks.guards.contexts import Contexts
from execlint.checks.guards.embedded import embedded_guards
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.guard_findings import guard_finding
from execlint.checks.guards.outcomes import Outcomes
from execlint.checks.guards.patches import patch_guards
from execlint.checks.guards.reads import reads_before_the_run, reads_when_saved, route_of
from execlint.checks.guards.reduced_builtins import namespace_guards
from execlint.checks.guards.subjects import Subject, subjects_from
from execlint.checks.guards.text_guards import text_guards
from execlint.checks.guards.totality import Totality
from execlint.checks.guards.tree_checks import tree_guards
from execlint.flow.questions import Flow
from execlint.ir import Instruction

__all__ = ["Guard", "Guards", "guard_finding", "guards_of"]

_NOT_TOTAL = ". Some of the text can reach the run without passing it"


class Guards(NamedTuple):
    """All that stands in front of one sink."""

    each: list[Guard]
    is_closed: bool = False
    """Every path from outside passes a check that admits only arithmetic."""
    leaves_open: tuple[str, ...] = ()
    still_open: str = ""


def guards_of(flow: Flow, exposure: Exposure) -> Guards:
    route = route_of(flow, exposure)
    contexts = Contexts(flow, [exposure.sink.value, *route.values()])
    reads = [*reads_before_the_run(contexts, route), *reads_when_saved(flow, exposure.trace)]
    starts = (
        Subject(read, path, context=context, is_whole=not path) for read, path, context in reads
    )
    subjects = subjects_from(contexts, starts)
    outcomes = Outcomes(contexts, {step.value for step in exposure.trace.steps})
    totality = Totality(outcomes, exposure, {subject.value for subject in subjects})
    tests = [
        *tree_guards(totality, subjects),
        *text_guards(totality, subjects),
        *bytecode_guards(outcomes, subjects),
    ]
    closed = (check for guard in tests if guard.admits_only_arithmetic for check in guard.checks)
    is_closed = totality.cover_every_path(check for check in closed if check.is_total)
    tests = tests if is_closed else list(map(_opened, tests))
    libraries, namespaces = [*_library_guards(exposure)], [*namespace_guards(flow, exposure)]
    embedded = list(embedded_guards(flow, exposure, lambda inner: guards_of(flow, inner).each))
    found: dict[object, Guard] = {}
    patches = patch_guards(flow, route, exposure)
    for guard in (*tests, *libraries, *namespaces, *patches, *embedded):
        found.setdefault((guard.code, ir.spot(guard.place)), guard)
    if not found:
        return Guards([])
    applied = (guard for guard in tests if is_closed or _is_in_force(totality, guard))
    blocked = escape_routes.union(guard.blocks for guard in (*libraries, *embedded, *applied))
    # The text runs in one namespace or another, so only what all of them withhold is withheld.
    withheld = [guard.blocks for guard in namespaces if not isinstance(guard.place, ir.Function)]
    blocked |= frozenset.intersection(*withheld) if withheld else frozenset()
    return Guards(list(found.values()), is_closed, *escape_routes.left_open(blocked, is_closed))


def _opened(guard: Guard) -> Guard:
    if not guard.admits_only_arithmetic:
        return guard
    return replace(guard, message=guard.message + _NOT_TOTAL, blocks=frozenset())


def _is_in_force(totality: Totality, guard: Guard) -> bool:
    return totality.cover_every_path(filter(totality.is_applied, guard.checks))


def _library_guards(exposure: Exposure) -> Iterator[Guard]:
    """XEC209: a library's in-process sandbox as the only boundary."""
    sink = exposure.sink
    entered: list[tuple[Instruction, str]] = [*exposure.trace.sandboxes]
    if sink.model.kind == "restricted":
        entered.insert(0, (sink.value, sink.name.partition(".")[0]))
    for call, library in entered:
        why = f"; it {sink.model.why}" if call is sink.value and sink.model.why else ""
        message = f"{library} is the only boundary, and the code still runs in this process{why}"
        yield Guard("XEC209", call, message, escape_routes.BLOCKED_BY_LIBRARIES)
