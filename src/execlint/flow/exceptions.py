"""Where control goes on after an exception."""

from __future__ import annotations

import builtins
from collections.abc import Iterator

from execlint import ir
from execlint.flow.objects import External
from execlint.flow.questions import Flow
from execlint.ir import Block, Instruction

Lineage = set[object]
"""An exception's class and its bases. Empty if they are not all known."""


def raised_by(flow: Flow, raising: Instruction) -> Lineage:
    """Return what a `raise`, an `assert` or a call that ends the process raises."""
    if not isinstance(raising, ir.Exit):
        return set(SystemExit.mro())
    if raising.kind == "assert":
        return set(AssertionError.mro())
    value = raising.value
    return _lineage(flow, value.callee if isinstance(value, ir.Call) else value)


def may_catch(flow: Flow, listed: Instruction, raised: Lineage) -> bool:
    """Return whether the classes of an `except` clause may include an exception. True in doubt."""
    kinds = listed.operands if isinstance(listed, ir.Build) else [listed]
    return not raised or any(_lineage(flow, kind) <= raised for kind in kinds)


def catchers(flow: Flow, handler: Block | None, raised: Lineage) -> Iterator[Block]:
    """Yield the `except` clauses and `suppress` blocks that may stop it, the innermost first."""
    while handler and handler.is_reachable:
        # Under another handler, the first instruction starts a block of its own.
        first = handler if handler.instructions else next(iter(ordinary(flow, handler)), handler)
        marker = first.instructions[0] if first.instructions else None
        if isinstance(marker, ir.Operator) and marker.symbol == "suppresses":
            swallowed, passed_on = sides(marker)
            if flow.is_one_of(marker.inputs[0], "contextlib.suppress()"):
                yield swallowed
            rest = passed_on.successors[0]
        elif isinstance(marker, ir.Operator) and marker.symbol == "catch":
            rest = first
            for clause in (user for user in marker.users if isinstance(user, ir.Operator)):
                caught, unmatched = sides(clause)
                if may_catch(flow, clause.inputs[1], raised):
                    yield caught
                rest = unmatched.successors[0]
            if rest.instructions or ordinary(flow, rest):
                yield rest  # A bare `except`.
                return
        else:
            # A `finally` clause, which passes it on to the handler of its own code.
            handler = next((one.handler for one in first.successors if one.handler), None)
            continue
        handler = next(iter(rest.successors), None)


def ordinary(flow: Flow, block: Block) -> list[Block]:
    """Return the successors of a block that control comes to without an exception."""
    handlers = flow.remembered(_handlers, block.body)
    return [one for one in block.successors if one not in handlers]


def sides(test: Instruction) -> tuple[Block, ...]:
    """Return the blocks for a true and for a false test, or none if nothing branches on it."""
    blocks = tuple(user.block for user in test.users if isinstance(user, ir.Assume))
    return blocks[:2] if len(blocks) > 1 else ()


def _handlers(flow: Flow, body: ir.Body) -> set[Block]:
    return {block.handler for block in body.blocks if block.handler}


def _lineage(flow: Flow, kind: Instruction | None) -> Lineage:
    found: Lineage = set()
    types = list(flow.types(kind))
    for one in types:
        if isinstance(one, ir.Class):
            found.update(flow.classes.lineage(one))
            types += flow.classes.outside_bases(one)
        elif isinstance(one, External):
            builtin = getattr(builtins, one.name.removeprefix("builtins."), None)
            if not isinstance(builtin, type):
                return set()
            found.update(builtin.__mro__)
    return found
