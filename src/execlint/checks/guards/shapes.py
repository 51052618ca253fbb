"""Small questions about the shape of a test, a loop or a function in the IR."""

from __future__ import annotations

from typing import NamedTuple

from execlint import ir
from execlint.flow.questions import Flow
from execlint.flow.variables import merged
from execlint.ir import Block, Instruction, is_operator

VISITS = ("visit", "generic_visit")
"""The protocol of `ast.NodeVisitor`, with its `visit_Kind` methods."""


def is_eval(value: Instruction) -> bool:
    """Return whether it is a call of `eval` or `exec`."""
    return isinstance(value, ir.Call) and ir.dotted(value.callee) in ("eval", "exec")


def calls_eval(scope: ir.Scope) -> bool:
    return any(ir.calls_named(scope, word) for word in ("eval", "exec"))


def literal_truth(value: Instruction | None) -> bool | None:
    """Return what a test makes of a constant, an f-string or a display."""
    if isinstance(value, ir.Constant):
        return None if ir.is_unbound(value) else bool(value.value)
    if isinstance(value, ir.Build) and not value.is_comprehension:
        return bool(value.entries)
    return True if isinstance(value, ir.Format) else None


def is_false(value: Instruction | None) -> bool:
    return isinstance(value, ir.Constant) and value.value is False


def sources(value: Instruction) -> list[Instruction]:
    """Return the instructions of its own body that a value may be a copy of."""
    return [ir.source_of(store) for store in merged(ir.source_of(value))]


def conditions_in(comprehension: Instruction) -> list[ir.Assume]:
    """Return the outcomes of the tests that are made inside a comprehension."""
    assumed = (part for part in ir.parts_of(comprehension) if isinstance(part, ir.Assume))
    return [assume for assume in assumed if not is_operator(assume.test, "has next")]


def assumption(block: Block) -> ir.Assume | None:
    first = block.instructions[0] if block.instructions else None
    return first if isinstance(first, ir.Assume) else None


def are_exclusive(flow: Flow, first: Instruction, second: Instruction) -> bool:
    """Return whether two places need conditions that contradict each other."""
    if first.body is not second.body or first.dominates(second):
        return False
    for variable, facts in flow.remembered(_known_in, second.block).items():
        others = flow.remembered(_known_in, first.block).get(variable, set())
        equal_to = {constant for constant, holds in facts | others if holds and constant}
        if len(equal_to) > 1 or any((constant, not holds) in others for constant, holds in facts):
            return True
    return False


def _known_in(flow: Flow, block: Block) -> dict[Instruction, set[tuple[object, bool]]]:
    """Return which constants each variable is known to equal or not. None stands for its truth."""
    found: dict[Instruction, set[tuple[object, bool]]] = {}
    for assumed in ir.conditions(block):
        test, holds = assumed.test, assumed.outcome
        constant: object = None
        if is_operator(test, "==", "!=") and isinstance(other := test.operands[1], ir.Constant):
            holds = holds is is_operator(test, "==")
            test, constant = test.operands[0], (other.value,)
        # What is made in a loop is another value in each round.
        if isinstance(test, ir.Load) and not (made := ir.source_of(test)).may_precede(made):
            found.setdefault(made, set()).add((constant, holds))
    return found


def functions_run(flow: Flow, callee: Instruction | None) -> list[ir.Function]:
    definitions = (called.runs for called in flow.functions(callee))
    return [function for function in definitions if isinstance(function, ir.Function)]


def methods_of(cls: ir.Class) -> list[ir.Function]:
    return [member for member in cls.definitions() if isinstance(member, ir.Function)]


def class_round(scope: ir.Scope) -> ir.Class | None:
    return scope.owner if isinstance(scope, ir.Function) else None


def raises(flow: Flow, function: ir.Function) -> bool:
    """Return whether a function may raise by itself, or end the process."""
    return any(end.kind == "raise" or flow.is_dead(end) for end in function.exits)


class Loop(NamedTuple):
    header: Block
    last: int
    """The number of the last block that goes back to the header."""
    test: Instruction | None
    done: Block | None
    """Where control goes when the test ends it. `while True` has no such block."""

    def holds(self, block: Block) -> bool:
        end = self.done.successors[0].index - 1 if self.done else self.last
        return block.body is self.header.body and self.header.index <= block.index <= end

    @property
    def comprehension(self) -> ir.Build | None:
        """What it builds, if it is the outermost loop of a comprehension."""
        after = self.done.successors[0] if self.done else None
        if after and not after.instructions and after.successors:
            after = after.successors[-1]
        first = after.instructions[0] if after and after.instructions else None
        return first if isinstance(first, ir.Build) and first.is_comprehension else None


def loops(flow: Flow, body: ir.Body) -> dict[Block, Loop]:
    """Return the loops of a body by their headers, outer ones first."""
    found = {}
    for header in body.blocks:
        last = max((before.index for before in header.predecessors), default=-1)
        if last >= header.index:
            later = map(assumption, body.blocks[header.index : last + 1])
            first = next(filter(None, later), None)
            users = first.test.users if first else ()
            ways = [user.block for user in users if isinstance(user, ir.Assume)]
            ways_out = [way for way in ways if way.successors and way.successors[0].index > last]
            done = ways_out[-1] if ways_out and len(ways) > 1 else None
            found[header] = Loop(header, last, first.test if first else None, done)
    return found


def loops_round(flow: Flow, block: Block) -> list[Loop]:
    """Return the loops that a block stands in, the outermost first."""
    return [loop for loop in flow.remembered(loops, block.body).values() if loop.holds(block)]
