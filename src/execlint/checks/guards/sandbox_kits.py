"""XEC204 without a sink: a library that ships the stand-ins, and leaves `exec` to its users."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.guards.guard_findings import guard_finding
from execlint.checks.guards.reduced_builtins import namespace_guards
from execlint.checks.guards.stand_ins import stand_in
from execlint.finding import Finding, Origin, Severity
from execlint.syntax import nodes
from execlint.syntax.module import Module
from execlint.syntax.tree import Tree, walk

_FILLS = ("dict", "update")


def sandbox_kits(file: CheckedFile) -> Iterator[Finding]:
    flow, tree = file.flow, file.flow.tree
    for key in (*guard_list("attribute-hooks"), *guard_list("import-hooks")):
        for place, value in _stored_under(tree, file.module, key):
            for function in (one.node for one in flow.functions(value)):
                guard = stand_in(flow, function, key) if type(function) is cst.FunctionDef else None
                # A sink of this file reports its own guards, at its own severity.
                if guard and guard.checks and not _has_sink(file, function):
                    stored = places.related(tree, "step", place, f"given to code as {key}")
                    remedy = file.suggest("container", "text")
                    yield guard_finding(
                        tree, guard, Severity.HIGH, Origin.UNKNOWN, remedy, (stored,)
                    )


def _has_sink(file: CheckedFile, function: cst.CSTNode) -> bool:
    guards = (one for sink in file.exposures() for one in namespace_guards(file.flow, sink))
    return any(one.node is function for one in guards)


def _stored_under(
    tree: Tree, module: Module, key: str
) -> Iterator[tuple[cst.CSTNode, cst.BaseExpression]]:
    """`table[key] = value`, `{key: value}` and `dict(key=value)`."""
    for node in (one for top in module.statements_mentioning(key) for one in walk(top)):
        if isinstance(node, cst.Assign):
            items = (one.target for one in node.targets if isinstance(one.target, cst.Subscript))
            keys = [nodes.key_value(nodes.index(one)) for one in items]
        elif isinstance(node, cst.DictElement):
            keys = [nodes.key_value(node.key)]
        elif isinstance(node, cst.Arg) and nodes.called_name(tree.parent(node)) in _FILLS:
            keys = [nodes.last_name(node.keyword)]
        else:
            continue
        if key in keys:
            yield node, node.value
