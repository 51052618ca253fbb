"""Whether a check is sure to see all of the text. Only such a check can lower a severity."""

from __future__ import annotations

import libcst as cst

from execlint.checks.guards.carriers import Context
from execlint.checks.guards.refusals import needs_more
from execlint.checks.guards.verdicts import Verdicts
from execlint.finding import Origin
from execlint.flow.step import Mode
from execlint.syntax import nodes
from execlint.syntax.tree import find

NOT_TOTAL = ". Not all of the text is sure to pass it"


def is_total(verdicts: Verdicts, test: cst.CSTNode, context: Context) -> bool:
    if not context.sees_all or not _covers_every_source(verdicts, context):
        return False
    while not _can_be_skipped(verdicts, test, context):
        if not context.calls:
            return True
        test, context = context.calls[-1], context.leaving()
    return False


def _covers_every_source(verdicts: Verdicts, context: Context) -> bool:
    checked = context.carrier.node
    return all(
        any(_is_same_value(verdicts, step.node, checked) for step in leaf.step.trail())
        for leaf in verdicts.exposure.trace.leaves
        if leaf.origin is not Origin.OWN and Mode.LOCATOR not in leaf.step.mode
    )


def _is_same_value(verdicts: Verdicts, first: cst.CSTNode, second: cst.CSTNode) -> bool:
    if isinstance(first, cst.Name) and isinstance(second, cst.Name):
        reaching = verdicts.semantics.scopes.reaching
        return first.value == second.value and reaching(first) == reaching(second)
    return first is second


def _can_be_skipped(verdicts: Verdicts, test: cst.CSTNode, context: Context) -> bool:
    refusal = verdicts.refusals.of(test, context)
    is_excused = refusal and refusal.is_certain and needs_more(verdicts.tree, test, refusal.when)
    return bool(is_excused) or (
        _is_in_a_branch(verdicts, test, context) or _follows_an_exit(verdicts, test, context)
    )


def _is_in_a_branch(verdicts: Verdicts, test: cst.CSTNode, context: Context) -> bool:
    """One that the text can go round and still run."""
    tree, anchor = verdicts.tree, context.anchor
    for child, parent in tree.climb(test):
        if isinstance(parent, cst.FunctionDef):
            break
        if isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
            other = parent.orelse if child is parent.body else parent.body
            holds_the_run = anchor is not None and tree.contains(child, anchor)
            if not holds_the_run and not verdicts.refusals.is_refusal(other, context):
                return True
    return False


def _follows_an_exit(verdicts: Verdicts, test: cst.CSTNode, context: Context) -> bool:
    """As in a checker that starts with `if trusted: return`."""
    tree = verdicts.tree
    function = tree.frame(test)
    if not isinstance(function, cst.FunctionDef) or (context.anchor and not context.calls):
        return False
    return any(
        tree.end(branch.body) <= tree.start(test)
        and any(isinstance(one, cst.Return) for one in nodes.statements(branch.body))
        and not verdicts.refusals.is_refusal(branch.body, context)
        and not _tests_for_no_text(verdicts, branch.test)
        for branch in find(function, cst.If, nested=False)
    )


def _tests_for_no_text(verdicts: Verdicts, test: cst.BaseExpression) -> bool:
    return isinstance(test, cst.UnaryOperation) and test.expression in verdicts.looked_at
