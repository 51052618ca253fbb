"""What a file's names can stand for, roughly: by their spelling, in any scope and order."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from execlint.checks.screening import KEEP_WORDS

_ADDS = ("append", "extend", "add", "update")
_COLLECTIONS = ("set", "dict", "list", "defaultdict", "OrderedDict", "deque")
_KEEP_ITEMS = (*KEEP_WORDS, "join", "map", "list", "tuple", "sorted", "items", "keys", "values")
_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)


class Made(NamedTuple):
    strings: set[str]
    is_open: bool
    """A part of it is given by a caller, a call or another file."""


def spelling(node: ast.AST | None) -> str:
    """`c` for `c` and for `a.b.c`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


class Literals:
    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self._values: dict[str, list[ast.expr]] = defaultdict(list)
        self._items: dict[str, list[ast.expr]] = defaultdict(list)
        self._parameters: set[str] = set()
        for node in nodes:
            self._note(node)

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, ast.arg):
            self._parameters.add(node.arg)
        elif isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and node.func.attr in _ADDS:
                self._items[spelling(node.func.value)] += node.args
        elif isinstance(node, ast.Assign):
            self._bind(node.targets, node.value)
        elif isinstance(node, ast.AnnAssign | ast.AugAssign | ast.NamedExpr) and node.value:
            self._bind([node.target], node.value)
        elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
            self._bind([node.target], ast.Starred(node.iter, ast.Load()))

    def _bind(self, targets: list[ast.expr], value: ast.expr) -> None:
        for target in targets:
            if isinstance(target, ast.Tuple | ast.List):
                self._bind(target.elts, ast.Starred(value, ast.Load()))
            elif isinstance(target, ast.Subscript):
                self._items[spelling(target.value)].append(value)
            else:
                self._values[spelling(target)].append(value)

    def is_collection(self, node: ast.expr) -> bool:
        """Whether it is only ever one that the file makes, and so no text."""
        if isinstance(node, ast.Name) and node.id in self._parameters:
            return False
        return all(
            isinstance(one, _DISPLAYS) or spelling(getattr(one, "func", None)) in _COLLECTIONS
            for one in self._values.get(spelling(node) or "?", [node])
        )

    def made(self, start: ast.AST) -> Made:
        strings: set[str] = set()
        is_open, seen, work = False, set(), [start]
        while work:
            node = work.pop()
            if isinstance(node, ast.Constant):
                strings.add(node.value if isinstance(node.value, str) else "")
            elif name := spelling(node):
                if name not in seen:
                    seen.add(name)
                    work += (*self._values.get(name, ()), *self._items.get(name, ()))
                    is_open |= name in self._parameters or name not in self._values
            elif not isinstance(node, ast.Call):
                work += ast.iter_child_nodes(node)
            elif spelling(node.func) not in _KEEP_ITEMS:
                is_open = True
                work += node.args
            elif spelling(holder := getattr(node.func, "value", None)) == "re":
                work += node.args[:1]
            else:
                work += filter(None, (holder, *node.args))
        return Made(strings, is_open)
