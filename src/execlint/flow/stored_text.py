"""Text that the project puts into a database or another store, and later reads back by name."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.flow.calls import Result
from execlint.flow.opaque import receiving_object
from execlint.flow.paths import INSTANCE, Field, Item
from execlint.flow.questions import Flow
from execlint.flow.steps import NEEDS_WRITES, Mark, Step
from execlint.flow.written_files import spelt_alike
from execlint.ir import Class, Instruction


def stored_fields(flow: Flow, step: Step) -> Iterator[Step]:
    """Yield, for a row that is fetched by a class of the project's, what goes in that column."""
    calls = [n for n, selector in enumerate(step.path) if isinstance(selector, Result)]
    rest = step.path[calls[-1] + 1 :] if calls else step.path
    path = next((rest[n:] for n, selector in enumerate(rest) if isinstance(selector, Field)), None)
    value: Instruction = step.value
    while path and isinstance(value, ir.Call | ir.GetAttribute):
        named = value.positional[:1] if isinstance(value, ir.Call) else [value.holder]
        for found in (found for one in named for found in flow.types(one)):
            if isinstance(found, Class):
                yield step.within(None, found.define, (INSTANCE, *path), Mark.GUESS)
        value = value.operands[0]


def stored_items(flow: Flow, step: Step) -> Iterator[Step]:
    """Yield, for a value that is fetched from a store by a literal key, what is put there."""
    call, path = step.value, step.path
    if not isinstance(call, ir.Call):
        return
    stores: list[Instruction] = [call]
    if holder := receiving_object(flow, call, is_method=False):
        stores, path = flow.values(holder), (Item(flow.key(call.argument(0))), *path)
    if not path or not isinstance(path[0], Item) or not isinstance(path[0].key, str):
        return
    for store in (one for one in stores if isinstance(one, ir.Call)):
        for same in (store, *spelt_alike(flow, store, store.scope.module)):
            yield step.within(None, same, path, Mark.OPAQUE | Mark.GUESS).being(NEEDS_WRITES)
