"""Text that an earlier test has narrowed to a choice among known values."""

from __future__ import annotations

import libcst as cst

from execlint.flow.selectors import EACH
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.values import External
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership


def narrowed(semantics: Semantics, step: Step) -> list[Step] | None:
    """The values that a variable was compared with and must now be one of."""
    use = step.node
    if step.path or not isinstance(use, cst.Name | cst.Attribute | cst.Subscript):
        return None
    for test, holds in semantics.control.conditions(use, about=nodes.last_name(use)):
        if found := _choices(semantics, step, test, holds):
            return found
    return _matched(semantics, step)


def _choices(semantics: Semantics, step: Step, test: cst.CSTNode, holds: bool) -> list[Step]:
    if isinstance(test, cst.BooleanOperation):
        sides = [_choices(semantics, step, side, holds) for side in (test.left, test.right)]
        return sides[0] + sides[1] if all(sides) else []
    if (found := membership(test)) and found[2] == holds and _same(semantics, found[0], step.node):
        ends = semantics.ends(found[1], (EACH,), callers=False)
        if ends and all(not one.path and _is_literal(one.node) for one in ends):
            return [step.to(one.node) for one in ends]
        if ends and all(_is_library_table(semantics, one) for one in ends):
            return [step.to(found[1], mode=Mode.FIXED)]
    if (found := equality(test)) and found[2] == holds and _same(semantics, found[0], step.node):
        return [step.to(found[1])] if _is_literal(found[1]) else []
    return []


def _matched(semantics: Semantics, step: Step) -> list[Step] | None:
    case = semantics.tree.enclosing(step.node, cst.MatchCase)
    match = semantics.tree.parent(case) if case else None
    if (
        not case
        or not isinstance(match, cst.Match)
        or not _same(semantics, match.subject, step.node)
    ):
        return None
    pattern = case.pattern
    options = (
        [one.pattern for one in pattern.patterns] if type(pattern) is cst.MatchOr else [pattern]
    )
    values = [one.value for one in options if isinstance(one, cst.MatchValue)]
    return [step.to(value) for value in values] if len(values) == len(options) else None


def _is_library_table(semantics: Semantics, end: Step) -> bool:
    """A library's constant, by the capitals of its name."""
    table = next((one.node for one in end.trail() if nodes.last_name(one.node).isupper()), None)
    values = semantics.resolver.resolve(table)
    return (
        bool(values)
        and all(
            isinstance(one, External)
            and not one.is_unknown
            and one.name.rpartition(".")[2].isupper()
            for one in values
        )
        and semantics.model(semantics.models.sources, end.node) is None
    )


def _is_literal(node: cst.CSTNode) -> bool:
    is_number = isinstance(node, cst.BaseNumber) or nodes.is_constant(node)
    return is_number or nodes.string_value(node) is not None


def _same(semantics: Semantics, tested: cst.CSTNode, use: cst.CSTNode) -> bool:
    if isinstance(tested, cst.Name) and isinstance(use, cst.Name):
        reaching = semantics.scopes.reaching
        return tested.value == use.value and {*reaching(use).bindings} <= {
            *reaching(tested).bindings
        }
    tree = semantics.tree
    if tree.compact(tested) != tree.compact(use) or not isinstance(use, cst.BaseExpression):
        return False
    stores = filter(semantics.scopes.binding, semantics.moves.changes.same_expressions(use))
    return not any(tree.end(tested) <= tree.start(one) < tree.start(use) for one in stores)
