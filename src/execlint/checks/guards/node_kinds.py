"""Tests of a syntax node's kind, however they are spelt."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from execlint.checks.guards.comparisons import set_sides
from execlint.checks.guards.word_lists import has_given_items, is_supplied, items_of, words_in
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership

UNSEEN = "?"
"""Stands for the members of a list that cannot be read."""
_CLASSES = {
    name: kind
    for name, kind in vars(ast).items()
    if type(kind) is type and issubclass(kind, ast.AST)
}
_KINDS = {*_CLASSES, "Num", "Str", "Bytes", "NameConstant", "Ellipsis"}
_BY_LOWER_CASE = {kind.lower(): kind for kind in sorted(_KINDS, reverse=True)}
_NO_CODE = {"op", "ops", "ctx", "kind", "type_ignores", "conversion", "format_spec"}
_MODULES = ("ast", "_ast", "libcst")


class KindTest(NamedTuple):
    node: cst.CSTNode
    """The test, or a `visit_` method."""
    kinds: frozenset[str]
    true_on_match: bool = True
    of_child: bool = False
    """It looks at a field, such as `node.func`, and not at each node."""
    subject: cst.CSTNode | None = None


def child_fields(kind: str) -> set[str]:
    """The fields in which a node of this kind holds more code."""
    fields = _CLASSES[kind]._fields if kind in _CLASSES and kind != "Constant" else ()
    return set(fields) - _NO_CODE


def kind_tests(flow: Flow, function: cst.CSTNode) -> Iterator[KindTest]:
    if isinstance(function, cst.FunctionDef) and (kinds := _visited(flow, function)):
        yield KindTest(function, kinds)
    for node in flow.tree.inside(
        function, cst.MatchClass, cst.Comparison, cst.Call, cst.BinaryOperation
    ):
        if isinstance(node, cst.MatchClass):
            inner = flow.tree.enclosing(node, cst.MatchClass) is not None
            if kinds := _kinds(flow, node.cls) - {UNSEEN}:
                yield KindTest(node, kinds, of_child=inner)
        elif found := _tested(flow, node):
            subject, listed, true_on_match = found
            if kinds := _kinds(flow, listed):
                yield KindTest(node, kinds, true_on_match, _is_child(flow, subject), subject)


def _visited(flow: Flow, method: cst.FunctionDef) -> frozenset[str]:
    """Also by aliases such as `visit_ImportFrom = visit_Import`."""
    names = [method.name.value]
    owner = flow.tree.class_of(method)
    for name in flow.tree.names(names[0], owner) if owner else ():
        line = flow.tree.parent(name)
        if isinstance(line, cst.Assign) and line.value is name:
            names += [nodes.last_name(one.target) for one in line.targets]
    visited = {one.removeprefix("visit_") for one in names if one.startswith("visit_")}
    return frozenset(visited & _KINDS)


def _tested(flow: Flow, node: cst.CSTNode) -> tuple[cst.CSTNode, cst.BaseExpression, bool] | None:
    """The node that a test is about, the kinds, and whether it is true for those."""
    if isinstance(node, cst.Call) and nodes.called_name(node) in ("isinstance", "issubclass"):
        given = nodes.positional(node)
        return (given[0], given[1], True) if len(given) == 2 else None
    compared = set_sides(node) or membership(node) or equality(node)
    if compared is None:
        return None
    first, second, true_on_match = compared
    for left, right in ((first, second), (second, first)):
        for spelling in (left, *flow.scopes.values_of(left)):
            if subject := _whose_class(spelling):
                return subject, right, true_on_match
    return None


def _whose_class(node: cst.CSTNode | None) -> cst.CSTNode | None:
    """The `x` of `type(x).__name__`, `x.__class__`, `map(type, x)` and sets of those."""
    if isinstance(node, cst.BaseSimpleComp):
        return _whose_class(node.elt)
    if isinstance(node, cst.Attribute):
        if node.attr.value == "__name__":
            return _whose_class(node.value)
        return node.value if node.attr.value == "__class__" else None
    if not isinstance(node, cst.Call):
        return None
    name, first = nodes.called_name(node), nodes.argument(node, 0)
    if name == "map" and nodes.dotted(first) == "type":
        return nodes.argument(node, 1)
    if name in ("lower", "set", "frozenset"):
        return _whose_class(first or nodes.receiver(node))
    return first if name == "type" else None


def _is_child(flow: Flow, subject: cst.CSTNode) -> bool:
    scopes = flow.scopes
    bindings = scopes.seen_by(subject)
    if any(isinstance(one.owner, cst.Param | cst.For) for one in bindings):
        return False
    return all(
        isinstance(one, cst.Attribute | cst.Subscript) and nodes.last_name(one) != "body"
        for one in scopes.values_of(subject) or (subject,)
    )


def _kinds(flow: Flow, listed: cst.BaseExpression) -> frozenset[str]:
    """Those that `ast.Call`, `"Call"` or `getattr(ast, name)` can be."""
    names = words_in(flow, listed)
    members = [listed, *items_of(flow, listed)]
    for member in members:
        if isinstance(member, cst.BinaryOperation):
            members += [one for one in (member.left, member.right) if one not in members]
        elif isinstance(member, cst.Call) and nodes.called_name(member) == "getattr":
            names += words_in(flow, nodes.argument(member, 1))
        else:
            resolved = (name.rpartition(".") for name in flow.names(member))
            names += [kind for module, _, kind in resolved if module in _MODULES]
    kinds = {one if one in _KINDS else _BY_LOWER_CASE.get(one, "") for one in names} - {""}
    is_open = (
        has_given_items(flow.in_file, listed) if kinds else not names and is_supplied(flow, listed)
    )
    return frozenset([*kinds, *[UNSEEN] * is_open])
