"""XEC204: an emptied or curated `__builtins__`, and the wrappers that are put in it."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.checks.guards import routes
from execlint.checks.guards.guard import Guard
from execlint.flow.selectors import EACH, Item
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.values import ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import find

_KEY = "__builtins__"
_WRAPPED = {"getattr": "attribute names", "__import__": "imports"}
_WHOLE = ("builtins", "builtins.__dict__", "builtins.globals()")


def namespace_guards(semantics: Semantics, exposure: Exposure) -> Iterator[Guard]:
    sink = exposure.sink
    if sink.site is None or sink.model.rule not in ("XEC101", "XEC102"):
        return
    for node, path in sink.site.argument(1, "globals"):
        entries = (_entry(semantics, end) for end in semantics.ends(node, (*path, Item(_KEY))))
        for entry, value in dict(filter(None, entries)).items():
            if not _is_whole(semantics, value):
                yield _reduced(semantics, entry, value)
                yield from _wrappers(semantics, value)


def _entry(semantics: Semantics, end: Step) -> tuple[cst.CSTNode, cst.CSTNode] | None:
    """Where the key is written, and the value that it is given."""
    for step in reversed(list(end.trail())):
        parent = semantics.tree.parent(step.node)
        if step.path:
            continue
        if isinstance(parent, cst.Assign):
            is_entry = _KEY in semantics.tree.text(parent.targets[0])
        elif isinstance(parent, cst.DictElement):
            is_entry = _KEY in semantics.strings(parent.key)
        else:
            call = semantics.tree.call_given(step.node)
            is_entry = call is not None and _KEY in semantics.tree.text(call)
        return (parent, step.node) if is_entry else None
    return None


def _is_whole(semantics: Semantics, value: cst.CSTNode) -> bool:
    """Whether it is the real builtins, or a copy with nothing taken out."""
    ends = semantics.ends(value, (EACH,))
    steps = [step for end in ends for step in end.trail()]
    if any(isinstance(step.node, cst.DictComp) and step.node.for_in.ifs for step in steps):
        return False
    variables = [step.node for step in steps if isinstance(step.node, cst.Name)]
    if any(_loses_items(semantics, one) for one in variables):
        return False
    return any(semantics.resolver.is_one_of(step.node, *_WHOLE) for step in steps)


def _loses_items(semantics: Semantics, variable: cst.Name) -> bool:
    tree = semantics.tree
    for binding in semantics.scopes.reaching(variable).bindings:
        for use in semantics.scopes.uses(binding) if semantics.scopes.assigned(binding) else ():
            parent, statement = tree.parent(use), tree.statement(use)
            is_item = isinstance(parent, cst.Subscript) and semantics.scopes.binding(parent)
            is_replaced = is_item and (
                isinstance(statement, cst.Del)
                or nodes.is_constant(getattr(statement, "value", None), "None")
                or any(name in tree.text(parent) for name in (*_WRAPPED, "open"))
            )
            if is_replaced or nodes.last_name(parent) == "pop":
                return True
    return False


def _reduced(semantics: Semantics, entry: cst.CSTNode, value: cst.CSTNode) -> Guard:
    made = semantics.values(value)
    offered = semantics.strings(value, (EACH,))
    is_empty = not offered and all(
        nodes.is_constant(one) or getattr(one, "elements", None) in ((), []) for one in made
    )
    removed = _removed(semantics, made)

    def is_withheld(name: str) -> bool:
        return name in removed if removed else name not in offered

    open_routes = routes.open_routes(
        builtin=is_withheld, import_statements=is_withheld("__import__")
    )
    how = "emptied" if is_empty and made else "cut down to a list"
    message = f"__builtins__ is {how}, but every object still leads back to the real ones"
    return Guard("XEC204", entry, message, open_routes)


def _removed(semantics: Semantics, made: list[cst.CSTNode]) -> set[str]:
    """The names that a comprehension over the real builtins leaves out."""
    clauses = [one for node in made if isinstance(node, cst.DictComp) for one in node.for_in.ifs]
    targets = (one for clause in clauses for one in find(clause, cst.ComparisonTarget))
    lists = (one.comparator for one in targets if isinstance(one.operator, cst.NotIn))
    return {name for one in lists for name in semantics.strings(one, (EACH,))}


def _wrappers(semantics: Semantics, builtins: cst.CSTNode) -> Iterator[Guard]:
    for name, what in _WRAPPED.items():
        steps = (step for end in semantics.ends(builtins, (Item(name),)) for step in end.trail())
        given = (step.node for step in steps if not step.path and Mode.LOST not in step.mode)
        values = dict.fromkeys(
            value for node in given for value in semantics.resolver.resolve(node)
        )
        for value in values:
            function = value.node if isinstance(value, ProjectFunction) else None
            if isinstance(function, cst.FunctionDef) and any(find(function, cst.Raise)):
                message = (
                    f"{function.name.value} stands in for {name} to screen {what}, but code has"
                    " other ways to them"
                )
                yield Guard("XEC204", function, message, routes.open_routes(builtin=name.__eq__))
