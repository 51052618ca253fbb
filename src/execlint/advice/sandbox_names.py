"""Spells the namespace of a program that moves into a sandbox, and the functions it may call."""

from __future__ import annotations

import sys
from typing import NamedTuple

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import (
    check_idle_functions,
    check_star_imports,
    idle_values,
    imports_from,
)
from execlint.advice.namespaces import Entry, Kind, declared_types, is_dict, is_own_scope, is_table
from execlint.advice.offered_names import mapping
from execlint.advice.operands import quoted, quoted_list
from execlint.advice.reach import Variable, is_set
from execlint.advice.surroundings import code_in, frame_of
from execlint.advice.variables import named_variables, own_variables, usable
from execlint.advice.written import code_of, contains
from execlint.flow.objects import Instance, ProjectModule, function_of
from execlint.ir import Instruction


class SandboxNames(NamedTuple):
    """Arguments of `run_in_scope`, as code."""

    scopes: list[str]
    keywords: list[str]
    stranded: list[str]
    """What some callers add to the namespace, and the program can no longer use."""


def sandbox_names(draft: Draft) -> SandboxNames:
    """Raises if the source shows that the program needs something that cannot cross."""
    clues, namespace = draft.clues, draft.clues.namespace
    mappings = [value for value in namespace.given if not is_own_scope(value)]
    _check_private(clues, mappings)
    entries = [entry for entry in namespace.entries if entry.holder in mappings]
    scopes = [code_of(value) for value in _arguments(clues) if value]
    keywords = []
    if namespace.sees_globals:
        check_idle_functions(draft)
    if namespace.sees_globals or namespace.sees_locals:
        outer, inner = _variables(clues)
        entries += map(Entry.of, (outer | inner).values())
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
            stranded.append(entry.label)
    wrappers = [entry for entry in namespace.builtin_entries if _is_own_function(clues, entry)]
    inside = [entry.key for entry in wrappers if entry.key in vocabulary.GUARDED_BUILTINS]
    functions += [entry for entry in wrappers if entry.key not in inside]
    if functions:
        keywords.insert(0, f"functions={_table(clues, functions)}")
    if inside:
        keywords.append(f"inside={quoted_list(inside)}")
    return SandboxNames(scopes, keywords, list(dict.fromkeys(stranded)))


def _check_private(clues: Clues, mappings: list[Instruction]) -> None:
    """Raise if what the program sets would have become a variable of the host's."""
    namespace = clues.namespace
    is_shared = any(map(namespace.is_module_wide, mappings))
    if clues.is_exec and (not namespace.given or is_own_scope(namespace.given[-1])):
        in_function = isinstance(clues.scope, ir.Function)
        is_last = not clues.file.code[ir.spot(clues.sink.value).span[1] :].strip()
        sets_globals = namespace.given and ir.called_name(namespace.given[-1]) == "globals"
        is_read = clues.beside("locals", "vars") or clues.partners or clues.is_repeated
        is_shared = bool(is_shared or sets_globals or is_read or not (in_function or is_last))
    if is_shared:
        raise Obstacle("the program shares a module's or a function's variables; give it a dict")


def _is_optional(clues: Clues, entry: Entry) -> bool:
    """Return whether one of several callers adds it, and the function has a namespace without."""
    function, holder = clues.frame, entry.holder
    if not isinstance(function, ir.Function) or not holder or frame_of(entry.value) is function:
        return False
    made = clues.flow.values(holder, callers=False)
    has_default = any(is_dict(value) and value.scope is function for value in made)
    is_parameter = any(parameter.name == ir.dotted(holder) for parameter in function.parameters)
    return has_default and is_parameter and len(clues.flow.callers(function)) > 1


def _arguments(clues: Clues) -> tuple[Instruction | None, Instruction | None]:
    """Return the call's own arguments for the globals and the locals."""
    assert clues.sink.call
    return clues.sink.call.argument(1, "globals"), clues.sink.call.argument(2, "locals")


def _chosen_scopes(clues: Clues, outer: list[str], inner: list[str]) -> list[str]:
    """Return the same, with dicts of chosen variables where the text saw a whole scope."""

    def spelt(value: Instruction | None, default: list[str]) -> str:
        if value and not ir.is_none(value) and not is_own_scope(value):
            return code_of(value)
        names = {"locals": inner, "vars": inner, "globals": outer}.get(ir.called_name(value))
        return mapping(clues, default if names is None else names, []) or "{}"

    first, second = _arguments(clues)
    scopes = [spelt(first, outer)]
    if second or not clues.namespace.given:
        scopes.append(spelt(second, inner))
    return [] if scopes == ["{}", "{}"] and not clues.is_exec else scopes


def _variables(clues: Clues) -> tuple[dict[str, Variable], dict[str, Variable]]:
    """Return the module's and the function's variables that the program is there to use."""
    found: list[Variable] = []
    if clues.namespace.sees_globals:
        check_star_imports(clues)
        found += imports_from(clues, vocabulary.PROGRAM_PACKAGES) + idle_values(clues)
    is_asked_for = clues.namespace.sees_locals and bool(clues.namespace.given)
    for variable in own_variables(clues):
        entry = Entry.of(variable)
        is_data = entry.kind(clues.flow) is Kind.DATA
        is_unread = not variable.is_global and not variable.is_read
        is_meant = (is_unread and variable.is_parameter) or is_table(clues.flow, entry.value)
        if is_meant or (is_data and (is_unread or is_asked_for)):
            found.append(variable)
    found += _read_later(clues)
    found += named_variables(clues).values()
    seen = [usable(clues, variable) for variable in found if clues.namespace.sees(variable)]
    outer = {variable.name: variable for variable in seen if variable.is_global}
    return outer, {variable.name: variable for variable in seen if not variable.is_global}


def _read_later(clues: Clues) -> list[Variable]:
    """Return the containers that are read after the program, which may have filled them."""
    later = [load for load in code_in(clues.scope)[clues.sink.value.index :] if _is_looked_at(load)]
    variables = filter(None, (clues.variable(load.name) for load in later))
    carriers = {value.name for value in clues.text.nearby} | {
        *map(ir.dotted, clues.namespace.given)
    }
    return [
        variable
        for variable in variables
        if variable.name not in carriers and is_set(clues.flow, variable, clues.sink.value)
        if isinstance(variable.value, ir.Build) or variable.is_parameter
        if Entry.of(variable).kind(clues.flow) is Kind.DATA
    ]


def _is_looked_at(value: Instruction) -> bool:
    """Return whether it reads a variable for more than to add to it."""
    return isinstance(value, ir.Load) and not any(
        isinstance(user, ir.SetItem) or user.name in ("append", "extend", "add", "put", "update")
        for user in value.users
    )


def _runs_on_host(draft: Draft, entry: Entry) -> bool:
    """Return whether an entry is one of the project's functions. Raises if it cannot cross."""
    clues, flow = draft.clues, draft.clues.flow
    label = entry.label
    if _is_own_function(clues, entry):
        return True
    values = [*flow.types(entry.value), *flow.types(entry.made)]
    if any(isinstance(value, Instance | ir.Class | ProjectModule) for value in values):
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
    made = entry.made
    if isinstance(made, ir.Call) and made.called_name in ("__import__", "import_module"):
        return [ir.text_of(made.argument(0)) or "builtins"]
    names = clues.flow.names(entry.value) or clues.flow.names(entry.made)
    known = [name for name in names if name.partition(".")[0].isidentifier()]
    return [name for name in known if "." in name or isinstance(made, ir.Import)]


def _is_carried(clues: Clues, entry: Entry, packages: set[str]) -> bool:
    """Return whether it is a table, an array or a value such as a date."""
    if packages:
        return packages <= vocabulary.CROSSING_PACKAGES - {"builtins"}
    is_declared = declared_types(entry.value) & vocabulary.TABLE_TYPES
    return bool(is_declared) or is_table(clues.flow, entry.value)


def _is_own_function(clues: Clues, entry: Entry) -> bool:
    values = [*clues.flow.types(entry.value), *clues.flow.types(entry.made)]
    is_own = any(map(function_of, values))
    is_own = is_own or not _library_names(clues, entry)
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
    value = entry.value
    if entry.holder is None:
        return entry.key
    if contains(clues.sink.value, value):
        if not ir.dotted(value):
            raise Obstacle(f"`{entry.key}` is made in the call; give it a name first")
        return ir.dotted(value)
    if entry in clues.namespace.builtin_entries or not clues.namespace.is_always_there(entry):
        return ""
    is_only = all(
        other.value is value for other in clues.namespace.entries if other.key == entry.key
    )
    if is_only and isinstance(value, ir.Load):
        variable = clues.variable(value.name)
        if variable and variable.scope is value.owner and len(variable.definitions) == 1:
            return value.name
    return f"{_container(clues, entry)}[{quoted(entry.key)}]"


def _container(clues: Clues, entry: Entry) -> str:
    """Return an expression for the dict that holds an entry."""
    holder = ir.dotted(entry.holder)
    if not holder:
        raise Obstacle(f"the namespace holds the function `{entry.key}`, and has no name here")
    is_builtin = entry in clues.namespace.builtin_entries
    return f'{holder}["__builtins__"]' if is_builtin else holder
