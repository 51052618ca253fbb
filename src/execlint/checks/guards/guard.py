"""A check that is trusted to make running text safe."""

from __future__ import annotations

from dataclasses import dataclass, field

import libcst as cst

from execlint.checks.guards.carriers import Context
from execlint.syntax.tree import Tree


@dataclass(frozen=True)
class Guard:
    code: str
    node: cst.CSTNode
    """Where it is reported."""
    message: str
    open_routes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The route families that it does not block, each with a few of the names concerned."""
    is_closed: bool = False
    """It provably admits no name, attribute, call or subscript."""
    call: cst.CSTNode | None = None
    """Where it is applied to the text, if that is elsewhere."""


def checker(
    tree: Tree, test: cst.CSTNode, context: Context
) -> tuple[cst.CSTNode, str, cst.CSTNode | None]:
    """Where a check is reported, what to call it, and the call that applies it."""
    function = test if isinstance(test, cst.FunctionDef) else tree.frame(test)
    if context.is_inline or not isinstance(function, cst.FunctionDef) or _runs(tree, function):
        return tree.statement(test), "this check", None
    owner = tree.class_of(function) if "visit" in function.name.value else None
    definition = owner or function
    return definition, definition.name.value, context.calls[0] if context.calls else None


def _runs(tree: Tree, function: cst.FunctionDef) -> bool:
    """Whether it has a sink of its own, for which its check is reported at the statement."""
    names = (name for word in ("eval", "exec") for name in tree.names(word, function))
    return any(map(tree.call_of, names))
