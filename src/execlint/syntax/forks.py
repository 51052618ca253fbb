"""The places at which control could have gone another way than to some statement."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import libcst as cst

from execlint.syntax import nodes
from execlint.syntax.control import jumps_in
from execlint.syntax.lazy import lines_with
from execlint.syntax.tree import Function, Tree, find

_MAX_LEVELS = 40
"""A long chain of `elif` is as many levels, of which the nearest matter."""
_MAX_NESTED = 6
_FORKING = (cst.If, cst.IfExp, cst.Try, cst.With)
_MAY_LEAVE = re.compile("return|continue|break|exit|quit")
_MAY_FORK = re.compile(f"if|{_MAY_LEAVE.pattern}")


class Fork(NamedTuple):
    node: cst.CSTNode
    cause: cst.CSTNode
    """The test, or the body of the `try`."""
    other_way: list[cst.CSTNode]


class Forks(NamedTuple):
    tree: Tree
    swallows: Callable[[cst.With], bool]
    """Whether control goes on after this statement when its block raises."""
    counts_all_ways: Callable[[], bool]
    """Whether an earlier branch is another way even if it comes through."""

    def before(self, place: cst.CSTNode) -> Iterator[Fork]:
        """From the innermost block outwards."""
        for child, parent in islice(self.tree.climb(place), _MAX_LEVELS):
            if isinstance(parent, cst.Try) and isinstance(child, cst.ExceptHandler):
                rest = nodes.statements(parent.orelse) + self._following(parent, child.body)
                yield Fork(child, parent.body, [parent.body, *rest])
            elif isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
                other = nodes.statements(parent.orelse if child is parent.body else parent.body)
                yield Fork(parent, parent.test, other + self._following(parent, child))
            elif isinstance(parent, cst.BaseSuite):
                wanted = (_MAY_FORK if self.counts_all_ways() else _MAY_LEAVE).search
                until = self.tree.start(place)
                for one in nodes.statements(
                    parent, partial(lines_with, wanted=wanted, until=until)
                ):
                    yield from self._passed(one) if self.tree.end(one) <= until else ()

    def _following(self, statement: cst.CSTNode, branch: cst.CSTNode) -> list[cst.CSTNode]:
        """The statements after one, if this branch of it never gets to them."""
        block = self.tree.parent(statement)
        if not isinstance(block, cst.BaseSuite) or not nodes.leaves(branch):
            return []
        end = self.tree.end(statement)
        return [one for one in nodes.statements(block) if self.tree.start(one) >= end]

    def _passed(self, statement: cst.CSTNode) -> Iterator[Fork]:
        """The forks in an earlier statement that return on one way and come through on another."""
        if isinstance(statement, Function | cst.ClassDef):
            return
        for node in islice(find(statement, *_FORKING, nested=False), _MAX_NESTED):
            if isinstance(node, cst.If | cst.IfExp):
                ways = filter(None, (node.body, node.orelse))
                yield Fork(
                    node, node.test, [w for w in ways if _returns(w) or self.counts_all_ways()]
                )
            elif isinstance(node, cst.Try):
                taken = [node.body, *nodes.statements(node.orelse)]
                through = [one for one in node.handlers if not nodes.leaves(one.body)]
                if through and any(map(_returns, taken)):
                    yield Fork(through[0], node.body, taken)
            elif isinstance(node, cst.With) and self.swallows(node) and _returns(node.body):
                yield Fork(node, node.body, [node.body])


def _returns(node: cst.CSTNode) -> bool:
    return any(not isinstance(one, cst.Break) for one in jumps_in(node))
