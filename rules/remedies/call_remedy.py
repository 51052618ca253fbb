"""Make one call that text describes, such as a model's `click(3)` or `page.fill("q", text="a")`.

The arguments are literals. The text chooses among the functions that you offer, so each of them
must be safe to call with any data.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from shared.parsing import _parse
from shared.refused import Refused
from shared.unknown_name import _unknown_name

MAX_LENGTH = 100_000


_REMEDY = "call"


def call_listed(
    text: str | bytes,
    table: object,
    names: Mapping[str, object] | None = None,
    *,
    private: bool = False,
) -> Any:
    """Make the call and return its result. Errors are those that eval raises, or Refused.

    Best is a `table` that is a dict of exactly what may be called. An object or a module offers
    its `__all__`, or else its public functions and methods, and so does one in the dict.
    A key may be a whole dotted name, such as "self._say". With `private`, it may start with `_`.
    An argument may also be a key of `names`.
    """
    name, args, keywords = parse_call(text, names)
    first, _, second = name.partition(".")
    if not isinstance(table, Mapping):
        function = _member(table, name)
    elif name in table and (second or private):
        function = table[name]
    elif any(str(key).startswith(f"{first}.") for key in table) and first not in table:
        raise Refused(f"{name:.40} is not offered")
    elif first not in table:
        raise _unknown_name(first)
    elif first.startswith("_"):
        raise Refused(f"{first:.40} is private")
    else:
        function = _member(table[first], second) if second else table[first]
    return function(*args, **keywords)


def parse_call(
    text: str | bytes, names: Mapping[str, object] | None = None
) -> tuple[str, list[Any], dict[str, Any]]:
    """Return the name that `text` calls, its arguments and its keywords. Nothing is called."""
    call = _parse(text, MAX_LENGTH)
    if isinstance(call, ast.Call) and all(keyword.arg for keyword in call.keywords):
        owner = call.func
        while isinstance(owner, ast.Attribute):
            owner = owner.value
        if isinstance(owner, ast.Name):
            return (
                ast.unparse(call.func),
                [_literal(argument, names or {}) for argument in call.args],
                {str(word.arg): _literal(word.value, names or {}) for word in call.keywords},
            )
    raise Refused(f"not one call of a named function: {text[:40]!r}")


def _literal(node: ast.expr, names: Mapping[str, object]) -> object:
    if isinstance(node, ast.Name):
        if node.id not in names or node.id.startswith("__"):
            raise _unknown_name(node.id)
        return names[node.id]
    try:
        return ast.literal_eval(node)
    except (ValueError, RecursionError, MemoryError):
        raise Refused(f"the argument at column {node.col_offset + 1} is not a literal") from None


def _member(owner: object, name: str) -> Callable[..., Any]:
    if name.startswith("_") or "." in name or name not in getattr(owner, "__all__", [name]):
        raise Refused(f"{name:.40} is not offered")
    if isinstance(getattr(type(owner), name, None), property):  # reading it would run it
        raise Refused(f"{name:.40} is not a method")
    # Methods of data can change it, and str.format reads attributes.
    if type(owner).__module__ == "builtins" and not isinstance(owner, (ModuleType, type)):
        raise Refused(f"the methods of a {type(owner).__name__} are not offered")
    function: Callable[..., Any] = getattr(owner, name)
    return function
