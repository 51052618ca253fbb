"""What happens to the value that a sink gives."""

from __future__ import annotations

from enum import Flag, auto
from typing import NamedTuple

import libcst as cst

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.namespaces import is_table
from execlint.advice.surroundings import frame_of, is_keyword
from execlint.flow.questions import Flow
from execlint.flow.steps import Step, search
from execlint.ir import Instruction

MAX_PLACES = 60
_ARITHMETIC = frozenset(["+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>"])


class Use(Flag):
    NONE = 0
    CALLED = auto()
    TESTED = auto()
    UNPACKED = auto()
    """As a list, tuple or dict."""
    NUMBER = auto()
    """Converted to one, declared as one or counted up to."""
    COMPUTED = auto()
    """Rounded, or an operand of arithmetic."""
    TABLE = auto()
    OBJECT = auto()
    """It has an attribute that no literal has, or is tested against a class."""
    SYMBOLIC = auto()
    CHECKED = auto()
    """It is tested for being a list or a dict."""


AS_OBJECT = Use.CALLED | Use.OBJECT | Use.TABLE
"""The uses that plain data will not do for."""
_BY_TAKER = {
    name: use
    for names, use in (
        (vocabulary.TAKE_TRUTH, Use.TESTED),
        (vocabulary.TAKE_NUMBER, Use.NUMBER),
        (vocabulary.TAKE_COMPUTED, Use.COMPUTED),
        (vocabulary.TAKE_CONTAINER, Use.UNPACKED),
        (vocabulary.TAKE_CALLABLE, Use.CALLED),
        (vocabulary.TAKE_TABLE, Use.TABLE),
    )
    for name in names
}


class Result(NamedTuple):
    uses: Use
    holders: list[str]
    """The variables, attributes, keys and keywords that it is given to in its own function."""
    places: list[Instruction]
    """The values that stand for it."""


def result_of(flow: Flow, value: Instruction) -> Result:
    def edges(step: Step) -> list[Step]:
        return [after for after in flow.successors(step) if after.is_whole and not after.marks]

    if not isinstance(value, ir.Call) or value.called_name == "map":
        return Result(Use.NONE, [], [])
    places = [step.value for step in search([Step(value)], edges, MAX_PLACES).steps]
    uses, holders = Use.NONE, []
    for place in places:
        for user in place.users:
            uses |= _use(flow, place, user)
            if frame_of(place) is frame_of(value):
                holders.append(holder_name(place, user))
    return Result(uses, holders, places)


def holder_name(value: Instruction, user: Instruction) -> str:
    """Return the variable, attribute, key or keyword under which `user` keeps a value."""
    match user:
        case ir.Store() | ir.SetAttribute() if user.value is value:
            return user.name
        case ir.Build(entries=entries):
            keys = [ir.text_of(entry.key) for entry in entries if entry.value is value]
            return (keys[0] or "") if keys else ""
        case ir.Call(arguments=arguments):
            return next((given.keyword for given in arguments if given.value is value), "")
    return ""


def _use(flow: Flow, place: Instruction, user: Instruction) -> Use:
    match user:
        case ir.Call():
            return Use.CALLED if user.callee is place else _as_argument(flow, place, user)
        case ir.GetAttribute(name=name) | ir.SetAttribute(name=name) if user.holder is place:
            return _by_attribute(name)
        case ir.GetItem(holder=holder) | ir.SetItem(holder=holder) if holder is place:
            return Use.UNPACKED
        case ir.GetItem(holder=holder) if is_table(flow, holder) or holder.name == "loc":
            return Use.TABLE
        case ir.Store() | ir.SetAttribute():
            return _by_type(user.hint)
        case ir.Exit(kind="return") if isinstance(user.scope, ir.Function):
            return Use.TESTED if _is_predicate(user.scope.define) else _by_type(user.scope.returns)
        case ir.Build() if any(entry.is_spread and entry.value is place for entry in user.entries):
            return Use.UNPACKED
        case ir.Build(is_comprehension=True) if _is_predicate(user):
            return Use.TESTED
        case ir.Assume() if not any(map(_is_default, place.users)):
            return Use.TESTED
        case ir.Iterate():
            return Use.UNPACKED
        case ir.Operator():
            return _as_operand(place, user)
    return Use.NONE


def _is_predicate(value: Instruction) -> bool:
    return ir.called_name(ir.call_given(value)) in ("filter", "all", "any")


def _is_default(value: Instruction) -> bool:
    """Return whether it is the value of `a or b`, which tests `a` only to replace it."""
    return isinstance(value, ir.Phi) and isinstance(getattr(value.node, "operator", None), cst.Or)


def _as_operand(place: Instruction, operator: ir.Operator) -> Use:
    if operator.symbol == "not" or is_keyword(operator.inputs[-1], True, False):
        return Use.TESTED
    if operator.symbol in ("in", "not in") and operator.inputs[-1] is place:
        return Use.UNPACKED
    is_computed = operator.symbol in _ARITHMETIC and len(operator.inputs) == 2
    return Use.COMPUTED if is_computed and not operator.is_in_place else Use.NONE


def _as_argument(flow: Flow, place: Instruction, call: ir.Call) -> Use:
    if any(argument.star for argument in call.arguments if argument.value is place):
        return Use.UNPACKED
    if any(name.startswith("sympy.") for name in flow.names(call.callee)):
        return Use.SYMBOLIC
    if call.called_name in ("isinstance", "issubclass") and call.argument(1) is place:
        return Use.OBJECT
    if call.arguments[0].value is not place or call.called_name in ("type", "filter"):
        return Use.NONE
    if call.called_name != "isinstance" or (classes := call.argument(1)) is None:
        return _BY_TAKER.get(call.called_name, Use.NONE)
    is_several = isinstance(classes, ir.Build | ir.Operator)
    names = [kind.name for kind in (classes.operands if is_several else [classes])]
    use = _by_type(ir.Hint("Union", tuple(map(ir.Hint, names))))
    if use is Use.UNPACKED:
        return use | Use.CHECKED
    # A test for a number asks what a formula gave; it does not say that the text is one.
    if use:
        return Use.COMPUTED if use is Use.NUMBER else use
    is_plain = all(name.lower() in vocabulary.PLAIN_TYPES for name in names if name)
    return Use.NONE if is_plain else Use.OBJECT


def _by_attribute(name: str) -> Use:
    if name in vocabulary.TABLE_METHODS:
        return Use.TABLE
    if name in vocabulary.CONTAINER_METHODS:
        return Use.UNPACKED
    return Use.NONE if name in vocabulary.PLAIN_METHODS else Use.OBJECT


def _by_type(hint: ir.Hint | None) -> Use:
    """Return what all the alternatives of a type agree on, `None` aside."""
    if hint is None or hint.last_name == "Any":
        return Use.NONE
    if hint.last_name not in ("Union", "Optional"):
        return _BY_TAKER.get(hint.last_name.lower(), Use.NONE)
    uses = {_by_type(side) for side in hint.arguments if side.name != "None"}
    return uses.pop() if len(uses) == 1 else Use.NONE
