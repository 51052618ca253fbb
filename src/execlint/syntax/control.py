"""The one model of order, branches and exceptions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import get_args

import libcst as cst

from execlint.syntax import nodes
from execlint.syntax.conditions import Condition, atoms
from execlint.syntax.layout import children
from execlint.syntax.lazy import lines_with
from execlint.syntax.tree import Function, Tree

MAX_CONDITIONS = 100
"""The nearest ones. To know fewer is sound, and keeps long chains linear."""
_JUMPS = (cst.Return, cst.Raise, cst.Break, cst.Continue)
_MAY_JUMP = re.compile(r"\s*(?:[^\n]*;\s*)?(?:return|raise|break|continue)\b")
_HOLD_NO_JUMPS = (cst.BaseExpression, cst.BaseSmallStatement, cst.FunctionDef, cst.ClassDef)
_WORD = re.compile(r"[^\W\d]\w*")
_WORDS_IN_A_STATEMENT = 8
_HOLDERS = (cst.BaseCompoundStatement, cst.SimpleStatementLine, cst.BaseSuite, cst.Module)
_BRANCHING = (cst.If, cst.IfExp, cst.While)
_DEFINITIONS = (cst.FunctionDef, cst.Lambda, cst.ClassDef)
_CHOOSING = {cst.If, cst.IfExp, cst.BooleanOperation, *get_args(nodes.Comprehension)}
_ALWAYS_ENTERED = (cst.BaseSmallStatement, cst.SimpleStatementLine, cst.Finally, cst.AssignTarget)


class Control:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._first_jumps: dict[cst.CSTNode, int] = {}
        self._tested: dict[cst.CSTNode, bool] = {}
        self._flags: dict[cst.CSTNode, tuple[tuple[cst.Name, bool], ...]] = {}
        self._is_dead: dict[cst.CSTNode, bool] = {}

    def precedes(self, first: cst.CSTNode, second: cst.CSTNode) -> bool:
        """Whether `first` can run before `second` in one run of their function."""
        tree = self.tree
        if tree.frame(first) is not tree.frame(second) or tree.start(first) < tree.end(second):
            return True
        if tree.statement(first) is tree.statement(second) or self.is_deferred(second):
            return True
        loop: cst.CSTNode | None = second
        while loop := tree.enclosing(loop or second, cst.For, cst.While):
            if tree.contains(loop, first):
                return True
        return False

    def in_order(self, first: cst.CSTNode, second: cst.CSTNode) -> bool:
        """As `precedes`, but within one round of each loop."""
        tree = self.tree
        return tree.start(first) < tree.start(second) or tree.contains(
            tree.statement(second), first
        )

    def following(self, statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """The statements that control falls through to, until a loop's or function's end."""
        for child, parent in self.tree.climb(statement):
            if isinstance(parent, (Function, cst.For, cst.While, cst.ClassDef)):
                return
            if isinstance(parent, cst.BaseSuite):
                after = nodes.statements(parent)
                yield from (one for one in after if self.tree.start(one) >= self.tree.end(child))

    def is_deferred(self, node: cst.CSTNode) -> bool:
        """Whether it may run long after its statement, in a lambda or a kept generator."""
        later = self.tree.enclosing(node, cst.Lambda, cst.GeneratorExp)
        return isinstance(later, cst.Lambda) or bool(later and not self.tree.call_given(later))

    def dominates(self, first: cst.CSTNode, second: cst.CSTNode) -> bool:
        """Whether every path to `second` has run `first` to its end."""
        tree = self.tree
        if tree.frame(first) is not tree.frame(second) or tree.end(first) > tree.start(second):
            return False
        for child, parent in tree.climb(first):
            if tree.contains(parent, second):
                if isinstance(parent, (cst.Try, cst.TryStar)):
                    rest = parent.orelse
                    return child is parent.body and bool(rest and tree.contains(rest, second))
                return isinstance(parent, (cst.BaseSuite, cst.Module)) or always_runs(child, parent)
            if not (isinstance(parent, cst.BaseSuite) or always_runs(child, parent)):
                return False
        return False

    def between(self, first: cst.CSTNode, read: cst.CSTNode, most: int) -> list[cst.CSTNode] | None:
        """The statements and tests that run after `first`, up to `read`, if they are few."""
        tree, module = self.tree, self.tree.module(first)
        start, end = tree.end(first), tree.start(read)
        loops = {tree.enclosing(one, cst.For, cst.While) for one in (first, read)}
        words = list(islice(_WORD.finditer(module.code, start, end), _WORDS_IN_A_STATEMENT * most))
        if len(loops) > 1 or self.is_deferred(read) or len(words) == _WORDS_IN_A_STATEMENT * most:
            return None
        names = (one for word in words for one in module.names(word[0], *word.span()))
        found = list(dict.fromkeys(map(self._outermost, (*names, read))))
        return found if len(found) <= most else None

    def _outermost(self, node: cst.CSTNode) -> cst.CSTNode:
        """Its simple statement, or its part of a compound one's header."""
        above = self.tree.climb(node)
        return next(one for one, parent in above if isinstance(parent, _HOLDERS))

    def is_dead(self, node: cst.CSTNode) -> bool:
        """Whether it stands after a `return` or the like, or a literal rules out its branch."""
        if node in self._is_dead:
            return self._is_dead[node]
        passed, is_dead = [], False
        for child, parent in self.tree.climb(node):
            if child in self._is_dead:
                is_dead = self._is_dead[child]
                break
            passed.append(child)
            if isinstance(parent, cst.BaseSuite):
                is_dead = self.tree.start(child) > self._first_jump(parent)
            elif isinstance(parent, cst.SimpleStatementLine):
                earlier = parent.body[: parent.body.index(child)]
                is_dead = any(isinstance(one, _JUMPS) for one in earlier)
            elif (taken := _taken_when(child, parent)) is not None:
                is_dead = nodes.truth(parent.test) is (not taken)  # type: ignore[attr-defined]
            if is_dead:
                break
        self._is_dead |= dict.fromkeys(passed, is_dead)
        return is_dead

    def _first_jump(self, block: cst.BaseSuite) -> int:
        if block not in self._first_jumps:
            lines = nodes.statements(block, partial(lines_with, wanted=_MAY_JUMP.match))
            jump = next((one for one in lines if isinstance(one, _JUMPS)), block)
            self._first_jumps[block] = self.tree.end(jump)
        return self._first_jumps[block]

    def branches(self, node: cst.CSTNode) -> Iterator[Condition]:
        """The tests of the branches that a node stands in, within its function."""
        for child, parent in islice(self.tree.climb(node), MAX_CONDITIONS):
            if isinstance(parent, _DEFINITIONS):
                return
            yield from _entered(child, parent)

    def flags(self, node: cst.CSTNode) -> tuple[tuple[cst.Name, bool], ...]:
        """Those of its `branches` that test a plain variable. It is asked of most nodes."""
        passed, found = [], self._flags.get(node)
        for child, parent in self.tree.climb(node) if found is None else ():
            found = () if isinstance(parent, _DEFINITIONS) else self._flags.get(parent)
            passed.append((child, parent))
            if found is not None:
                break
        found = found or ()
        for child, parent in reversed(passed):
            if type(parent) in _CHOOSING:
                tests = _entered(child, parent)
                own = [(test, holds) for test, holds in tests if isinstance(test, cst.Name)]
                found = (*own, *found)[:MAX_CONDITIONS]
            self._flags[child] = found
        return found

    def conditions(self, node: cst.CSTNode, about: str = "") -> Iterator[Condition]:
        """The single tests that must have passed, or failed, for control to reach a node.

        With `about`, only earlier statements that hold this variable count, and a branch that
        assigns it anew counts as one that leaves.
        """
        return islice(self._conditions(node, about), MAX_CONDITIONS)

    def _conditions(self, node: cst.CSTNode, about: str) -> Iterator[Condition]:
        def may_test(code: str) -> bool:
            return ("if" in code or "assert" in code) and (about in code or not code.isascii())

        tree, code = self.tree, self.tree.module(node).code
        for child, parent in islice(tree.climb(node), MAX_CONDITIONS):
            if isinstance(parent, _DEFINITIONS):
                return
            if type(parent) in _CHOOSING:
                yield from _entered(child, parent)
            elif isinstance(parent, cst.BaseSuite) and self._has_tests(parent):
                lines = partial(lines_with, wanted=may_test, until=tree.start(child))
                for earlier in nodes.statements(parent, lines):
                    if tree.end(earlier) > tree.start(node):
                        break
                    if may_test(code[tree.start(earlier) : tree.end(earlier)]):
                        yield from _after(earlier, about)

    def _has_tests(self, block: cst.BaseSuite) -> bool:
        if block not in self._tested:
            code, span = (
                self.tree.module(block).code,
                (self.tree.start(block), self.tree.end(block)),
            )
            self._tested[block] = code.find("if", *span) >= 0 or code.find("assert", *span) >= 0
        return self._tested[block]


def jumps_in(statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The `return`, `break` and `continue` statements by which control can leave it."""
    work = [(statement, False)]
    while work:
        node, is_looped = work.pop()
        if isinstance(node, cst.Return) or (isinstance(node, _JUMPS[2:]) and not is_looped):
            yield node
        elif not isinstance(node, _HOLD_NO_JUMPS):
            is_loop = isinstance(node, (cst.For, cst.While))
            work += [(one, is_looped or is_loop) for one in children(node)]


def always_runs(child: cst.CSTNode, parent: cst.CSTNode) -> bool:
    """Whether `parent` cannot end, or go on to its later parts, without running `child`."""
    if isinstance(parent, _BRANCHING):
        return child is parent.test
    if isinstance(parent, cst.BooleanOperation):
        return child is parent.left
    if isinstance(parent, cst.With):
        return child is not parent.body or not nodes.may_swallow(parent)
    if isinstance(parent, (cst.Try, cst.TryStar)):
        all_leave = all(nodes.leaves(one.body) for one in parent.handlers)
        return child is parent.finalbody or (all_leave and child in (parent.body, parent.orelse))
    if isinstance(parent, cst.For):
        return child is parent.iter
    is_plain = not isinstance(parent, (cst.Lambda, cst.BaseComp, cst.BaseCompoundStatement))
    return isinstance(parent, _ALWAYS_ENTERED) or is_plain


def _taken_when(child: cst.CSTNode, parent: cst.CSTNode) -> bool | None:
    """The outcome of its parent's test on which a branch runs."""
    if not isinstance(parent, _BRANCHING) or child is parent.test:
        return None
    return child is parent.body or (None if isinstance(parent, cst.While) else False)


def _entered(child: cst.CSTNode, parent: cst.CSTNode) -> Iterator[Condition]:
    if isinstance(parent, (cst.If, cst.IfExp)) and child is not parent.test:
        yield from atoms(parent.test, child is parent.body)
    elif isinstance(parent, cst.BooleanOperation) and child is parent.right:
        yield from atoms(parent.left, isinstance(parent.operator, cst.And))
    elif isinstance(parent, nodes.Comprehension) and child is not parent.for_in:
        for clause in parent.for_in.ifs:
            yield from atoms(clause.test, True)


def _after(statement: cst.CSTNode, variable: str) -> Iterator[Condition]:
    if isinstance(statement, cst.Assert):
        yield from atoms(statement.test, True)
    elif isinstance(statement, cst.If):
        for branch, holds in ((statement.body, False), (statement.orelse, True)):
            if nodes.leaves(branch) or (variable and _assigns(branch, variable)):
                yield from atoms(statement.test, holds)
                return


def _assigns(branch: cst.CSTNode | None, variable: str) -> bool:
    last = nodes.last_statement(branch)
    return isinstance(last, cst.Assign) and nodes.dotted(last.targets[0].target) == variable
