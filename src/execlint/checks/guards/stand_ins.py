"""The functions that a namespace offers in place of builtins."""

from __future__ import annotations

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.escape_routes import IMPORT_STATEMENT
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.name_checks import is_screening, parameter_checks
from execlint.checks.guards.subjects import Part
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode
from execlint.flow.selectors import Path
from execlint.flow.values import ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import find


def functions_at(flow: Flow, table: cst.CSTNode, path: Path) -> list[cst.FunctionDef]:
    steps = (step for end in flow.ends(table, path) for step in end.trail())
    given = (step.node for step in steps if not step.path and Mode.LOST not in step.mode)
    values = dict.fromkeys(value for node in given for value in flow.types(node))
    functions = (one.node for one in values if isinstance(one, ProjectFunction))
    return [one for one in functions if isinstance(one, cst.FunctionDef)]


def stand_in(flow: Flow, function: cst.FunctionDef, key: str) -> Guard:
    """A function that takes the place of `getattr` or `__import__`."""
    is_import = key in guard_list("import-hooks")
    name, what = ("__import__", "imports") if is_import else ("getattr", "attribute names")
    real = next(filter(None, map(flow.tree.call_of, flow.tree.names(name, function))), None)
    part = Part.MODULE if is_import else Part.ATTRIBUTE
    checks = list(filter(is_screening, parameter_checks(flow, function, part, real)))
    # To refuse some modules leaves the others.
    has_allowlist = any(one.admits for one in checks)
    is_blocked = not is_import or has_allowlist or is_switched_off(flow, function.name)
    blocks = frozenset([name, *(IMPORT_STATEMENT if is_import else ())] if is_blocked else ())
    message = (
        f"{function.name.value} stands in for {name} to screen {what}, but code has other ways"
        " to them"
    )
    return Guard("XEC204", function, message, blocks, checks)


def is_switched_off(flow: Flow, value: cst.CSTNode) -> bool:
    """Whether it is `None`, or a function that does nothing but raise."""
    functions = [one.node for one in flow.functions(value)]
    bodies = [one.body for one in functions if isinstance(one, cst.FunctionDef)]
    return nodes.is_constant(value, "None") or any(
        nodes.aborts(nodes.last_statement(one)) and not any(find(one, cst.Return)) for one in bodies
    )
