"""Choose a function, class or module by name, among those that you offer."""

from __future__ import annotations

import ast
import importlib
from collections.abc import Collection, Mapping
from types import ModuleType
from typing import Any, TypeVar, overload

from shared.parsing import _parse
from shared.refused import Refused
from shared.unknown_name import _unknown_name

MAX_LENGTH = 1_000  # of a name, with like_eval
T = TypeVar("T")


_REMEDY = "lookup"


@overload
def look_up(
    name: str,
    table: Mapping[str, T],
    *,
    like_eval: bool = False,
    inline: bool = False,
    private: bool = False,
) -> T: ...
@overload
def look_up(
    name: str,
    table: object,
    *,
    like_eval: bool = False,
    inline: bool = False,
    private: bool = False,
) -> Any: ...
def look_up(
    name: str, table: Any, *, like_eval: bool = False, inline: bool = False, private: bool = False
) -> Any:
    """Return the entry of `table` called `name`, or raise ValueError.

    Best is a dict of exactly what may be chosen. An object, class or module offers its
    `__all__`, or else every public attribute. Private names and modules are never returned.
    With `like_eval`, blanks are ignored, and an unknown name is a NameError or an AttributeError.
    With `inline` too, more code followed the name, so it cannot end a line.
    With `private`, a dict offers its private keys too.
    """
    if like_eval:
        node = _parse(name, MAX_LENGTH)
        if not isinstance(name, str):
            raise Refused("a name must be text, not bytes")
        name = name.strip(" \t") if inline else name.lstrip(" \t").rstrip()
        if not isinstance(node, (ast.Name, ast.Attribute)) or ast.unparse(node) != name:
            raise Refused(f"not a name: {name[:40]!r}")
    is_public = not name.startswith("_") or (private and isinstance(table, Mapping))
    if is_public and name in _offered(table):
        found = table[name] if isinstance(table, Mapping) else getattr(table, name)
        if not isinstance(found, ModuleType):
            return found
    is_withheld = name in (table if isinstance(table, Mapping) else dir(table))
    if not like_eval or is_withheld or "." in name:
        raise Refused(f"unknown name: {name[:40]!r}")
    if isinstance(table, Mapping):
        raise _unknown_name(name)
    if hasattr(table, "__getattr__"):  # which eval would have asked
        raise Refused(f"unknown name: {name[:40]!r}")
    raise AttributeError(f"{_described(table)} has no attribute {name!r}")


def attribute_name(text: str) -> str:
    """Return the one name that `text` spells, for setattr, or raise what exec would or Refused."""
    node = _parse(text, MAX_LENGTH)
    if not isinstance(node, ast.Name) or node.id != text.strip(" \t") or node.id[:2] == "__":
        raise Refused(f"not the name of an ordinary attribute: {text[:40]!r}")
    return node.id


def import_listed(name: str, allowed: Collection[str]) -> ModuleType:
    """Import the module `name` if `allowed` holds its full name, or raise ValueError."""
    # A set, because `in` on a lone string would match any part of it.
    if name not in set(allowed):
        raise Refused(f"unknown module: {name[:40]!r}")
    return importlib.import_module(name)


def _described(table: object) -> str:
    if isinstance(table, (ModuleType, type)):
        return f"{'type object' if isinstance(table, type) else 'module'} {table.__name__!r}"
    return f"{type(table).__name__!r} object"


def _offered(table: object) -> Collection[str]:
    return table if isinstance(table, Mapping) else getattr(table, "__all__", dir(table))
