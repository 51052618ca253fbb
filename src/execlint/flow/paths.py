"""Access paths: which part of a value is meant. A path is applied from the left."""

from __future__ import annotations

from typing import Self

from execlint import ir


class Selector:
    """One step of a path."""

    __slots__ = ()
    key: str | int | None = None


_MADE: dict[tuple[type, str | int | None], Selector] = {}


class _Keyed(Selector):
    """There is one object for each key, so that paths compare at the speed of tuples."""

    def __new__(cls, key: str | int | None) -> Self:
        made = _MADE.get((cls, key))
        if made is None:
            made = _MADE[cls, key] = super().__new__(cls)
            made.key = key
        return made  # type: ignore[return-value]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.key!r})"


class Item(_Keyed):
    """What a subscript reads, or a mapping keeps, under a key. None stands for any key."""


class Slot(_Keyed):
    """What a loop or an unpacking reads, or a sequence keeps, at a position."""


class Cell(_Keyed):
    """What is assigned by subscript to something that may be a mapping or a sequence."""


class Field(_Keyed):
    """An attribute. A name that is worked out at run time has `*` for its unknown end."""

    @property
    def name(self) -> str:
        return str(self.key)


class Marker(_Keyed):
    pass


Path = tuple[Selector, ...]

ANY = Item(None)
EACH = Slot(None)
KEY = Marker("key")
"""Where a mapping keeps its keys."""
ALL = Marker("all")
"""Every part of a container."""
RETURNED = Marker("returned")
"""What a generator returns when it ends."""
INSTANCE = Marker("instance")
"""From a class, to any instance of it or of a subclass."""
_CONTENTS = (Item, Slot, Cell, Field)


def picks(read: Selector, stored: Selector) -> bool:
    """Return whether to read one part of a value can give what was put in another."""
    if read is stored or read is ALL:
        return True
    if type(read) is Slot and stored is KEY:
        return True
    if type(read) not in _CONTENTS or type(stored) not in _CONTENTS:
        return False
    if type(read) is Slot and type(stored) in (Item, Field):
        return False
    if type(stored) is Slot and isinstance(read.key, str):
        return False
    if read.key is None or stored.key is None:
        return True
    if isinstance(read, Field) or isinstance(stored, Field):
        wanted, kept = str(read.key), str(stored.key)
        return is_named(wanted, kept) or is_named(kept, wanted)
    return read.key == stored.key


def is_named(pattern: str, name: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def unplaced(path: Path) -> Path:
    """Return the path to the same part of a sequence whose items have moved."""
    if path and isinstance(path[0].key, int):
        return (type(path[0])(None), *path[1:])  # type: ignore[call-arg]
    return path


def as_stored(path: Path) -> Path:
    """Return where a value must be kept, for a path that reads it to find it."""
    return tuple(map(_as_stored, path))


def _as_stored(read: Selector) -> Selector:
    if read is ALL or (type(read) in (Item, Slot) and not isinstance(read.key, str)):
        return Cell(None)
    return read


def name_pattern(name: ir.Instruction | None) -> str:
    """Return what a computed attribute name can be, with `*` for an end that is not known."""
    made = ir.source_of(name) if name else None
    if (text := ir.text_of(made)) is not None:
        return text
    while isinstance(made, ir.Operator) and made.symbol == "+":
        made = ir.source_of(made.inputs[0])
    start = made.parts[0] if isinstance(made, ir.Format) else ir.text_of(made)
    return f"{start}*" if isinstance(start, str) else "*"
