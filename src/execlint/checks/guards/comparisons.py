"""The ways to compare a value with a list of words."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

import libcst as cst

from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership
from execlint.syntax.tree import Tree


class Match(Enum):
    MEMBER = auto()
    EQUAL = auto()
    PREFIX = auto()
    INSIDE = auto()
    PATTERN = auto()


class Comparison(NamedTuple):
    test: cst.CSTNode
    listed: cst.CSTNode
    match: Match
    true_on_match: bool = True


_METHODS = {
    "startswith": Match.PREFIX,
    **dict.fromkeys(("find", "count", "index"), Match.INSIDE),
}
_REGEX_USES = ("search", "match", "fullmatch", "findall", "finditer", "sub")
_SET_METHODS = {
    **dict.fromkeys(("issubset", "issuperset", "intersection"), True),
    **dict.fromkeys(("difference", "isdisjoint"), False),
}


def user_of(tree: Tree, node: cst.CSTNode) -> cst.CSTNode:
    """The comparison, operation or call that an expression is an operand of."""
    parent = tree.parent(node)
    if isinstance(parent, cst.ComparisonTarget | cst.Arg):
        return tree.parent(parent)
    return tree.call_of(parent) or parent


def comparison_of(tree: Tree, node: cst.CSTNode) -> Comparison | None:
    if isinstance(node, cst.MatchValue | cst.MatchOr):
        return Comparison(node, node, Match.MEMBER)
    test = user_of(tree, node)
    if sides := membership(test) or set_sides(test) or equality(test):
        left, right, true_on_match = sides
        match = Match.EQUAL if equality(test) else Match.MEMBER
        match = Match.INSIDE if membership(test) and right is node else match
        return Comparison(test, right if left is node else left, match, true_on_match)
    if not isinstance(test, cst.Call) or not (first := nodes.argument(test, 0)):
        return None
    name, holder = nodes.called_name(test), nodes.receiver(test)
    if holder is node:
        return Comparison(test, first, _METHODS[name]) if name in _METHODS else None
    if name not in _REGEX_USES:
        return None
    is_compiled = holder and nodes.argument(test, int(name == "sub")) is node
    pattern = holder if holder and is_compiled else first
    return None if pattern is node else Comparison(test, pattern, Match.PATTERN)


def set_sides(test: cst.CSTNode) -> tuple[cst.BaseExpression, cst.BaseExpression, bool] | None:
    """The two sets of a set test, and whether listed items make it true or unlisted ones do."""
    if isinstance(test, cst.BinaryOperation):
        is_common = isinstance(test.operator, cst.BitAnd)
        is_test = is_common or isinstance(test.operator, cst.Subtract)
        return (test.left, test.right, is_common) if is_test else None
    if isinstance(test, cst.Comparison):
        only = test.comparisons[0]
        is_test = isinstance(only.operator, cst.LessThanEqual | cst.GreaterThanEqual)
        return (test.left, only.comparator, True) if is_test else None
    if isinstance(test, cst.Call) and (name := nodes.called_name(test)) in _SET_METHODS:
        holder, given = nodes.receiver(test), nodes.argument(test, 0)
        return (holder, given, _SET_METHODS[name]) if holder and given else None
    return None
