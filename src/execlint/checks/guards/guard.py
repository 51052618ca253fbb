"""A check is one test of the code, as text, tree or bytecode. A guard is what is reported."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from execlint import ir
from execlint.checks.guards.comparisons import Match
from execlint.checks.guards.contexts import Context
from execlint.checks.guards.shapes import calls_eval, class_round
from execlint.checks.guards.subjects import Subject
from execlint.checks.guards.verdicts import Effect, Outcome
from execlint.ir import Instruction


@dataclass(frozen=True)
class Check:
    test: Instruction
    """For a `visit_Kind` method, which is a test by itself, its first parameter."""
    subject: Subject
    outcome: Outcome
    admits: frozenset[str] | None = None
    """The only characters, words, names or kinds that pass. Empty if its list cannot be read."""
    denies: tuple[str, ...] = ()
    match: Match | None = None
    """How words are compared. None for characters and for kinds of node."""
    admitting: frozenset[ir.Block] = frozenset()
    """The sides of the tests by which something on the same list passes."""
    is_total: bool = False
    """It sees all of its text, and nothing that it refuses can go on from its function."""

    @property
    def context(self) -> Context:
        return self.subject.context

    @property
    def is_outright(self) -> bool:
        """Its verdict waits for no further test."""
        return self.outcome.effect > Effect.CONDITIONAL

    @property
    def is_by_doubtful_default(self) -> bool:
        """It passes some things at once, as a cache does, and the others only may be refused."""
        return self.outcome.is_by_default and not self.is_outright


@dataclass(frozen=True)
class Guard:
    code: str
    place: ir.Placed
    """Where it is reported."""
    message: str
    blocks: frozenset[str] = frozenset()
    """The names in `escape_routes.toml` that it stops."""
    checks: Sequence[Check] = ()
    call: ir.Placed | None = None
    """Where it is applied to the text, if that is elsewhere."""
    admits_only_arithmetic: bool = False


def reported_at(test: Instruction, context: Context) -> tuple[ir.Placed, str, ir.Call | None]:
    """Return where a check is reported, what to call it, and the call that applies it.

    Baselines and suppressions depend on this place, so it must not change.
    """
    function = test.scope
    is_inline = not context.calls and not context.in_helper
    is_named = isinstance(function, ir.Function) and function.name
    if is_inline or not is_named or calls_eval(function):
        return ir.spot(test).statement, "this check", None
    definition = (class_round(function) if "visit" in function.name else None) or function
    return definition, definition.name, context.calls[0] if context.calls else None
