"""Which outcome of a test leads to a refusal, where that is plain to see."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from execlint.checks.guards.carriers import Context
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.conditions import equality
from execlint.syntax.tree import Tree

COLLECTS = {"append", "extend", "add", "insert"}
Statement = cst.BaseSmallStatement | cst.BaseCompoundStatement

MAX_HOPS = 6
_KEEP_TRUTH = {"any", "all", "bool", "len", "list", "set", "tuple", "sorted", "next", "sum", "map"}
_NOTHING_FOUND = ("None", "False", "-1", "0", "[]")


class Refusal(NamedTuple):
    when: bool
    """The value of the test that leads to it."""
    is_certain: bool = True
    """False where it is only known that the other value accepts."""

    def seen_through(self, holds: bool) -> Refusal:
        return self._replace(when=self.when == holds)


class Rung(NamedTuple):
    child: cst.CSTNode
    parent: cst.CSTNode
    holds: bool
    """Whether the child is true when the test is."""


def ascent(tree: Tree, test: cst.CSTNode) -> Iterator[Rung]:
    """From a test up to its statement, for as long as its truth is carried along."""
    holds = True
    for child, parent in tree.climb(test):
        if _hides_truth(child, parent):
            return
        yield Rung(child, parent, holds)
        if isinstance(parent, Statement):
            return
        holds = holds != _negates(tree, parent)


def _hides_truth(child: cst.CSTNode, parent: cst.CSTNode) -> bool:
    if isinstance(parent, cst.Tuple):
        return child is not parent.elements[0]
    if isinstance(parent, cst.Call):
        return nodes.called_name(parent) not in _KEEP_TRUTH
    return isinstance(parent, cst.Attribute | cst.Subscript | cst.Dict)


def _negates(tree: Tree, node: cst.CSTNode) -> bool:
    if isinstance(node, cst.UnaryOperation):
        return isinstance(node.operator, cst.Not)
    if compared := equality(node):
        _, other, is_equal = compared
        is_true = nodes.is_constant(other, "True")
        return not is_equal if is_true else is_equal and tree.text(other) in _NOTHING_FOUND
    return isinstance(node, cst.Comparison) and type(node.comparisons[0].operator) is cst.LessThan


def spares_some(tree: Tree, test: cst.CSTNode, refusing: bool) -> bool:
    """Whether one good item excuses the rest, as in `if not any(is_good(x) for x in items)`."""
    return any(
        nodes.called_name(parent) == ("all" if holds == refusing else "any")
        for _, parent, holds in ascent(tree, test)
    )


def needs_more(tree: Tree, test: cst.CSTNode, refusing: bool) -> bool:
    """Whether another operand has a say, as in `if strict and not allowed(text): raise`."""
    return any(
        isinstance(parent, cst.BooleanOperation)
        and isinstance(parent.operator, cst.And) == (holds == refusing)
        for _, parent, holds in ascent(tree, test)
    )


def refuses(block: cst.CSTNode | None) -> bool:
    """Whether a block, by its own statements, plainly says no."""
    return any(map(_says_no, nodes.statements(block)))


def _says_no(statement: cst.CSTNode) -> bool:
    value = _first_value(statement)
    if isinstance(statement, cst.Expr) and nodes.called_name(value) in COLLECTS:
        return True
    is_message = isinstance(statement, cst.Return) and isinstance(value, nodes.Text | cst.Dict)
    return is_message or nodes.aborts(statement) or nodes.is_constant(value, "False")


def _first_value(statement: cst.CSTNode) -> cst.CSTNode | None:
    """The `False` of `return False, reason`."""
    value: cst.CSTNode | None = getattr(statement, "value", None)
    return value.elements[0].value if isinstance(value, cst.Tuple) and value.elements else value


def _returned_truth(block: cst.CSTNode | None) -> bool | None:
    """The truth of the literal that a block returns."""
    for statement in nodes.statements(block):
        value = _first_value(statement)
        if isinstance(statement, cst.Return) and nodes.is_constant(value):
            return nodes.is_constant(value, "True")
        if isinstance(statement, cst.Return) and isinstance(value, nodes.Text):
            return nodes.string_value(value) != ""
    return None


def _removes_a_statement(block: cst.CSTNode) -> bool:
    """As in `tree.body.remove(node)`."""
    calls = (one.value for one in nodes.statements(block) if isinstance(one, cst.Expr))
    names = (nodes.dotted(one.func) for one in calls if isinstance(one, cst.Call))
    return any(name.endswith(".body.remove") for name in names)


class Refusals:
    def __init__(self, semantics: Semantics, on_route: set[cst.CSTNode]) -> None:
        self.tree, self.usages, self.on_route = semantics.tree, semantics.usages, on_route

    def of(self, test: cst.CSTNode, context: Context, hops: int = 0) -> Refusal | None:
        """Follows the verdict through variables and results, to the branch that acts on it."""
        if dropping := self.dropping(test):
            return dropping
        for child, parent, holds in ascent(self.tree, test) if hops < MAX_HOPS else ():
            if isinstance(parent, cst.Assert):
                return Refusal(not holds)
            if isinstance(parent, cst.If | cst.IfExp) and child is parent.test:
                found = self._branch(parent, context, hops)
            elif isinstance(parent, cst.Return) and context.calls:
                found = self.of(context.calls[-1], context.leaving(), hops + 1)
            elif copies := self.usages.copies(child):
                found = next(
                    filter(None, (self.of(one, context, hops + 1) for one in copies)), None
                )
                if not found:
                    continue
            else:
                continue
            return found.seen_through(holds) if found else None
        return None

    def dropping(self, test: cst.CSTNode) -> Refusal | None:
        """For a test that picks the lines or statements that go on to the sink."""
        for child, parent, holds in ascent(self.tree, test):
            if isinstance(parent, cst.CompIf):
                built = self.tree.parent(self.tree.parent(parent))
                return Refusal(not holds) if self._goes_on(built) else None
            if isinstance(parent, cst.If) and child is parent.test:
                if _removes_a_statement(parent.body):
                    return Refusal(holds)
                kept, otherwise = self._keeps(parent.body), self._keeps(parent.orelse)
                is_choice = kept != otherwise and not isinstance(parent.orelse, cst.If)
                return Refusal(holds != kept) if is_choice else None
        return None

    def _goes_on(self, built: cst.CSTNode) -> bool:
        holder = self.tree.parent(built)
        if isinstance(holder, cst.Assign):
            target = holder.targets[0].target
            whole = target.value if isinstance(target, cst.Subscript) else target
            if isinstance(whole, cst.Attribute) and whole.attr.value == "body":
                return True
        return built in self.on_route

    def _keeps(self, block: cst.CSTNode | None) -> bool:
        calls = (one.value for one in nodes.statements(block) if isinstance(one, cst.Expr))
        return any(
            nodes.called_name(call) == "append"
            and isinstance(item := nodes.argument(call, 0), cst.Name)
            and item in self.on_route
            for call in calls
            if isinstance(call, cst.Call)
        )

    def _branch(self, choice: cst.If | cst.IfExp, context: Context, hops: int) -> Refusal | None:
        branches = ((choice.body, True), (choice.orelse, False))
        anchor = None if context.calls else context.anchor
        for branch, taken in branches:
            if anchor and branch and self.tree.contains(branch, anchor):
                return Refusal(not taken)
        verdicts = {taken: self.is_refusal(branch, context, hops) for branch, taken in branches}
        for taken, is_refusal in verdicts.items():
            if is_refusal:
                return Refusal(taken)
        return Refusal(False, is_certain=False) if verdicts[True] is False else None

    def is_refusal(self, block: cst.CSTNode | None, context: Context, hops: int = 0) -> bool | None:
        """Whether a block refuses or accepts. What a returned literal means is the caller's say."""
        truth = _returned_truth(block) if context.calls else None
        if truth is not None and (outer := self.of(context.calls[-1], context.leaving(), hops + 1)):
            return outer.when == truth
        return True if refuses(block) or self._leaves_the_run(block, context) else None

    def _leaves_the_run(self, block: cst.CSTNode | None, context: Context) -> bool:
        if context.calls or not context.anchor or not nodes.leaves(block):
            return False
        last = nodes.last_statement(block)
        if not isinstance(last, cst.Continue | cst.Break):
            return True
        loop = self.tree.enclosing(last, cst.For, cst.While)
        return loop is not None and self.tree.contains(loop, context.anchor)
