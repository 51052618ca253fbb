"""What a test, or a stretch of code, does to the text."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from execlint.ir import Instruction


class Effect(IntEnum):
    """Weakest first."""

    APPROVES = -1
    """It sets a flag without which the text does not run."""
    NONE = 0
    REWRITES = 1
    CONDITIONAL = 2
    """It is refused if further tests agree."""
    SKIPPABLE = 3
    """The verdict is no, but need not be heeded."""
    DROPS = 4
    """This line, character or statement does not go on."""
    DIVERTS = 5
    """The text is handed to something else in place of the run."""
    REFUSES = 6

    @property
    def weakened(self) -> Effect:
        return min(self, Effect.CONDITIONAL)

    def then(self, later: Effect) -> Effect:
        return max(self, later) if self and later else self or later


class Outcome(NamedTuple):
    refuses_when: bool | None
    """The value of the test that has the effect; None if that cannot be told."""
    unexcused: Effect
    """The effect that it has where no excuse holds."""
    excuses: tuple[Instruction, ...] = ()
    """The other operands that have a say, such as the `strict` of `if strict and not ok`."""
    is_by_default: bool = False
    """The other value accepts, and the effect lies in whatever follows the test."""

    @property
    def effect(self) -> Effect:
        return self.unexcused.weakened if self.excuses else self.unexcused

    def negated(self) -> Outcome:
        is_known = self.refuses_when is not None
        return self._replace(refuses_when=not self.refuses_when) if is_known else self

    def at_most(self, effect: Effect) -> Outcome:
        return self._replace(unexcused=min(self.unexcused, effect))

    def blurred(self) -> Outcome:
        return Outcome(None, self.effect.weakened)

    def effect_of(self, truth: bool | None) -> Effect:
        """Return what it does to give this test a verdict."""
        if truth is None or self.refuses_when is None or self.effect is Effect.REWRITES:
            return self.effect.weakened
        return max(self.effect, Effect.SKIPPABLE) if truth == self.refuses_when else Effect.NONE
