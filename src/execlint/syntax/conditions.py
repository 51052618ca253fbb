"""Takes a test apart."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.syntax import nodes

Condition = tuple[cst.BaseExpression, bool]
"""A single test, and whether it holds."""


def atoms(test: cst.BaseExpression, holds: bool) -> Iterator[Condition]:
    """With `not`, `and` and `or` taken apart where that is sound."""
    work = [(test, holds)]
    while work:
        test, holds = work.pop()
        if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
            work.append((test.expression, not holds))
        elif isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.And) == holds:
            work += [(test.left, holds), (test.right, holds)]
        else:
            yield test, holds


def membership(test: cst.CSTNode) -> tuple[cst.BaseExpression, cst.BaseExpression, bool] | None:
    """For `a in b` or `a not in b`: a, b, and whether the test is true when a is a member."""
    if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
        only = test.comparisons[0]
        if isinstance(only.operator, (cst.In, cst.NotIn)):
            return test.left, only.comparator, isinstance(only.operator, cst.In)
    return None


def equality(test: cst.CSTNode) -> tuple[cst.BaseExpression, cst.BaseExpression, bool] | None:
    """The same for `==`, `!=`, `is` and `is not`."""
    if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
        only = test.comparisons[0]
        if isinstance(only.operator, (cst.Equal, cst.NotEqual, cst.Is, cst.IsNot)):
            return test.left, only.comparator, isinstance(only.operator, (cst.Equal, cst.Is))
    return None


def literal_truth(node: cst.CSTNode | None) -> bool | None:
    """What a test makes of a constant, a text or a display."""
    if isinstance(node, nodes.Text):
        return nodes.string_value(node) != ""
    if isinstance(node, (nodes.Display, cst.Dict)):
        return bool(node.elements)
    return nodes.truth(node)


def keeps_truth(operand: cst.CSTNode, whole: cst.CSTNode) -> bool | None:
    """Whether `whole` is true when its operand finds something, or false; None if neither."""
    if isinstance(whole, cst.UnaryOperation):
        return not isinstance(whole.operator, cst.Not)
    if isinstance(whole, (cst.BaseComp, cst.IfExp, cst.MatchOrElement, cst.MatchOr)):
        return True
    if not isinstance(whole, cst.Comparison) or operand is not whole.left:
        return None
    operator, other = whole.comparisons[0].operator, whole.comparisons[0].comparator
    is_minus_one = isinstance(other, cst.UnaryOperation) and nodes.key_value(other.expression) == 1
    truth = False if is_minus_one else literal_truth(other)
    if compared := equality(whole):
        is_verdict = truth is False or nodes.is_constant(other)
        return compared[2] == truth if is_verdict else None
    if truth is False or nodes.key_value(other) == 1:
        return isinstance(operator, (cst.GreaterThan, cst.GreaterThanEqual))
    return None
