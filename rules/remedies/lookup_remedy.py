"""Choose a function, class or module by name, among those that you offer."""

import importlib
from collections.abc import Collection, Mapping
from types import ModuleType
from typing import Any, TypeVar, overload

T = TypeVar("T")


@overload
def look_up(name: str, table: Mapping[str, T]) -> T: ...
@overload
def look_up(name: str, table: object) -> Any: ...
def look_up(name: str, table: Any) -> Any:
    """Return the entry of `table` called `name`, or raise ValueError.

    Best is a dict of exactly what may be chosen. An object, class or module offers its
    `__all__`, or else every public attribute. Private names and modules are never returned.
    """
    if not name.startswith("_") and name in _offered(table):
        found = table[name] if isinstance(table, Mapping) else getattr(table, name)
        if not isinstance(found, ModuleType):
            return found
    raise ValueError(f"unknown name: {name[:40]!r}")


def import_listed(name: str, allowed: Collection[str]) -> ModuleType:
    """Import the module `name` if `allowed` holds its full name, or raise ValueError."""
    # A set, because `in` on a lone string would match any part of it.
    if name not in set(allowed):
        raise ValueError(f"unknown module: {name[:40]!r}")
    return importlib.import_module(name)


def _offered(table: object) -> Collection[str]:
    return table if isinstance(table, Mapping) else getattr(table, "__all__", dir(table))
