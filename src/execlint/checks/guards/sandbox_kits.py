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
from execlint.syntax.tree import Tree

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
    for spelt in (*tree.literals(key, module.root), *tree.names(key, module.root)):
        holder = tree.parent(spelt)
        if isinstance(holder, cst.Arg):
            if holder.keyword is spelt and nodes.called_name(tree.parent(holder)) in _FILLS:
                yield holder, holder.value
        elif nodes.string_value(spelt) != key:
            continue
        elif isinstance(holder, cst.DictElement) and holder.key is spelt:
            yield holder, holder.value
        elif isinstance(holder, cst.Index) and (item := tree.enclosing(holder, cst.Subscript)):
            statement = tree.statement(item)
            if isinstance(statement, cst.Assign) and isinstance(
                tree.parent(item), cst.AssignTarget
            ):
                yield statement, statement.value
