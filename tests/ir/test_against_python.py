"""Holds the IR's control flow and reaching definitions against real runs of random programs.

Set EXECLINT_IR_PROGRAMS to try more programs of each form.
"""

import os

import pytest
from ir.generating import FORMS, PlainWriter, Writer
from ir.invariants import check_body
from ir.lowered import bodies_in, merged_by_phis, module_of
from ir.running import CAUGHT, OUTER, Runner

from execlint.ir import (
    Call,
    Class,
    Function,
    Import,
    Load,
    Operator,
    Store,
    is_unbound,
    stores_out_of_turn,
)

PROGRAMS = int(os.environ.get("EXECLINT_IR_PROGRAMS", "40"))


def numbered_calls(text):
    bodies = bodies_in(module_of(text))
    for body in bodies:
        check_body(body)
    calls = (call for body in bodies for call in body.instructions if isinstance(call, Call))
    numbered = (call for call in calls if call.arguments and not call.is_decorator)
    return {call.positional[0].value: call for call in numbered}


def origins(value):
    """Return the numbers of the calls and imports that made a value."""
    found = set()
    for source in merged_by_phis(value):
        match source:
            case Call(is_decorator=True):
                found |= origins(source.callee)
            case Call():
                found.add(source.positional[0].value)
            case Import():
                found.add(int(source.name.removeprefix("number")))
            case Operator(symbol="catch"):
                found.add(CAUGHT)
            case _ if is_unbound(source):
                found.add(OUTER)
            case _:
                found |= origins(source.operands[-1])
    return found


def origins_at_any_time(owner, variable):
    if isinstance(owner, Function):
        stores = [store for store in owner.body.named(variable) if isinstance(store, Store)]
        stores = [store for store in stores if store.variable == variable]
    else:
        stores = owner.stores(variable)
    return {OUTER}.union(*map(origins, [*stores, *stores_out_of_turn(owner, variable)]))


def origins_read_by(load: Load):
    if load.definition is None:
        found = origins_at_any_time(load.owner, load.variable)
    else:
        stores = stores_out_of_turn(load.owner, load.variable) if load.is_shared else []
        found = origins(load.definition).union(*map(origins, stores))
    if OUTER in found and isinstance(load.owner, Class):
        found |= origins_at_any_time(load.owner.module, load.variable)
    return found


def facts_allowed(calls):
    """Return all that the IR says may happen, in the terms of `running.py`."""
    facts = set()
    for number, call in calls.items():
        if not call.block.is_reachable:
            continue
        facts.add(("runs", number))
        if call.called_name == "read":
            facts.update(("sees", number, origin) for origin in origins_read_by(call.positional[1]))
        for first, other in calls.items():
            if not other.dominates(call):
                facts.add(("skips", first, number))
            if other.block.is_reachable and other.may_precede(call):
                facts.add(("follows", first, number))
    return facts


def is_answered(fact, calls):
    """The IR orders only what belongs to one run of one body, which a generator need not."""
    if fact[0] != "follows":
        return True
    first, second = calls[fact[1]], calls[fact[2]]
    if first.body is not second.body or first.scope.qualified_name not in ("", "main"):
        return False
    is_lambda = isinstance(first.scope, Function) and not first.scope.name
    return not (is_lambda or first.block.is_deferred or second.block.is_deferred)


def is_exact(fact, calls):
    """A declaration has no place in the graph, and a class's free name may be any value."""
    if calls[fact[1]].body.is_declaration:
        return False
    if fact[0] == "skips":
        return calls[fact[1]].body is calls[fact[2]].body
    return fact[0] != "sees" or fact[2] != OUTER


@pytest.mark.parametrize("form", FORMS)
def test_all_that_really_happens_is_allowed(form):
    for seed in range(PROGRAMS):
        text = Writer(seed, form).program()
        calls, runner = numbered_calls(text), Runner(text)
        for chance_of_raising in (0, 0.03, 0.1, 0.25):
            for _ in range(50):
                runner.run(chance_of_raising)
        denied = runner.facts(calls.keys()) - facts_allowed(calls)
        assert not [fact for fact in denied if is_answered(fact, calls)], text


@pytest.mark.parametrize("form", FORMS)
def test_without_exceptions_all_that_is_allowed_really_happens(form):
    for seed in range(PROGRAMS):
        text = PlainWriter(seed, form).program()
        calls, runner = numbered_calls(text), Runner(text)
        unseen = {fact for fact in facts_allowed(calls) if is_exact(fact, calls)}
        for doubling in range(4, 20):
            for _ in range(2**doubling):
                runner.run(chance_of_raising=0)
            unseen -= runner.facts(calls.keys())
            if not unseen:
                break
        assert not unseen, text
