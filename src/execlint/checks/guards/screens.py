"""The tests of a node's kind whose outcome stops or changes the run."""

from __future__ import annotations

from dataclasses import dataclass

import libcst as cst

from execlint.checks.guards.carriers import Context
from execlint.checks.guards.kinds import KindTest
from execlint.checks.guards.name_lists import NameLists
from execlint.checks.guards.refusals import ascent, needs_more, refuses, spares_some
from execlint.checks.guards.verdicts import Verdicts
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.tree import Tree, find


@dataclass(frozen=True)
class Screen:
    test: KindTest
    context: Context
    refuses_match: bool | None
    """True where a node of these kinds is refused, False where any other is."""
    is_outright: bool
    """No further condition stands between a match and the refusal."""


def screen(verdicts: Verdicts, test: KindTest, context: Context) -> Screen | None:
    node = test.node
    if isinstance(node, cst.FunctionDef):
        return _method(verdicts, test, node, context)
    if not verdicts.decides(node, context):
        return None
    case = verdicts.tree.enclosing(node, cst.MatchCase)
    if case and isinstance(node, cst.MatchClass):
        is_narrowed = case.guard or node.kwds or node.patterns
        is_outright = not is_narrowed and bool(verdicts.refusals.is_refusal(case.body, context))
        return Screen(test, context, is_outright or None, is_outright)
    return _condition(verdicts, test, context)


def _condition(verdicts: Verdicts, test: KindTest, context: Context) -> Screen | None:
    tree, node = verdicts.tree, test.node
    refusal = verdicts.refusals.of(node, context)
    if refusal is None:
        return Screen(test, context, None, _is_last_word(tree, test))
    if spares_some(tree, node, refusal.when):
        return None
    refuses_match = refusal.when == test.true_on_match
    if not refuses_match and verdicts.refusals.dropping(node) and len(test.kinds) < 3:
        return None  # It picks out the definitions or imports of a program.
    is_outright = refusal.is_certain and not needs_more(tree, node, refusal.when)
    return Screen(test, context, refuses_match, refuses_match and is_outright)


def _is_last_word(tree: Tree, test: KindTest) -> bool:
    """Whether a match leads into a block that tests nothing more."""
    if needs_more(tree, test.node, test.true_on_match):
        return False
    for _, parent, holds in ascent(tree, test.node):
        if isinstance(parent, cst.If):
            goes_on = any(find(parent.body, cst.If, cst.For, cst.Continue))
            return holds == test.true_on_match and not goes_on
    return True


def _method(
    verdicts: Verdicts, test: KindTest, method: cst.FunctionDef, context: Context
) -> Screen | None:
    semantics = verdicts.semantics
    changes = _transforms(semantics, method) and (_drops(method) or _defuses(semantics, method))
    if not changes and not verdicts.stops(method.body, context):
        return None
    is_outright = refuses(method.body) or not any(find(method.body, cst.If, cst.For, cst.Assert))
    return Screen(test, context, is_outright or None, is_outright)


def _transforms(semantics: Semantics, method: cst.FunctionDef) -> bool:
    owner = semantics.tree.class_of(method)
    bases = semantics.classes.outside_bases(owner) if owner else []
    return any(base.name.endswith("Transformer") for base in bases)


def _drops(method: cst.FunctionDef) -> bool:
    """Whether a transformer's method removes its node."""
    returned = [one.value for one in find(method, cst.Return, nested=False)]
    return not returned or any(
        one is None or nodes.is_constant(one, "None") or nodes.called_name(one) == "Pass"
        for one in returned
    )


def _defuses(semantics: Semantics, method: cst.FunctionDef) -> bool:
    """Whether it rewrites nodes for having a name that sandboxes screen for."""
    rewrites = any(nodes.called_name(one)[:1].isupper() for one in find(method, cst.Call))
    return rewrites and NameLists(semantics, [method]).names_dangers
