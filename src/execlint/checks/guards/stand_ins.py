"""The functions that a namespace offers in place of builtins."""

from __future__ import annotations

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.escape_routes import IMPORT_STATEMENT
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.name_checks import is_screening, parameter_checks
from execlint.checks.guards.shapes import functions_run
from execlint.checks.guards.subjects import Part
from execlint.flow.objects import function_of
from execlint.flow.paths import Path
from execlint.flow.questions import Flow
from execlint.ir import Instruction


def functions_at(flow: Flow, table: Instruction, path: Path) -> list[ir.Function]:
    steps = (step for end in flow.ends(table, path) for step in end.trail())
    given = (step.value for step in steps if step.is_whole)
    functions = dict.fromkeys(function_of(kind) for value in given for kind in flow.types(value))
    return [function for function in functions if function and function.name]


def stand_in(flow: Flow, function: ir.Function, key: str) -> Guard:
    """Return the guard for a function that takes the place of `getattr` or `__import__`."""
    is_import = key in guard_list("import-hooks")
    name, what = ("__import__", "imports") if is_import else ("getattr", "attribute names")
    real = next(filter(None, map(ir.call_of, function.body.named(name))), None)
    part = Part.MODULE if is_import else Part.ATTRIBUTE
    checks = list(filter(is_screening, parameter_checks(flow, function, part, real)))
    # To refuse some modules leaves the others.
    has_allowlist = any(check.admits for check in checks)
    is_blocked = not is_import or has_allowlist or is_switched_off(flow, function.define)
    blocks = frozenset([name, *(IMPORT_STATEMENT if is_import else ())] if is_blocked else ())
    message = (
        f"{function.name} stands in for {name} to screen {what}, but code has other ways to them"
    )
    return Guard("XEC204", function, message, blocks, checks)


def is_switched_off(flow: Flow, value: Instruction) -> bool:
    """Return whether it is `None`, or a function that does nothing but raise."""
    return ir.is_none(value) or any(
        all(end.kind != "return" or flow.is_dead(end) for end in function.exits)
        for function in functions_run(flow, value)
    )
