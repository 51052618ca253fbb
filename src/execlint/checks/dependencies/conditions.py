"""Arguments that decide whether a package runs the text, such as `trusted=True`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from execlint import ir
from execlint.catalog.learnt import Condition
from execlint.checks.dependencies.arguments import argument_for, given_as
from execlint.checks.exposure import Exposure
from execlint.checks.sinks import Sink
from execlint.flow.calls import Site, direct
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.flow.traces import Trace
from execlint.ir import Instruction


def conditions_on(
    flow: Flow, entry: Step, exposure: Exposure, cls: ir.Class | None
) -> tuple[Condition, ...]:
    """Return the tests on a route that read another argument of its first call, or of `cls()`."""
    function = entry.value.scope
    if not isinstance(entry.value, ir.Parameter) or not isinstance(function, ir.Function):
        return ()
    constructor = flow.classes.method(cls, "__init__") if cls else None
    declared = [*function.parameters, *(constructor.parameters if constructor else ())]
    others = {other for other in declared if other is not entry.value and not other.star}
    at_choice = _tests_before(_where_chosen(flow, exposure.sink))
    on_route = _tests_before(step.value for step in entry.trail() if not step.frame)
    found = []
    for test in dict.fromkeys([*on_route, *at_choice]):
        for parameter, condition in _conditions(flow, test, others):
            if test in at_choice or _is_on_every_route(test, entry, exposure.trace):
                found.append(condition._replace(on_constructor=parameter.scope is not function))
    return tuple(dict.fromkeys(found))


def _tests_before(values: Iterable[Instruction]) -> list[ir.Assume]:
    return [test for value in values for test in reversed([*ir.conditions(value.block)])]


def _is_on_every_route(test: ir.Assume, entry: Step, traced: Trace) -> bool:
    under = {step for step in traced.steps if test.dominates(step.value)}
    return all(leaf.step.value is not entry.value for leaf in traced.leaves_avoiding(under))


def _where_chosen(flow: Flow, sink: Sink) -> list[Instruction]:
    """Return where the callee comes to be the sink, as in `eval if trusted else literal_eval`."""
    if sink.call is None:
        return []
    holder = sink.call.receiver
    member = f".{sink.call.called_name}" if holder else ""
    found = [
        value
        for value in flow.values(holder or sink.call.callee, callers=False)
        if sink.model.matches(name + member for name in flow.names(value))
    ]
    return found if len(found) == 1 else []


def _conditions(
    flow: Flow, assumed: ir.Assume, parameters: set[ir.Parameter]
) -> Iterator[tuple[ir.Parameter, Condition]]:
    """Yield what a test says of those of some parameters that it reads."""
    test = ir.source_of(assumed.test)
    subject, other, holds = ir.compared(test, assumed.outcome)
    values = _compared_with(flow, test) if isinstance(test, ir.Operator) and other else ()
    if other and not values:
        return
    if not isinstance(subject, ir.Load | ir.GetAttribute | ir.Parameter | ir.Phi):
        return
    origins = [end.value for end in flow.ends(subject, callers=False) if not end.path]
    # Anything that the package can put in the argument's place may pass the test.
    replacements = [value for value in origins if not isinstance(value, ir.Parameter)]
    for parameter in origins:
        if isinstance(parameter, ir.Parameter) and parameter in parameters:
            condition = Condition(argument_for(parameter), values, holds, by_default=True)
            if all(_passes(condition, value) is False for value in replacements):
                by_default = _passes(condition, parameter.default) is not False
                yield parameter, condition._replace(by_default=by_default)


def _compared_with(flow: Flow, comparison: ir.Operator) -> tuple[str | bool, ...]:
    """Return the strings and booleans on its right, or nothing if anything else is there."""
    right = comparison.inputs[1]
    choices = flow.items(right) if comparison.symbol.endswith("in") else [right]
    constants = (choice.value for choice in choices if isinstance(choice, ir.Constant))
    values = tuple(value for value in constants if isinstance(value, str | bool))
    return values if len(values) == len(choices) else ()


def _passes(condition: Condition, value: Instruction | None) -> bool | None:
    """Return whether a value lets the text be run, or None if it is no constant."""
    if not isinstance(value, ir.Constant):
        return None
    agrees = value.value in condition.values if condition.values else bool(value.value)
    return agrees == condition.holds


def is_met(flow: Flow, site: Site, condition: Condition) -> bool | None:
    """Return whether a call meets a condition, or None if the argument could not be read."""
    if not condition.on_constructor:
        return _is_met_by(flow, site, condition)
    if not isinstance(site.call, ir.Call):
        return None
    verdicts: set[bool | None] = set()
    for end in flow.ends(site.call.receiver or site.call.callee):
        call = _construction(flow, end)
        verdicts.add(_is_met_by(flow, direct(call), condition) if call else None)
    return _any_of(verdicts)


def _construction(flow: Flow, end: Step) -> ir.Call | None:
    """Return the call of a package's class. A factory or a subclass may take other arguments."""
    call = end.value
    if not isinstance(call, ir.Call) or end.path or flow.functions(call.callee):
        return None
    return call if call.called_name[:1].isupper() else None


def _is_met_by(flow: Flow, site: Site, condition: Condition) -> bool | None:
    arguments = given_as(site, condition.argument)
    verdicts: set[bool | None] = set()
    if not arguments or arguments[0].path:
        verdicts.add(condition.by_default)
    for value, path in arguments:
        for end in flow.ends(value, path):
            if end.is_whole:
                verdicts.add(_passes(condition, end.value))
            elif any(not step.path for step in end.trail()):
                verdicts.add(None)
    return _any_of(verdicts)


def _any_of(verdicts: set[bool | None]) -> bool | None:
    if True in verdicts:
        return True
    return False if verdicts == {False} else None
