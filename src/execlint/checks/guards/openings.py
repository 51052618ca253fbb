"""The calls by which an interpreter looks up, in the host, a name that the code chooses."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import NamedTuple

from execlint import ir
from execlint.checks.guards.node_kinds import kind_tests
from execlint.checks.guards.shapes import class_round, functions_run, sources
from execlint.checks.guards.word_lists import words_in
from execlint.flow.overwrites import identity
from execlint.flow.questions import Flow
from execlint.ir import Instruction

_FIELDS = {
    "getattr": ("attr", "id"),
    "attrgetter": ("attr",),
    "import_module": ("name", "module"),
    "__import__": ("name", "module"),
    "globals": ("id",),
}
"""Each way to look a name up, with the fields of a syntax node that may hold the name."""


class Power(Enum):
    ATTRIBUTES = "reads any attribute of host objects"
    BUILTINS = "reaches any builtin"
    GLOBALS = "reaches any global"
    MODULES = "imports any module"


class Opening(NamedTuple):
    call: ir.Call
    power: Power
    function: ir.Scope
    """The one that evaluates its operands."""


def openings(flow: Flow, module: ir.Scope) -> Iterator[Opening]:
    for word, fields in _FIELDS.items():
        for callee in ir.mentions(module, word, partial(_is_near_a_field, module, fields)):
            call = ir.call_of(callee)
            if call and (found := _opening(flow, call, word)):
                yield found


def _is_near_a_field(
    module: ir.Scope, fields: tuple[str, ...], _: str, start: int, end: int
) -> bool:
    piece = module.file.member_at(start)
    return any(module.file.find(field, piece.start, piece.end) for field in fields)


def _opening(flow: Flow, call: ir.Call, word: str) -> Opening | None:
    user = call.users[0] if call.users else None
    match word, call.positional:
        case "getattr", [holder, name, *_]:
            if flow.is_one_of(holder, "builtins") and _is_field(flow, name, "id"):
                return _dispatched(flow, call, Power.BUILTINS)
            return _of_attribute(flow, call, holder, name)
        case "attrgetter", [name] if isinstance(user, ir.Call) and user.arguments:
            return _of_attribute(flow, call, user.arguments[0].value, name)
        case "import_module" | "__import__", [name, *_] if _is_field(flow, name, *_FIELDS[word]):
            return _dispatched(flow, call, Power.MODULES)
        case "globals", _ if isinstance(user, ir.GetItem) and _is_field(flow, user.key, "id"):
            return _dispatched(flow, call, Power.GLOBALS)
    return None


def _of_attribute(
    flow: Flow, call: ir.Call, holder: Instruction, name: Instruction
) -> Opening | None:
    """As in `getattr(evaluate(node.value), node.attr)`."""
    if not _is_field(flow, name, "attr"):
        return None
    for made in (origin for source in sources(holder) for origin in sources(source)):
        if isinstance(made, ir.Call) and any(_reads(given, "value") for given in made.positional):
            function = next(iter(functions_run(flow, made.callee)), call.scope)
            return Opening(call, Power.ATTRIBUTES, function)
    return None


def _is_field(flow: Flow, name: Instruction, *fields: str) -> bool:
    """Return whether it is a name taken from a syntax node, and not checked against a list."""
    return _reads(name, *fields) and not _is_listed(flow, name)


def _is_listed(flow: Flow, name: Instruction) -> bool:
    """Unlike `narrowed`, this takes a syntax node to stay as it is while calls are made."""
    for assumed in ir.conditions(name.block):
        tested, listed, agrees = ir.compared(assumed.test, assumed.outcome)
        if agrees and identity(tested) == identity(name) and words_in(flow, listed):
            return True
    return False


def _reads(value: Instruction, *fields: str) -> bool:
    return any(isinstance(read, ir.GetAttribute) and read.name in fields for read in sources(value))


def _dispatched(flow: Flow, call: ir.Call, power: Power) -> Opening:
    """It belongs to the user of its function that tells the most kinds of node apart."""
    handler = call.scope
    if not isinstance(handler, ir.Function) or not handler.name or class_round(handler):
        return Opening(call, power, handler)
    users = [user for user in users_of(handler) if isinstance(user, ir.Function)]
    busiest = max(users, key=lambda user: len([*kind_tests(flow, user.body)]), default=handler)
    return Opening(call, power, busiest)


def users_of(function: ir.Function) -> list[ir.Scope]:
    """Return the scopes of its own file that name a function. A decorator's is what it wraps."""
    found: list[ir.Scope] = []
    for load in ir.mentions(function.parent, function.name):
        if isinstance(load, ir.Load):
            wrapped = (
                child
                for child in load.body.children
                if isinstance(child, ir.Function)
                and any(load in (call.callee, *call.callee.operands) for call in child.decorations)
            )
            found.append(next(wrapped, load.scope))
    return found
