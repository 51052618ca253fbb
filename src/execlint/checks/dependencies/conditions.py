"""Arguments that decide whether a package runs the text, such as `trusted=True`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import libcst as cst

from execlint.catalog.learnt import Condition, Constant
from execlint.checks.dependencies.paths import place_of
from execlint.flow.calls import CallSite
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership


def conditions_on(flow: Flow, end: Ref) -> tuple[Condition, ...]:
    """The tests along a route that read another parameter of the function at which it starts."""
    if not isinstance(end.node, cst.Param):
        return ()
    function = flow.tree.function_of(end.node)
    others = [one for one in nodes.parameters(function) if one is not end.node and not one.star]
    statements = {flow.tree.statement(one.node): one.node for one in end.trail() if not one.stack}
    inside = (one for one in statements.values() if isinstance(one, cst.BaseExpression))
    tests = dict.fromkeys(test for one in inside if others for test in flow.control.conditions(one))
    return tuple(dict.fromkeys(_conditions(flow, tests, others)))


def _conditions(
    flow: Flow, tests: Iterable[tuple[cst.BaseExpression, bool]], parameters: list[cst.Param]
) -> Iterator[Condition]:
    for test, holds in tests:
        subject = (equality(test) or membership(test) or [test])[0]
        if not isinstance(subject, cst.Name | cst.Attribute):
            continue
        ends = [one for one in flow.ends(subject, callers=False) if not one.path]
        for parameter in (one.node for one in ends if one.node in parameters):
            values, is_true = _compared_with(flow, test)
            if values is None:
                break
            assert isinstance(parameter, cst.Param)
            # Anything that the package can put in its place may pass the test.
            rest = {one.node for one in ends if not isinstance(one.node, cst.Param)}
            defaults = {one.node.default for one in ends if isinstance(one.node, cst.Param)}
            condition = Condition(place_of(flow, parameter), values, holds == is_true, True)
            if all(_passes(condition, one) is False for one in rest - defaults):
                yield condition._replace(
                    by_default=_passes(condition, parameter.default) is not False
                )


def _compared_with(
    flow: Flow, test: cst.BaseExpression
) -> tuple[tuple[Constant, ...] | None, bool]:
    """The constants, if it is only those, and whether the test is true for them."""
    choices: Sequence[cst.CSTNode]
    if found := equality(test):
        choices = [found[1]]
    elif found := membership(test):
        choices = flow.near.items(found[1])
    else:
        return (), True
    values = tuple(one for one in map(_constant, choices) if one is not None)
    return values if values and len(values) == len(choices) else None, found[2]


def _constant(node: cst.CSTNode | None) -> Constant | None:
    if nodes.is_constant(node, "True", "False"):
        return nodes.is_constant(node, "True")
    return nodes.string_value(node)


def _passes(condition: Condition, value: cst.CSTNode | None) -> bool | None:
    """Nothing where the value is not a constant."""
    constant = _constant(value)
    truth = nodes.truth(value) if constant is None else bool(constant)
    if truth is None:
        return None
    return (constant in condition.values if condition.values else truth) == condition.holds


def is_met(flow: Flow, site: CallSite, condition: Condition) -> bool | None:
    """Nothing where the argument could not be read."""
    position, keyword = condition.place
    given = site.argument(position, *filter(None, [keyword]))
    verdicts: set[bool | None] = {condition.by_default} if not given or given[0].path else set()
    for end in (end for one in given for end in flow.ends(one.node, one.path)):
        if not end.path and Mode.LOST not in end.mode:
            verdicts.add(_passes(condition, end.node))
        elif any(not one.path for one in end.trail()):
            verdicts.add(None)
    return True if True in verdicts else False if verdicts == {False} else None
