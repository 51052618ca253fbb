"""XEC302: text runs on the host when the sandbox is unavailable.

That takes a fork with the sink on one way and a sandbox on the other, which is decided by whether
the sandbox works. It may stand in the sink's function, or in one that brings the sink its text.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator

from execlint import ir
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.child_python import sink_commands
from execlint.checks.exposure import Exposure
from execlint.checks.isolation.consent import is_opt_in
from execlint.checks.isolation.forks import Fork, comes_to, forks
from execlint.checks.isolation.isolation_finding import isolation_finding
from execlint.checks.isolation.sandbox_use import (
    SANDBOXES,
    enters_sandbox,
    functions_run,
    is_confined,
    is_probe,
    may_run_something,
    may_use_sandbox,
    touches_sandbox,
)
from execlint.finding import Finding, Origin
from execlint.flow.limits import LIMITS
from execlint.flow.questions import Flow
from execlint.flow.steps import Step, search
from execlint.ir import Instruction

_NEAR_CALLS = 2
"""Further from the sink, only the calls that bring it its text are followed."""


def host_fallbacks(file: CheckedFile) -> Iterator[Finding]:
    for exposure in file.exposures():
        if exposure.trace.origin is Origin.OWN:
            continue
        if fork := _Search(file.flow, exposure).fallback():
            when = "is unavailable" if fork.test else "fails"
            yield isolation_finding(
                exposure.sink.value,
                "XEC302",
                f"when the sandbox {when}, the code is run on the host by {exposure.sink.name}",
                "fail closed: raise an error that says what to install, in place of the fallback",
                exposure.trace,
                [places.related("step", _shown(fork), f"falls back if the sandbox {when}")],
            )


def _shown(fork: Fork) -> Instruction:
    """Return the test, or the first `except` clause."""
    return fork.test or next(iter(fork.taken.users), fork.taken)


class _Search:
    """Goes from a sink up through the calls that bring it its text."""

    def __init__(self, flow: Flow, exposure: Exposure) -> None:
        self.flow, self.exposure = flow, exposure

    def fallback(self) -> Fork | None:
        sink = Step(self.exposure.sink.value)
        starts = [sink]
        if self.exposure.sink.model.takes == "command":
            starts += [sink.to(text.value) for text in self.exposure.texts]
        for step in search(starts, self._choices, LIMITS.fallback_places).steps:
            for fork, entry in self._fallbacks_to(step.value):
                if not self._is_asked_for(step, entry):
                    return fork
        return None

    def _choices(self, step: Step) -> Iterator[Step]:
        """Yield where the function round a step is called or picked, and where its class is."""
        flow, function, depth = self.flow, step.value.scope, len(list(step.trail()))
        if not isinstance(function, ir.Function) or depth > LIMITS.fallback_calls:
            return
        is_near = depth <= _NEAR_CALLS
        usage = self.exposure.trace.usages.get(function)
        if usage is None:
            if not (is_near and may_use_sandbox(flow, function)):
                return
            usage = flow.usage(function)
        for site in (site for site in usage.calls if not site.doubt):
            yield step.to(site.call)
            route = usage.routes.get(site.call)
            if route and ir.called_name(site.call) != function.name:
                passed = (alias.value for alias in route.trail())
                yield from (step.to(value) for value in passed if value.name == function.name)
        if is_near and (owner := function.owner):
            users = (owner, *flow.project.importers(owner.path, owner.name))
            if any(may_use_sandbox(flow, user) for user in users):
                yield from (step.to(site.call) for site in flow.callers(owner))

    def _fallbacks_to(self, place: Instruction) -> Iterator[tuple[Fork, Instruction]]:
        """Yield each fork that falls back to a place, with where its other way enters a sandbox."""
        flow = self.flow
        before = _forks_before(flow, place)
        if not before:
            return
        for entry in _entries_beside(flow, place):
            for fork in before:
                # To look into a call lowers what it runs, so that comes after the cheap test.
                is_between = self._separates(fork, place, entry) and enters_sandbox(flow, entry)
                if is_between and _turns_on_sandbox(flow, fork):
                    yield fork, entry
        if may_use_sandbox(flow, place.scope):
            yield from _after_failed_runs(flow, place)

    def _separates(self, fork: Fork, place: Instruction, entry: Instruction) -> bool:
        """Return whether a fork comes to a place, and its other way to a sandbox instead."""
        taken = fork.taken.block
        if not comes_to(taken, place.block) or not comes_to(fork.other, entry.block):
            return False
        if fork.test and not comes_to(fork.other, place.block):
            return True
        if comes_to(taken, entry.block):
            return False
        if fork.taken.dominates(place) or self._is_sometimes_confined():
            return True
        between = place.body.blocks[entry.block.index : place.block.index]
        exits = (block for block in between if _ends_well(self.flow, block))
        return any(comes_to(entry.block, block) and not comes_to(taken, block) for block in exits)

    def _is_sometimes_confined(self) -> bool:
        """Return whether the sink's own command is a confined one in some of its forms."""
        forms = sink_commands(self.flow, self.exposure.sink)
        return any(is_confined(self.flow, command) for command in forms)

    def _is_asked_for(self, step: Step, entry: Instruction) -> bool:
        """Return whether the way from a fork to the sink needs a switch, and the other does not."""
        text = {passed.value for passed in self.exposure.trace.steps}
        for place in (later.value for later in step.trail()):
            for passed in _needed_for(self.flow, place):
                is_near = place is step.value and ir.source_of(passed.test) not in text
                if (
                    not passed.dominates(entry)
                    and is_opt_in(self.flow, passed, is_near)
                    and not is_probe(self.flow, passed.test)
                ):
                    return True
        return False


def _forks_before(flow: Flow, place: Instruction) -> list[Fork]:
    """Return the forks that a place stands under, from the inside out, and then the others."""
    found = forks(flow, place.body)
    end = bisect(found, place.index, key=lambda fork: fork.taken.index)
    near = found[max(end - LIMITS.fallback_forks, 0) : end]
    above = [fork for fork in reversed(near) if fork.taken.dominates(place)]
    return above + [fork for fork in near if not fork.taken.dominates(place)]


def _near(values: list[Instruction], place: Instruction) -> list[Instruction]:
    """Return those of a body's instructions that are near a place, the nearest first."""
    middle, most = (
        bisect(values, place.index, key=lambda value: value.index),
        LIMITS.fallback_entries,
    )
    near = values[max(middle - most, 0) : middle + most]
    return sorted(near, key=lambda value: abs(value.index - place.index))


def _entries_beside(flow: Flow, place: Instruction) -> Iterator[Instruction]:
    """Yield what may enter a sandbox in a place's body, but not always before it, nor after it.

    In a file that names no sandbox, only the calls that share a variable with it are looked into.
    """
    if may_use_sandbox(flow, place.scope):
        candidates = _near(flow.remembered(_entries, place.body), place)
    else:
        parts = (part for part in ir.parts_of(place) if isinstance(part, ir.Load))
        shared = dict.fromkeys(part.variable for part in parts if part.owner is place.scope)
        candidates = [
            call
            for name in shared
            for call in _near(flow.remembered(_given, (place.body, name)), place)
        ]
    for entry in dict.fromkeys(candidates):
        if not entry.dominates(place) and not comes_to(place.block, entry.block):
            yield entry


def _entries(flow: Flow, body: ir.Body) -> list[Instruction]:
    acting = (value for value in body.instructions if may_run_something(value))
    return [value for value in acting if enters_sandbox(flow, value)]


def _given(flow: Flow, variable: tuple[ir.Body, str]) -> list[Instruction]:
    """Return the calls of the project's functions that have a variable as an argument."""
    body, name = variable
    loads = (load for load in body.named(name) if not flow.classes.self_class(load))
    calls = filter(None, map(ir.call_given, loads))
    return [call for call in calls if functions_run(flow, call)]


def _ends_well(flow: Flow, block: ir.Block) -> bool:
    """Return whether a block returns, or ends the process."""
    last = block.instructions[-1] if block.instructions else None
    returns = isinstance(last, ir.Exit) and last.kind == "return"
    return returns or (block.is_reachable and not flow.liveness.is_left(block))


def _turns_on_sandbox(flow: Flow, fork: Fork) -> bool:
    if fork.test is None:
        return touches_sandbox(flow, fork.tried)
    return not _is_selection(flow, fork.test) and is_probe(flow, fork.test)


def _is_selection(flow: Flow, test: Instruction) -> bool:
    """Return whether a test only reads what a caller asks for, as `args.mode == "fast"` does."""
    subject, other, _ = ir.compared(test, True)
    if isinstance(other, ir.Constant) and not ir.text_of(other):
        return False
    while isinstance(subject, ir.GetAttribute):
        subject = subject.holder
    is_parameter = isinstance(ir.source_of(subject), ir.Parameter)
    return is_parameter and subject is not test and not flow.classes.self_class(subject)


def _after_failed_runs(flow: Flow, place: Instruction) -> Iterator[tuple[Fork, Instruction]]:
    """Yield the tests before a place which show that a sandbox gave no result, or failed."""
    if not flow.remembered(_entries, place.body):
        return
    for fork in _forks_before(flow, place):
        passed = fork.taken
        if (
            isinstance(passed, ir.Assume)
            and passed.dominates(place)
            and (result := _failed_result(passed))
        ):
            for end in flow.ends(result, callers=False):
                calls = (step.value for step in end.trail() if isinstance(step.value, ir.Call))
                entries = (call for call in calls if enters_sandbox(flow, call))
                yield from ((fork, entry) for entry in entries)


def _failed_result(passed: ir.Assume) -> Instruction | None:
    """Return the result that the outcome of a test shows to be absent, or a failing status."""
    result, other, agrees = ir.compared(passed.test, passed.outcome)
    if ir.is_none(other):
        return result if agrees else None
    if not isinstance(result, ir.GetAttribute) or not SANDBOXES.fits("status", result.name):
        return None
    is_zero = isinstance(other, ir.Constant) and other.value == 0
    return result if agrees != is_zero else None


def _needed_for(flow: Flow, place: Instruction) -> Iterator[ir.Assume]:
    """Yield the outcomes without which a place is not reached when the sandbox is missing.

    After `if not available and not allowed: raise`, one of them is that `allowed` is true.
    """
    for fork in _forks_before(flow, place):
        passed = fork.taken
        if not isinstance(passed, ir.Assume) or not fork.test:
            continue
        if comes_to(passed.block, place.block) and not comes_to(fork.other, place.block):
            earlier = (prior for prior in ir.conditions(passed.block) if not prior.dominates(place))
            if passed.dominates(place) or any(is_probe(flow, prior.test) for prior in earlier):
                yield passed
