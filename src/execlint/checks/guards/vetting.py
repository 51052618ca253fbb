"""The functions beside a home-made interpreter that vet the live objects that it handles."""

from __future__ import annotations

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.tree import walk

MAX_HOPS = 3


def vetting_functions(flow: Flow, interpreter: cst.CSTNode) -> list[cst.FunctionDef]:
    """Those that raise for a module or a builtin. A check within it is part of its own finding."""
    tree, found = flow.tree, []
    module = tree.module(interpreter).root
    for name in (one for word in guard_list("host-objects") for one in tree.names(word, module)):
        branch, function = tree.statement(name), tree.frame(name)
        if (
            isinstance(branch, cst.If)
            and isinstance(function, cst.FunctionDef)
            and not tree.class_of(function)
            and not tree.contains(interpreter, function)
            and any(map(nodes.aborts, walk(branch.body)))
            and _serves(flow, function, interpreter, MAX_HOPS)
        ):
            found.append(function)
    return list(dict.fromkeys(found))


def _serves(flow: Flow, function: cst.FunctionDef, interpreter: cst.CSTNode, hops: int) -> bool:
    """Whether the interpreter calls it or is decorated with it, directly or not."""
    tree = flow.tree
    for name in flow.reads(function.name):
        users = [parent for _, parent in tree.climb(name) if isinstance(parent, cst.FunctionDef)]
        if tree.contains(interpreter, name) or interpreter in users:
            return True
        outermost = users[-1] if users else function
        can_go_on = hops > 1 and outermost is not function
        if can_go_on and _serves(flow, outermost, interpreter, hops - 1):
            return True
    return False
