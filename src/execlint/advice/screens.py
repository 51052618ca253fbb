"""What the guards, tests and clean-ups in front of a sink expect its text to be."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Flag, auto

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.surroundings import strings_in
from execlint.advice.texts import Text
from execlint.checks.guards import Guard
from execlint.flow.questions import Flow
from execlint.ir import Instruction, is_operator


class Screen(Flag):
    NONE = 0
    ARITHMETIC = auto()
    COMPARISON = auto()
    LITERAL = auto()
    JSON = auto()
    NUMBER = auto()
    FLAG = auto()
    NAME = auto()
    TREE = auto()
    """Its syntax tree is inspected, so more than a plain value is expected."""
    ATTRIBUTES = auto()


_BY_METHOD = {**dict.fromkeys(vocabulary.NUMBER_TESTS, Screen.NUMBER), "isidentifier": Screen.NAME}
_BY_REPLACED = {
    **dict.fromkeys([*vocabulary.JSON_CONSTANTS, "```json"], Screen.JSON),
    **dict.fromkeys(vocabulary.REPLACED_IN_ARITHMETIC, Screen.ARITHMETIC),
    **dict.fromkeys(vocabulary.REPLACED_IN_RULES, Screen.COMPARISON),
}


def screens_of(flow: Flow, text: Text, guards: Sequence[Guard]) -> Screen:
    found = Screen.NONE
    for guard in guards:
        found |= _by_guard(guard)
    for call in text.calls("replace", "sub", "removeprefix"):
        for argument in call.positional[:2]:
            found |= _BY_REPLACED.get((ir.text_of(argument) or "").strip(), Screen.NONE)
    if text.given is None:
        return found
    spellings = {*map(ir.dotted, text.nearby), ir.spot(text.given.value).text}
    for assumed in ir.conditions(text.given.value.block):
        is_member = is_operator(assumed.test, "not in") and not assumed.outcome
        tested = {ir.spot(part).text for part in ir.parts_of(assumed.test)}
        if (assumed.outcome or is_member) and tested & spellings:
            found |= _by_test(assumed.test)
    return found


def _by_guard(guard: Guard) -> Screen:
    admitted = {kind for check in guard.checks for kind in check.admits or ()}
    if all(check.subject.root is None for check in guard.checks):
        return Screen.ARITHMETIC if admitted >= {*"0+-*/"} else Screen.NONE
    found = Screen.TREE | (Screen.ATTRIBUTES if "Attribute" in admitted else Screen.NONE)
    if admitted & {"Import", "ImportFrom", "FunctionDef", "Assign"}:
        return found
    if "BinOp" in admitted and not admitted >= {"Compare", "BoolOp"}:
        return found | Screen.ARITHMETIC
    if admitted & {"Compare", "BoolOp"}:
        return found | Screen.COMPARISON
    is_literal = admitted & {"List", "Tuple", "Dict"} and "Call" not in admitted
    return found | (Screen.LITERAL if is_literal else Screen.NONE)


def _by_test(test: Instruction) -> Screen:
    found, methods = Screen.NONE, set(map(ir.called_name, ir.parts_of(test)))
    for method in methods:
        found |= _BY_METHOD.get(method, Screen.NONE)
    strings = set(strings_in(test))
    if "startswith" in methods and strings & {"[", "{"}:
        found |= Screen.LITERAL
    return found | (Screen.FLAG if strings >= {"True", "False"} else Screen.NONE)
