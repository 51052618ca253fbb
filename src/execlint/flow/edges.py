"""The one table of how an instruction moves values. Searches read it backwards and forwards."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, assert_never

from execlint import ir
from execlint.flow.paths import (
    EACH,
    KEY,
    RETURNED,
    Cell,
    Field,
    Item,
    Path,
    Slot,
    picks,
    unplaced,
)
from execlint.ir import Instruction

_JOIN_CONTAINERS = ("+", "*", "|", "^", "&", "-")


class Move(NamedTuple):
    """The part `read` of `source` becomes the part `stored` of `target`."""

    source: Instruction
    read: Path
    target: Instruction
    stored: Path
    is_copy: bool = False
    """It moves each part of that to the same part, and not the whole."""
    shifts: bool = False
    """The items of a sequence may change their places."""
    marks: int = 0

    def backwards(self, wanted: Path) -> Path | None:
        """Return the part of the source that gives a part of the target, or None if none does."""
        for position, stored in enumerate(self.stored):
            if position == len(wanted):
                # A whole pair is wanted, which has this for a part.
                return self.read if position else None
            if not picks(wanted[position], stored):
                return None
        return self._carried(self.read, wanted[len(self.stored) :])

    def forwards(self, place: Path) -> Path | None:
        """Return where in the target something is, that was at a place in the source."""
        if len(place) < len(self.read) or not all(map(picks, self.read, place)):
            return None
        return self._carried(self.stored, place[len(self.read) :])

    def _carried(self, start: Path, rest: Path) -> Path | None:
        if self.is_copy and not rest:
            return None
        return start + (unplaced(rest) if self.shifts else rest)


def moves(instruction: Instruction) -> list[Move]:
    """Return how an instruction moves values unchanged within its body.

    What crosses bodies is linked by name elsewhere: variables, parameters, calls and imports.
    """
    match ir.kind_of(instruction):
        case ir.Store(value=value):
            return [Move(value, (), instruction, ())]
        case ir.Phi(incoming=incoming):
            return [Move(value, (), instruction, ()) for _, value in incoming]
        case ir.GetAttribute(holder=holder, name="__dict__" | "__call__"):
            return [Move(holder, (), instruction, ())]
        case ir.GetAttribute(holder=holder, name=name):
            return [Move(holder, (Field(name),), instruction, ())]
        case ir.SetAttribute(holder=holder, name="__dict__", value=value):
            return [Move(value, (), holder, (), is_copy=True)]
        case ir.SetAttribute(holder=holder, name=name, value=value):
            return [Move(value, (), holder, (Field(name),))]
        case ir.GetItem(holder=holder, key=key) if ir.is_slice(key):
            return [Move(holder, (), instruction, (), is_copy=True, shifts=True)]
        case ir.GetItem(holder=holder, key=key):
            return [Move(holder, (Item(ir.key_of(key)),), instruction, ())]
        case ir.SetItem(holder=holder, key=key, value=value):
            return _item_store(holder, key, value)
        case ir.Iterate(source=source, position=position):
            return [Move(source, (Slot(position),), instruction, ())]
        case ir.Build() as build:
            return list(_entries(build))
        case ir.Operator() as operator:
            return _operands(operator)
        case ir.Exit(kind="yield from", value=Instruction() as generator):
            return [Move(generator, (RETURNED,), instruction, ())]
        case ir.Load() | ir.Parameter() | ir.Call() | ir.Import() | ir.Define() | ir.Exit():
            return []
        case ir.Constant() | ir.Format() | ir.Assume() | ir.Opaque():
            return []
        case other:
            assert_never(other)


def moves_by_source(user: Instruction) -> dict[Instruction, list[Move]]:
    """Return the moves of an instruction, by the value that each takes."""
    found: dict[Instruction, list[Move]] = {}
    for move in moves(user):
        found.setdefault(move.source, []).append(move)
    return found


def _item_store(holder: Instruction, key: Instruction, value: Instruction) -> list[Move]:
    if ir.is_slice(key):
        return [Move(value, (EACH,), holder, (EACH,))]
    picked = ir.key_of(key)
    place = Item(picked) if isinstance(picked, str) else Cell(picked)
    return [Move(value, (), holder, (place,)), Move(key, (), holder, (KEY,))]


def _entries(build: ir.Build) -> Iterator[Move]:
    is_placed = build.kind in ("list", "tuple") and not build.is_comprehension
    for position, (value, key, is_spread) in enumerate(build.entries):
        is_placed &= not is_spread
        if key:
            yield Move(key, (), build, (KEY,))
            yield Move(value, (), build, (Item(ir.key_of(key)),))
        elif not is_spread:
            yield Move(value, (), build, (Slot(position if is_placed else None),))
        elif build.kind == "dict":
            yield Move(value, (), build, (), is_copy=True)
        else:
            yield Move(value, (EACH,), build, (EACH,))


def _operands(operator: ir.Operator) -> list[Move]:
    if operator.symbol in ("await", "enter"):
        return [Move(operator.inputs[0], (), operator, ())]
    if operator.symbol not in _JOIN_CONTAINERS or len(operator.inputs) != 2:
        return []
    left, right = operator.inputs
    only_removes = operator.symbol in ("&", "-")
    added = [] if only_removes else [right]
    found = [Move(side, (), operator, (), is_copy=True, shifts=True) for side in (left, *added)]
    if operator.is_in_place:
        found += [Move(side, (), left, (), is_copy=True, shifts=True) for side in added]
    if operator.is_in_place and operator.symbol == "|" and getattr(right, "kind", "dict") != "dict":
        # A mapping also takes pairs.
        found += [
            Move(right, (EACH, Slot(1)), target, (Item(None),)) for target in (left, operator)
        ]
    return found


def shifts_items(instruction: Instruction) -> bool:
    """Return whether it is a `del x[i]` or an `x[a:b] = ...`, which moves a sequence's items."""
    if not isinstance(instruction, ir.SetItem):
        return False
    return ir.is_slice(instruction.key) or ir.is_unbound(instruction.value)
