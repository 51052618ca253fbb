"""Tests of a syntax node's kind, however they are spelt."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership

UNSEEN = "?"
"""Stands for the members of a list that cannot be read."""
_KINDS = {
    name for name, kind in vars(ast).items() if type(kind) is type and issubclass(kind, ast.AST)
}
_KINDS |= {"Num", "Str", "Bytes", "NameConstant", "Ellipsis"}


class KindTest(NamedTuple):
    node: cst.CSTNode
    """The test, or a `visit_` method."""
    kinds: frozenset[str]
    true_on_match: bool = True
    of_child: bool = False
    """It looks at a field, such as `node.func`, and not at each node."""


def kind_tests(semantics: Semantics, function: cst.CSTNode) -> Iterator[KindTest]:
    if isinstance(function, cst.FunctionDef) and (kinds := _visited(semantics, function)):
        yield KindTest(function, kinds)
    for node in semantics.tree.inside(function):
        if isinstance(node, cst.MatchClass):
            inner = semantics.tree.enclosing(node, cst.MatchClass) is not None
            if kinds := _kinds(semantics, node.cls) - {UNSEEN}:
                yield KindTest(node, kinds, of_child=inner)
        elif found := _tested(semantics, node):
            subject, listed, true_on_match = found
            if kinds := _kinds(semantics, listed):
                yield KindTest(node, kinds, true_on_match, _is_child(semantics, subject))


def _visited(semantics: Semantics, method: cst.FunctionDef) -> frozenset[str]:
    """Also by aliases such as `visit_ImportFrom = visit_Import`."""
    names = [method.name.value]
    owner = semantics.tree.class_of(method)
    for name in semantics.tree.names(names[0], owner) if owner else ():
        line = semantics.tree.parent(name)
        if isinstance(line, cst.Assign) and line.value is name:
            names += [nodes.last_name(one.target) for one in line.targets]
    return (
        frozenset(one.removeprefix("visit_") for one in names if one.startswith("visit_")) & _KINDS
    )


def _tested(
    semantics: Semantics, node: cst.CSTNode
) -> tuple[cst.CSTNode, cst.BaseExpression, bool] | None:
    if isinstance(node, cst.Call) and nodes.called_name(node) in ("isinstance", "issubclass"):
        given = nodes.positional(node)
        return (given[0], given[1], True) if len(given) == 2 else None
    if compared := membership(node) or equality(node):
        left, right, true_on_match = compared
        spellings = [left, *semantics.scopes.values_of(left)]
        for spelling in spellings:
            is_class = nodes.last_name(spelling) in ("__class__", "__name__")
            if is_class or nodes.called_name(spelling) == "type":
                return _subject(spelling), right, true_on_match
    return None


def _subject(node: cst.CSTNode) -> cst.CSTNode:
    """The `x` of `type(x).__name__` and `x.__class__`."""
    while isinstance(node, cst.Attribute) and node.attr.value.startswith("__"):
        node = node.value
    return (nodes.argument(node, 0) or node) if isinstance(node, cst.Call) else node


def _is_child(semantics: Semantics, subject: cst.CSTNode) -> bool:
    spellings: list[cst.CSTNode] = [*semantics.scopes.values_of(subject)] or [subject]
    return all(isinstance(one, cst.Attribute | cst.Subscript) for one in spellings) and not (
        isinstance(subject, cst.Name)
        and any(
            isinstance(one.owner, cst.Param) for one in semantics.scopes.reaching(subject).bindings
        )
    )


def _kinds(semantics: Semantics, listed: cst.BaseExpression) -> frozenset[str]:
    names: list[str] = []
    members = [listed, *semantics.members(listed)]
    for member in members:
        if isinstance(member, cst.BinaryOperation):
            members += [one for one in (member.left, member.right) if one not in members]
        elif isinstance(member, cst.Call) and nodes.called_name(member) == "getattr":
            names += [
                text for one in nodes.positional(member)[1:2] for text in semantics.strings(one)
            ]
        elif (text := nodes.string_value(member)) is not None:
            names.append(text)
        else:
            resolved = (name.rpartition(".") for name in semantics.resolver.names(member))
            names += [kind for module, _, kind in resolved if module in ("ast", "_ast", "libcst")]
    kinds = frozenset(names) & _KINDS
    return kinds or frozenset([UNSEEN] * _is_variable(semantics, listed))


def _is_variable(semantics: Semantics, listed: cst.BaseExpression) -> bool:
    """Whether it is a list given by a caller, and not some class."""
    return any(isinstance(end.node, cst.Param) for end in semantics.ends(listed, callers=False))
