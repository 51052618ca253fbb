"""What the checks and clean-ups in front of a sink expect its text to be."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Flag, auto

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.texts import MAX_EXAMPLE, Text
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.tree import find

MAX_CHECKS = 12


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


_NODE_TYPE = re.compile(r"\bast\s*\.\s*([A-Z]\w+)")
_LITERAL_NODES = {"List", "Tuple", "Dict"}
_STATEMENT_NODES = {"Import", "ImportFrom", "FunctionDef", "Assign"}
_DIGITS = re.compile(r"0-9|\\d|0123456789")
_BY_METHOD = {**dict.fromkeys(vocabulary.NUMBER_TESTS, Screen.NUMBER), "isidentifier": Screen.NAME}
_BY_REPLACED = {
    **dict.fromkeys([*vocabulary.JSON_CONSTANTS, "```json"], Screen.JSON),
    **dict.fromkeys(vocabulary.REPLACED_IN_ARITHMETIC, Screen.ARITHMETIC),
    **dict.fromkeys(vocabulary.REPLACED_IN_RULES, Screen.COMPARISON),
}


def screens_of(flow: Flow, text: Text) -> Screen:
    if text.given is None:
        return Screen.NONE
    found = Screen.NONE
    for call in text.calls("replace", "sub", "removeprefix"):
        for arg in call.args[:2]:
            found |= _BY_REPLACED.get((nodes.string_value(arg.value) or "").strip(), Screen.NONE)
    spellings = {nodes.dotted(node) for node in text.nearby} | {flow.tree.compact(text.given.node)}
    for test, holds in flow.control.conditions(text.given.node):
        mentioned = find(test, cst.Name, cst.Attribute, cst.Subscript)
        if any(flow.tree.compact(one) in spellings for one in mentioned):
            found |= _by_characters(flow, test) | (_by_test(test) if holds else Screen.NONE)
    for check in list(dict.fromkeys(_checks(flow, text)))[:MAX_CHECKS]:
        found |= _by_tree(flow, check) | _by_characters(flow, check)
    return found


def _checks(flow: Flow, text: Text) -> Iterator[cst.CSTNode]:
    """The calls that the sink's function gives the text to, and the functions that they run."""
    tree = flow.tree
    variables = [node for node in text.nearby if isinstance(node, cst.Name)]
    for variable in variables[:MAX_CHECKS]:
        for name in tree.names(variable.value, tree.frame(variable)):
            if tree.start(name) <= tree.start(variables[0]) and (call := tree.call_given(name)):
                yield call
                yield from (one.node for one in flow.functions(call.func))


def _by_test(test: cst.CSTNode) -> Screen:
    found = Screen.NONE
    for call in find(test, cst.Call):
        found |= _BY_METHOD.get(nodes.called_name(call), Screen.NONE)
    strings = {nodes.string_value(one) for one in find(test, cst.SimpleString)}
    if any(nodes.called_name(call) == "startswith" for call in find(test, cst.Call)):
        found |= Screen.LITERAL if strings & {"[", "{"} else Screen.NONE
    return found | (Screen.FLAG if strings >= {"True", "False"} else Screen.NONE)


def _by_characters(flow: Flow, check: cst.CSTNode) -> Screen:
    """A pattern or a set of characters that lists digits and operators."""
    places: list[cst.CSTNode] = [check]
    if not isinstance(check, cst.FunctionDef):
        variables = [name for name in find(check, cst.Name) if flow.scopes.is_read(name)]
        for name in variables[:MAX_CHECKS]:
            assigned = map(flow.scopes.assigned, flow.scopes.reaching(name).bindings)
            places += filter(None, assigned)
    strings = (one.raw_value for place in places for one in find(place, cst.SimpleString))
    is_arithmetic = any(
        len(one) < MAX_EXAMPLE and _DIGITS.search(one) and set(one) >= set("+-*/")
        for one in strings
    )
    return Screen.ARITHMETIC if is_arithmetic else Screen.NONE


def _by_tree(flow: Flow, check: cst.CSTNode) -> Screen:
    tree = flow.tree
    calls = (call for call in find(check, cst.Call) if nodes.called_name(call) == "parse")
    parse = next((one for one in calls if flow.is_one_of(one.func, "ast.parse")), None)
    if parse is None:
        return Screen.NONE
    code, frame = tree.module(parse).code, tree.frame(parse)
    types = set(_NODE_TYPE.findall(code, tree.start(frame), tree.end(frame)))
    if not types & {"BinOp", "Compare", *_LITERAL_NODES, *_STATEMENT_NODES}:
        types = set(_NODE_TYPE.findall(code))
    if types & _STATEMENT_NODES:
        return Screen.TREE
    if "BinOp" in types:
        return Screen.TREE | Screen.ARITHMETIC
    if types & {"Compare", "BoolOp"}:
        return Screen.TREE | Screen.COMPARISON
    is_literal = types & _LITERAL_NODES and "Call" not in types
    return Screen.TREE | (Screen.LITERAL if is_literal else Screen.NONE)
