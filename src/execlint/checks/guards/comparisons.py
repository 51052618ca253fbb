"""The ways to compare a value with a list of words."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from execlint import ir
from execlint.checks.guards.shapes import literal_truth
from execlint.ir import Instruction


class Match(Enum):
    MEMBER = auto()
    EQUAL = auto()
    PREFIX = auto()
    INSIDE = auto()
    PATTERN = auto()


class Comparison(NamedTuple):
    test: Instruction
    listed: Instruction
    match: Match
    true_on_match: bool = True


_METHODS = {"startswith": Match.PREFIX, **dict.fromkeys(("find", "count", "index"), Match.INSIDE)}
_REGEX_USES = ("search", "match", "fullmatch", "findall", "finditer", "sub", "subn")
_EQUALITIES = {"==": True, "is": True, "!=": False, "is not": False}
_TRUE_ON_MATCH = {
    "in": True,
    "not in": False,
    "&": True,
    "-": False,
    "<=": True,
    ">=": True,
    **dict.fromkeys(("issubset", "issuperset", "intersection"), True),
    **dict.fromkeys(("difference", "isdisjoint"), False),
    **_EQUALITIES,
}


def operations_on(value: Instruction) -> Iterator[Instruction]:
    """Yield the users of a value, with the call of a method in place of the method."""
    for user in value.users:
        yield (ir.call_of(user) if isinstance(user, ir.GetAttribute) else None) or user


def compared_sides(test: Instruction) -> tuple[Instruction, Instruction, bool] | None:
    """Return the sides of an equality, a membership or a set test, and its truth on a match."""
    if isinstance(test, ir.Operator) and test.symbol in _TRUE_ON_MATCH and len(test.inputs) == 2:
        return test.inputs[0], test.inputs[1], _TRUE_ON_MATCH[test.symbol]
    if isinstance(test, ir.Call) and test.called_name in _TRUE_ON_MATCH:
        holder, given = test.receiver, test.argument(0)
        return (holder, given, _TRUE_ON_MATCH[test.called_name]) if holder and given else None
    return None


def comparisons_of(value: Instruction) -> list[Comparison]:
    return [found for test in operations_on(value) if (found := comparison(value, test))]


def comparison(value: Instruction, test: Instruction) -> Comparison | None:
    """Return how a test compares a value, if it does."""
    if compared := compared_sides(test):
        left, right, true_on_match = compared
        symbol = test.symbol if isinstance(test, ir.Operator) else ""
        match = Match.EQUAL if symbol in _EQUALITIES else Match.MEMBER
        if symbol in ("in", "not in") and right is value:
            match = Match.INSIDE
        return Comparison(test, right if left is value else left, match, true_on_match)
    if not isinstance(test, ir.Call) or not (first := test.argument(0)):
        return None
    name, holder = test.called_name, test.receiver
    if holder is value:
        return Comparison(test, first, _METHODS[name]) if name in _METHODS else None
    if name not in _REGEX_USES:
        return None
    is_compiled = test.argument(1 if name.startswith("sub") else 0) is value
    pattern = holder if holder and is_compiled else first
    return None if pattern is value else Comparison(test, pattern, Match.PATTERN)


def keeps_truth(operand: Instruction, user: Instruction) -> bool | None:
    """Return whether a user is true when its operand finds something, or false; or else None."""
    if not isinstance(user, ir.Operator):
        return None
    if user.symbol in ("not", "await") or (user.is_in_place and user.symbol in ("+", "|", "&")):
        return user.symbol != "not"
    if len(user.inputs) != 2 or operand is not user.inputs[0]:
        return None
    other = user.inputs[1]
    number = other.value if isinstance(other, ir.Constant) else None
    truth = False if number == -1 else literal_truth(other)
    if user.symbol in _EQUALITIES:
        return _EQUALITIES[user.symbol] == truth if truth is False or number is True else None
    if user.symbol in (">", ">=", "<", "<=") and (truth is False or number == 1):
        return user.symbol.startswith(">")
    return None
