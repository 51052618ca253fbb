"""What it does to the text that control takes one side of a branch and not the other."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from execlint import ir
from execlint.checks.guards import shapes
from execlint.checks.guards.contexts import Context
from execlint.checks.guards.effects import Effects, either
from execlint.checks.guards.verdicts import Effect, Outcome
from execlint.flow.exceptions import ordinary, sides
from execlint.flow.overwrites import identity
from execlint.ir import Block, Instruction, is_operator


class Way(NamedTuple):
    """A path of control, as far as it has been followed."""

    block: Block | None
    """None once it is settled what becomes of the text."""
    effect: Effect = Effect.NONE
    is_past_loop: bool = False
    """It has gone on to a loop's next item, so that what follows is no verdict on this one."""


class Branches:
    """The paths that start at one place."""

    def __init__(
        self,
        effects: Effects,
        context: Context,
        start: Block,
        run: Instruction | None,
        can_go_on: Callable[[], bool],
    ) -> None:
        self.effects, self.flow, self.context, self.run = effects, effects.flow, context, run
        self.start, self._can_go_on = start, can_go_on

    def _next(self, way: Way, notes: bool) -> Iterator[Way]:
        """Yield the ways on from a block. A loop is left after one round, so none is a circle."""
        block = way.block
        assert block
        event = self.effects.of(block, self.context, self.run, notes and not way.is_past_loop)
        effect = way.effect if way.is_past_loop else way.effect.then(event.effect)
        missed = effect.then(Effect.REFUSES) if self.run and not way.is_past_loop else effect
        following = [] if event.is_final else ordinary(self.flow, block)
        if not following:
            yield Way(None, effect if event.is_final else missed)
        for successor in following:
            loop = self.flow.remembered(shapes.loops, block.body).get(successor)
            if loop is None or successor.index > block.index:
                yield Way(successor, effect, way.is_past_loop)
            elif self._misses_the_run(loop):
                yield Way(None, missed)
            elif way.is_past_loop:
                yield Way(loop.done, effect, True)
            else:
                after = effect.then(self.effects.at_end_of_round(loop, block, self.context))
                is_judged = loop.header.index <= self.start.index
                yield Way(loop.done if after < Effect.DROPS else None, after, is_judged)

    def _misses_the_run(self, loop: shapes.Loop) -> bool:
        """Return whether to go round a loop is to give up this text."""
        if self.run is None:
            return False
        if loop.holds(self.run.block) or loop.done is None:
            return loop.holds(self.run.block) or not loop.header.reaches(self.run.block)
        # It asks for another text.
        text = ir.source_of(self.context.read)
        return isinstance(text, ir.Phi) and text.block is loop.header

    def ends(
        self, start: Block, counts: Callable[[Block], bool], closed: Collection[Block] = ()
    ) -> Iterator[Effect]:
        """Yield the effect of each path from a block. Notes are read in the blocks that count."""
        work, seen = [Way(start)], set()
        while work:
            way = work.pop()
            if way in seen or way.block in closed:
                continue
            seen.add(way)
            if way.block is None:
                yield way.effect
            elif not self._can_go_on():
                yield Effect.NONE
            else:
                work += self._next(way, counts(way.block))

    def _differences(
        self, starts: tuple[Block, ...], counts: Callable[[Block], bool]
    ) -> Iterator[tuple[Effect, Effect]]:
        """Follow both sides until they meet, and yield the effects that they have had by then."""
        work, seen = [(Way(starts[0]), Way(starts[1]))], set()
        while work and self._can_go_on():
            pair = true, false = work.pop()
            if pair in seen:
                continue
            seen.add(pair)
            if true.block is false.block or self._is_settled(true, false):
                yield true.effect, false.effect
            elif true.block and (not false.block or true.block.index < false.block.index):
                work += [(way, false) for way in self._next(true, counts(true.block))]
            elif false.block:
                work += [(true, way) for way in self._next(false, counts(false.block))]

    def _is_settled(self, true: Way, false: Way) -> bool:
        """Once one side has ended, it is enough that the other can get to the run."""
        block = true.block or false.block
        if (true.block and false.block) or not block or not self.run:
            return False
        if any(not loop.holds(self.run.block) for loop in shapes.loops_round(self.flow, block)):
            return False
        return block.index <= self.run.block.index and block.reaches(self.run.block)

    def outcome(self, test: Instruction) -> Outcome | None:
        """Return None if the side that control takes makes no difference to the text."""
        starts, statement = sides(test), ir.spot(test).statement

        def is_inside(block: Block) -> bool:
            return bool(block.instructions) and statement.contains(ir.spot(block.instructions[-1]))

        def counts(block: Block) -> bool:
            return any(start.dominates(block) for start in starts) or is_inside(block)

        pairs = set(self._differences(starts, counts))
        effects = {}
        for truth, start in zip((True, False), starts, strict=True):
            own = pairs if truth else {(false, true) for true, false in pairs}
            if worse := [effect for effect, other in own if effect > other]:
                effects[truth] = self._effect_of_side(start, max(worse), counts)
        if effects.get(False, Effect.NONE) <= Effect.CONDITIONAL and _is_next_arm(test, starts[1]):
            effects.pop(False, None)  # The tests of an `elif` speak for themselves.
        if not effects:
            return None
        truth = max(effects, key=effects.__getitem__)
        if effects[truth] == effects.get(not truth):
            is_sure = effects[truth] > Effect.CONDITIONAL
            return None if is_sure else Outcome(None, effects[truth])
        start = starts[0 if truth else 1]
        excuses = self._excuses(test, start, effects[truth], counts)
        is_by_default = not statement.contains(ir.spot(_first_after(start)))
        return Outcome(truth, effects[truth], excuses, is_by_default)

    def _effect_of_side(
        self, start: Block, worst: Effect, counts: Callable[[Block], bool]
    ) -> Effect:
        if worst is Effect.NONE:
            return Effect.SKIPPABLE  # Only the other side gives the go-ahead.
        least: Effect = worst
        for effect in self.ends(start, counts) if worst > Effect.CONDITIONAL else ():
            if effect <= Effect.CONDITIONAL:
                return Effect.CONDITIONAL
            least = min(least, effect)
        return least

    def _excuses(
        self, test: Instruction, refusing: Block, effect: Effect, counts: Callable[[Block], bool]
    ) -> tuple[Instruction, ...]:
        """Return the other tests of the same condition by which the text can still pass."""
        statement, found = ir.spot(test).statement, []
        for other in self.flow.remembered(_tests_by_statement, test.body)[statement]:
            if other is test or identity(other) == identity(self.context.read):
                continue  # No text is no code.
            if other.index > test.index:
                if effect <= Effect.CONDITIONAL and refusing.dominates(other.block):
                    found.append(other)
                continue
            ways_round = [side for side in sides(other) if not side.dominates(test.block)]
            if len(ways_round) == 1 and either(self.ends(ways_round[0], counts)) < effect:
                found.append(other)
        return tuple(found)


def _tests_by_statement(flow: object, body: ir.Body) -> dict[ir.Spot, list[Instruction]]:
    found: dict[ir.Spot, list[Instruction]] = {}
    for assume in filter(None, map(shapes.assumption, body.blocks)):
        tests = found.setdefault(ir.spot(assume.test).statement, [])
        if assume.outcome and not is_operator(assume.test, "has next", "isinstance"):
            tests.append(assume.test)
    return found


def _first_after(side: Block) -> Instruction:
    """Return the first instruction that runs on one side of a branch."""
    block = side
    while block.successors and block.successors[-1].index > block.index:
        block = block.successors[-1]
        if block.instructions:
            return block.instructions[0]
    return side.instructions[0]


def _is_next_arm(test: Instruction, side: Block) -> bool:
    """Return whether a side starts with the test of the next `elif` or `case`."""
    own, following = ir.spot(test).statement, ir.spot(_first_after(side)).statement
    return own.text.startswith("match") if own == following else following.text.startswith("elif")
