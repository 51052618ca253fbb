"""Whether text can get round a check. Only one that every path passes can lower a severity."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards import shapes
from execlint.checks.guards.contexts import Context
from execlint.checks.guards.guard import Check
from execlint.checks.guards.outcomes import Outcomes
from execlint.checks.guards.reads import exit_of, is_text, same_values
from execlint.checks.guards.verdicts import Effect
from execlint.finding import Origin
from execlint.flow.exceptions import catchers, ordinary
from execlint.flow.overwrites import identity
from execlint.flow.steps import LIMIT, Mark, Step
from execlint.ir import Block, Instruction, is_operator


class Totality:
    def __init__(self, outcomes: Outcomes, exposure: Exposure, seen: set[Instruction]) -> None:
        """`seen`: the values that are made from the text."""
        self.outcomes, self.exposure, self.seen = outcomes, exposure, seen
        self.flow = outcomes.flow

    def judged(self, check: Check) -> Check:
        """Return a check, with whether it is total."""
        is_total = check.subject.is_whole and check.outcome.effect >= Effect.DROPS
        place, context = check.test, check.context
        while is_total and check.outcome.effect > Effect.DROPS:
            is_total = self._is_unavoidable(place, context, check.admitting)
            if not context.calls:
                break
            place, context = context.calls[-1], context.leaving()
        return replace(check, is_total=is_total)

    def is_applied(self, check: Check) -> bool:
        """Return whether the function on the route always makes the check. It may not be total."""
        context = check.context._replace(calls=())
        place = check.context.calls[0] if check.context.calls else check.test
        verdict = self.outcomes.of(place, context) if check.context.calls else None
        if verdict and verdict.excuses:
            return False
        run, loops = context.run_after(place), self._loops_before_the_run(place, context)
        start = loops[0].header if loops else place.block
        if run and start.dominates(run.block):
            return True
        checked = {start, *self._without_text(place.body)}
        if run is None:
            return not self._can_pass(place.body.blocks[0], checked, context, None)
        reached = self._reached(place.body.blocks[0], checked)
        return run.block not in reached

    def _loops_before_the_run(self, place: Instruction, context: Context) -> list[shapes.Loop]:
        run, loops = context.run_after(place), shapes.loops_round(self.flow, place.block)
        return [loop for loop in loops if not (run and loop.holds(run.block))]

    def _without_text(self, body: ir.Body) -> set[Block]:
        """Return the blocks that control comes to only if there is nothing to check."""
        assumed = filter(None, map(shapes.assumption, body.blocks))
        empty = (assume for assume in assumed if not assume.outcome)
        return {assume.block for assume in empty if self._is_all_text(assume.test)}

    def _is_all_text(self, value: Instruction) -> bool:
        made = ir.source_of(value)
        is_match = ir.called_name(made) in ("match", "search", "fullmatch", "findall")
        is_part = is_match or isinstance(made, ir.GetItem)
        return isinstance(value, ir.Load) and value in self.seen and not is_part

    def _is_unavoidable(
        self, place: Instruction, context: Context, admitting: Collection[Block]
    ) -> bool:
        """Return whether all of the text comes to a place, unless it is refused or on the list."""
        run = context.run_after(place)
        if run is None and isinstance(context.run, ir.Call) and not context.calls:
            return False
        checked = {place.block, *admitting, *self._without_text(place.body)}
        for loop in self._loops_before_the_run(place, context):
            if not is_operator(loop.test, "has next"):
                continue
            assert loop.test
            first = next(user.block for user in loop.test.users if isinstance(user, ir.Assume))
            if loop.test.operands[0] not in self.seen or loop.done is None:
                return False
            # Each item must come to it, and no item may end the loop early.
            reached = self._reached(first, {*checked, loop.header}, context, run)
            skips = any(self._goes_round(block, loop, context, run) for block in reached)
            if skips or self._can_pass(first, {loop.header}, context, run):
                return False
            checked.add(loop.done)
        return not self._can_pass(place.body.blocks[0], checked, context, run)

    def _goes_round(
        self, block: Block, loop: shapes.Loop, context: Context, run: Instruction | None
    ) -> bool:
        """Return whether a block goes on to the next item, and has not refused this one."""
        if loop.header not in block.successors:
            return False
        return self.outcomes.effects.of(block, context, run, True).effect < Effect.DROPS

    def _can_pass(
        self, start: Block, closed: Collection[Block], context: Context, run: Instruction | None
    ) -> bool:
        """Return whether the text can go on to the run by a path that avoids some blocks."""
        for block in self._reached(start, closed, context, run):
            if run:
                if block is run.block:
                    return True
            elif _returns(block) or not ordinary(self.flow, block):
                effect = self.outcomes.effects.of(block, context, None, True).effect
                if effect < Effect.DROPS:
                    return True
        return False

    def _reached(
        self,
        start: Block,
        closed: Collection[Block],
        context: Context | None = None,
        run: Instruction | None = None,
    ) -> set[Block]:
        """Return where control gets to. With a context, by exceptions too, and until a refusal."""
        found: set[Block] = set()
        work = [start]
        while work:
            block = work.pop()
            if block in found:
                continue
            if context and block.handler:
                work += catchers(self.flow, block.handler, set())
            if block in closed:
                continue
            found.add(block)
            if _returns(block) or not self.flow.liveness.is_left(block):
                continue
            event = self.outcomes.effects.of(block, context, run, True) if context else None
            if event is None or event.effect < Effect.DROPS:
                work += ordinary(self.flow, block)
        return found

    def cover_every_path(self, checks: Iterable[Check]) -> bool:
        """Return whether no outside text reaches the sink without passing one of some checks."""
        passed = {step for check in checks for step in self._passed(check)}
        if not passed:
            return False
        leaves = self.exposure.trace.leaves_avoiding(passed)
        if all(step.value.scope is self.exposure.sink.value.scope for step in passed):
            # A file that could not be read has no way in between a check and a sink beside it.
            leaves = [leaf for leaf in leaves if not (leaf.label and leaf.step.state is LIMIT)]
        return all(leaf.origin is Origin.OWN or leaf.step.marks & Mark.LOCATOR for leaf in leaves)

    def _passed(self, check: Check) -> Iterator[Step]:
        """Yield the values on the route that are known to have passed a check."""
        context, decoders = check.context, guard_list("decode")
        is_filter = [ir.called_name(call) for call in context.calls] == ["filter"]
        is_sieve = check.outcome.effect is Effect.DROPS and (is_filter or not context.calls)
        read = check.subject.value if is_sieve else context.read
        same = set(same_values(self.flow, read))
        for step in self.exposure.trace.steps:
            if is_sieve and step.value in (check.test, *context.calls):
                is_passed = True
            elif step.value not in same or not self._is_unchanged(step.value, read):
                continue
            elif is_sieve:
                is_passed = self._is_sifted(step.value, check)
            else:
                is_passed = self._leaves_by_the_run(step, check)
            calls_after = (ir.called_name(later.value) for later in step.trail())
            if is_passed and not any(name in decoders for name in calls_after):
                yield step

    def _is_sifted(self, piece: Instruction, check: Check) -> bool:
        """Return whether control comes to a read of a piece only if the check admits that."""
        assumed = (user for user in check.test.users if isinstance(user, ir.Assume))
        refusing = check.outcome.refuses_when
        admitting = {assume.block for assume in assumed if assume.outcome is not refusing}
        return piece.block not in self._reached(piece.body.blocks[0], admitting | check.admitting)

    def _leaves_by_the_run(self, step: Step, check: Check) -> bool:
        sink, context = self.exposure.sink.value, check.context
        if context.run not in (None, exit_of(step, sink)):
            return False
        if not check.is_total:
            return True
        # A list or an object can be added to after the check.
        if not is_text(step):
            return False
        # What is taken from the text before the check may also leave by another way.
        steps = self.exposure.trace.steps
        near = (other for other in steps if other.value.scope is step.value.scope)
        is_later = context.run is None or context.read.index <= step.value.index
        return is_later or all(exit_of(other, sink) is context.run for other in near)

    def _is_unchanged(self, value: Instruction, read: Instruction) -> bool:
        """Return False if it can be assigned again, or added to, after the check."""
        location = identity(value)
        for other in same_values(self.flow, value):
            for user in other.users if read.may_precede(other) else ():
                is_stored = isinstance(user, ir.SetItem) and user.holder is other
                if is_stored or (user.name in guard_list("collect") and ir.call_of(user)):
                    return False
        if isinstance(value, ir.Load):
            return {*shapes.sources(value)} <= {*shapes.sources(read)} or location == identity(read)
        kinds = ir.SetAttribute | ir.SetItem
        stores = (store for store in value.body.instructions if isinstance(store, kinds))
        return not any(identity(store) == location and read.may_precede(store) for store in stores)


def _returns(block: Block) -> bool:
    return any(isinstance(last, ir.Exit) and last.kind == "return" for last in block.instructions)
