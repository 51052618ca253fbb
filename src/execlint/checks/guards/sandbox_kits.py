"""XEC204 without a sink: a library that ships the stand-ins, and leaves `exec` to its users."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.guards.guard_findings import guard_finding
from execlint.checks.guards.reduced_builtins import namespace_guards
from execlint.checks.guards.shapes import functions_run
from execlint.checks.guards.stand_ins import stand_in
from execlint.finding import Finding, Origin, Severity
from execlint.ir import Instruction

_FILLS = ("dict", "update")


def sandbox_kits(file: CheckedFile) -> Iterator[Finding]:
    flow = file.flow
    for key in (*guard_list("attribute-hooks"), *guard_list("import-hooks")):
        for value in _stored_under(file.module, key):
            for function in (called for called in functions_run(flow, value) if called.name):
                guard = stand_in(flow, function, key)
                # A sink of this file reports its own guards, at its own severity.
                if guard.checks and not _has_sink(file, function):
                    entry = ir.spot(value).parent
                    stored = places.related("step", entry, f"given to code as {key}")
                    remedy = file.suggest("container", "text")
                    yield guard_finding(guard, Severity.HIGH, Origin.UNKNOWN, remedy, (stored,))


def _has_sink(file: CheckedFile, function: ir.Function) -> bool:
    guards = (guard for sink in file.exposures() for guard in namespace_guards(file.flow, sink))
    return any(guard.place is function for guard in guards)


def _stored_under(module: ir.Scope, key: str) -> Iterator[Instruction]:
    """Yield the values of `table[key] = value`, `{key: value}` and `dict(key=value)`."""
    for literal in ir.literals(module, key, is_whole=True):
        for user in literal.users:
            if isinstance(user, ir.SetItem) and user.key is literal:
                yield user.value
            elif isinstance(user, ir.Build):
                yield from (entry.value for entry in user.entries if entry.key is literal)
    for body in ir.bodies_mentioning(module, key, _is_keyword):
        calls = (ir.call_of(callee) for name in _FILLS for callee in body.named(name))
        yield from (value for call in calls if call and (value := call.keyword(key)))


def _is_keyword(code: str, start: int, end: int) -> bool:
    return code[end : end + 4].lstrip().startswith("=")
