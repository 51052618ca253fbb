"""A scope has bodies, a body has basic blocks, and a block has instructions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import libcst as cst

from execlint.ir.graphs import dominator_sets, reachable_sets
from execlint.syntax.module import Module


class Instruction:
    """One operation, and also the value that it gives. The kinds are in `instructions.py`."""

    __slots__ = ("block", "index", "node")
    block: Block
    index: int
    """Its place among all the instructions of its body, in the order of the source."""
    node: cst.CSTNode
    """The syntax that it came from. Only positions and rewrites look at it."""
    name: str = ""
    """The variable, attribute or imported member that it names, if it names one."""

    def place(self, block: Block, index: int, node: cst.CSTNode) -> None:
        self.block, self.index, self.node = block, index, node

    @property
    def operands(self) -> Sequence[Instruction]:
        return ()

    @property
    def users(self) -> Sequence[Instruction]:
        """The instructions of its own body that have it as an operand."""
        return self.block.body.users.get(self, ())

    @property
    def body(self) -> Body:
        return self.block.body

    @property
    def scope(self) -> Scope:
        """The function, class or module whose code it is."""
        return self.block.body.scope

    @property
    def path(self) -> str:
        return self.block.body.scope.file.path

    def dominates(self, other: Instruction) -> bool:
        """Return whether it has run to its end on every path to another in the same body."""
        if self.block is other.block:
            return self.index < other.index
        return self.block.dominates(other.block)

    def may_precede(self, other: Instruction) -> bool:
        """Return whether one run of their body can come to another instruction after this one."""
        if self.block is other.block and self.index < other.index:
            return True
        return self.block.reaches(other.block)


class Block:
    """Instructions that run one after another.

    Where they can raise into a handler, the exception edge leaves from the end of the block
    *before*, since none of them is then sure to have finished.
    """

    __slots__ = (
        *("body", "handler", "index", "instructions"),
        *("is_deferred", "is_reachable", "predecessors", "successors"),
    )

    def __init__(self, body: Body) -> None:
        self.body = body
        self.index = -1
        self.instructions: list[Instruction] = []
        self.predecessors: list[Block] = []
        self.successors: list[Block] = []
        self.handler: Block | None = None
        """Where control goes if one of its instructions raises; None if that leaves the body."""
        self.is_reachable = False
        self.is_deferred = False
        """It is part of a generator expression, which runs whenever it is asked for an item."""

    def dominates(self, other: Block) -> bool:
        """Return whether every path from the entry to another block passes through this one."""
        return self.body is other.body and bool(self.body.dominators[other.index] >> self.index & 1)

    def reaches(self, other: Block) -> bool:
        """Return whether control can go on from here to a block. To itself, that is a loop."""
        return self.body is other.body and bool(self.body.reachable[self.index] >> other.index & 1)

    def leads_to(self, other: Block) -> bool:
        """Return whether it is a block, or comes to it without starting a loop's next round."""
        return self.body is other.body and bool(self.body.ahead[self.index] >> other.index & 1)


class Body:
    """A control-flow graph in SSA form: a function, or a part of a module or class."""

    def __init__(self, scope: Scope, start: int, is_declaration: bool = False) -> None:
        self.scope, self.start = scope, start
        self.is_declaration = is_declaration
        """It is one import, definition or long table of a module or class, lowered on its own."""
        self.blocks: list[Block] = []
        """The entry comes first."""
        self.instructions: list[Instruction] = []
        self.children: list[Scope] = []
        """The functions, lambdas and classes that it defines."""
        self.has_stores_into_objects = False
        """Whether it assigns any attribute or item."""
        self.variables: set[str] = set()
        """Those of its scope that it binds."""

    @cached_property
    def has_deferred_code(self) -> bool:
        """Whether it holds a definition or a generator expression."""
        return bool(self.children) or any(block.is_deferred for block in self.blocks)

    @cached_property
    def users(self) -> dict[Instruction, list[Instruction]]:
        found: dict[Instruction, list[Instruction]] = defaultdict(list)
        for instruction in self.instructions:
            for operand in dict.fromkeys(instruction.operands):
                found[operand].append(instruction)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Instruction]]:
        found: dict[str, list[Instruction]] = defaultdict(list)
        for instruction in self.instructions:
            if instruction.name:
                found[instruction.name].append(instruction)
        return found

    def named(self, name: str) -> Sequence[Instruction]:
        """Return the instructions that name a variable, an attribute or an imported member."""
        return self._by_name.get(name, ())

    @cached_property
    def by_node(self) -> dict[cst.CSTNode, Instruction]:
        """The value of each expression, and the store to each target."""
        found = {instruction.node: instruction for instruction in self.instructions}
        # A test shares its node with the `Assume` instructions that follow it.
        for node, instruction in found.items():
            found[node] = getattr(instruction, "test", instruction)
        return found

    @cached_property
    def dominators(self) -> list[int]:
        return dominator_sets([_numbers(block.predecessors) for block in self.blocks])

    @cached_property
    def branch_sides(self) -> int:
        """The blocks that start with the outcome of a test, as the bits of a number."""
        return sum(1 << first.block.index for first in self.instructions if hasattr(first, "test"))

    @cached_property
    def reachable(self) -> list[int]:
        return reachable_sets([_numbers([*one.successors, one.handler]) for one in self.blocks])

    @cached_property
    def ahead(self) -> list[int]:
        found = [1 << block.index for block in self.blocks]
        for block in reversed(self.blocks):
            for successor in block.successors:
                if successor.index > block.index:
                    found[block.index] |= found[successor.index]
        return found


def _numbers(blocks: Iterable[Block | None]) -> list[int]:
    return [block.index for block in blocks if block]


class Scope:
    """A module, a class or a function: what owns variables. The kinds are in `scopes.py`."""

    def __init__(self, file: Module, parent: Scope | None, node: cst.CSTNode, name: str) -> None:
        self.file, self.parent, self.node, self.name = file, parent, node, name
        self.start, self.end = file.span(node)
        self.code_start = self.start
        """Where its own code starts. Its decorators, defaults and bases are its parent's."""
        self.module: Scope = parent.module if parent else self
        self.hidden: dict[str, str] = {}
        """The variables of the comprehensions round it, by the names that it reads them by."""

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def qualified_name(self) -> str:
        """The dotted names of the definitions round it, itself included."""
        return ".".join(scope.name for scope in reversed([*self.outwards()]) if scope.name)

    @cached_property
    def shared_names(self) -> set[str]:
        """The variables that may be assigned out of turn: by inner code, or by a generator."""
        return {name for _, names in self.declarations_within() for name in names}

    def declarations_within(self) -> list[tuple[int, set[str]]]:
        """Return the offset and names of each `global` in a module, or else of each `nonlocal`."""
        keyword = "nonlocal" if self.parent else "global"
        offsets = self.file.find(keyword, self.start, self.end)
        return [(offset, self.file.words_to_end_of_statement(offset)) for offset in offsets]

    def outwards(self) -> Iterator[Scope]:
        """Yield this scope, and each one round it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def own_body_at(self, offset: int) -> Body:
        """Return the one of its bodies that holds an offset, lowering it if need be."""
        raise NotImplementedError

    def owner_for_children(self, name: str) -> Scope:
        """Return the scope whose variable a definition in this one means by a free name."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path}:{self.qualified_name}>"
