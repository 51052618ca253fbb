"""XEC206: screening of compiled code."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.checks.guards import routes
from execlint.checks.guards.carriers import Context
from execlint.checks.guards.guard import Guard, checker
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.verdicts import Verdicts
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.tree import Tree

_FIELDS = ("co_names", "co_code")
_SET_TESTS = ("issubset", "issuperset", "isdisjoint", "difference", "intersection", "startswith")
_READERS = ("get_instructions", "Bytecode")


def bytecode_guards(verdicts: Verdicts, looks: list[Look]) -> Iterator[Guard]:
    for look in looks:
        what = nodes.last_name(look.node)
        is_read = what in _FIELDS or nodes.called_name(look.node) in _READERS
        if is_read and verdicts.decides(look.node, look.context):
            node, name, call = checker(
                verdicts.tree, *_judge(verdicts.tree, look.node, look.context)
            )
            screened = "the names in the compiled code" if what == "co_names" else "opcodes"
            is_deep = bool(verdicts.tree.names("co_consts", verdicts.tree.frame(look.node)))
            gap = "which says nothing of what the admitted ones can reach"
            gap = gap if is_deep else "but not those of the functions nested in it"
            open_routes = routes.open_routes(import_statements=True)
            yield Guard("XEC206", node, f"{name} screens {screened}, {gap}", open_routes, call=call)


def _judge(tree: Tree, read: cst.CSTNode, context: Context) -> tuple[cst.CSTNode, Context]:
    """A helper that only lists the opcodes leaves the checking to its caller."""
    while context.calls and not any(map(_is_check, tree.inside(tree.frame(read)))):
        read, context = context.calls[-1], context.leaving()
    return read, context


def _is_check(node: cst.CSTNode) -> bool:
    is_set_test = nodes.called_name(node) in _SET_TESTS
    return is_set_test or isinstance(node, cst.Raise | cst.Assert) or bool(membership(node))
