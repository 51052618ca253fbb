"""Rewrites a text that is one whole call, so that it chooses from a table written in the call."""

from __future__ import annotations

import ast
import re

from execlint import ir
from execlint.advice.choices import (
    PUT_IN_A_DICT,
    Holder,
    Holds,
    check_defined,
    holder_named,
    holder_of,
    methods_of,
    private_option,
    shown_choices,
    table,
    variables_like,
)
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import check_star_imports
from execlint.advice.namespaces import Kind, is_unlistable
from execlint.advice.offered_names import mapping
from execlint.advice.operands import fillings, text_argument
from execlint.advice.shapes import Access, access_in
from execlint.advice.surroundings import code_in
from execlint.advice.variables import named_variables
from execlint.advice.written import code_of, contains
from execlint.flow.templates import HOLE


def rewrite_call(draft: Draft, text: str) -> str:
    """Return the code that makes the call. The text is handed over as it is."""
    clues = draft.clues
    if clues.namespace.given:
        listed, names = _offered(clues)
        return draft.call("call_listed", text, listed, names, private_option(listed))
    access = access_in(clues.text.shape)
    if access and access.kind == "attribute":
        draft.raises("ValueError", instead_of="AttributeError")
        callees = [f"{access.holder}.{name}" for name in _members(clues, access)]
    else:
        callees = _functions(clues, access)
    roots = {callee.partition(".")[0] for callee in callees}
    arguments = [name for name in named_variables(clues) if name not in roots]
    listed = table({callee: callee for callee in callees})
    names = mapping(clues, arguments, [])
    return draft.call("call_listed", text, listed, names, private_option(listed))


def _chosen(clues: Clues, access: Access) -> list[str]:
    """Return the names that the source allows in the one hole of the called name."""
    call = clues.sink.call
    filling = fillings(clues, text_argument(call)) if call and access.rest else None
    if not filling or access.name.count(HOLE) != 1:
        return []
    return [access.name.replace(HOLE, choice) for choice in shown_choices(clues, filling[0])]


def _members(clues: Clues, access: Access) -> list[str]:
    if HOLE not in access.name:
        return [access.name]
    if chosen := _chosen(clues, access):
        return chosen
    holder = holder_named(clues, access.holder)
    if holder.kind is not Holds.OWN_OBJECT:
        raise Obstacle(f"the text may call anything in `{access.holder}`; {PUT_IN_A_DICT}")
    methods = methods_of(clues.flow, holder, access.name)
    if not access.name.startswith(f"_{HOLE}"):
        return methods
    # Most private methods are helpers. Those that the text may call are named by its tests.
    strings = filter(None, map(ir.text_of, code_in(clues.frame)))
    mentioned = {word for string in strings for word in re.findall(r"(\w+)\(", string)}
    return [method for method in methods if method[1:] in mentioned]


def _functions(clues: Clues, access: Access | None) -> list[str]:
    """Return what a text that starts with a function's name may call."""
    check_star_imports(clues)
    callees = _chosen(clues, access) if access and access.kind == "global" else []
    if not callees and access and access.kind == "global" and access.name.strip(f"{HOLE}_"):
        callees = variables_like(clues, access.name)
    if not callees:
        calls = [example for example in clues.text.examples if isinstance(example, ast.Call)]
        callees = list(dict.fromkeys(ast.unparse(call.func) for call in calls))
    if not callees:
        raise Obstacle("the text may call anything in this module; pass its functions in a dict")
    for callee in callees:
        check_defined(clues, callee.partition(".")[0])
    return callees


def _offered(clues: Clues) -> tuple[str, str]:
    """Return the table of what the namespace lets the text call, and that of its other names."""
    namespace = clues.namespace
    check_closed(clues)
    entries = namespace.entries
    if all(entry.kind(clues.flow) is Kind.FUNCTION for entry in entries):
        return mapping(clues, [], namespace.offering), ""
    callees, values = {}, {}
    for entry in entries:
        kind, spelt = entry.kind(clues.flow), code_of(entry.value)
        if not contains(clues.sink.value, entry.value):
            if not ir.dotted(entry.holder) or not namespace.is_always_there(entry):
                raise Obstacle(f"the namespace holds more than functions; {PUT_IN_A_DICT}")
            spelt = f'{ir.dotted(entry.holder)}["{entry.key}"]'
        elif any(map(ir.called_name, ir.parts_of(entry.value))) and kind is Kind.LIVE:
            raise Obstacle(f"`{entry.key}` is made in the call; give it a name first")
        if kind is Kind.FUNCTION:
            callees[entry.key] = spelt
        elif kind is Kind.DATA:
            values[entry.key] = spelt
        else:
            for method in _methods(clues, entry.key, holder_of(clues.flow, [entry.value])):
                callees[f"{entry.key}.{method}"] = f"{spelt}.{method}"
    return table(callees), table(values) if values else ""


def _methods(clues: Clues, key: str, holder: Holder) -> list[str]:
    if holder.kind is not Holds.OWN_OBJECT:
        raise Obstacle(f"the text may call anything in `{key}`; {PUT_IN_A_DICT}")
    return methods_of(clues.flow, holder, HOLE)


def check_closed(clues: Clues) -> None:
    """Raise unless the source shows all that the namespace holds, and none of it runs code."""
    if not clues.namespace.is_closed:
        raise Obstacle(f"the source does not show all that the namespace holds; {PUT_IN_A_DICT}")
    for entry in clues.namespace.entries:
        if is_unlistable(clues.flow, entry.value):
            raise Obstacle(f"the text is offered `{entry.label}`, which could still run code")
