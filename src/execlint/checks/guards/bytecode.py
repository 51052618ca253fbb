"""XEC206: screening of compiled code."""

from __future__ import annotations

from collections.abc import Iterator

from execlint.checks.guards import routes
from execlint.checks.guards.guard import Guard, checker
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.verdicts import Verdicts
from execlint.syntax import nodes

_FIELDS = ("co_names", "co_code")
_READERS = ("get_instructions", "Bytecode")


def bytecode_guards(verdicts: Verdicts, looks: list[Look]) -> Iterator[Guard]:
    for look in looks:
        what = nodes.last_name(look.node)
        is_read = what in _FIELDS or nodes.called_name(look.node) in _READERS
        if is_read and verdicts.decides(look.node, look.context):
            node, name, call = checker(verdicts.tree, look.node, look.context)
            screened = "the names in the compiled code" if what == "co_names" else "opcodes"
            is_deep = bool(verdicts.tree.names("co_consts", verdicts.tree.frame(look.node)))
            gap = "which says nothing of what the admitted ones can reach"
            gap = gap if is_deep else "but not those of the functions nested in it"
            open_routes = routes.open_routes(import_statements=True)
            yield Guard("XEC206", node, f"{name} screens {screened}, {gap}", open_routes, call=call)
