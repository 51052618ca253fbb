"""Reaching definitions: which of a scope's bindings of a name can hold at a place in it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from execlint.syntax.nodes import Comprehension, last_statement, leaves, may_swallow, truth
from execlint.syntax.tree import Tree

_BLOCKS = (cst.BaseSuite, cst.SimpleStatementLine, cst.Module, cst.ClassDef)


class Binding(NamedTuple):
    target: cst.BaseExpression
    owner: cst.CSTNode
    """The assignment target, loop, parameter, definition, import alias or the like."""
    unpacked: tuple[int | None, ...] = ()
    """The target's position in nested tuples, outermost first; None near a star."""


class Reach(NamedTuple):
    bindings: tuple[Binding, ...]
    certain: bool
    """False where the name may be unbound, and so a builtin."""


NOTHING = Reach((), False)


class ReachingBindings:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._outflows: dict[tuple[cst.CSTNode, Binding, int], Reach] = {}

    def at_the_end(self, scope: cst.CSTNode, bindings: list[Binding]) -> Reach:
        return _without_deleted(*self._through(scope, bindings))

    def at(
        self, use: cst.Name, scope: cst.CSTNode, bindings: list[Binding], from_inner: list[Binding]
    ) -> Reach:
        """`from_inner`: those that nested functions make, which can be called at any time."""
        found = dict.fromkeys(from_inner)
        own = [one for one in bindings if one not in found]
        has_walrus = any(isinstance(one.owner, cst.NamedExpr) for one in own)
        start = self.tree.statement(use)
        is_plain = isinstance(start, (cst.BaseSmallStatement, cst.If)) and not has_walrus
        # Within such a statement, only lambdas and comprehensions bind anything.
        if not is_plain or isinstance(scope, cst.BaseExpression):
            start = use
        for child, parent in self.tree.climb(start):
            if type(parent) is cst.If and not has_walrus:
                continue
            inside = [one for one in self._within(parent, own) if one not in found]
            if not inside and parent is not scope:
                continue
            earlier = [one for one in inside if self.tree.end(one.target) <= self.tree.start(child)]
            if isinstance(parent, _BLOCKS):
                reach = self._through(parent, earlier)
            elif isinstance(parent, Comprehension):
                reach = Reach(tuple(inside), parent is scope)
            else:
                reach = self._from_header(parent, child, earlier)
            found |= dict.fromkeys(reach.bindings)
            if reach.certain:
                return _without_deleted(list(found), True)
            if isinstance(parent, (cst.While, cst.For)) and child is not getattr(
                parent, "iter", None
            ):
                found |= dict.fromkeys(inside)
            if parent is scope:
                break
        return _without_deleted(list(found), False)

    def _from_header(
        self, parent: cst.CSTNode, child: cst.CSTNode, earlier: list[Binding]
    ) -> Reach:
        """What a statement or expression binds before it runs `child`."""
        if isinstance(parent, (cst.Try, cst.TryStar)):
            if child is parent.orelse:
                return self._through(parent.body, self._within(parent.body, earlier))
            return Reach(tuple(earlier), False)
        if isinstance(parent, cst.If):
            earlier = self._within(parent.test, earlier)
        elif isinstance(parent, cst.Match):
            earlier = self._within(parent.subject, earlier)
        elif not isinstance(child, (cst.BaseSuite, cst.Else, cst.WithItem)) and not (
            (isinstance(parent, cst.Lambda) and child is parent.body)
            or isinstance(parent, cst.MatchCase)
        ):
            earlier = [one for one in earlier if isinstance(one.owner, cst.NamedExpr)]
        return Reach(tuple(earlier), bool(earlier))

    def _within(self, node: cst.CSTNode | None, bindings: Sequence[Binding]) -> list[Binding]:
        """`bindings` are in source order."""
        if node is None:
            return []
        first = bisect_left(bindings, self.tree.start(node), key=self._start)
        return list(bindings[first : bisect_left(bindings, self.tree.end(node), key=self._start)])

    def _start(self, binding: Binding) -> int:
        return self.tree.start(binding.target)

    def _through(self, node: cst.CSTNode | None, bindings: Sequence[Binding]) -> Reach:
        """Which of the bindings in a statement or block still hold after it."""
        if not bindings or node is None:
            return NOTHING
        key = (node, bindings[0], len(bindings))
        if key not in self._outflows:
            self._outflows[key] = self._outflow(node, bindings)
        return self._outflows[key]

    def _outflow(self, node: cst.CSTNode, bindings: Sequence[Binding]) -> Reach:
        if isinstance(node, _BLOCKS) and not any(one.owner is node for one in bindings):
            by_statement: dict[cst.CSTNode, list[Binding]] = {}
            child: cst.CSTNode = node
            for one in bindings:
                if child is node or not self.tree.contains(child, one.target):
                    child = next(c for c, parent in self.tree.climb(one.target) if parent is node)
                by_statement.setdefault(child, []).append(one)
            found: tuple[Binding, ...] = ()
            for child, inside in reversed(by_statement.items()):
                reach = self._through(child, inside)
                found = reach.bindings + found
                if reach.certain:
                    return Reach(found, True)
            return Reach(found, False)
        if isinstance(node, (cst.Else, cst.Finally)):
            return self._through(node.body, bindings)
        if isinstance(node, cst.If):
            tested = self._within(node.test, bindings)
            branches = [node.body, node.orelse]
            if (decided := truth(node.test)) is not None:
                del branches[decided]
            reach = self._either(branches, bindings)
            return Reach((*tested, *reach.bindings), reach.certain or bool(tested))
        if isinstance(node, (cst.Try, cst.TryStar)):
            return self._after_try(node, bindings)
        if isinstance(node, cst.With):
            inside = self._within(node.body, bindings)
            items = [one for one in bindings if one not in inside]
            reach = Reach(tuple(inside), False)
            if not may_swallow(node):
                reach = self._through(node.body, inside)
            return reach if reach.certain else Reach((*items, *reach.bindings), bool(items))
        return Reach(tuple(bindings), not isinstance(node, (cst.For, cst.While, cst.Match)))

    def _after_try(self, node: cst.Try | cst.TryStar, bindings: Sequence[Binding]) -> Reach:
        last = self._through(node.finalbody, self._within(node.finalbody, bindings))
        if last.certain:
            return last
        handlers = [one.body for one in node.handlers]
        reach = self._either([node.body, *handlers], bindings)
        # A handler that goes on can have been entered from any statement of the block.
        is_skipped = not self._either([*handlers], bindings).certain
        skipped = self._within(node.body, bindings) if is_skipped else []
        found = (*skipped, *reach.bindings, *self._within(node.orelse, bindings), *last.bindings)
        return Reach(tuple(dict.fromkeys(found)), reach.certain)

    def _either(self, branches: Sequence[cst.CSTNode | None], bindings: Sequence[Binding]) -> Reach:
        found: list[Binding] = []
        certain = True
        for branch in branches:
            reach = self._through(branch, self._within(branch, bindings))
            if not _exits_function(branch):
                found += reach.bindings
                certain = certain and (reach.certain or leaves(branch))
        return Reach(tuple(found), certain)


def _exits_function(branch: cst.CSTNode | None) -> bool:
    return isinstance(last_statement(branch), (cst.Return, cst.Raise))


def _without_deleted(bindings: Sequence[Binding], certain: bool) -> Reach:
    kept = tuple(one for one in bindings if not isinstance(one.owner, cst.Del))
    return Reach(kept, certain and len(kept) == len(bindings))
