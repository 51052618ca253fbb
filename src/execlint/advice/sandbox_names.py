"""Spells the namespace of a program that moves into a sandbox, and the functions it may call."""

from __future__ import annotations

import sys
from typing import NamedTuple

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import check_star_imports, imported_names, imports_from
from execlint.advice.namespaces import Entry, Kind, is_own_scope, is_table
from execlint.advice.offered_names import mapping
from execlint.advice.operands import quoted, quoted_list
from execlint.advice.variables import (
    bound_name,
    is_unread_parameter,
    likely_variables,
    named_variables,
)
from execlint.flow.values import Instance, ProjectClass, ProjectFunction, ProjectModule
from execlint.syntax import nodes
from execlint.syntax.tree import find


class SandboxNames(NamedTuple):
    """Arguments of `run_in_scope`, as code."""

    scopes: list[str]
    keywords: list[str]
    stranded: list[str]
    """What some callers add to the namespace, and the program can no longer use."""


def sandbox_names(draft: Draft) -> SandboxNames:
    """Raises if the source shows that the program needs something that cannot cross."""
    clues, namespace = draft.clues, draft.clues.namespace
    mappings = [node for node in namespace.given if not is_own_scope(node)]
    _check_private(clues, mappings)
    entries = [entry for entry in namespace.entries if entry.holder in mappings]
    scopes, keywords = _written_scopes(clues), []
    if namespace.sees_globals or namespace.sees_locals:
        outer, inner = _variables(clues)
        entries += [Entry(word, name, name, name) for word, name in (outer | inner).items()]
        scopes = _chosen_scopes(clues, list(outer), list(inner))
        if clues.is_exec and namespace.sees_globals:
            keywords.append("fixed_globals=True")
    functions, stranded = [], []
    for entry in entries:
        try:
            if _runs_on_host(draft, entry):
                functions.append(entry)
        except Obstacle:
            if not _is_optional(clues, entry):
                raise
            stranded.append(entry.key or clues.tree.text(entry.value))
    wrappers = [entry for entry in namespace.builtin_entries if _is_own_function(clues, entry)]
    inside = [entry.key for entry in wrappers if entry.key in vocabulary.GUARDED_BUILTINS]
    functions += [entry for entry in wrappers if entry.key not in inside]
    if functions:
        keywords.insert(0, f"functions={_table(clues, functions)}")
    if inside:
        keywords.append(f"inside={quoted_list(inside)}")
    return SandboxNames(scopes, keywords, list(dict.fromkeys(stranded)))


def _check_private(clues: Clues, mappings: list[cst.BaseExpression]) -> None:
    """Raise if what the program sets would have become a variable of the host's."""
    namespace = clues.namespace
    is_shared = any(map(namespace.is_module_wide, mappings))
    if clues.is_exec and (not namespace.given or is_own_scope(namespace.given[-1])):
        in_function = isinstance(clues.scopes[0], cst.FunctionDef | cst.Lambda | cst.BaseComp)
        is_last = not clues.module.code[clues.tree.end(clues.sink.node) :].strip()
        is_repeated = clues.tree.enclosing(clues.sink.node, cst.For, cst.While)
        sets_globals = namespace.given and nodes.called_name(namespace.given[-1]) == "globals"
        is_read = clues.beside("locals", "vars") or clues.partners or is_repeated
        is_shared = bool(is_shared or sets_globals or is_read or not (in_function or is_last))
    if is_shared:
        raise Obstacle("the program shares a module's or a function's variables; give it a dict")


def _is_optional(clues: Clues, entry: Entry) -> bool:
    """Return whether one of several callers adds it, and the function has a namespace without."""
    tree, frame = clues.tree, clues.tree.frame(clues.sink.node)
    if not isinstance(frame, cst.FunctionDef) or tree.frame(entry.value) is frame:
        return False
    made = clues.flow.values(entry.holder, callers=False)
    has_default = any(isinstance(node, cst.Dict) and tree.frame(node) is frame for node in made)
    is_parameter = nodes.dotted(entry.holder) in (one.name.value for one in nodes.parameters(frame))
    return has_default and is_parameter and len(clues.project_flow.callers(frame)) > 1


def _written_scopes(clues: Clues) -> list[str]:
    """Return the call's own arguments for the globals and the locals."""
    assert clues.sink.call
    arguments = [
        nodes.argument(clues.sink.call, 1, "globals"),
        nodes.argument(clues.sink.call, 2, "locals"),
    ]
    return [clues.code_of(node) for node in arguments if node]


def _chosen_scopes(clues: Clues, outer: list[str], inner: list[str]) -> list[str]:
    """Return the same, with dicts of chosen variables where the text saw a whole scope."""
    assert clues.sink.call
    scopes = []
    for position, keyword, default in ((1, "globals", outer), (2, "locals", inner)):
        node = nodes.argument(clues.sink.call, position, keyword)
        if node is not None and not nodes.is_constant(node) and not is_own_scope(node):
            scopes.append(clues.tree.text(node))
        elif position == 1 or node is not None or not clues.namespace.given:
            is_locals = node is not None and nodes.called_name(node) in ("locals", "vars")
            scopes.append(mapping(clues, inner if is_locals else default, []) or "{}")
    return [] if scopes == ["{}", "{}"] and not clues.is_exec else scopes


def _variables(clues: Clues) -> tuple[dict[str, cst.Name], dict[str, cst.Name]]:
    """Return the module's and the function's variables that the program is there to use."""
    namespace, root = clues.namespace, clues.module.root
    found = {}
    if namespace.sees_globals:
        check_star_imports(clues)
        for word in imports_from(clues, vocabulary.PROGRAM_PACKAGES):
            found[word] = bound_name(clues, root, word)
    if namespace.sees_locals:
        for word, name in likely_variables(clues, unread_only=True).items():
            is_data = Entry(word, name, name, name).kind(clues.flow) is Kind.DATA
            if is_data or is_unread_parameter(clues, name) or is_table(clues.flow, name):
                found[word] = name
        for word, name in likely_variables(clues).items():
            if is_table(clues.flow, name):
                found[word] = name
    found |= named_variables(clues)
    seen = {word: name for word, name in found.items() if namespace.sees(clues.home(word))}
    outer = {word: name for word, name in seen.items() if clues.home(word) is root}
    return outer, {word: name for word, name in seen.items() if word not in outer}


def _runs_on_host(draft: Draft, entry: Entry) -> bool:
    """Return whether an entry is one of the project's functions. Raises if it cannot cross."""
    clues, flow = draft.clues, draft.clues.flow
    label = entry.key or clues.tree.text(entry.value)
    if _is_own_function(clues, entry):
        return True
    values = [*flow.types(entry.value), *flow.types(entry.made)]
    if any(isinstance(value, Instance | ProjectClass | ProjectModule) for value in values):
        raise Obstacle(f"`{label}` is a live object, which cannot cross")
    names = _library_names(clues, entry)
    packages = {name.partition(".")[0] for name in names}
    if packages & vocabulary.HOST_PACKAGES or "builtins.open" in names:
        raise Obstacle(f"the program is offered `{label}`, to reach what a sandbox shuts out")
    is_instance = any("(" in name for name in names)
    if entry.kind(flow) is Kind.LIVE and (is_instance or not names):
        if not _is_carried(clues, entry, packages):
            raise Obstacle(f"`{label}` is a live object, which cannot cross")
        draft.packages |= packages or {"pandas"}
    elif not is_instance:
        draft.packages |= packages
    draft.packages -= sys.stdlib_module_names
    return False


def _library_names(clues: Clues, entry: Entry) -> list[str]:
    if nodes.called_name(entry.made) in ("__import__", "import_module"):
        call = cst.ensure_type(entry.made, cst.Call)
        return [nodes.string_value(nodes.argument(call, 0)) or "builtins"]
    names = clues.flow.names(entry.value) or clues.flow.names(entry.made)
    imported = set(clues.flow.remembered(imported_names, clues.module).values())
    known = [name for name in names if name.partition(".")[0].isidentifier()]
    return [name for name in known if "." in name or name in imported or name == entry.key]


def _is_carried(clues: Clues, entry: Entry, packages: set[str]) -> bool:
    """Return whether it is a table, an array or a value such as a date."""
    if packages:
        return packages <= vocabulary.CROSSING_PACKAGES - {"builtins"}
    bindings = [*clues.flow.scopes.seen_by(entry.value), clues.flow.scopes.binding(entry.value)]
    parameters = [one.owner for one in bindings if one and isinstance(one.owner, cst.Param)]
    declared = [one.annotation for one in parameters if one.annotation]
    types = {name.value for annotation in declared for name in find(annotation, cst.Name)}
    return bool(types & vocabulary.TABLE_TYPES) or is_table(clues.flow, entry.value)


def _is_own_function(clues: Clues, entry: Entry) -> bool:
    values = [*clues.flow.types(entry.value), *clues.flow.types(entry.made)]
    is_own = any(isinstance(value, ProjectFunction) for value in values)
    is_own = is_own or isinstance(entry.made, cst.Lambda) or not _library_names(clues, entry)
    if not is_own or entry.kind(clues.flow) is not Kind.FUNCTION:
        return False
    if not entry.key:
        raise Obstacle("the namespace holds functions under computed names; list them in a dict")
    if entry.key == "open":
        raise Obstacle("the program is offered its own `open`, and a file cannot cross")
    return True


def _table(clues: Clues, functions: list[Entry]) -> str:
    """Return a dict of the host's functions, with each only when the namespace has it."""
    always = {}
    sometimes: dict[str, list[str]] = {}
    for entry in functions:
        if spelt := _spelling(clues, entry):
            always[entry.key] = f"{quoted(entry.key)}: {spelt}"
        else:
            sometimes.setdefault(_container(clues, entry), []).append(entry.key)
    tables = [
        f"{{name: {holder}[name] for name in {quoted_list(keys)} if name in {holder}}}"
        for holder, keys in sometimes.items()
    ]
    if not always and len(tables) == 1:
        return tables[0]
    return f"{{{', '.join([*always.values(), *(f'**{table}' for table in tables)])}}}"


def _spelling(clues: Clues, entry: Entry) -> str:
    """Return an expression for a function that is always offered, or else nothing."""
    tree, value = clues.tree, entry.value
    if entry.holder is value:
        return tree.text(value)
    if tree.contains(clues.sink.node, value):
        if not nodes.dotted(value):
            raise Obstacle(f"`{entry.key}` is made in the call; give it a name first")
        return tree.text(value)
    if entry in clues.namespace.builtin_entries or not clues.namespace.is_always_there(entry):
        return ""
    is_only = sum(other.key == entry.key for other in clues.namespace.entries) == 1
    home = clues.home(value.value) if isinstance(value, cst.Name) else None
    if is_only and home and isinstance(value, cst.Name):
        bindings = clues.flow.scopes.bindings(home, value.value)
        if len(bindings) == 1 and tuple(bindings) == clues.flow.scopes.seen_by(value):
            return value.value
    return f"{_container(clues, entry)}[{quoted(entry.key)}]"


def _container(clues: Clues, entry: Entry) -> str:
    """Return an expression for the dict that holds an entry."""
    holder = nodes.dotted(entry.holder)
    if not holder:
        raise Obstacle(f"the namespace holds the function `{entry.key}`, and has no name here")
    is_builtin = entry in clues.namespace.builtin_entries
    return f'{holder}["__builtins__"]' if is_builtin else holder
