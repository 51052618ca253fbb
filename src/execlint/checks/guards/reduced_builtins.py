"""XEC204: an emptied or curated `__builtins__`."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards.escape_routes import BUILTINS, IMPORT_STATEMENT
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.reads import same_values
from execlint.checks.guards.stand_ins import functions_at, is_switched_off, stand_in
from execlint.checks.guards.word_lists import words_in
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH, Item, Path
from execlint.syntax import nodes
from execlint.syntax.tree import find, walk

Entry = tuple[cst.CSTNode, cst.CSTNode]
"""Where the key is written, and the value that it is given."""

_KEY = "__builtins__"


def namespace_guards(flow: Flow, exposure: Exposure) -> Iterator[Guard]:
    for node, path in globals_of(exposure):
        for entry, value in dict(_entries(flow, node, path)).items():
            stand_ins = [
                stand_in(flow, function, name)
                for name in ("getattr", "__import__")
                for function in functions_at(flow, value, (Item(name),))
                if any(find(function, cst.Raise))
            ]
            if stand_ins or not _is_whole(flow, value):
                yield _reduced(flow, entry, value, stand_ins)
                yield from stand_ins


def globals_of(exposure: Exposure) -> list[tuple[cst.BaseExpression, Path]]:
    sink = exposure.sink
    is_builtin = sink.model.kind in ("expression", "statements")
    return [*sink.site.argument(1, "globals")] if sink.site and is_builtin else []


def _entries(flow: Flow, namespace: cst.CSTNode, path: Path) -> Iterator[Entry]:
    """Of several entries with one value, the assignment stands for them all."""
    tree = flow.tree
    by_value: dict[frozenset[cst.CSTNode], Entry] = {}
    for read in () if path else same_values(flow, namespace):
        store = tree.statement(read)
        target = nodes.first_target(store)
        is_entry = target is tree.parent(read) and _holds_key(tree.parent(read))
        if isinstance(store, cst.Assign) and is_entry and flow.control.precedes(store, namespace):
            made = frozenset(flow.values(store.value) or [store])
            by_value.setdefault(made, (store, store.value))
    for end in _ends_of_entry(flow, namespace, (*path, Item(_KEY))):
        values = (one for one in reversed([*end.trail()]) if not one.path)
        if entry := next(filter(None, (_entry(flow, one) for one in values)), None):
            by_value.setdefault(frozenset(flow.values(entry[1]) or entry[:1]), entry)
    yield from by_value.values()


def _ends_of_entry(flow: Flow, namespace: cst.CSTNode, path: Path) -> list[Ref]:
    """Callers in other files are looked for only if some file of the package spells the key."""
    near = flow.in_file.ends(namespace, path)
    is_open = any(Mode.LOST in end.mode for end in near)
    is_spelt = is_open and flow.project.mentioning(flow.tree.module(namespace).path, _KEY, 1)
    return flow.ends(namespace, path) if is_spelt else near


def _holds_key(node: cst.CSTNode) -> bool:
    return any(_KEY in (nodes.string_value(one), nodes.last_name(one)) for one in walk(node))


def _entry(flow: Flow, step: Ref) -> Entry | None:
    parent = flow.tree.parent(step.node)
    if isinstance(parent, cst.Assign):
        is_entry = _holds_key(parent.targets[0])
    elif isinstance(parent, cst.DictElement):
        is_entry = _KEY in flow.strings(parent.key)
    else:
        call = flow.tree.call_given(step.node)
        is_entry = call is not None and _holds_key(call)
    return (parent, step.node) if is_entry else None


def _is_whole(flow: Flow, value: cst.CSTNode) -> bool:
    """Whether it is the real builtins, or a copy with nothing taken out."""
    steps = _ways_of_keys(flow, value)
    variables = (one for one in steps if isinstance(one, cst.Name))
    if _filters(steps) or any(_taken_out(flow, one) is not None for one in variables):
        return False
    return any(_is_real(flow, one) for one in steps)


def _ways_of_keys(flow: Flow, table: cst.CSTNode) -> list[cst.CSTNode]:
    """The places that a table's keys pass on their way into it."""
    steps = (step for end in flow.ends(table, (EACH,)) for step in end.trail())
    return list(dict.fromkeys(one.node for one in steps))


def _filters(steps: list[cst.CSTNode]) -> list[cst.CompIf]:
    return [one for node in steps if isinstance(node, cst.DictComp) for one in node.for_in.ifs]


def _is_real(flow: Flow, node: cst.CSTNode) -> bool:
    is_listing = nodes.called_name(node) == "dir"
    listed = nodes.argument(node, 0) if isinstance(node, cst.Call) and is_listing else node
    return nodes.dotted(listed) == _KEY or flow.is_one_of(listed, *guard_list("real-builtins"))


def _taken_out(flow: Flow, variable: cst.Name) -> list[str] | None:
    """The keys that are deleted from a table or disabled in it. None if none is."""
    tree, scopes, keys = flow.tree, flow.scopes, []
    for binding in filter(scopes.assigned, scopes.reaching(variable).bindings):
        for use in scopes.uses(binding):
            parent, statement = tree.parent(use), tree.statement(use)
            if isinstance(parent, cst.Subscript) and scopes.binding(parent):
                value = getattr(statement, "value", None)
                is_open = nodes.key_value(nodes.index(parent)) == "open"
                if value is None or is_open or is_switched_off(flow, value):
                    keys.append(nodes.index(parent))
            elif nodes.last_name(parent) == "pop" and (call := tree.call_of(parent)):
                keys.append(nodes.argument(call, 0))
    return [word for key in keys for word in words_in(flow, key)] if keys else None


def _reduced(flow: Flow, entry: cst.CSTNode, value: cst.CSTNode, stand_ins: list[Guard]) -> Guard:
    made, offered = flow.values(value), flow.strings(value, (EACH,))
    is_empty = not offered and all(
        nodes.is_constant(one) or getattr(one, "elements", None) in ((), []) for one in made
    )
    withheld = _withheld(flow, value, offered).union(*(one.blocks for one in stand_ins))
    how = "emptied" if is_empty and made else "cut down to a list"
    message = f"__builtins__ is {how}, but every object still leads back to the real ones"
    blocks = withheld | IMPORT_STATEMENT if "__import__" in withheld else withheld
    return Guard("XEC204", entry, message, blocks)


def _withheld(flow: Flow, table: cst.CSTNode, offered: list[str]) -> frozenset[str]:
    steps = _ways_of_keys(flow, table)
    is_one_of, known = flow.is_one_of, guard_list("reduced-builtins")
    variables = (one for one in steps if isinstance(one, cst.Name))
    removed = {word for one in variables for word in _taken_out(flow, one) or ()}
    for target in (one for clause in _filters(steps) for one in find(clause, cst.ComparisonTarget)):
        words = words_in(flow, target.comparator)
        is_kept = isinstance(target.operator, cst.In)
        removed.update(BUILTINS.difference(words) if is_kept and words else words)
    # A table that cannot be read may hold anything.
    is_read = all(
        not end.path
        or nodes.is_constant(end.node)
        or any(is_one_of(one.node, *known, "types.ModuleType()") for one in end.trail())
        for end in flow.ends(table, (EACH,))
    )
    for name in BUILTINS.intersection(offered):
        values = flow.values(table, (Item(name),))
        if values and all(is_switched_off(flow, one) for one in values):
            removed.add(name)
    return BUILTINS & removed | (BUILTINS.difference(offered) if is_read else frozenset())
