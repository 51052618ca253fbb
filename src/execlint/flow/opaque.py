"""Guesses at what comes out of a value that cannot be seen into: the text that went into it.

Such a value has already ended any proof, so these edges only rank.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow.backward import through_callee
from execlint.flow.calls import Result, has_call, is_method_call
from execlint.flow.limits import LIMITS
from execlint.flow.objects import External, Instance, is_vague
from execlint.flow.paths import ALL, INSTANCE, Field, Selector
from execlint.flow.questions import Flow
from execlint.flow.steps import FLOWING, LIMIT, NEEDS_WRITES, Mark, Step
from execlint.ir import Class, Instruction


def given_to_methods(step: Step) -> list[Step]:
    """Return the arguments of the methods that are called on a text, which can put them into it."""
    sites = (selector.site for selector in step.path if isinstance(selector, Result))
    return [step.given(site, one, (), Mark.OPAQUE) for site in sites for one in site.everything()]


def operands(step: Step, operator: ir.Operator) -> list[Step]:
    """Return what a special method is given."""
    return [step.to(operand, (), Mark.OPAQUE) for operand in operator.inputs]


def through_method(flow: Flow, step: Step) -> list[Step]:
    """Return the step from a method's result to its object, which may yet be the project's."""
    call = step.value
    if not isinstance(call, ir.Call) or isinstance(call.callee, ir.Load):
        return []
    is_method = not call.arguments or hasattr(str, call.called_name)
    if call.receiver and not receiving_object(flow, call, is_method):
        return []
    is_known = call.receiver is not None and not all(map(is_vague, flow.types(call.callee)))
    if len(step.path) <= LIMITS.nesting and not has_call(step.path if is_known else step.path[2:]):
        return [through_callee(step, call)]
    whole = through_callee(step.to(call, (), Mark.OPAQUE), call)
    # The wanted part is given up, and nothing is proved of it unless a library's method makes it.
    return [whole] if is_known else [whole, step.being(LIMIT)]


def inputs(flow: Flow, lost: Step) -> Iterator[Step]:
    """Yield what went into a value that cannot be seen into. It is taken to come out."""
    step = lost.being(FLOWING)
    value, path = step.value, step.path[1:] if step.path[:1] == (INSTANCE,) else step.path
    first, is_called = path[0] if path else None, is_method_call(path)
    yield from _in_classes(flow, step)
    if isinstance(value, ir.Call) and (
        not lost.is_lost or Class in map(type, flow.types(value.callee))
    ):
        yield from _arguments(step, value, None if is_called else first)
    if isinstance(value, ir.Opaque):
        yield from (step.to(operand, (), Mark.OPAQUE) for operand in value.inputs)
    is_taken = is_called and spelling("transforms").match(str(path[0].key))
    called = path[1] if is_taken or (is_called and isinstance(value, ir.Define)) else first
    # What an unknown factory is given is not what the methods of its product return.
    if isinstance(called, Result) and not (called is first and has_call(path[1:])):
        site = called.site
        given = site.everything() if is_taken else [*site.positional, *site.rest]
        yield from (step.given(site, one, (), Mark.OPAQUE) for one in given)
    is_object = isinstance(value, ir.Call) or (not is_called and isinstance(value, ir.Parameter))
    if (
        first
        and is_object
        and not isinstance(first, Result)
        and not step.marks & (Mark.OPAQUE | Mark.GUESS)
    ):
        marks = Mark.OPAQUE if isinstance(value, ir.Call) else 0
        yield step.to(value, (ALL,) if is_called else path, marks).being(NEEDS_WRITES)


def _arguments(step: Step, call: ir.Call, part: Selector | None) -> list[Step]:
    if isinstance(part, Field) and (given := call.keyword(part.name)):
        return [step.to(given, step.path[1:], Mark.OPAQUE)]
    is_object = call.called_name[:1].isupper() and not isinstance(part, Field)
    return [
        step.to(value, (), Mark.OPAQUE)
        for value, keyword, _ in call.arguments
        if not keyword or (is_object and not spelling("connection").search(keyword))
    ]


def _in_classes(flow: Flow, step: Step) -> list[Step]:
    """Return the steps into an unseen object's stated class, or those with its rare method."""
    members = (n for n, selector in enumerate(step.path) if isinstance(selector, Field | Result))
    depth = next(members, None)
    if depth is None or not isinstance(step.value, ir.Parameter | ir.Call):
        return []
    found, path = flow.types(step.value, step.path[:depth]), step.path[depth:]
    if stated := [one.of for one in found if isinstance(one, Instance) and not one.is_exact]:
        return [step.within(None, cls.define, (INSTANCE, *path)) for cls in stated]
    name = str(path[0].key)
    is_weak = name.endswith("*") or step.marks & (Mark.GUESS | Mark.OPAQUE)
    if is_weak or not is_method_call(path) or not all(map(is_vague, found)):
        return []
    definers = flow.places.guessed_definers(step.value.scope, name)
    return [step.within(None, cls.define, (INSTANCE, *path), Mark.GUESS) for cls in definers]


def receiving_object(flow: Flow, call: ir.Call, is_method: bool) -> Instruction | None:
    """Return the receiver of a method, but not the module of a function.

    What is imported from a library could be either, and `is_method` decides.
    """
    holder = call.receiver
    found = flow.types(holder)
    names = [one.name.split(".") if isinstance(one, External) else [""] for one in found]
    is_imported = bool(names) and all(part.isidentifier() for name in names for part in name)
    if not is_imported or (is_method and not all(map(_is_module, names))):
        return holder
    sources = (model for model in flow.models.sources if model.via == "value")
    return holder if flow.model(sources, holder) else None


def _is_module(name: list[str]) -> bool:
    return len(name) == 1 or (name[0] in sys.stdlib_module_names and name[0] != "builtins")
