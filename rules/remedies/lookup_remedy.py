"""Choose a function, class or module by name, among those that you offer."""

import importlib
from collections.abc import Collection, Mapping
from types import ModuleType
from typing import Any, TypeVar, overload

from shared.eval_error import _eval_error
from shared.parsing import Refused

MAX_LENGTH = 1_000  # of a name that is parsed to explain why it is unknown
T = TypeVar("T")


@overload
def look_up(name: str, table: Mapping[str, T], *, like_eval: bool = False) -> T: ...
@overload
def look_up(name: str, table: object, *, like_eval: bool = False) -> Any: ...
def look_up(name: str, table: Any, *, like_eval: bool = False) -> Any:
    """Return the entry of `table` called `name`, or raise ValueError.

    Best is a dict of exactly what may be chosen. An object, class or module offers its
    `__all__`, or else every public attribute. Private names and modules are never returned.
    With `like_eval`, blanks are ignored, and an unknown name is a NameError or an AttributeError.
    """
    name = name.strip() if like_eval else name
    if not name.startswith("_") and name in _offered(table):
        found = table[name] if isinstance(table, Mapping) else getattr(table, name)
        if not isinstance(found, ModuleType):
            return found
    unknown = f"unknown name: {name[:40]!r}"
    if not like_eval:
        raise ValueError(unknown)
    if isinstance(table, Mapping):
        raise _eval_error(name, MAX_LENGTH, ValueError(unknown))
    if not name.isidentifier() or len(name) > MAX_LENGTH:
        raise Refused(unknown)
    raise AttributeError(f"{_described(table)} has no attribute {name!r}")


def import_listed(name: str, allowed: Collection[str]) -> ModuleType:
    """Import the module `name` if `allowed` holds its full name, or raise ValueError."""
    # A set, because `in` on a lone string would match any part of it.
    if name not in set(allowed):
        raise ValueError(f"unknown module: {name[:40]!r}")
    return importlib.import_module(name)


def _described(table: object) -> str:
    if isinstance(table, ModuleType | type):
        return f"{'type object' if isinstance(table, type) else 'module'} {table.__name__!r}"
    return f"{type(table).__name__!r} object"


def _offered(table: object) -> Collection[str]:
    return table if isinstance(table, Mapping) else getattr(table, "__all__", dir(table))
