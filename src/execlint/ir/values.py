"""Small questions about a value that its own body answers."""

from __future__ import annotations

from collections.abc import Iterator

from execlint.ir.bodies import Block, Instruction
from execlint.ir.instructions import (
    UNBOUND,
    Assume,
    Build,
    Call,
    Constant,
    GetAttribute,
    Load,
    Operator,
    Phi,
    Store,
)
from execlint.ir.spots import spot

_LONGEST_COPY = 1000
"""`x = x` as a variable's only assignment is a circle."""


def source_of(value: Instruction) -> Instruction:
    """Return the instruction that a value is a copy of, through the variables of its scope."""
    for _ in range(_LONGEST_COPY):
        if isinstance(value, Store):
            value = value.value
        elif isinstance(value, Load) and value.definition and not value.is_shared:
            if is_unbound(value.definition):
                break
            value = value.definition
        else:
            break
    return value


def copies_of(value: Instruction) -> list[Instruction]:
    """Return a value, and the stores and loads in its body that can only be copies of it."""
    found = {value: None}
    work = [value]
    while work:
        for user in work.pop().users:
            if isinstance(user, Store | Load) and user not in found:
                found[user] = None
                work.append(user)
    return list(found)


def parts_of(value: Instruction) -> list[Instruction]:
    """Return an expression and all that is written in it."""
    parts, seen = [value], {value}
    for part in parts:
        if isinstance(part, Load) or (isinstance(part, Phi) and part.variable):
            continue
        is_comprehension = isinstance(part, Build) and part.is_comprehension
        for inner in _inside(part) if is_comprehension else part.operands:
            if inner not in seen:
                seen.add(inner)
                parts.append(inner)
    return parts


def _inside(comprehension: Instruction) -> Iterator[Instruction]:
    """Yield the instructions of its loops and tests, which come just before it."""
    whole, instructions = spot(comprehension), comprehension.body.instructions
    for index in reversed(range(comprehension.index)):
        if not whole.contains(spot(instructions[index])):
            return
        yield instructions[index]


def conditions(block: Block) -> Iterator[Assume]:
    """Yield the outcomes of tests that every path to a block has had, the nearest first."""
    body = block.body
    passed = body.dominators[block.index] & body.branch_sides
    while passed:
        index = passed.bit_length() - 1
        passed ^= 1 << index
        if isinstance(first := body.blocks[index].instructions[0], Assume):
            yield first


def compared(test: Instruction, outcome: bool) -> tuple[Instruction, Instruction | None, bool]:
    """Return what a test asks about, what that is compared with, and whether the two agree."""
    if isinstance(test, Operator) and test.symbol in ("==", "is", "in"):
        return test.inputs[0], test.inputs[1], outcome
    if isinstance(test, Operator) and test.symbol in ("!=", "is not", "not in"):
        return test.inputs[0], test.inputs[1], not outcome
    return test, None, outcome


def is_unbound(value: Instruction) -> bool:
    """Return whether it is `UNBOUND`, or the store of a `del`."""
    stored = value.value if isinstance(value, Store) else value
    return isinstance(stored, Constant) and stored.value is UNBOUND


def is_operator(value: object, *symbols: str) -> bool:
    return isinstance(value, Operator) and value.symbol in symbols


def is_none(value: Instruction | None) -> bool:
    return isinstance(value, Constant) and value.value is None


def text_of(value: Instruction | None) -> str | None:
    """Return the text of a value that is written as a string."""
    return value.value if isinstance(value, Constant) and isinstance(value.value, str) else None


def key_of(value: Instruction | None) -> str | int | None:
    """Return the string or position that a literal, or a local copy of one, picks as a key."""
    made = source_of(value) if value else None
    key = made.value if isinstance(made, Constant) else None
    if isinstance(key, str) or (isinstance(key, int) and key >= 0):
        return key
    return None


def is_slice(key: Instruction) -> bool:
    return isinstance(key, Build) and key.kind == "slice"


def dotted(value: Instruction | None) -> str:
    """Return `a.b.c` as it is written, or nothing if it is no plain chain of names."""
    names = []
    while isinstance(value, GetAttribute):
        names.append(value.name)
        value = value.holder
    return ".".join([value.name, *reversed(names)]) if isinstance(value, Load) else ""


def called_name(value: object) -> str:
    """Return the `c` of `a.b.c()`, or nothing if the value is no call."""
    return value.callee.name if isinstance(value, Call) else ""


def call_of(callee: Instruction) -> Call | None:
    """Return the call that is made of a value where it stands."""
    calls = (user for user in callee.users if isinstance(user, Call))
    return next((call for call in calls if call.callee is callee), None)


def call_given(argument: Instruction) -> Call | None:
    """Return the call that a value is an argument of where it stands."""
    calls = (user for user in argument.users if isinstance(user, Call))
    return next((call for call in calls if call.callee is not argument), None)
