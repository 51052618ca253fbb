"""Which part of a value is being followed. A path is applied from the left."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Item:
    key: str | int | None
    """None stands for any key."""


@dataclass(frozen=True, slots=True)
class Field:
    name: str


class Each:
    """What a loop yields: the items of a sequence, the keys of a mapping."""


ANY, EACH = Item(None), Each()
"""`EACH` is the only one of its class."""
Selector = Item | Field | Each
Path = tuple[Selector, ...]
