"""XEC204: an emptied or curated `__builtins__`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards import shapes
from execlint.checks.guards.comparisons import compared_sides
from execlint.checks.guards.escape_routes import BUILTINS, IMPORT_STATEMENT
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.reads import same_values
from execlint.checks.guards.stand_ins import functions_at, is_switched_off, stand_in
from execlint.checks.guards.word_lists import words_in
from execlint.flow.calls import Given
from execlint.flow.paths import EACH, Item, Path
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.ir import Instruction

Entry = tuple[ir.Spot, Instruction]
"""Where the key is written, and the value that it is given."""

_KEY = "__builtins__"


def namespace_guards(flow: Flow, exposure: Exposure) -> Iterator[Guard]:
    for namespace, path in globals_of(exposure):
        for entry, value in dict(_entries(flow, namespace, path)).items():
            stand_ins = [
                stand_in(flow, function, name)
                for name in ("getattr", "__import__")
                for function in functions_at(flow, value, (Item(name),))
                if shapes.raises(flow, function)
            ]
            if stand_ins or not _is_whole(flow, value):
                yield _reduced(flow, entry, value, stand_ins)
                yield from stand_ins


def globals_of(exposure: Exposure) -> list[Given]:
    sink = exposure.sink
    return sink.site.argument(1, "globals") if sink.site and sink.model.is_builtin else []


def _entries(flow: Flow, namespace: Instruction, path: Path) -> Iterator[Entry]:
    """Of several entries with one value, the assignment stands for them all."""
    by_value: dict[frozenset[Instruction], Entry] = {}
    values = [] if path else [store.value for store in _assignments(flow, namespace)]
    for end in _ends_of_entry(flow, namespace, (*path, Item(_KEY))):
        whole = (step.value for step in reversed([*end.trail()]) if not step.path)
        values += islice((value for value in whole if _is_entry(flow, value)), 1)
    # One namespace may take its entry from another, which then stands for both.
    reads = (value for value in values if isinstance(value, ir.GetItem))
    copies = [read for read in reads if flow.key(read.key) == _KEY]
    for value in [entry for entry in values if entry not in copies] or copies:
        by_value.setdefault(
            frozenset(flow.values(value) or [value]), (ir.spot(value).parent, value)
        )
    yield from by_value.values()


def _assignments(flow: Flow, namespace: Instruction) -> Iterator[ir.SetItem]:
    if not namespace.scope.file.mentions(_KEY):
        return
    for store in (user for read in same_values(flow, namespace) for user in read.users):
        if not isinstance(store, ir.SetItem) or ir.is_unbound(store.value):
            continue
        if flow.key(store.key) == _KEY and store.may_precede(namespace):
            yield store


def _ends_of_entry(flow: Flow, namespace: Instruction, path: Path) -> list[Step]:
    """Nothing is looked for unless some file of the package spells the key."""
    is_spelt = namespace.scope.file.mentions(_KEY) or flow.project.mentioning(
        namespace.path, _KEY, 1
    )
    return flow.far_ends(namespace, path) if is_spelt else []


def _is_entry(flow: Flow, value: Instruction) -> bool:
    """Return whether a value is written down as that of `__builtins__`."""
    for user in value.users:
        if isinstance(user, ir.Build):
            keys = [entry.key for entry in user.entries if entry.value is value]
        elif isinstance(user, ir.SetItem):
            keys = [user.key] if user.value is value else []
        elif isinstance(user, ir.Call) and value in user.operands[1:]:
            if user.keyword(_KEY) is value:
                return True
            keys = [*user.positional[:-1]] if user.operands[-1] is value else []
        else:
            return isinstance(user, ir.Store | ir.SetAttribute) and user.name == _KEY
        if any(flow.key(key) == _KEY for key in keys):
            return True
    return False


def _is_whole(flow: Flow, value: Instruction) -> bool:
    """Return whether it is the real builtins, or a copy with nothing taken out."""
    steps = _ways_of_keys(flow, value)
    if _filters(steps) or _keys_taken_out(flow, steps):
        return False
    return any(_is_real(flow, step) for step in steps)


def _ways_of_keys(flow: Flow, table: Instruction) -> list[Instruction]:
    """Return the places that a table's keys pass on their way into it."""
    steps = (step for end in flow.ends(table, (EACH,)) for step in end.trail())
    return list(dict.fromkeys(step.value for step in steps))


def _filters(steps: list[Instruction]) -> list[ir.Assume]:
    tables = (step for step in steps if isinstance(step, ir.Build) and step.kind == "dict")
    return [
        condition
        for table in tables
        if table.is_comprehension
        for condition in shapes.conditions_in(table)
        if condition.block.successors[0].index > condition.block.index
    ]


def _is_real(flow: Flow, value: Instruction) -> bool:
    is_listing = isinstance(value, ir.Call) and value.called_name == "dir" and value.arguments
    listed = value.operands[1] if is_listing else value
    return ir.dotted(listed) == _KEY or flow.is_one_of(listed, *guard_list("real-builtins"))


def _keys_taken_out(flow: Flow, steps: list[Instruction]) -> list[Instruction]:
    """Return the keys that are deleted from a table on its way, or disabled in it."""
    keys = []
    variables = (step for step in steps if isinstance(step, ir.Load))
    reads = dict.fromkeys(read for variable in variables for read in same_values(flow, variable))
    for user in (user for read in reads for user in read.users):
        if isinstance(user, ir.SetItem) and user.holder in reads:
            is_gone = ir.is_unbound(user.value) or is_switched_off(flow, user.value)
            if is_gone or ir.key_of(user.key) == "open":
                keys.append(user.key)
        elif user.name == "pop" and (call := ir.call_of(user)):
            keys += call.positional[:1]
    return keys


def _reduced(flow: Flow, entry: ir.Spot, value: Instruction, stand_ins: list[Guard]) -> Guard:
    made, offered = flow.values(value), flow.strings(value, (EACH,))
    is_empty = not offered and all(
        isinstance(source, ir.Constant) or shapes.literal_truth(source) is False for source in made
    )
    withheld = _withheld(flow, value, offered).union(*(guard.blocks for guard in stand_ins))
    how = "emptied" if is_empty and made else "cut down to a list"
    message = f"__builtins__ is {how}, but every object still leads back to the real ones"
    blocks = withheld | IMPORT_STATEMENT if "__import__" in withheld else withheld
    return Guard("XEC204", entry, message, blocks)


def _withheld(flow: Flow, table: Instruction, offered: list[str]) -> frozenset[str]:
    steps = _ways_of_keys(flow, table)
    is_one_of, known = flow.is_one_of, guard_list("reduced-builtins")
    removed = {word for key in _keys_taken_out(flow, steps) for word in words_in(flow, key)}
    for condition in _filters(steps):
        if compared := compared_sides(condition.test):
            words, is_kept = words_in(flow, compared[1]), compared[2] == condition.outcome
            removed.update(BUILTINS.difference(words) if is_kept and words else words)
    # A table that cannot be read may hold anything.
    is_read = all(
        not end.path
        or isinstance(end.value, ir.Constant)
        or any(is_one_of(step.value, *known, "types.ModuleType()") for step in end.trail())
        for end in flow.ends(table, (EACH,))
    )
    for name in BUILTINS.intersection(offered):
        values = flow.values(table, (Item(name),))
        if values and all(is_switched_off(flow, offer) for offer in values):
            removed.add(name)
    return BUILTINS & removed | (BUILTINS.difference(offered) if is_read else frozenset())
