"""What the guards, tests and clean-ups in front of a sink expect its text to be."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Flag, auto

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.texts import Text
from execlint.checks.guards import Guard
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.tree import find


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
        for arg in call.args[:2]:
            found |= _BY_REPLACED.get((nodes.string_value(arg.value) or "").strip(), Screen.NONE)
    if text.given is None:
        return found
    spellings = {*map(nodes.dotted, text.nearby), flow.tree.compact(text.given.node)}
    for test, holds in flow.control.conditions(text.given.node):
        mentioned = find(test, cst.Name, cst.Attribute, cst.Subscript) if holds else ()
        if any(flow.tree.compact(one) in spellings for one in mentioned):
            found |= _by_test(test)
    return found


def _by_guard(guard: Guard) -> Screen:
    admitted = {one for check in guard.checks for one in check.admits or ()}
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


def _by_test(test: cst.CSTNode) -> Screen:
    found, methods = Screen.NONE, set(map(nodes.called_name, find(test, cst.Call)))
    for method in methods:
        found |= _BY_METHOD.get(method, Screen.NONE)
    strings = {nodes.string_value(one) for one in find(test, cst.SimpleString)}
    if "startswith" in methods and strings & {"[", "{"}:
        found |= Screen.LITERAL
    return found | (Screen.FLAG if strings >= {"True", "False"} else Screen.NONE)
