"""Spells the mapping of names that a rewritten call offers to its text."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.namespaces import (
    BUILTINS,
    Kind,
    is_empty,
    is_unlistable,
    kind_of,
    written_items,
)
from execlint.advice.operands import bracketed
from execlint.flow.selectors import Item
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding
from execlint.syntax.tree import Function, find


def offered_names(draft: Draft, takes: Collection[Kind] = (Kind.DATA, Kind.FUNCTION)) -> str:
    """The text's namespace as one mapping. Whatever is callable in it becomes a listed function."""
    clues = draft.clues
    namespace, flow, named = clues.namespace, clues.flow, clues.text.free_names
    scopes = [one for one in namespace.given if _is_own_scope(one)]
    given = [one for one in namespace.offering if one not in scopes]
    for node in given:
        if namespace.is_module_wide(node):
            raise Obstacle(f"`{clues.tree.text(node)}` offers a whole module; list what is needed")
    values = [(key or clues.tree.text(value), value) for key, value, _ in namespace.entries]
    for node in namespace.given:
        values += ((key, value) for key, value, _ in namespace.entries_in(node, (Item(BUILTINS),)))
        listed = [value for key, value in written_items(node) or () if key == BUILTINS]
        given[:0] = [one for one in listed if not is_empty(one) and _are_chosen(clues, one)]
    implicit = []
    if scopes or not namespace.given:
        if any(nodes.dotted(one.module) == "math" for one in clues.module.star_imports()):
            implicit.append(f"**{draft.imported('math', '__dict__')}")
        sees_locals = not scopes or any(nodes.called_name(one) != "globals" for one in scopes)
        for name in variables(clues):
            # With no example to go by, a parameter that nothing else reads is there for the text.
            binding = flow.scopes.binding(name)
            is_meant = not clues.text.examples and _is_unread_parameter(clues, binding)
            is_usable = (is_meant or kind_of(flow, name) in takes) and sees_locals and not given
            if name.value in named or is_usable:
                implicit.append(name.value)
                values.append((name.value, name))
    for key, value in values:
        if is_unlistable(flow, value):
            raise Obstacle(f"the text is offered `{key}`, through which it could still run code")
        if (kind := kind_of(flow, value)) not in takes and flow.names(value) != ["math"]:
            raise Obstacle(f"`{key}` is {kind.value}, and the remedy takes only data and functions")
    return mapping(clues, implicit, given)


def _is_own_scope(node: cst.BaseExpression) -> bool:
    return nodes.called_name(node) in vocabulary.WHOLE_SCOPES and not getattr(node, "args", ())


def _are_chosen(clues: Clues, builtins: cst.BaseExpression) -> bool:
    """Whether it is a dict of chosen builtins, and not the real ones."""
    made = clues.flow.values(builtins)
    return bool(made) and all(isinstance(one, cst.Dict | cst.DictComp) for one in made)


def check_visible(clues: Clues, name: str) -> None:
    """`eval` does not see the variables of enclosing functions that its own does not mention."""
    own, home = clues.scopes[0], clues.home(name)
    is_outer = isinstance(home, Function | cst.BaseComp) and home is not own
    if is_outer and not clues.tree.names(name, own):
        raise Obstacle(f"`{name}` would be the enclosing function's, which eval does not see")


def variables(clues: Clues, *, unread_only: bool = False) -> Iterator[cst.Name]:
    """What a text without a namespace is there to use, each where it is bound.

    That is what it is seen to name, and the function's variables that are sure to be set.
    """
    tree, scopes, sink = clues.tree, clues.flow.scopes, clues.sink.node
    carriers = {nodes.dotted(one) for one in clues.text.nearby}
    found: dict[str, Binding] = {}
    for scope in clues.scopes[:-1] if unread_only else clues.scopes[:-1] or clues.scopes:
        names = tree.inside(scope, cst.Name) if scope is tree.frame(sink) else find(scope, cst.Name)
        for name in names:
            binding = scopes.binding(name) if isinstance(name, cst.Name) else None
            if not binding or scopes.scope(name) is not scope or not _is_set(clues, binding):
                continue
            if _is_unread_parameter(clues, binding) or not unread_only:
                found.setdefault(nodes.dotted(name), binding)
        if isinstance(scope, Function | cst.ClassDef):
            break
    found = {name: one for name, one in found.items() if name not in carriers}
    for word in clues.text.free_names:
        if word not in found and (home := clues.home(word)):
            bindings = scopes.bindings(home, word)
            is_set = (_is_set(clues, one, by_definition=True) for one in bindings)
            if home is clues.scopes[0] and not any(is_set):
                raise Obstacle(f"the text uses `{word}`, which may not be set at the call")
            found[word] = bindings[-1]
    return (one.target for one in found.values() if isinstance(one.target, cst.Name))


def _is_unread_parameter(clues: Clues, binding: Binding | None) -> bool:
    """Only the text can be using such a one."""
    if binding is None or not isinstance(binding.owner, cst.Param):
        return False
    is_self = clues.flow.classes.receiver_class(binding.owner)
    return not is_self and not clues.flow.scopes.uses(binding)


def _is_set(clues: Clues, binding: Binding, by_definition: bool = False) -> bool:
    """Whether a binding has surely been made when the sink runs."""
    tree, owner, sink = clues.tree, binding.owner, clues.sink.node
    if isinstance(owner, cst.Param | cst.CompFor):
        return isinstance(owner, cst.Param) or not tree.contains(owner.iter, sink)
    statement, scopes = tree.statement(owner), clues.flow.scopes
    if isinstance(statement, cst.For | cst.With):
        return not isinstance(owner, cst.NamedExpr) and tree.contains(statement.body, sink)
    others = scopes.bindings(scopes.scope(binding.target), nodes.dotted(binding.target))
    is_deleted = any(isinstance(one.owner, cst.Del | cst.ExceptHandler) for one in others)
    is_wanted = by_definition or isinstance(statement, cst.Assign | cst.AnnAssign)
    return is_wanted and not is_deleted and clues.flow.control.dominates(statement, sink)


def mapping(clues: Clues, names: Iterable[str], given: Iterable[cst.BaseExpression]) -> str:
    """One mapping of some variables and namespaces, of which the later win; or nothing."""
    items = [name if name[0] == "*" else f'"{name}": {name}' for name in names]
    kept = [(node, _items(clues, node)) for node in given]
    kept = [(node, inner) for node, inner in kept if inner]
    if not items and len(kept) == 1 and not _spells_builtins(clues, kept[0][0]):
        return clues.tree.text(kept[0][0])
    items += (item for _, inner in kept for item in inner)
    return f"{{{', '.join(items)}}}" if items else ""


def _spells_builtins(clues: Clues, node: cst.BaseExpression) -> bool:
    return bool(clues.tree.literals(BUILTINS, node) or clues.tree.names(BUILTINS, node))


def _items(clues: Clues, node: cst.BaseExpression) -> list[str]:
    """A namespace as the items of a display, without `__builtins__`."""
    tree = clues.tree
    if isinstance(node, cst.Dict):
        keys = (nodes.string_value(getattr(one, "key", None)) for one in node.elements)
        return [
            f"{tree.text(one.key)}: {tree.text(one.value)}"
            if isinstance(one, cst.DictElement)
            else f"**{bracketed(one.value, tree.text(one.value))}"
            for key, one in zip(keys, node.elements, strict=True)
            if key != BUILTINS
        ]
    if written_items(node) == []:
        return []
    text = bracketed(node, tree.text(node))
    may_be_none = any(map(nodes.is_constant, clues.flow.values(node)))
    return [f"**({text} or {{}})" if may_be_none else f"**{text}"]
