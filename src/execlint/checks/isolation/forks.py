"""The places at which control takes one of two ways: a test, or code whose failure is handled."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from execlint import ir
from execlint.flow.questions import Flow
from execlint.ir import Block, Instruction


class Fork(NamedTuple):
    taken: Instruction
    """Starts one way: an `Assume`, or the instruction that catches or suppresses an exception."""
    other: Block
    """Starts the other way."""
    tried: tuple[Instruction, ...] = ()
    """The code whose exception is handled."""

    @property
    def test(self) -> Instruction | None:
        is_test = isinstance(self.taken, ir.Assume) and not self.tried
        return self.taken.operands[0] if is_test else None


def forks(flow: Flow, body: ir.Body) -> list[Fork]:
    """Return those of a body, in the order of the source. A test makes one for each outcome."""
    return flow.remembered(_forks, body)


def _forks(flow: Flow, body: ir.Body) -> list[Fork]:
    found = []
    for instruction in body.instructions:
        if _symbol(instruction) == "catch":
            found += _failure(instruction, instruction)
        elif isinstance(instruction, ir.Assume):
            test = instruction.test
            if _symbol(test) == "suppresses":
                manager = flow.names(test.operands[0])
                if instruction.outcome and "contextlib.suppress()" in manager:
                    found += _failure(instruction, test)
            elif _symbol(test) not in ("isinstance", "has next") and (
                other := _opposite(instruction)
            ):
                found.append(Fork(instruction, other))
    return found


def _failure(taken: Instruction, handling: Instruction) -> list[Fork]:
    """Return the fork of the instruction that a handler starts with, if anything can raise."""
    blocks, own = handling.body.blocks, handling.block
    # Inside another `try`, the handler's first block is an empty one.
    handler = own.predecessors[0] if own.handler and own.predecessors else own
    covered = [block.index for block in blocks[: handler.index] if block.handler is handler]
    if not covered:
        return []
    tried = (one for block in blocks[covered[0] : covered[-1] + 1] for one in block.instructions)
    return [Fork(taken, blocks[covered[0]], tuple(tried))]


def _symbol(value: Instruction) -> str:
    return value.symbol if isinstance(value, ir.Operator) else ""


def _opposite(assume: ir.Assume) -> Block | None:
    """Return the block that the other outcome of a test starts."""
    others = (one for one in assume.test.users if isinstance(one, ir.Assume) and one is not assume)
    return next((one.block for one in others if one.outcome is not assume.outcome), None)


def comes_to(block: Block, other: Block) -> bool:
    """Return whether control gets to a block in the same round of every loop round both."""
    return block.leads_to(other) or (block.reaches(other) and not other.reaches(block))


def conditions(place: Instruction) -> Iterator[ir.Assume]:
    """Yield the outcomes of tests that every path to a place has had, the nearest first."""
    for block in reversed(place.body.blocks[: place.block.index + 1]):
        first = block.instructions[0] if block.instructions else None
        if isinstance(first, ir.Assume) and first.dominates(place):
            yield first


def expression(value: Instruction) -> list[Instruction]:
    """Return a value and all that it is computed from in its statement."""
    found = [value]
    for part in found:
        if not isinstance(part, ir.Load):
            found += part.operands
    return found


def compared(test: Instruction, outcome: bool) -> tuple[Instruction, Instruction | None, bool]:
    """Return what a test asks about, what that is compared with, and whether the two agree."""
    if isinstance(test, ir.Operator) and test.symbol in ("==", "is", "in"):
        return test.inputs[0], test.inputs[1], outcome
    if isinstance(test, ir.Operator) and test.symbol in ("!=", "is not", "not in"):
        return test.inputs[0], test.inputs[1], not outcome
    return test, None, outcome
