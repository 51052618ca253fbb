"""The errors that the code round a sink expects of it."""

from __future__ import annotations

import builtins
from collections.abc import Iterator

import libcst as cst

from execlint.syntax import nodes
from execlint.syntax.tree import Function, Tree, find


def caught(tree: Tree, node: cst.CSTNode) -> Iterator[set[str]]:
    """The names in each `except` and `suppress` of the function, in the order that they apply."""
    for child, parent in tree.climb(node):
        if isinstance(parent, Function):
            return
        if isinstance(parent, cst.Try | cst.TryStar) and child is parent.body:
            for handler in parent.handlers:
                yield _names(handler.type) if handler.type else {"BaseException"}
        elif isinstance(parent, cst.With) and child is parent.body:
            items = (one.item for one in parent.items)
            yield from (_names(item) for item in items if nodes.called_name(item) == "suppress")


def keeps_its_handler(tree: Tree, node: cst.CSTNode, before: str, after: str) -> bool:
    """Whether a handler that takes the error `before` also takes `after`, raised in its place."""
    handlers = list(caught(tree, node))
    handler = _first_to_take(handlers, before)
    return handler is None or handler is _first_to_take(handlers, after)


def _first_to_take(handlers: list[set[str]], error: str) -> set[str] | None:
    kinds = {kind.__name__ for kind in getattr(builtins, error).__mro__}
    return next((names for names in handlers if names & kinds), None)


def _names(node: cst.CSTNode) -> set[str]:
    return {name.value for name in find(node, cst.Name)}
