"""The functions beside a home-made interpreter that vet the live objects that it handles."""

from __future__ import annotations

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.openings import users_of
from execlint.flow.limits import LIMITS


def vetting_functions(interpreter: ir.Scope) -> list[ir.Function]:
    """Return those that raise for a module or a builtin, other than the interpreter's own."""
    found = []
    for word in guard_list("host-objects"):
        for kind in ir.mentions(interpreter.module, word):
            function, branch = kind.scope, ir.spot(kind).statement
            if not isinstance(function, ir.Function) or function.owner or not function.name:
                continue
            raises = (end for end in function.exits if end.kind == "raise")
            if (
                interpreter not in function.outwards()
                and any(branch.contains(ir.spot(end)) for end in raises)
                and _serves(function, interpreter, LIMITS.guard_calls - 1)
            ):
                found.append(function)
    return list(dict.fromkeys(found))


def _serves(function: ir.Function, interpreter: ir.Scope, hops: int) -> bool:
    """Return whether the interpreter calls it or is decorated with it, directly or not."""
    for user in users_of(function):
        if interpreter in user.outwards():
            return True
        functions = [scope for scope in user.outwards() if isinstance(scope, ir.Function)]
        outermost = functions[-1] if functions else function
        if hops > 1 and outermost is not function and _serves(outermost, interpreter, hops - 1):
            return True
    return False
