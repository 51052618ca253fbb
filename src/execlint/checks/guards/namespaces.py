"""XEC204: an emptied or curated `__builtins__`, and the wrappers that are put in it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.checks.guards import routes
from execlint.checks.guards.guard import Guard
from execlint.flow.selectors import EACH, Item, Path
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.values import ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import find, walk

Entry = tuple[cst.CSTNode, cst.CSTNode]
"""Where the key is written, and the value that it is given."""

MAX_COPIES = 4

_KEY = "__builtins__"
_WRAPPED = {"getattr": "attribute names", "__import__": "imports"}
_WHOLE = ("builtins", "builtins.__dict__", "builtins.globals()")


def namespace_guards(semantics: Semantics, exposure: Exposure) -> Iterator[Guard]:
    sink = exposure.sink
    if sink.site is None or sink.model.rule not in ("XEC101", "XEC102"):
        return
    for node, path in sink.site.argument(1, "globals"):
        for entry, value in dict(_entries(semantics, node, path)).items():
            wrappers = list(_wrappers(semantics, value))
            if wrappers or not _is_whole(semantics, value):
                yield _reduced(semantics, entry, value)
                yield from wrappers


def _entries(semantics: Semantics, namespace: cst.CSTNode, path: Path) -> Iterator[Entry]:
    sources = [(namespace, path)]
    for source, inside in islice(sources, MAX_COPIES):
        ends = semantics.ends(source, (*inside, Item(_KEY)))
        yield from filter(None, (_entry(semantics, end) for end in ends))
        copied = (_copied_from(step.node) for end in ends for step in end.trail())
        sources += [(one, ()) for one in dict.fromkeys(copied) if one and (one, ()) not in sources]
    yield from _set_by_a_method(semantics, namespace)


def _copied_from(node: cst.CSTNode) -> cst.CSTNode | None:
    """The `base` of a comprehension over `base.items()` that leaves nothing out."""
    if not isinstance(node, nodes.Comprehension) or node.for_in.ifs:
        return None
    items = node.for_in.iter
    is_items = isinstance(items, cst.Call) and nodes.called_name(items) == "items"
    return nodes.receiver(items) if isinstance(items, cst.Call) and is_items else None


def _set_by_a_method(semantics: Semantics, namespace: cst.CSTNode) -> Iterator[Entry]:
    """As in `self.restrict(self.scope)`."""
    if not isinstance(namespace, cst.Attribute):
        return
    tree, owner = semantics.tree, semantics.classes.self_class(namespace.value)
    for use in semantics.classes.on_self(owner, namespace.attr.value) if owner else ():
        call = tree.call_given(use)
        for _, parameter, _ in semantics.moves.changes.receivers(call, use) if call else ():
            for read in semantics.usages.reads(parameter.name):
                statement = tree.statement(read)
                if isinstance(statement, cst.Assign) and _holds_key(statement.targets[0]):
                    yield statement, statement.value


def _holds_key(node: cst.CSTNode) -> bool:
    return any(_KEY in (nodes.string_value(one), nodes.last_name(one)) for one in walk(node))


def _entry(semantics: Semantics, end: Step) -> Entry | None:
    step = next((one for one in reversed(list(end.trail())) if not one.path), None)
    if step is None:
        return None
    parent = semantics.tree.parent(step.node)
    if isinstance(parent, cst.Assign):
        is_entry = _holds_key(parent.targets[0])
    elif isinstance(parent, cst.DictElement):
        is_entry = _KEY in semantics.strings(parent.key)
    else:
        call = semantics.tree.call_given(step.node)
        is_entry = call is not None and _holds_key(call)
    return (parent, step.node) if is_entry else None


def _is_whole(semantics: Semantics, value: cst.CSTNode) -> bool:
    """Whether it is the real builtins, or a copy with nothing taken out."""
    ends = semantics.ends(value, (EACH,))
    steps = [step for end in ends for step in end.trail()]
    if any(isinstance(step.node, cst.DictComp) and step.node.for_in.ifs for step in steps):
        return False
    variables = [step.node for step in steps if isinstance(step.node, cst.Name)]
    if any(_loses_items(semantics, one) for one in variables):
        return False
    return any(semantics.resolver.is_one_of(_listed(step.node), *_WHOLE) for step in steps)


def _listed(node: cst.CSTNode) -> cst.CSTNode | None:
    """The `x` of `dir(x)`; anything else as it is."""
    is_listing = isinstance(node, cst.Call) and nodes.called_name(node) == "dir"
    return nodes.argument(node, 0) if isinstance(node, cst.Call) and is_listing else node


def _loses_items(semantics: Semantics, variable: cst.Name) -> bool:
    tree = semantics.tree
    for binding in semantics.scopes.reaching(variable).bindings:
        for use in semantics.scopes.uses(binding) if semantics.scopes.assigned(binding) else ():
            parent, statement = tree.parent(use), tree.statement(use)
            is_item = isinstance(parent, cst.Subscript) and semantics.scopes.binding(parent)
            is_replaced = is_item and (
                isinstance(statement, cst.Del)
                or nodes.is_constant(getattr(statement, "value", None), "None")
                or "open" in map(nodes.string_value, walk(parent))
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
