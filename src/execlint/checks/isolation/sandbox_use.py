"""Whether code goes to a sandbox, and whether a test asks if one is there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.catalog.programs import ENGINE, JAIL, PROGRAMS
from execlint.checks.isolation.engine_command import engine_words, is_engine
from execlint.checks.isolation.forks import forks
from execlint.flow.calls import Given, direct
from execlint.flow.commands import commands, commands_in
from execlint.flow.limits import LIMITS
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import Command, launched
from execlint.flow.steps import Edges, Step, search
from execlint.flow.strings import filled, texts
from execlint.ir import Instruction

SANDBOXES = Knowledge("isolation/sandboxes")
_Check = Callable[[Flow, Instruction], bool]
_Code = Instruction | ir.Definition


def may_use_sandbox(flow: Flow, scope: ir.Scope) -> bool:
    """Return whether a scope's file could itself use a sandbox. It parses nothing."""
    return bool(flow.models.runners) or scope.file.spells(*SANDBOXES["hints"])


def enters_sandbox(flow: Flow, value: Instruction) -> bool:
    """Return whether an instruction, or what it calls or picks, starts something in a sandbox."""
    return bool(flow.remembered(_is_reached, (value, _enters)))


def touches_sandbox(flow: Flow, code: Iterable[Instruction]) -> bool:
    """Return whether some code, or what it calls, imports a sandbox, looks for one or uses one."""
    return any(flow.remembered(_is_reached, (value, _touches)) for value in code)


def _is_reached(flow: Flow, question: tuple[Instruction, _Check]) -> bool:
    start, check = question

    def callees(step: Step) -> list[Step] | None:
        value = step.value
        may_use = may_use_sandbox(flow, value.scope)
        # A call from a file that names no sandbox counts twice.
        depth = sum(1 if may_use_sandbox(flow, call.value.scope) else 2 for call in step.trail())
        if not may_use and depth > LIMITS.fallback_calls:
            return []
        code = value.defined if step.previous and isinstance(value, ir.Define) else value
        if may_use and flow.remembered(_passes, (code, check)):
            return None
        if depth > LIMITS.fallback_calls:
            return []
        return [step.to(function.define) for function in flow.remembered(_run_by, code)]

    return _finds(start, callees)


def _passes(flow: Flow, question: tuple[_Code, _Check]) -> bool:
    code, check = question
    return any(check(flow, instruction) for instruction in _instructions(code))


def _run_by(flow: Flow, code: _Code) -> list[ir.Function]:
    run = (function for value in _instructions(code) for function in functions_run(flow, value))
    return list(dict.fromkeys(run))


def _instructions(code: _Code) -> list[Instruction]:
    if isinstance(code, Instruction):
        return [code]
    return code.body.instructions if isinstance(code, ir.Function) else []


def _finds(start: Instruction, edges: Edges) -> bool:
    """Return whether a search comes to a place where it ends."""
    return any(not end.is_lost for end in search([Step(start)], edges, LIMITS.fallback_places).ends)


def functions_run(flow: Flow, value: Instruction) -> list[ir.Function]:
    """Return the functions that a value calls, picks or defines. To make an object is to use it."""
    if isinstance(value, ir.Define):
        is_inner = isinstance(value.scope, ir.Function)
        return [value.defined] if is_inner and isinstance(value.defined, ir.Function) else []
    if isinstance(value, ir.Build) or not may_run_something(value):
        return []
    if isinstance(value, ir.Call):
        value = value.callee
    found: list[ir.Definition] = [callee.runs for callee in flow.functions(value)]
    for kind in flow.types(value):
        if isinstance(kind, ir.Class) and may_use_sandbox(flow, kind):
            found += kind.definitions()
    return [function for function in found if isinstance(function, ir.Function)]


def may_run_something(value: Instruction) -> bool:
    """Return whether it is a call, a command, an inner function or a name that is picked."""
    if isinstance(value, ir.Load | ir.GetAttribute | ir.Import):
        return _is_picked(value)
    return isinstance(value, ir.Call | ir.Build | ir.Define)


def _is_picked(value: Instruction) -> bool:
    return any(
        isinstance(user, ir.Phi | ir.Store | ir.SetAttribute | ir.Exit) for user in value.users
    )


def _enters(flow: Flow, value: Instruction) -> bool:
    names = flow.names(value.callee) if isinstance(value, ir.Call) else []
    return (
        any(SANDBOXES.lists(kind, names) for kind in ("libraries", "entries"))
        or any(runner.matches(names) for runner in flow.models.runners)
        or any(is_confined(flow, command) for command in _commands(flow, value))
    )


def is_confined(flow: Flow, command: Command) -> bool:
    """Return whether a command starts a jail or a container."""
    jailed = launched(command, lambda word: any(map(_is_jail, filled(flow, word.template))))
    return bool(jailed or engine_words(flow, command))


def _is_jail(program: str) -> bool:
    return bool(JAIL.fullmatch(program)) or PROGRAMS.fits("profiled-jail", program)


def _is_sandbox(program: str) -> bool:
    return bool(ENGINE.fullmatch(program)) or _is_jail(program)


def _commands(flow: Flow, value: Instruction) -> list[Command]:
    """Return the commands that a call starts, or that a list looks like."""
    if isinstance(value, ir.Build) and value.kind in ("list", "tuple"):
        words = (ir.text_of(entry.value) or "" for entry in value.entries)
        if any(word == "run" or word.startswith("-") or _is_sandbox(word) for word in words):
            return commands_in(flow, Given(value))
    elif isinstance(value, ir.Call):
        model = flow.model(flow.models.sinks, value.callee)
        if model and model.takes == "command":
            return commands(flow, direct(value), model.argument, *model.keywords)
    return []


def _touches(flow: Flow, value: Instruction) -> bool:
    if isinstance(value, ir.Import):
        return _is_library([value.module]) or bool(flow.model(flow.models.runners, value))
    if isinstance(value, ir.Constant):
        return SANDBOXES.fits("sign", ir.text_of(value) or "")
    if isinstance(value, ir.Call):
        called = flow.names(value.callee)
        if SANDBOXES.lists("lookups", called) and value.arguments:
            wanted = texts(flow, Given(value.arguments[0].value))
            return any(map(_is_sandbox, wanted)) or _is_library(wanted)
        if _is_library(called):
            return True
    return _enters(flow, value) or any(
        launched(command, lambda word: is_engine(flow, word)) for command in _commands(flow, value)
    )


def _is_library(names: list[str]) -> bool:
    return SANDBOXES.lists("libraries", names) or SANDBOXES.lists("engine-clients", names)


def is_probe(flow: Flow, test: Instruction) -> bool:
    """Return whether the outcome of a test depends on a sandbox being there."""
    return bool(flow.remembered(_is_probe, test))


def _is_probe(flow: Flow, test: Instruction) -> bool:
    def causes(step: Step) -> list[Step] | None:
        value = step.value
        if touches_sandbox(flow, ir.parts_of(value)):
            return None
        if isinstance(value, ir.Constant):
            if touches_sandbox(flow, _tried_round(flow, value)):
                return None
            return [step.to(test) for test in _tests_before(flow, value)]
        if isinstance(value, ir.Operator) or ir.called_name(value) == "bool":
            operands = value.positional if isinstance(value, ir.Call) else value.operands
            return [step.to(operand) for operand in operands[:1]]
        made = (end.value for end in flow.ends(value))
        return [step.to(source) for source in made if not _is_chosen_by_caller(source)]

    return _finds(test, causes)


def _is_chosen_by_caller(value: Instruction) -> bool:
    is_argument = any(isinstance(user, ir.Call | ir.Define) for user in value.users)
    return isinstance(value, ir.Define) or (isinstance(value, ir.Constant) and is_argument)


def _tried_round(flow: Flow, constant: Instruction) -> Iterator[Instruction]:
    """Yield the code whose failure chooses a constant, as in `except ImportError: HAS = False`."""
    for fork in forks(flow, constant.body):
        if fork.tried and (constant in fork.tried or fork.taken.dominates(constant)):
            yield from fork.tried


def _tests_before(flow: Flow, constant: Instruction) -> list[Instruction]:
    if not may_use_sandbox(flow, constant.scope):
        return []
    return [passed.test for passed in islice(ir.conditions(constant.block), LIMITS.fallback_calls)]
