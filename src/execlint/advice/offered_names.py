"""Spells the names that a rewritten call offers to an evaluator, and which of them it may call."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import check_star_imports, check_value_classes, imports_from
from execlint.advice.namespaces import (
    BUILTINS,
    Entry,
    Kind,
    is_empty,
    is_own_scope,
    is_unlistable,
    written_items,
)
from execlint.advice.operands import bracketed, quoted_list
from execlint.advice.variables import (
    bound_name,
    is_unread_parameter,
    likely_variables,
    named_variables,
)
from execlint.syntax import nodes


class Offer(NamedTuple):
    """The arguments after the text, as code. Each may be empty."""

    names: str
    functions: str
    only: str


def offered_names(draft: Draft) -> Offer:
    """Return the text's namespace as one mapping. Raises if it holds what no evaluator takes."""
    clues = draft.clues
    namespace = clues.namespace
    given = [node for node in namespace.offering if not is_own_scope(node)]
    for node in given:
        if namespace.is_module_wide(node):
            raise Obstacle(f"`{clues.tree.text(node)}` offers a whole module; list what is needed")
    entries = [entry for entry in namespace.entries if entry.holder in given]
    entries += namespace.builtin_entries
    variables = _variables(clues, has_mapping=bool(given))
    entries += [Entry(word, name, name, name) for word, name in variables.items()]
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
    label = entry.key or clues.tree.text(entry.value)
    if is_unlistable(clues.flow, entry.value):
        raise Obstacle(f"the text is offered `{label}`, through which it could still run code")
    kind, names = entry.kind(clues.flow), clues.flow.names(entry.value)
    if kind in (Kind.MODULE, Kind.LIVE) and names != ["math"]:
        raise Obstacle(f"`{label}` is {kind.value}, and the remedy takes only data and functions")
    is_standard = any(name.startswith(("math.", "builtins.")) for name in names)
    if kind is Kind.FUNCTION and not entry.key and not is_standard:
        raise Obstacle("the namespace holds functions under computed names; list them in a dict")
    return kind is Kind.FUNCTION


def _variables(clues: Clues, has_mapping: bool) -> dict[str, cst.Name]:
    """Return the variables that the text sees because it is given no mapping, or the scope's."""
    namespace = clues.namespace
    found: dict[str, cst.Name] = {}
    if namespace.sees_globals:
        check_star_imports(clues, allowed=["math"])
        check_value_classes(clues)
        for word in imports_from(clues, ["math"]):
            found[word] = bound_name(clues, clues.module.root, word)
    if namespace.sees_locals and not has_mapping:
        for word, name in likely_variables(clues).items():
            is_meant = not clues.text.examples and is_unread_parameter(clues, name)
            if is_meant or Entry(word, name, name, name).kind(clues.flow) is Kind.DATA:
                found[word] = name
    visible = named_variables(clues) if namespace.sees_globals or namespace.sees_locals else {}
    # Without its own `round`, the text would get the builtin and another result.
    shadowed = vocabulary.EVALUATOR_BUILTINS
    if clues.module.has_star_imports:
        shadowed |= {word for word in dir(math) if not word.startswith("_")}
    for word in sorted(shadowed):
        home = clues.home(word) if clues.module.mentions(word) else None
        if home and namespace.sees(home):
            visible[word] = bound_name(clues, home, word)
    return found | {
        word: name for word, name in visible.items() if namespace.sees(clues.home(word))
    }


def _all_of_maths(draft: Draft) -> list[str]:
    clues = draft.clues
    if clues.namespace.sees_globals and any(clues.module.star_imports()):
        return [f"**{draft.imported('math', '__dict__')}"]
    return []


def _chosen_builtins(clues: Clues) -> list[str]:
    """Return the items that offer what a cut-down `__builtins__` holds."""
    namespace = clues.namespace
    if not namespace.cuts_builtins or all(map(is_empty, namespace.builtins)):
        return []
    globals_ = namespace.given[0]
    for key, value in written_items(globals_) or ():
        if key == BUILTINS:
            return _items(clues, value)
    if not nodes.dotted(globals_):
        raise Obstacle("the chosen builtins have no name at the call; give them one")
    return [f'**({nodes.dotted(globals_)}["{BUILTINS}"] or {{}})']


def mapping(clues: Clues, names: Iterable[str], given: Iterable[cst.BaseExpression]) -> str:
    """Return one mapping of some variables or items and some namespaces, of which the later win."""
    items = [f'"{name}": {name}' if name.isidentifier() else name for name in names]
    kept = [node for node in given if _items(clues, node)]
    if not items and len(kept) == 1 and not _spells_builtins(clues, kept[0]):
        return clues.tree.text(kept[0])
    for node in kept:
        items += _items(clues, node)
    return f"{{{', '.join(items)}}}" if items else ""


def _spells_builtins(clues: Clues, node: cst.BaseExpression) -> bool:
    return bool(clues.tree.literals(BUILTINS, node) or clues.tree.names(BUILTINS, node))


def _items(clues: Clues, node: cst.BaseExpression) -> list[str]:
    """Return a namespace as the items of a display, without `__builtins__`."""
    tree = clues.tree
    if isinstance(node, cst.Dict):
        items = []
        for element in node.elements:
            if not isinstance(element, cst.DictElement):
                items.append(f"**{bracketed(element.value, tree.text(element.value))}")
            elif nodes.string_value(element.key) != BUILTINS:
                items.append(f"{clues.code_of(element.key)}: {clues.code_of(element.value)}")
        return items
    if written_items(node) == []:
        return []
    text = bracketed(node, tree.text(node))
    may_be_none = any(map(nodes.is_constant, clues.flow.values(node)))
    return [f"**({text} or {{}})" if may_be_none else f"**{text}"]
