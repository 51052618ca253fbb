"""Which routes out of a sandbox a guard leaves open. It names them and builds none."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from execlint.catalog.guard_lists import guard_list
from execlint.finding import ROUTE_FAMILIES

_SHOWN = 3


def _names(*families: str) -> frozenset[str]:
    return frozenset(name for family in families for name in guard_list(family))


FORMATTERS = _names("format-strings")
ATTRIBUTES = _names("object-graph", "frames") | FORMATTERS
IMPORT_STATEMENT = frozenset(["import"])
BUILTINS = _names("imports", "builtins") - IMPORT_STATEMENT
EVERY_ROUTE = ATTRIBUTES | BUILTINS | IMPORT_STATEMENT
BLOCKED_BY_LIBRARIES = EVERY_ROUTE - _names("object-graph")
"""An in-process sandbox knows the names, but the objects in it lead to the same places."""


def union(sets: Iterable[Collection[str]]) -> frozenset[str]:
    return frozenset(name for names in sets for name in names)


def left_open(blocked: frozenset[str], is_closed: bool) -> tuple[tuple[str, ...], str]:
    """Return a finding's `leaves_open` and `still_open`."""
    families: dict[str, str] = {}
    for family, title in ROUTE_FAMILIES.items():
        if family == "resources":
            families[family] = title
        elif names := [name for name in guard_list(family) if name not in blocked]:
            families[family] = f"{title} ({', '.join(names[:_SHOWN])})"
    said = ", ".join(families.values())
    if len(families) == 1 and not is_closed:
        said += ", and any route that no list names"
    return tuple(families), f"{said}. A longer list will not close them all."
