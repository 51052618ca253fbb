"""A trace's worst route, as the few places that a reader needs."""

from __future__ import annotations

from execlint import ir
from execlint.checks.places import fingerprint, related
from execlint.finding import Origin, OutsideSource, Related
from execlint.flow.calls import Result, has_call
from execlint.flow.steps import LIMIT, Mark, Step
from execlint.flow.traces import Leaf, Trace
from execlint.flow.variables import is_declared
from execlint.ir import Instruction

MAX_STEPS_SHOWN = 30
"""A longer route keeps its two ends."""


def route(leaf: Leaf, sink: ir.Placed) -> list[Related]:
    """Return the source and the steps from it, one to a line."""
    if leaf.origin is Origin.OWN:
        return []
    trail = list(leaf.step.trail())
    if leaf.origin is Origin.UNKNOWN:
        trail = trail[next((n for n, step in enumerate(trail) if _is_shown(step)), -1) :]
        found = [related("step", trail[0].value, leaf.label or _dead_end(leaf.step, trail[0]))]
    else:
        source = source_value(leaf)
        what = "names the file, from" if leaf.step.marks & Mark.LOCATOR else "comes from"
        found = [related("source", source, f"{what} {leaf.label or leaf.origin}")]
        trail = trail[next(n for n, step in enumerate(trail) if step.value is source) :]
        if leaf.handed_at:
            found.append(related("step", leaf.handed_at, "the function is handed over here"))
    end = related("sink", sink, "")
    lines = {_line(found[0]), _line(end)}
    steps = [step for step in trail[1:] if _is_step(step)]
    if len(steps) > 4 * MAX_STEPS_SHOWN:
        steps = steps[: 2 * MAX_STEPS_SHOWN] + steps[-2 * MAX_STEPS_SHOWN :]
    for step in steps:
        place = related("step", step.value, _label(step))
        if _line(place) not in lines:
            lines.add(_line(place))
            found.append(place)
    if leaf.origin is Origin.UNKNOWN and _line(found[0]) == _line(end) and not leaf.label:
        del found[0]
    half = MAX_STEPS_SHOWN // 2
    return found if len(found) <= MAX_STEPS_SHOWN else found[:half] + found[-half:]


def source_value(leaf: Leaf) -> Instruction:
    """Return where the text comes in, which may be a call of a client that was made elsewhere."""
    call = next((one.site.call for one in leaf.step.path if isinstance(one, Result)), None)
    if call and leaf.is_fetched:
        return next(
            (step.value for step in leaf.step.trail() if step.value is call), leaf.step.value
        )
    return next((step.value for step in leaf.step.trail() if _is_shown(step)), leaf.step.value)


def _is_shown(step: Step) -> bool:
    """Return False for an import, a definition, and what has no place of its own."""
    value = step.value
    if isinstance(value, ir.Store):
        return not is_declared(value)
    is_decorator = isinstance(value, ir.Call) and value.is_decorator
    return not is_decorator and not isinstance(value, ir.Import | ir.Define | ir.Phi)


def _is_step(step: Step) -> bool:
    """Return False for the way to a callee or a `self`, which is how the route was found."""
    function = step.value.scope
    is_self = isinstance(function, ir.Function) and step.value is function.receiver
    return _is_shown(step) and not has_call(step.path[:2]) and not is_self


def outside_sources(traced: Trace) -> tuple[OutsideSource, ...]:
    found: dict[object, OutsideSource] = {}
    for leaf in traced.outside:
        # The call that hands a function over brings in the text too, and may be in another file.
        is_elsewhere = leaf.handed_at and leaf.handed_at.path != leaf.step.value.path
        for value in filter(None, (source_value(leaf), leaf.handed_at if is_elsewhere else None)):
            at = related("source", value, leaf.label)
            source = OutsideSource(leaf.origin, at.path, at.line, at.cell, at.label, at.snippet)
            found.setdefault(_line(at), source)
    return tuple(found.values())


def route_keys(traced: Trace) -> tuple[str, ...]:
    """Return a key for each outside source, by which `--since` tells a new route to an old sink."""
    return tuple(sorted({fingerprint(source_value(leaf), leaf.origin) for leaf in traced.outside}))


def _line(place: Related) -> tuple[str, int | None, int]:
    return place.path, place.cell, place.line


def _dead_end(end: Step, shown: Step) -> str:
    name = ir.called_name(shown.value)
    if end.state is LIMIT:
        return "the search stopped here, at one of its limits"
    if end.marks & Mark.ESCAPED:
        return f"{name}() may change it" if name else "it may be changed from here on"
    if end.marks & Mark.DOUBT:
        return "this may be the same object"
    if isinstance(shown.value, ir.Parameter):
        return "a parameter; not all callers were found"
    return f"{name}() was not traced" if name else "not traced beyond here"


def _label(step: Step) -> str:
    """Return what becomes of a value in its statement."""
    value, following = step.value, step.previous
    if isinstance(value, ir.Parameter):
        return f"received as `{value.name}`"
    users = list(_users_in_statement(value))
    call = next((user for user in users[1:] if isinstance(user, ir.Call)), None)
    if call and following and isinstance(following.value, ir.Parameter):
        is_guess = step.marks & Mark.GUESS and not following.marks & Mark.GUESS
        return (
            f"{'likely passed' if is_guess else 'passed'} to {call.called_name or 'a function'}()"
        )
    last = users[-1]
    if isinstance(last, ir.Exit) and last.kind == "return":
        return "returned"
    if isinstance(last, ir.Store):
        return f"assigned to `{last.name}`"
    if isinstance(last, ir.SetAttribute) and (holder := ir.dotted(last.holder)):
        return f"assigned to `{holder}.{last.name}`"
    if isinstance(last, ir.SetAttribute | ir.SetItem):
        return "stored"
    return f"passed to {call.called_name}()" if call and call.called_name else "used here"


def _users_in_statement(value: Instruction) -> list[Instruction]:
    """Return a value, what uses it, what uses that, and so on until it is stored or dropped."""
    found = {value: None}
    while not isinstance(value, ir.Store):
        users = [user for user in value.users if not isinstance(user, ir.Assume | ir.Load)]
        if not users or users[0] in found:
            break
        value = users[0]
        found[value] = None
    return list(found)
