"""Access paths: which part of a value is being followed. A path is applied from the left."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from execlint.flow.calls import CallSite


class _Keyed:
    """There is one object for each key, so that paths compare at the speed of tuples."""

    __slots__ = ("key",)
    key: str | int | None

    @cache  # type: ignore[misc]
    def __new__(cls, key: str | int | None) -> Self:
        made = super().__new__(cls)
        made.key = key
        return made

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.key!r})"


class Item(_Keyed):
    """What a subscript picks. None stands for any key."""


class Slot(_Keyed):
    """Where a sequence keeps something, so that both a loop and a subscript find it."""


class Field(_Keyed):
    """An attribute. A name that is worked out at run time has `*` for its unknown end."""

    @property
    def name(self) -> str:
        return str(self.key)


class Marker(_Keyed):
    pass


class Result(NamedTuple):
    """What a call of the value returns."""

    site: CallSite


Selector = Item | Slot | Field | Marker | Result
Path = tuple[Selector, ...]

ANY = Item(None)
EACH = Marker("each")
"""What a loop yields: the items of a sequence, the keys of a mapping."""
ALL = Marker("all")
"""Every part of a container."""
RETURNED = Marker("returned")
"""What a generator returns when it ends."""
WRITTEN = Marker("written")
"""Only what is put into the rest of the path after the value is made."""
REPLACED = Marker("replaced")
"""The same, from anywhere in the project. Only a proof is worth that search."""


def picks(wanted: Selector, stored: Selector) -> bool:
    """Whether to read `wanted` can give what was put at `stored`."""
    if wanted is stored or wanted is ALL:
        return True
    if wanted is EACH:
        return type(stored) is Slot
    if isinstance(wanted, (Result, Marker)) or isinstance(stored, (Result, Marker)):
        return False
    if type(stored) is Slot and isinstance(wanted.key, str):
        return False
    if isinstance(wanted, Field):
        return stored.key is None or is_named(wanted.name, str(stored.key))
    return wanted.key is None or stored.key is None or wanted.key == stored.key


def is_named(pattern: str, name: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def unplaced(path: Path) -> Path:
    """The same part of a sequence whose items have moved."""
    first = path[0] if path else None
    if isinstance(first, (Item, Slot)) and isinstance(first.key, int):
        return (type(first)(None), *path[1:])
    return path


def spelt(selector: Selector) -> str:
    """As it stands in a model's name."""
    if isinstance(selector, Field):
        return f".{selector.name}"
    return "()" if isinstance(selector, Result) else "[]"
