"""Follows a part of a value into displays, comprehensions, copies and later changes."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.flow.selectors import ANY, EACH, Each, Field, Item, Path, Selector
from execlint.flow.step import Mode, Step
from execlint.syntax import nodes
from execlint.syntax.scopes import Scopes

_COPIES = {"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "deque"}
_MAPPINGS = {"dict", "OrderedDict", "MappingProxyType", "ChainMap", "SimpleNamespace"}
_ADDS = {"append", "appendleft", "add", "insert", "put", "put_nowait", "write", "setdefault"}
_MERGES = {"extend", "update", "writelines"}
_MOVES_ITEMS = {"pop", "remove", "insert", "sort", "reverse"}
_TREE_FIELDS = {"body", "orelse", "value", "test"}
"""Where code is spliced into a syntax tree."""


def _picks(selector: Selector, key: str | int | None) -> bool:
    if isinstance(selector, Item):
        return key is None or selector.key in (key, None)
    return isinstance(selector, Field) and selector.name == key


def unplaced(path: Path) -> Path:
    """The same part of a sequence whose items have moved."""
    is_position = path and isinstance(path[0], Item) and isinstance(path[0].key, int)
    return (ANY, *path[1:]) if is_position else path


def into_display(step: Step) -> list[Step] | None:
    """The step's part of a display, a comprehension or a union of them."""
    node = step.node
    if not step.path:
        return None
    first, rest = step.path[0], step.path[1:]
    if isinstance(node, cst.Dict):
        found = []
        for entry in node.elements:
            if not isinstance(entry, cst.DictElement):
                found.append(step.to(entry.value))
            elif first == EACH:
                found.append(step.to(entry.key, rest))
            elif isinstance(first, Field) or _picks(first, nodes.key_value(entry.key)):
                found.append(step.to(entry.value, rest))
        return found
    if isinstance(node, nodes.Display):
        key = first.key if isinstance(first, Item) else None
        starred = [one.value for one in node.elements if isinstance(one, cst.StarredElement)]
        return [
            *(step.to(item, rest) for item in nodes.items(node, key) if not isinstance(key, str)),
            *(step.to(one, (EACH, *rest)) for one in starred),
        ]
    if isinstance(node, cst.DictComp):
        return [step.to(node.key if first == EACH else node.value, rest)]
    if isinstance(node, cst.BaseSimpleComp):
        return [step.to(node.elt, rest)]
    if isinstance(node, cst.BinaryOperation) and not isinstance(first, Field):
        if isinstance(node.operator, cst.Add | cst.BitOr):
            path = (ANY, *rest) if isinstance(node.operator, cst.Add) and first != EACH else None
            return [step.to(node.left, path), step.to(node.right, path)]
        if isinstance(node.operator, cst.Subtract | cst.BitAnd):
            return [step.to(node.left)]
    return None


def _from_arguments(step: Step, call: cst.Call) -> Iterator[Step]:
    """What `dict(...)` or `update(...)` puts in a container."""
    for arg in call.args:
        if not arg.keyword:
            yield step.to(arg.value)
        elif not step.path or _picks(step.path[0], arg.keyword.value):
            yield step.to(arg.value, step.path[1:])


def into_call(step: Step, call: cst.Call) -> list[Step] | None:
    """The step's part of what a container's constructor or method returns."""
    name, path = nodes.called_name(call), step.path
    holder, given = nodes.receiver(call), nodes.positional(call)
    if name in ("copy", "deepcopy") and (source := given[0] if given else holder):
        return [step.to(source)]
    if holder and name in ("get", "pop", "popleft", "setdefault", "get_nowait"):
        key = nodes.key_value(given[0]) if given else None
        return [step.to(holder, (Item(key), *path)), *map(step.to, given[1:2])]
    if name in ("field", "Field") and call.args:
        factory = nodes.keyword(call, "default_factory")
        default = factory.body if isinstance(factory, cst.Lambda) else None
        default = default or nodes.argument(call, 0, "default")
        return [step.to(default)] if default else None
    if name in ("next", "choice") and given:
        return [step.to(given[0], (EACH, *path)), *map(step.to, given[1:])]
    if not path:
        return None
    if name in _MAPPINGS:
        return list(_from_arguments(step, call))
    if isinstance(path[0], Field):
        return None
    if name in _COPIES and not holder:
        return [step.to(one, (EACH, *path[1:])) for one in given[:1]]
    if holder and name == "union":
        return [step.to(one) for one in (holder, *given)]
    if holder and name in ("keys", "values") and not given:
        return [step.to(holder, (EACH if name == "keys" else ANY, *path[1:]))]
    return _into_pairs(step, name, holder, given)


def _into_pairs(
    step: Step, name: str, holder: cst.BaseExpression | None, given: list[cst.BaseExpression]
) -> list[Step] | None:
    side = step.path[1].key if step.path[1:] and isinstance(step.path[1], Item) else None
    columns: list[tuple[cst.BaseExpression, Selector] | None]
    if holder and name == "items":
        columns = [(holder, EACH), (holder, ANY)]
    elif name == "enumerate" and given:
        columns = [None, (given[0], EACH)]
    elif name == "zip":
        columns = [(one, EACH) for one in given]
    else:
        return None
    chosen = columns[side : side + 1] if isinstance(side, int) else columns
    return [step.to(one[0], (one[1], *step.path[2:])) for one in chosen if one]


def changes(scopes: Scopes, step: Step, use: cst.CSTNode, path: Path) -> Iterator[Step]:
    """What this use of a container puts into the part that `path` picks."""
    parent = scopes.tree.parent(use)
    if not (path or Mode.WHOLE in step.mode) or getattr(parent, "value", None) is not use:
        return
    if (call := scopes.tree.call_given(use)) and nodes.called_name(call) == "print":
        yield from map(
            step.to, nodes.positional(call) if nodes.keyword(call, "file") is use else ()
        )
    elif isinstance(parent, cst.Attribute) and (call := scopes.tree.call_of(parent)):
        yield from added(step, call, parent.attr.value, path)
        if parent.attr.value in _MOVES_ITEMS and unplaced(path) != path:
            yield step.to(use, unplaced(path))
    elif isinstance(parent, cst.Attribute | cst.Subscript):
        if isinstance(parent, cst.Attribute):
            picked = (
                path[0] == Field(parent.attr.value) if path else parent.attr.value in _TREE_FIELDS
            )
        else:
            picked = not path or path[0] == EACH or _picks(path[0], _subscript_key(parent))
        binding = scopes.binding(parent) if picked else None
        if binding is None:
            yield from changes(scopes, step, parent, path[1:]) if picked else ()
        elif value := scopes.assigned(binding) or getattr(binding.owner, "value", None):
            yield step.to(value, (*map(Item, binding.unpacked), *path[1:]))


def adds(method: str) -> bool:
    return method in _ADDS or method in _MERGES


def may_change(method: str) -> bool:
    return adds(method) or method in _MOVES_ITEMS


def added(step: Step, call: cst.Call, method: str, path: Path) -> Iterator[Step]:
    """What a call of a container's method puts into the part that `path` picks."""
    given = nodes.positional(call)
    if method in _MERGES:
        yield from _from_arguments(step.to(call, unplaced(path)), call)
    elif method in _ADDS and given:
        key = nodes.key_value(given[0]) if method == "setdefault" else None
        if not path or isinstance(path[0], Each) or _picks(path[0], key):
            yield step.to(given[-1], path[1:])


def _subscript_key(node: cst.Subscript) -> str | int | None:
    return nodes.key_value(nodes.index(node))
