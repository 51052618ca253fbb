"""Whether an attribute, an item or a global still holds what it held at an earlier instruction."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from execlint import ir
from execlint.flow.objects import Instance
from execlint.flow.types import Types
from execlint.ir import Instruction

_HARMLESS_CALLS = ("print", "len", "isinstance")
_RUN_OTHER_CODE = ("await", "enter", "suppresses")
_FARTHEST_STORE = 200
"""Instructions between a store and a read that it is sure to reach."""


class Location(NamedTuple):
    """Memory that other code can write to. Equal ones are the same memory."""

    holder: Hashable
    key: Hashable


def identity(value: Instruction) -> Instruction | Location:
    """Return what a read reads: an SSA value, which never changes, or else a location."""
    if isinstance(value, ir.GetAttribute | ir.SetAttribute):
        return Location(identity(value.holder), f".{value.name}")
    if isinstance(value, ir.GetItem | ir.SetItem):
        key = ir.key_of(value.key)
        return Location(identity(value.holder), identity(value.key) if key is None else (key,))
    if isinstance(value, ir.Load) and (not value.definition or value.is_shared):
        return Location(value.owner, value.variable)
    return ir.source_of(value)


def may_change(types: Types, instruction: Instruction, location: Location) -> bool:
    """Return whether an instruction may write to a location, or to one that leads to it."""
    if isinstance(instruction, ir.Call):
        is_harmless = instruction.called_name in _HARMLESS_CALLS
        return not (is_harmless and types.builtin_name(instruction.callee))
    if isinstance(instruction, ir.Operator):
        return instruction.is_in_place or instruction.symbol in _RUN_OTHER_CODE
    if isinstance(instruction, ir.Store):
        return _involves(location, instruction.variable)
    if isinstance(instruction, ir.SetAttribute):
        return _involves(location, f".{instruction.name}") or _involves(location, instruction.name)
    return isinstance(instruction, ir.SetItem | ir.Exit | ir.Opaque | ir.Import)


def _involves(location: Hashable, key: str) -> bool:
    if not isinstance(location, Location):
        return False
    return location.key == key or _involves(location.holder, key) or _involves(location.key, key)


def last_store(types: Types, read: ir.GetAttribute | ir.GetItem) -> Instruction | None:
    """Return the store that a read is sure to see, since it is made just before."""
    if not read.body.has_stores_into_objects or read.block.is_deferred:
        return None
    location = identity(read)
    assert isinstance(location, Location)
    block, count = read.block, 0
    while count < _FARTHEST_STORE:
        for earlier in reversed(block.instructions):
            if earlier.index >= read.index:
                continue
            if isinstance(earlier, ir.SetAttribute | ir.SetItem) and identity(earlier) == location:
                return earlier if _is_read_back(types, earlier) else None
            if may_change(types, earlier, location):
                return None
        if len(block.predecessors) != 1 or block.predecessors[0].index > block.index:
            return None
        count += len(block.instructions) + 1
        block = block.predecessors[0]
        # An exception edge skips instructions that may have run in part.
        if any(successor.handler for successor in block.successors) and not read.block.handler:
            return None
    return None


def memo_stores(read: Instruction) -> list[ir.SetItem]:
    """Return where a function fills the entry that it reads, if the table is only its own memo.

    What it finds there is then what it would work out from the same arguments.
    """
    if isinstance(read, ir.GetItem):
        table, key = read.holder, read.key
    elif isinstance(read, ir.Call) and read.called_name == "get" and read.receiver:
        table, key = read.receiver, read.operands[min(1, len(read.arguments))]
    else:
        return []
    function = read.scope
    is_kept = isinstance(function, ir.Function) and isinstance(identity(table), Location)
    if not is_kept or not table.name or not read.body.has_stores_into_objects:
        return []
    # Outside the function, the table may only be made.
    offsets = function.file.all_offsets(table.name)
    if sum(not function.start <= offset < function.end for offset in offsets) > 1:
        return []
    users = (user for mention in read.body.named(table.name) for user in mention.users)
    stores = [user for user in users if isinstance(user, ir.SetItem)]
    entry = Location(identity(table), identity(key))
    is_worked_out = all(
        identity(store) == entry and not isinstance(ir.source_of(store.value), ir.Parameter)
        for store in stores
    )
    return stores if is_worked_out else []


def is_read_at_once(types: Types, load: ir.Load) -> bool:
    """Return whether no other module can run between a script's assignment and this use of it."""
    store, script = load.definition, load.owner
    if load.variable != load.name:
        return True
    if not isinstance(store, ir.Store) or store.block is not load.block:
        return False
    assert isinstance(script, ir.Namespace)
    if load.index - store.index > _FARTHEST_STORE or script.has_between(store, load, "import"):
        return False
    location = Location(script, load.variable)
    between = load.body.instructions[store.index + 1 : load.index]
    return not any(may_change(types, instruction, location) for instruction in between)


def _is_read_back(types: Types, store: ir.SetAttribute | ir.SetItem) -> bool:
    """A deleted item's place is taken by the next, and a class can intercept a store."""
    if ir.is_unbound(store.value):
        return isinstance(store, ir.SetItem) and isinstance(ir.key_of(store.key), str)
    hooks = (store.name or "__setitem__", "__setattr__")
    classes = [found.of for found in types.of(store.holder) if isinstance(found, Instance)]
    return not any(types.classes.method(cls, hook) for cls in classes for hook in hooks)
