"""Gives each load of a body's own variables the definition that reaches it, adding phis."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from execlint.ir.bodies import Block, Body, Instruction
from execlint.ir.instructions import Load, Phi


class Definition(NamedTuple):
    variable: str
    block: Block
    since: int
    """It reaches the instructions of its block from this one on."""
    value: Instruction


class ReachingDefinitions:
    def __init__(self, body: Body, definitions: Iterable[Definition], unbound: Instruction) -> None:
        self._body, self._unbound = body, unbound
        self._in_block: dict[tuple[str, Block], list[Definition]] = defaultdict(list)
        for definition in sorted(definitions, key=lambda one: one.since):
            self._in_block[definition.variable, definition.block].append(definition)
        self._at_entry: dict[tuple[str, Block], Instruction] = {}
        self._phis: list[Phi] = []
        self._unfilled: list[Phi] = []
        self._replaced: dict[Instruction, Instruction] = {}

    def connect(self, loads: list[Load]) -> None:
        """Set the `definition` of each load, and put the phis that those need into the body."""
        found = [self._before(load.variable, load.block, load.index) for load in loads]
        while self._unfilled:
            phi = self._unfilled.pop()
            for block in phi.block.predecessors:
                phi.incoming.append((block, self._before(phi.variable, block, None)))
        self._replace_trivial_phis()
        for load, definition in zip(loads, found, strict=True):
            load.definition = self._final(definition)
        for phi in self._phis:
            phi.incoming = [(block, self._final(value)) for block, value in phi.incoming]
            phi.block.instructions.insert(0, phi)
            self._body.instructions.append(phi)

    def _before(self, variable: str, block: Block, index: int | None) -> Instruction:
        """Return the definition that reaches an instruction, or else the end of a block."""
        passed = []
        while True:
            key = (variable, block)
            own = self._in_block.get(key, [])
            count = len(own) if index is None else bisect_left(own, index + 1, key=_since)
            if count:
                found = own[count - 1].value
                break
            if key in self._at_entry:
                found = self._at_entry[key]
                break
            passed.append(key)
            if len(block.predecessors) != 1:
                found = self._new_phi(variable, block) if block.predecessors else self._unbound
                break
            block, index = block.predecessors[0], None
        self._at_entry.update(dict.fromkeys(passed, found))
        return found

    def _new_phi(self, variable: str, block: Block) -> Phi:
        phi = Phi([], variable)
        phi.place(block, -1, self._unbound.node)
        self._phis.append(phi)
        self._unfilled.append(phi)
        return phi

    def _replace_trivial_phis(self) -> None:
        """A phi that merges only one value with itself is that value."""
        self._phis.sort(key=lambda phi: phi.block.index)
        count = -1
        while count != len(self._phis):
            count = len(self._phis)
            for phi in self._phis:
                values = {self._final(value) for _, value in phi.incoming} - {phi}
                if len(values) == 1:
                    self._replaced[phi] = values.pop()
            self._phis = [phi for phi in self._phis if phi not in self._replaced]

    def _final(self, value: Instruction) -> Instruction:
        while value in self._replaced:
            value = self._replaced[value]
        return value


def _since(definition: Definition) -> int:
    return definition.since
