"""The places at which control takes one of two ways: a test, or code whose failure is handled."""

from __future__ import annotations

from typing import NamedTuple

from execlint import ir
from execlint.flow.exceptions import sides
from execlint.flow.questions import Flow
from execlint.ir import Block, Instruction, is_operator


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
        if is_operator(instruction, "catch"):
            found += _failure(instruction, instruction)
        elif isinstance(instruction, ir.Assume):
            test = instruction.test
            if is_operator(test, "suppresses"):
                manager = flow.names(test.operands[0])
                if instruction.outcome and "contextlib.suppress()" in manager:
                    found += _failure(instruction, test)
            elif not is_operator(test, "isinstance", "has next") and (blocks := sides(test)):
                found.append(Fork(instruction, blocks[1] if instruction.outcome else blocks[0]))
    return found


def _failure(taken: Instruction, handling: Instruction) -> list[Fork]:
    """Return the fork of the instruction that a handler starts with, if anything can raise."""
    blocks, own = handling.body.blocks, handling.block
    # Inside another `try`, the handler's first block is an empty one.
    handler = own.predecessors[0] if own.handler and own.predecessors else own
    covered = [block.index for block in blocks[: handler.index] if block.handler is handler]
    if not covered:
        return []
    tried = blocks[covered[0] : covered[-1] + 1]
    return [Fork(taken, tried[0], tuple(value for block in tried for value in block.instructions))]


def comes_to(block: Block, other: Block) -> bool:
    """Return whether control gets to a block in the same round of every loop round both."""
    return block.leads_to(other) or (block.reaches(other) and not other.reaches(block))
