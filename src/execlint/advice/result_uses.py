"""What happens to the value that a sink gives."""

from __future__ import annotations

from enum import Flag, auto
from functools import reduce
from operator import or_
from typing import NamedTuple

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.namespaces import is_table
from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.flow.search import search
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.tree import Tree, find

MAX_PLACES = 40


class Use(Flag):
    NONE = 0
    CALLED = auto()
    TESTED = auto()
    UNPACKED = auto()
    """As a list, tuple or dict."""
    NUMBER = auto()
    """Converted to one, declared as one or counted up to."""
    COMPUTED = auto()
    """Rounded, or an operand of arithmetic."""
    TABLE = auto()
    OBJECT = auto()
    """It has an attribute that no literal has, or is tested against a class."""
    SYMBOLIC = auto()
    CHECKED = auto()
    """It is tested for being a list or a dict."""


AS_OBJECT = Use.CALLED | Use.OBJECT | Use.TABLE
"""The uses that plain data will not do for."""
_BY_TAKER = {
    name: use
    for names, use in (
        (vocabulary.TAKE_TRUTH, Use.TESTED),
        (vocabulary.TAKE_NUMBER, Use.NUMBER),
        (vocabulary.TAKE_COMPUTED, Use.COMPUTED),
        (vocabulary.TAKE_CONTAINER, Use.UNPACKED),
        (vocabulary.TAKE_CALLABLE, Use.CALLED),
        (vocabulary.TAKE_TABLE, Use.TABLE),
    )
    for name in names
}


class Result(NamedTuple):
    uses: Use
    holders: list[cst.CSTNode]
    """The targets and keywords that it is given to in its own function."""
    places: list[cst.CSTNode]
    """The expressions that stand for it."""


def result_of(flow: Flow, value: cst.CSTNode) -> Result:
    def edges(ref: Ref) -> list[Ref]:
        return [one for one in flow.uses(ref) or () if not one.path and not one.mode]

    if not isinstance(value, cst.Call | cst.Subscript) or nodes.called_name(value) == "map":
        return Result(Use.NONE, [], [])
    tree, reached = flow.tree, search([Ref(value)], edges, budget=MAX_PLACES).steps
    places = [one.node for one in reached]
    nearby = (one for one in places if tree.frame(one) is tree.frame(value))
    uses = reduce(or_, (_use(flow, one) for one in places))
    return Result(uses, [holder for one in nearby for holder in _holders(tree, one)], places)


def _holders(tree: Tree, place: cst.CSTNode) -> list[cst.CSTNode]:
    parent = tree.parent(place)
    if isinstance(parent, cst.Assign):
        return [one.target for one in parent.targets]
    if isinstance(parent, cst.AnnAssign | cst.NamedExpr):
        return [parent.target]
    if isinstance(parent, cst.DictElement) and parent.value is place:
        return [parent.key]
    return [parent.keyword] if isinstance(parent, cst.Arg) and parent.keyword else []


def _use(flow: Flow, place: cst.CSTNode) -> Use:
    tree = flow.tree
    parent = tree.parent(place)
    if tree.call_of(place):
        return Use.CALLED
    if isinstance(parent, cst.Arg):
        return Use.UNPACKED if parent.star else _as_argument(flow, place)
    if isinstance(parent, cst.Attribute):
        return _by_attribute(parent.attr.value)
    if isinstance(parent, cst.Index):
        return _as_index(flow, parent)
    if isinstance(parent, cst.AnnAssign):
        return _by_type(parent.annotation.annotation)
    if isinstance(parent, cst.Return):
        returns = getattr(tree.frame(place), "returns", None)
        return _by_type(returns.annotation) if returns else Use.NONE
    if _is_tested(tree, place):
        return Use.TESTED
    if _is_unpacked(tree, place):
        return Use.UNPACKED
    return Use.COMPUTED if isinstance(parent, cst.BinaryOperation) else Use.NONE


def _is_tested(tree: Tree, place: cst.CSTNode) -> bool:
    parent = tree.parent(place)
    if isinstance(parent, cst.UnaryOperation):
        return isinstance(parent.operator, cst.Not)
    if isinstance(parent, cst.BooleanOperation):
        return isinstance(parent.operator, cst.And) and place is parent.left
    if isinstance(parent, cst.Comparison):
        return nodes.is_constant(parent.comparisons[0].comparator, "True", "False")
    if isinstance(parent, cst.Lambda | cst.GeneratorExp | cst.ListComp):
        return nodes.called_name(tree.call_given(parent)) in ("filter", "all", "any")
    return getattr(parent, "test", None) is place


def _is_unpacked(tree: Tree, place: cst.CSTNode) -> bool:
    parent = tree.parent(place)
    if isinstance(parent, cst.ComparisonTarget):
        return membership(tree.parent(parent)) is not None
    return (
        isinstance(parent, cst.Subscript | cst.StarredElement | cst.StarredDictElement)
        or getattr(parent, "iter", None) is place
        or any(isinstance(one, nodes.Display) for one in _holders(tree, place))
    )


def _as_argument(flow: Flow, place: cst.CSTNode) -> Use:
    call = flow.tree.call_given(place)
    if call is None:
        return Use.NONE
    if any(name.startswith("sympy.") for name in flow.names(call.func)):
        return Use.SYMBOLIC
    if call.args[0].value is not place or (name := nodes.called_name(call)) in ("type", "filter"):
        return Use.NONE
    if name != "isinstance" or (classes := nodes.argument(call, 1)) is None:
        return _BY_TAKER.get(name, Use.NONE)
    kinds = _by_type(classes)
    if kinds is Use.UNPACKED:
        return kinds | Use.CHECKED
    # A test for a number asks what a formula gave; it does not say that the text is one.
    if kinds:
        return Use.COMPUTED if kinds is Use.NUMBER else kinds
    names = {flow.tree.reference(one) for one in find(classes, cst.Name)}
    is_plain = all(nodes.last_name(one).lower() in vocabulary.PLAIN_TYPES for one in names)
    return Use.NONE if is_plain else Use.OBJECT


def _as_index(flow: Flow, index: cst.Index) -> Use:
    subscript = flow.tree.enclosing(index, cst.Subscript)
    assert subscript is not None
    is_mask = is_table(flow, subscript.value) or nodes.last_name(subscript.value) == "loc"
    return Use.TABLE if is_mask else Use.NONE


def _by_attribute(name: str) -> Use:
    if name in vocabulary.TABLE_METHODS:
        return Use.TABLE
    if name in vocabulary.CONTAINER_METHODS:
        return Use.UNPACKED
    return Use.NONE if name in vocabulary.PLAIN_METHODS else Use.OBJECT


def _by_type(annotation: cst.BaseExpression | None) -> Use:
    """What all the alternatives of a type agree on, `None` aside."""
    if isinstance(annotation, cst.Subscript):
        is_optional = nodes.last_name(annotation.value) == "Optional"
        return _by_type(nodes.index(annotation) if is_optional else annotation.value)
    if isinstance(annotation, cst.BinaryOperation):
        sides = [annotation.left, annotation.right]
    elif isinstance(annotation, cst.Tuple):
        sides = [one.value for one in annotation.elements]
    else:
        name = nodes.last_name(annotation).lower()
        return Use.NONE if name == "any" else _BY_TAKER.get(name, Use.NONE)  # `Any` is not `any()`.
    kinds = {_by_type(side) for side in sides if not nodes.is_constant(side, "None")}
    return kinds.pop() if len(kinds) == 1 else Use.NONE
