"""Spells the names that a rewritten call offers to an evaluator, and which of them it may call."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import (
    check_idle_functions,
    check_star_imports,
    check_value_classes,
    idle_values,
    imports_from,
    star_imports,
)
from execlint.advice.namespaces import (
    BUILTINS,
    Entry,
    Kind,
    is_dict,
    is_empty,
    is_own_scope,
    is_unlistable,
    written_items,
)
from execlint.advice.operands import quoted_list
from execlint.advice.reach import Variable
from execlint.advice.variables import likely_variables, named_variables, usable
from execlint.advice.written import code_of, operand_of
from execlint.flow.objects import Instance
from execlint.ir import Instruction


class Offer(NamedTuple):
    """The arguments after the text, as code. Each may be empty."""

    names: str
    functions: str
    only: str


def offered_names(draft: Draft) -> Offer:
    """Return the text's namespace as one mapping. Raises if it holds what no evaluator takes."""
    clues = draft.clues
    namespace = clues.namespace
    given = [value for value in namespace.offering if not is_own_scope(value)]
    for value in given:
        if namespace.is_module_wide(value):
            raise Obstacle(f"`{code_of(value)}` offers a whole module; list what is needed")
        is_own_class = any(isinstance(found, Instance) for found in clues.flow.types(value))
        if is_own_class and len(namespace.given) > 1:
            raise Obstacle(f"`{code_of(value)}` may work out its names as they are asked for")
    entries = [entry for entry in namespace.entries if entry.holder in given]
    entries += namespace.builtin_entries
    if namespace.sees_globals:
        check_idle_functions(draft)
    variables = _variables(clues, has_mapping=bool(given))
    entries += map(Entry.of, variables.values())
    functions = [entry.key for entry in entries if _is_function(clues, entry)]

    items = [*_chosen_builtins(clues), *_all_of_maths(draft), *variables]
    names = mapping(clues, items, given)
    is_written_out = names.startswith("{") and "**" not in names and " for " not in names
    listed = (
        "" if is_written_out or not names else f"functions={quoted_list(filter(None, functions))}"
    )
    return Offer(names, listed, 'only="names"' if namespace.cuts_builtins else 'only="builtins"')


def _is_function(clues: Clues, entry: Entry) -> bool:
    """Raises for an entry that is neither data nor a function that can be listed."""
    label = entry.label
    if is_unlistable(clues.flow, entry.value):
        raise Obstacle(f"the text is offered `{label}`, which could still run code")
    kind, names = entry.kind(clues.flow), clues.flow.names(entry.value)
    if kind in (Kind.MODULE, Kind.LIVE) and names != ["math"]:
        raise Obstacle(f"`{label}` is {kind.value}, and the remedy takes only data and functions")
    is_standard = any(name.startswith(("math.", "builtins.")) for name in names)
    if kind is Kind.FUNCTION and not entry.key and not is_standard:
        raise Obstacle("the namespace holds functions under computed names; list them in a dict")
    return kind is Kind.FUNCTION


def _variables(clues: Clues, has_mapping: bool) -> dict[str, Variable]:
    """Return the variables that the text sees because it is given no mapping, or the scope's."""
    namespace = clues.namespace
    if not namespace.sees_globals and not namespace.sees_locals:
        return {}
    found: list[Variable] = []
    if namespace.sees_globals:
        check_star_imports(clues, allowed=["math"])
        check_value_classes(clues)
        found += imports_from(clues, ["math"]) + idle_values(clues)
    for variable in () if has_mapping else likely_variables(clues).values():
        is_meant = not clues.text.examples and variable.is_parameter and not variable.is_read
        if is_meant or Entry.of(variable).kind(clues.flow) is Kind.DATA:
            found.append(variable)
    found += named_variables(clues).values()
    # Without its own `round`, the text would get the builtin and another result.
    shadowed = vocabulary.EVALUATOR_BUILTINS
    if star_imports(clues):
        shadowed |= {word for word in dir(math) if not word.startswith("_")}
    found += filter(None, map(clues.variable, sorted(shadowed)))
    return {
        variable.name: usable(clues, variable) for variable in found if namespace.sees(variable)
    }


def _all_of_maths(draft: Draft) -> list[str]:
    if draft.clues.namespace.sees_globals and star_imports(draft.clues):
        return [f"**{draft.imported('math', '__dict__')}"]
    return []


def _chosen_builtins(clues: Clues) -> list[str]:
    """Return the items that offer what a cut-down `__builtins__` holds."""
    namespace = clues.namespace
    if not namespace.cuts_builtins or all(map(is_empty, namespace.builtins)):
        return []
    for key, value in written_items(namespace.given[0]) or ():
        if key == BUILTINS:
            return _items(clues, value)
    if not (holder := ir.dotted(namespace.given[0])):
        raise Obstacle("the chosen builtins have no name at the call; give them one")
    return [f'**({holder}["{BUILTINS}"] or {{}})']


def mapping(clues: Clues, names: Iterable[str], given: Iterable[Instruction]) -> str:
    """Return one mapping of some variables or items and some namespaces, of which the later win."""
    items = [f'"{name}": {name}' if name.isidentifier() else name for name in names]
    kept = [value for value in given if _items(clues, value)]
    if not items and len(kept) == 1 and BUILTINS not in code_of(kept[0]):
        return code_of(kept[0])
    for value in kept:
        items += _items(clues, value)
    return f"{{{', '.join(items)}}}" if items else ""


def _items(clues: Clues, value: Instruction) -> list[str]:
    """Return a namespace as the items of a display, without `__builtins__`."""
    if is_dict(value) and not value.is_comprehension:
        return [
            f"{code_of(key)}: {code_of(item)}" if key else f"**{operand_of(item)}"
            for item, key, _ in value.entries
            if ir.text_of(key) != BUILTINS
        ]
    if written_items(value) == []:
        return []
    may_be_none = any(map(ir.is_none, clues.flow.values(value)))
    return [f"**({operand_of(value)} or {{}})" if may_be_none else f"**{operand_of(value)}"]
