"""XEC204: an emptied or curated `__builtins__`, and the stand-ins that are put in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards.escape_routes import BUILTINS, IMPORT_STATEMENT
from execlint.checks.guards.guard import Check, Guard
from execlint.checks.guards.name_checks import is_screening, parameter_checks
from execlint.checks.guards.reads import same_values
from execlint.checks.guards.subjects import VISITS, Part
from execlint.checks.guards.word_lists import words_in
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH, Item, Path
from execlint.flow.values import ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import find, walk

Entry = tuple[cst.CSTNode, cst.CSTNode]
"""Where the key is written, and the value that it is given."""

_KEY = "__builtins__"
_CALLED = re.compile(r"(\w+)\(")


def namespace_guards(flow: Flow, exposure: Exposure) -> Iterator[Guard]:
    for node, path in _namespaces(exposure):
        for entry, value in dict(_entries(flow, node, path)).items():
            stand_ins = [
                stand_in(flow, function, name)
                for name in ("getattr", "__import__")
                for function in _functions_at(flow, value, (Item(name),))
                if any(find(function, cst.Raise))
            ]
            if stand_ins or not _is_whole(flow, value):
                yield _reduced(flow, entry, value, stand_ins)
                yield from stand_ins


def _namespaces(exposure: Exposure) -> list[tuple[cst.BaseExpression, Path]]:
    sink = exposure.sink
    is_builtin = sink.model.kind in ("expression", "statements")
    return [*sink.site.argument(1, "globals")] if sink.site and is_builtin else []


def _entries(flow: Flow, namespace: cst.CSTNode, path: Path) -> Iterator[Entry]:
    """Of several entries with one value, the assignment stands for them all."""
    tree = flow.tree
    by_value: dict[frozenset[cst.CSTNode], Entry] = {}
    for read in () if path else same_values(flow, namespace):
        store = tree.statement(read)
        target = store.targets[0].target if isinstance(store, cst.Assign) else None
        is_entry = target is tree.parent(read) and _holds_key(tree.parent(read))
        if isinstance(store, cst.Assign) and is_entry and flow.control.precedes(store, namespace):
            by_value.setdefault(
                frozenset(flow.values(store.value) or [store]), (store, store.value)
            )
    for end in _ends_of_entry(flow, namespace, (*path, Item(_KEY))):
        values = (one for one in reversed([*end.trail()]) if not one.path)
        if entry := next(filter(None, (_entry(flow, one) for one in values)), None):
            by_value.setdefault(frozenset(flow.values(entry[1]) or entry[:1]), entry)
    yield from by_value.values()


def _ends_of_entry(flow: Flow, namespace: cst.CSTNode, path: Path) -> list[Ref]:
    """Callers in other files are looked for only if some file of the package spells the key."""
    near = flow.in_file.ends(namespace, path)
    is_open = any(Mode.LOST in end.mode for end in near)
    is_spelt = is_open and flow.project.mentioning(flow.tree.module(namespace).path, _KEY)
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
    ends = flow.ends(value, (EACH,))
    steps = [step for end in ends for step in end.trail()]
    if any(isinstance(step.node, cst.DictComp) and step.node.for_in.ifs for step in steps):
        return False
    variables = [step.node for step in steps if isinstance(step.node, cst.Name)]
    if any(_taken_out(flow, one) is not None for one in variables):
        return False
    return any(_is_real(flow, step.node) for step in steps)


def _is_real(flow: Flow, node: cst.CSTNode) -> bool:
    is_listing = isinstance(node, cst.Call) and nodes.called_name(node) == "dir"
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
                keys += [nodes.index(parent)] * (value is None or is_open or _is_off(flow, value))
            elif nodes.last_name(parent) == "pop" and (call := tree.call_of(parent)):
                keys.append(nodes.argument(call, 0))
    return [word for key in keys for word in words_in(flow, key)] if keys else None


def _is_off(flow: Flow, value: cst.CSTNode) -> bool:
    """Whether it is `None`, or a function that does nothing but raise."""
    functions = [one.node for one in flow.functions(value)]
    bodies = [one.body for one in functions if isinstance(one, cst.FunctionDef)]
    return nodes.is_constant(value, "None") or any(
        nodes.aborts(nodes.last_statement(one)) and not any(find(one, cst.Return)) for one in bodies
    )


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
    ends = flow.ends(table, (EACH,))
    steps = {step.node: None for end in ends for step in end.trail()}
    is_one_of, known = flow.is_one_of, guard_list("reduced-builtins")
    removed = {
        word
        for node in steps
        if isinstance(node, cst.Name)
        for word in _taken_out(flow, node) or ()
    }
    for clause in (
        one for node in steps if isinstance(node, cst.DictComp) for one in node.for_in.ifs
    ):
        lists = (one for one in find(clause, cst.ComparisonTarget))
        for target in lists:
            words = words_in(flow, target.comparator)
            is_kept = isinstance(target.operator, cst.In)
            removed.update(BUILTINS.difference(words) if is_kept and words else words)
    # A table that cannot be read may hold anything.
    is_read = all(
        not end.path
        or nodes.is_constant(end.node)
        or any(is_one_of(one.node, *known, "types.ModuleType()") for one in end.trail())
        for end in ends
    )
    for name in BUILTINS.intersection(offered):
        values = flow.values(table, (Item(name),))
        removed.update([name] * (bool(values) and all(_is_off(flow, one) for one in values)))
    return BUILTINS & removed | (BUILTINS.difference(offered) if is_read else frozenset())


def _functions_at(flow: Flow, table: cst.CSTNode, path: Path) -> list[cst.FunctionDef]:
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
    is_blocked = not is_import or _is_off(flow, function.name) or any(one.admits for one in checks)
    blocks = frozenset([name, *(IMPORT_STATEMENT if is_import else ())] * is_blocked)
    message = (
        f"{function.name.value} stands in for {name} to screen {what}, but code has other ways"
        " to them"
    )
    return Guard("XEC204", function, message, blocks, checks)


def inserted_checks(flow: Flow, exposure: Exposure, method: cst.FunctionDef) -> Iterator[Check]:
    """The tests in the functions that a transformer's method writes calls of."""
    module = flow.tree.module(method).root
    part = Part.MODULE if "Import" in method.name.value else Part.ATTRIBUTE
    for word in _names_written(flow, method):
        tables = ((node, (*path, Item(word))) for node, path in _namespaces(exposure))
        given = [one for table in tables for one in _functions_at(flow, *table)]
        defined = (one.owner for one in flow.scopes.bindings(module, word))
        for function in given or [one for one in defined if type(one) is cst.FunctionDef]:
            for check in filter(is_screening, parameter_checks(flow, function, part)):
                context = replace(check.context, read=method)
                yield replace(check, subject=replace(check.subject, context=context))


def _names_written(flow: Flow, method: cst.FunctionDef) -> Iterator[str]:
    """The `x` of each `ast.parse("x()")` or `ast.Name("x")` in it, or that a helper makes."""
    for text in find(method, cst.SimpleString, cst.FormattedStringText):
        yield from _CALLED.findall(text.value)  # type: ignore[attr-defined]
    for call in find(method, cst.Call):
        helpers = flow.functions(call.func) if nodes.called_name(call) not in VISITS else []
        calls = [call, *(one for helper in helpers for one in find(helper.node, cst.Call))]
        for made in (one for one in calls if flow.is_one_of(one.func, "ast.Name")):
            name = nodes.argument(made, 0, "id")
            for value in dict.fromkeys([name, *nodes.positional(call)]):
                is_its_name = isinstance(value, cst.Attribute) and value.attr.value == "__name__"
                if isinstance(value, cst.Attribute) and is_its_name:
                    yield nodes.last_name(value.value)
                elif value is name or isinstance(value, nodes.Text):
                    yield from filter(str.isidentifier, words_in(flow, value))
