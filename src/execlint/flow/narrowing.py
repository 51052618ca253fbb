"""Text that a test on every path to its use has narrowed to a choice among known values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from execlint import ir
from execlint.flow.entries import sources_via
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Alias, External
from execlint.flow.overwrites import Location, identity, may_change
from execlint.flow.paths import EACH, INSTANCE, Field, Path
from execlint.flow.questions import Flow
from execlint.flow.steps import Mark, Step
from execlint.ir import Block, Instruction

_TAKE_CONTAINERS = ("join", "format_map", "substitute", "safe_substitute")


class Narrowing(NamedTuple):
    """What an `Assume` says of a value: that it is `choice`, or the part of that at `path`."""

    subject: Instruction
    choice: Instruction | None
    """None if it is empty, or is in a library's table of constants."""
    path: Path = ()
    is_identifier: bool = False
    """It only says that the value is a name."""
    is_instance: bool = False
    """It says that the value is an instance of the class `choice`."""


def narrowed(
    flow: Flow, step: Step, value: Instruction, block: Block, before: int | None = None
) -> list[Step] | None:
    """Return the choices for a value at an instruction of a block, or else at its end.

    None if some path gets there with no test.
    """
    tests = flow.remembered(_narrowings, block.body)
    subject = identity(value) if tests else None
    if subject not in tests:
        return None
    passed = _tests_passed(flow, step, subject, block, before)
    if not passed:
        return None
    # A list or a mapping can be filled after it is seen to be empty.
    is_empty = any(test.choice is None for test in passed)
    if is_empty and any(ir.called_name(later.value) in _TAKE_CONTAINERS for later in step.trail()):
        return None
    if step.path:
        classes = [
            cls for one in passed for cls in flow.types(one.choice) if isinstance(cls, ir.Class)
        ]
        return [step.within(None, cls.define, (INSTANCE, *step.path)) for cls in classes]
    if any(one.is_identifier for one in passed):
        return None if step.marks & Mark.INERT else [step.to(value, (), Mark.INERT)]
    return [step.to(one.choice, one.path) for one in passed if one.choice]


def _narrowings(flow: Flow, body: ir.Body) -> dict[Hashable, dict[Block, Narrowing]]:
    """Return, for each value that a body tests, the blocks that start with such a test."""
    found: dict[Hashable, dict[Block, Narrowing]] = defaultdict(dict)
    for assume in body.instructions:
        if isinstance(assume, ir.Assume):
            for narrowing in _said_by(assume.test, assume.outcome):
                subject = identity(narrowing.subject)
                # A verdict that was kept in a variable may be out of date for a location.
                if not (
                    isinstance(subject, Location)
                    and isinstance(assume.test, ir.Load)
                    and narrowing.choice
                ):
                    found[subject][assume.block] = narrowing
    return found


def _said_by(test: Instruction, outcome: bool) -> Iterator[Narrowing]:
    if not outcome:
        yield Narrowing(test, None)
    made = ir.source_of(test)
    if (
        isinstance(made, ir.Call)
        and made.called_name == "isidentifier"
        and made.receiver
        and outcome
    ):
        yield Narrowing(made.receiver, made, is_identifier=True)
    if outcome and ir.called_name(made) == "isinstance" and len(made.operands) == 3:
        yield Narrowing(made.operands[1], made.operands[2], is_instance=True)
    if not isinstance(made, ir.Operator) or len(made.inputs) != 2:
        return
    left, right = made.inputs
    if made.symbol == ("in" if outcome else "not in"):
        yield Narrowing(left, right, (EACH,))
    elif made.symbol in (("==", "is") if outcome else ("!=", "is not")):
        for subject, other in ((left, right), (right, left)):
            if isinstance(other, ir.Constant):
                yield Narrowing(subject, other)


def _is_usable(flow: Flow, narrowing: Narrowing, step: Step) -> bool:
    """Return whether its choices are a table of the program's, and no text to pick letters from."""
    if narrowing.is_instance or step.path:
        return narrowing.is_instance and _tells_field(flow, narrowing, step)
    if narrowing.choice is None:
        return True
    picked = ir.source_of(narrowing.subject)
    is_indexed = isinstance(picked, ir.GetItem) and not isinstance(ir.key_of(picked.key), str)
    is_looped = is_indexed or isinstance(picked, ir.Iterate)
    if not narrowing.path:
        return not is_looped or len(ir.text_of(narrowing.choice) or "") != 1
    tables = flow.ends(narrowing.choice, callers=False)
    items = flow.ends(narrowing.choice, narrowing.path, callers=False)
    texts = [(ir.text_of(item.value), item.path) for item in items]
    # Any text can be put together again from the characters that a sieve lets through.
    if is_looped and any(text and (path or len(text) == 1) for text, path in texts):
        return False
    is_display = tables and all(isinstance(table.value, ir.Build) for table in tables)
    is_literal = items and all(
        item.is_whole and isinstance(item.value, ir.Constant) for item in items
    )
    return bool(is_display or is_literal) or is_library_table(flow, narrowing.choice)


def _tells_field(flow: Flow, narrowing: Narrowing, step: Step) -> bool:
    """Return whether a class of the project's says best where the wanted attribute comes from."""
    kinds = [kind for kind in flow.types(narrowing.choice) if not isinstance(kind, Alias)]
    classes = [
        kind for kind in kinds if isinstance(kind, ir.Class) and not flow.classes.is_record(kind)
    ]
    return bool(classes) and len(classes) == len(kinds) and Field in map(type, step.path[:1])


def is_library_table(flow: Flow, table: Instruction) -> bool:
    """Return whether it is a library's constant, by the capitals of its name."""
    is_view = isinstance(table, ir.Call) and table.called_name in ("keys", "values")
    found = flow.types(table.receiver if is_view and isinstance(table, ir.Call) else table)
    names = [one.name for one in found if isinstance(one, External) and not one.is_unknown]
    is_constant = all(name.rpartition(".")[2].isupper() for name in names)
    is_source = sources_via(flow, "value", names)
    return bool(names) and len(names) == len(found) and is_constant and not is_source


def _tests_passed(
    flow: Flow, step: Step, subject: Hashable, start: Block, before: int | None
) -> list[Narrowing] | None:
    """Return the tests at which all paths back from a use end, or None if one does not."""
    tests = flow.remembered(_narrowings, start.body)[subject]
    passed: dict[Block, Narrowing] = {}
    seen: set[Block] = set()
    work = [(start, before)]
    while work:
        block, before = work.pop()
        run = [one for one in block.instructions if before is None or one.index < before]
        if before is None and not _is_left(flow, block):
            continue
        if any(_is_changed_by(flow, subject, one) for one in run):
            return None
        if block in tests and _is_usable(flow, tests[block], step):
            passed[block] = tests[block]
            continue
        if len(seen) > LIMITS.narrowing_blocks:
            return None
        if not block.predecessors or (block.is_deferred and isinstance(subject, Location)):
            return None
        # What raised into a handler may have changed a location first.
        if isinstance(subject, Location) and any(one.handler is block for one in block.body.blocks):
            return None
        work += [(earlier, None) for earlier in block.predecessors if earlier not in seen]
        seen.update(block.predecessors)
    return list(passed.values())


def _is_left(flow: Flow, block: Block) -> bool:
    calls = (one for one in block.instructions if isinstance(one, ir.Call) and not one.users)
    return flow.liveness.is_left(block) and not any(map(flow.liveness.never_returns, calls))


def _is_changed_by(flow: Flow, subject: Hashable, instruction: Instruction) -> bool:
    if not isinstance(subject, Location):
        return instruction is subject
    return may_change(flow.typing, instruction, subject) or any(
        _is_changed_by(flow, part, instruction) for part in subject if isinstance(part, Instruction)
    )
