"""Adds instructions and blocks to a body, and keeps track of where a jump or an exception goes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import libcst as cst

from execlint.ir.bodies import Block, Body, Instruction
from execlint.ir.instructions import Assume, Constant, Phi, SetAttribute, SetItem, Store

I = TypeVar("I", bound=Instruction)  # noqa: E741
_CANNOT_RAISE = {Constant, Phi, Store, Assume}


@dataclass
class Finally:
    """A `finally` clause. It is lowered once, and goes on to wherever control was bound."""

    entry: Block
    jumps: list[tuple[Block, int]] = field(default_factory=list)
    """Each target, with the number of `finally` clauses round it."""


class Builder:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.handler: Block | None = None
        self.finallys: list[Finally] = []
        self.is_deferred = False
        self._has_stored = False
        entry = self.new_block()
        entry.is_reachable = True
        self.enter(entry)

    def new_block(self) -> Block:
        return Block(self.body)

    def enter(self, block: Block) -> None:
        """Go on in a block. All the edges to it, other than a loop's back edge, must be there."""
        block.index, block.is_deferred = len(self.body.blocks), self.is_deferred
        self.body.blocks.append(block)
        self.block, self._has_stored = block, False

    def link(self, target: Block) -> None:
        """Add an edge from the end of the current block, unless control cannot get there."""
        if self.block.is_reachable and target not in self.block.successors:
            self.block.successors.append(target)
            target.predecessors.append(self.block)
            target.is_reachable = True

    def continue_in(self, block: Block) -> None:
        self.link(block)
        self.enter(block)

    def stop(self) -> None:
        """End the current path. What is emitted next is dead code."""
        self.enter(self.new_block())

    def emit(self, instruction: I, node: cst.CSTNode) -> I:
        kind = type(instruction)
        if kind is Store:
            self._has_stored = True
        elif self.handler and kind not in _CANNOT_RAISE:
            self.may_raise()
        if kind is SetAttribute or kind is SetItem:
            self.body.has_stores_into_objects = True
        instructions = self.body.instructions
        instruction.place(self.block, len(instructions), node)
        instructions.append(instruction)
        self.block.instructions.append(instruction)
        return instruction

    def may_raise(self) -> None:
        """Let the handler see the variables as they are now."""
        if self.handler and (self._has_stored or self.block.handler is not self.handler):
            self.link(self.handler)
            self.continue_in(self.new_block())
            self.block.handler = self.handler

    def throw(self) -> None:
        """End the current path with an exception."""
        if self.handler:
            self.link(self.handler)
        self.stop()

    @contextmanager
    def handled_by(self, handler: Block) -> Iterator[None]:
        outer, self.handler = self.handler, handler
        yield
        self.handler = outer

    def jump(self, target: Block, finallys_round_target: int) -> None:
        """Add the edge of a `break`, `continue` or `return`, by way of any `finally` clause."""
        if len(self.finallys) == finallys_round_target:
            self.link(target)
        elif self.block.is_reachable:
            self.finallys[-1].jumps.append((target, finallys_round_target))
            self.link(self.finallys[-1].entry)

    def fork(self, test: Instruction, if_true: Block, if_false: Block) -> None:
        """End the current block with a choice by the truth of a value."""
        self.may_raise()
        chooser = self.block
        for outcome, target in ((True, if_true), (False, if_false)):
            if isinstance(test, Constant) and bool(test.value) is not outcome:
                continue
            self.block = chooser
            self.continue_in(self.new_block())
            self.emit(Assume(test, outcome), test.node)
            self.link(target)

    def require(self, test: Instruction, otherwise: Block, outcome: bool = True) -> None:
        """Go on where a test has an outcome."""
        following = self.new_block()
        if outcome:
            self.fork(test, following, otherwise)
        else:
            self.fork(test, otherwise, following)
        self.enter(following)
