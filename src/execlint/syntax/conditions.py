"""Takes a test apart."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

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
        if isinstance(only.operator, cst.In | cst.NotIn):
            return test.left, only.comparator, isinstance(only.operator, cst.In)
    return None


def equality(test: cst.CSTNode) -> tuple[cst.BaseExpression, cst.BaseExpression, bool] | None:
    """The same for `==`, `!=`, `is` and `is not`."""
    if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
        only = test.comparisons[0]
        if isinstance(only.operator, cst.Equal | cst.NotEqual | cst.Is | cst.IsNot):
            return test.left, only.comparator, isinstance(only.operator, cst.Equal | cst.Is)
    return None
