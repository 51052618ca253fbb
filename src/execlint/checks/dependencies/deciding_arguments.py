"""Arguments that decide whether a package runs the text, such as `trusted=True`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import libcst as cst

from execlint.catalog.learnt import Condition, Constant
from execlint.checks.dependencies.paths import given_at, place_of
from execlint.checks.exposure import Exposure
from execlint.checks.sinks import Sink
from execlint.flow.calls import CallSite, direct
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.traces import Trace
from execlint.syntax import nodes
from execlint.syntax.conditions import Condition as Test
from execlint.syntax.conditions import equality, membership


def conditions_on(
    flow: Flow, end: Ref, exposure: Exposure, kind: cst.ClassDef | None
) -> tuple[Condition, ...]:
    """The tests along a route that read another argument of its first call, or of `kind()`."""
    if not isinstance(end.node, cst.Param):
        return ()
    function = flow.tree.function_of(end.node)
    constructor = flow.classes.method(kind, "__init__") if kind else None
    callables = dict.fromkeys([function, constructor or function])
    declared = (one for each in callables for one in nodes.parameters(each))
    others = [one for one in declared if one is not end.node and not one.star]
    if not others:
        return ()
    statements = {flow.tree.statement(one.node): one.node for one in end.trail() if not one.stack}
    inside = [one for one in statements.values() if isinstance(one, cst.BaseExpression)]
    at_choice = _tests_before(flow, _chosen_at(flow, exposure.sink))
    found = (
        condition._replace(on_constructor=flow.tree.function_of(parameter) is not function)
        for test in _tests_before(flow, inside) | at_choice
        for parameter, condition in _conditions(flow, test, others)
        if test in at_choice or _is_on_every_route(flow, test, end, exposure.trace)
    )
    return tuple(dict.fromkeys(found))


def _tests_before(flow: Flow, places: Sequence[cst.CSTNode]) -> dict[Test, None]:
    return dict.fromkeys(test for one in places for test in flow.control.conditions(one))


def _is_on_every_route(flow: Flow, test: Test, end: Ref, traced: Trace) -> bool:
    frame = flow.tree.frame(test[0])
    near = (one for one in traced.steps if isinstance(one.node, cst.BaseExpression))
    under = {
        one
        for one in near
        if flow.tree.frame(one.node) is frame and test in flow.control.conditions(one.node)
    }
    return all(one.step.node is not end.node for one in traced.leaves_avoiding(under))


def _chosen_at(flow: Flow, sink: Sink) -> list[cst.CSTNode]:
    """Where what is called comes to be the sink, as in `eval if trusted else literal_eval`."""
    if sink.call is None:
        return []
    holder = nodes.receiver(sink.call)
    member = f".{nodes.called_name(sink.call)}" if holder else ""
    values = flow.values(holder or sink.call.func, callers=False)
    found = [one for one in values if sink.model.matches(name + member for name in flow.names(one))]
    return found if len(found) == 1 else []


def _conditions(
    flow: Flow, tested: Test, parameters: list[cst.Param]
) -> Iterator[tuple[cst.Param, Condition]]:
    test, holds = tested
    subject = (equality(test) or membership(test) or [test])[0]
    if not isinstance(subject, cst.Name | cst.Attribute):
        return
    ends = [one.node for one in flow.ends(subject, callers=False) if not one.path]
    given = [one for one in ends if isinstance(one, cst.Param)]
    for parameter in (one for one in given if one in parameters):
        values, is_true = _compared_with(flow, test)
        condition = Condition(place_of(flow, parameter), values or (), holds == is_true, True)
        # Anything that the package can put in its place may pass the test.
        rest = {*ends} - {*given} - {one.default for one in given}
        if values is not None and all(_passes(condition, one) is False for one in rest):
            by_default = _passes(condition, parameter.default) is not False
            yield parameter, condition._replace(by_default=by_default)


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
    if not condition.on_constructor:
        return _is_met_by(flow, site, condition)
    callee = getattr(site.node, "func", None)
    holder = callee.value if isinstance(callee, cst.Attribute) else callee
    verdicts = {
        _is_met_by(flow, direct(call), condition) if (call := _construction(flow, end)) else None
        for end in (flow.ends(holder) if holder else ())
    }
    return _together(verdicts)


def _construction(flow: Flow, end: Ref) -> cst.Call | None:
    """Of a package's class. A factory, or the project's subclass, may take other arguments."""
    call = end.node
    if not isinstance(call, cst.Call) or end.path or flow.functions(call.func):
        return None
    return call if nodes.called_name(call)[:1].isupper() else None


def _together(verdicts: set[bool | None]) -> bool | None:
    return True if True in verdicts else False if verdicts == {False} else None


def _is_met_by(flow: Flow, site: CallSite, condition: Condition) -> bool | None:
    given = given_at(site, condition.place)
    verdicts: set[bool | None] = {condition.by_default} if not given or given[0].path else set()
    for end in (end for one in given for end in flow.ends(one.node, one.path)):
        if not end.path and Mode.LOST not in end.mode:
            verdicts.add(_passes(condition, end.node))
        elif any(not one.path for one in end.trail()):
            verdicts.add(None)
    return _together(verdicts)
