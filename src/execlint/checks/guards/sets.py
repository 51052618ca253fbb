"""Comparisons of a set that was made from the code with a list."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from execlint.syntax import nodes

TESTS = (cst.Comparison, cst.Call, cst.BinaryOperation)
"""The nodes that can test a value against a list."""
_TRUE_ON_MATCH = {"issubset": True, "intersection": True, "difference": False, "isdisjoint": False}


class SetTest(NamedTuple):
    items: cst.BaseExpression
    listed: cst.BaseExpression
    true_on_match: bool
    """Whether listed items make it true, as against unlisted ones."""


def set_test(node: cst.CSTNode) -> SetTest | None:
    """An intersection is read with the items on its left."""
    if isinstance(node, cst.BinaryOperation) and isinstance(
        node.operator, cst.Subtract | cst.BitAnd
    ):
        return SetTest(node.left, node.right, isinstance(node.operator, cst.BitAnd))
    if isinstance(node, cst.Comparison) and isinstance(
        node.comparisons[0].operator, cst.LessThanEqual
    ):
        return SetTest(node.left, node.comparisons[0].comparator, True)
    if not isinstance(node, cst.Call):
        return None
    name, holder, given = nodes.called_name(node), nodes.receiver(node), nodes.argument(node, 0)
    if holder and given and name == "issuperset":
        return SetTest(given, holder, True)
    if holder and given and name in _TRUE_ON_MATCH:
        return SetTest(holder, given, _TRUE_ON_MATCH[name])
    return None
