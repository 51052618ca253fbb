"""A check is one test of the code, as text, tree or bytecode. A guard is what is reported."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import libcst as cst

from execlint.checks.guards.comparisons import Match
from execlint.checks.guards.contexts import Context
from execlint.checks.guards.effects import Effect, calls_eval
from execlint.checks.guards.outcomes import Outcome
from execlint.checks.guards.subjects import Subject
from execlint.syntax.tree import Tree


@dataclass(frozen=True)
class Check:
    test: cst.CSTNode
    subject: Subject
    outcome: Outcome
    admits: frozenset[str] | None = None
    """The only characters, words, names or kinds that pass. Empty if its list cannot be read."""
    denies: tuple[str, ...] = ()
    match: Match | None = None
    """How words are compared. None for characters and for kinds of node."""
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
    node: cst.CSTNode
    """Where it is reported."""
    message: str
    blocks: frozenset[str] = frozenset()
    """The names in `escape_routes.toml` that it stops."""
    checks: Sequence[Check] = ()
    call: cst.CSTNode | None = None
    """Where it is applied to the text, if that is elsewhere."""
    admits_only_arithmetic: bool = False


def reported_at(
    tree: Tree, test: cst.CSTNode, context: Context
) -> tuple[cst.CSTNode, str, cst.CSTNode | None]:
    """Where a check is reported, what to call it, and the call that applies it.

    Baselines and suppressions depend on this place, so it must not change.
    """
    function = function_of(tree, test)
    is_inline = not context.calls and not context.in_helper
    if is_inline or not isinstance(function, cst.FunctionDef) or calls_eval(tree, function):
        return tree.statement(test), "this check", None
    owner = tree.class_of(function) if "visit" in function.name.value else None
    definition = owner or function
    return definition, definition.name.value, context.calls[0] if context.calls else None


def function_of(tree: Tree, test: cst.CSTNode) -> cst.CSTNode:
    """A `visit_` method is a test by itself."""
    return test if isinstance(test, cst.FunctionDef) else tree.frame(test)
