"""Where an instruction or a definition stands in its file: all that a report needs of syntax."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from execlint.ir.bodies import Instruction, Scope
from execlint.syntax.module import Module
from execlint.syntax.normal_form import normal_form


class Spot(NamedTuple):
    """An expression, a statement or a definition. Equal ones are the same piece of source."""

    file: Module
    node: cst.CSTNode

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def span(self) -> tuple[int, int]:
        return self.file.span(self.node)

    @property
    def text(self) -> str:
        start, end = self.span
        return self.file.source.text[start:end]

    @property
    def is_compound(self) -> bool:
        return isinstance(self.node, cst.BaseCompoundStatement)

    @property
    def heading(self) -> tuple[int, int]:
        """Its span; but for a definition or a compound statement, the line that opens it."""
        start, end = self.span
        if not self.is_compound:
            return start, end
        if isinstance(self.node, cst.FunctionDef | cst.ClassDef):
            start = self.file.span(self.node.name)[0]
        first = self.file.code.rfind("\n", 0, start) + 1
        line = self.file.code[first:end].partition("\n")[0].rstrip()
        return first + len(line) - len(line.lstrip()), first + len(line)

    @property
    def statement(self) -> Spot:
        """The nearest statement round it, or itself. An `elif` is a statement of its own."""
        return Spot(self.file, self.file.statement_of(self.node))

    @property
    def parent(self) -> Spot:
        """What it stands in: the entry of a dictionary, an argument or an assignment, say."""
        round_it = (one for one in self.file.outwards_from(self.node) if one is not self.node)
        return Spot(self.file, next(round_it, self.node))

    def contains(self, other: Spot) -> bool:
        (start, end), (first, last) = self.span, other.span
        return self.file is other.file and start <= first and last <= end

    @property
    def qualified_name(self) -> str:
        """The dotted names of the definitions round it, itself included."""
        definitions = (cst.FunctionDef, cst.ClassDef)
        round_it = self.file.outwards_from(self.node)
        return ".".join(
            reversed([one.name.value for one in round_it if isinstance(one, definitions)])
        )

    @property
    def normal_form(self) -> str:
        """Its code, less all that a formatter changes."""
        return normal_form(self.node)


Placed = Instruction | Scope | Spot


def spot(placed: Placed) -> Spot:
    if isinstance(placed, Spot):
        return placed
    return Spot(placed.scope.file if isinstance(placed, Instruction) else placed.file, placed.node)
