"""The tests that must have passed, or failed, for control to reach a node."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

import libcst as cst

from execlint.syntax.lazy import lines_with
from execlint.syntax.nodes import Comprehension, leaves, statements
from execlint.syntax.tree import Function, Tree

MAX_CONDITIONS = 100
"""The nearest ones. To know fewer is sound, and keeps long chains linear."""
Condition = tuple[cst.BaseExpression, bool]


def conditions(tree: Tree, node: cst.CSTNode, about: str = "") -> Iterator[Condition]:
    """Each is a single test, with `not`, `and` and `or` taken apart where that is sound.

    With `about`, earlier statements that do not hold this word are passed over.
    """
    return islice(_conditions(tree, node, about), MAX_CONDITIONS)


def _conditions(tree: Tree, node: cst.CSTNode, about: str) -> Iterator[Condition]:
    def may_test(code: str) -> bool:
        return ("if" in code or "assert" in code) and (about in code or not code.isascii())

    code = tree.module(node).code
    for child, parent in islice(tree.climb(node), MAX_CONDITIONS):
        if isinstance(parent, Function | cst.ClassDef):
            return
        if isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
            yield from _atoms(parent.test, child is parent.body)
        elif isinstance(parent, cst.BooleanOperation) and child is parent.right:
            yield from _atoms(parent.left, isinstance(parent.operator, cst.And))
        elif isinstance(parent, Comprehension) and child is not parent.for_in:
            for clause in parent.for_in.ifs:
                yield from _atoms(clause.test, True)
        elif isinstance(parent, cst.BaseSuite):
            for earlier in statements(parent, partial(lines_with, wanted=may_test)):
                if tree.end(earlier) > tree.start(node):
                    break
                if may_test(code[tree.start(earlier) : tree.end(earlier)]):
                    yield from _after(earlier)


def _after(statement: cst.CSTNode) -> Iterator[Condition]:
    if isinstance(statement, cst.Assert):
        yield from _atoms(statement.test, True)
    elif isinstance(statement, cst.If) and leaves(statement.body):
        yield from _atoms(statement.test, False)
    elif isinstance(statement, cst.If) and leaves(statement.orelse):
        yield from _atoms(statement.test, True)


def _atoms(test: cst.BaseExpression, holds: bool) -> Iterator[Condition]:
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
