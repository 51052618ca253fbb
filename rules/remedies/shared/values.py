"""The classes whose instances can cross, each with how it is taken apart and made again."""

from __future__ import annotations

import base64
import collections
import datetime
import decimal
from typing import Any

MAX_ITEMS = 10_000_000  # values in one message, or in one range


# BEGIN BOTH SIDES: the sandbox is sent this text too, so it keeps to the Python that Monty runs.
class _Kind:
    """`parts(value)` raises TypeError if this value cannot cross. `make(parts)` distrusts them.

    A mutable class also has `refill(old, new)`, which makes `old` equal to `new` in place.
    """

    def __init__(self, cls: Any, tag: str, parts: Any, make: Any, refill: Any) -> None:
        self.cls, self.tag, self.parts, self.make, self.refill = cls, tag, parts, make, refill


_SCALARS = (type(None), bool, int, float, str)
_KINDS: dict[Any, _Kind] = {}  # by class and by tag
_LIBRARIES: dict[str, Any] = {}  # functions that add a library's kinds, when first needed


def _add_kind(cls: Any, tag: str, parts: Any, make: Any = None, refill: Any = None) -> None:
    _KINDS[cls] = _KINDS[tag] = _Kind(cls, tag, parts, make or (lambda found: cls(*found)), refill)


def _kind_of(key: Any) -> Any:
    """Return the kind that has this class or tag, or None. A subclass is not its base."""
    if key not in _KINDS:
        path = key if type(key) is str else str(getattr(key, "__module__", ""))
        if path.partition(".")[0] in _LIBRARIES:
            _LIBRARIES[path.partition(".")[0]]()
            _LIBRARIES.pop(path.partition(".")[0], None)
    return _KINDS.get(key)


def _is_value(value: Any) -> bool:
    """Whether it is immutable through and through, and can cross."""
    if type(value) in _SCALARS:
        return True
    kind = _kind_of(type(value))
    try:
        return kind is not None and not kind.refill and all(map(_is_value, kind.parts(value)))
    except TypeError:
        return False


def _keys(keys: Any) -> list[Any]:
    # Any other key could be hashed only by asking the other side.
    if not all(map(_is_value, keys)):
        raise TypeError("a key is not plain data")
    return list(keys)


def _spread(keys: list[Any]) -> list[Any]:
    if len(keys) > 100 + len({hash(key) for key in keys}):  # a dict would take quadratic time
        raise ValueError("too many keys have the same hash")
    return keys


def _mapping_parts(mapping: Any) -> list[Any]:
    return [*_keys(mapping), *mapping.values()]


def _dict(parts: list[Any]) -> dict[Any, Any]:
    count = len(parts) // 2
    return dict(zip(_spread(parts[:count]), parts[count:]))


def _refill_mapping(old: Any, new: Any) -> None:
    if list(old) != list(new):  # otherwise a loop over `old` can go on
        old.clear()
    for key, value in new.items():
        old[key] = value


def _refill_sequence(old: Any, new: Any) -> None:
    old.clear()
    old.extend(new)


def _refill_set(old: Any, new: Any) -> None:
    old.clear()
    old.update(new)


def _decimal(parts: list[Any]) -> decimal.Decimal:
    number = decimal.Decimal(str(parts[0]))
    if abs(number.adjusted()) > 100_000:  # int() would take hours
        raise ValueError("a Decimal is too large")
    return number


def _clock_parts(clock: Any) -> list[Any]:
    if not _is_value(clock.tzinfo):
        raise TypeError("its time zone is neither a timezone nor a ZoneInfo")
    time = [clock.hour, clock.minute, clock.second, clock.microsecond]
    return [*time, clock.tzinfo, getattr(clock, "fold", 0)]


def _datetime(parts: Any) -> datetime.datetime:
    moment = datetime.datetime(*parts[:-1], fold=parts[-1])
    if getattr(moment, "fold", 0) != parts[-1]:
        raise ValueError("this interpreter's datetime has no fold")
    return moment


def _timezone_parts(zone: Any) -> list[Any]:
    offset, name = zone.utcoffset(None), zone.tzname(None)
    return [offset] if name == datetime.timezone(offset).tzname(None) else [offset, name]


_add_kind(tuple, "tuple", list, tuple)
_add_kind(frozenset, "frozenset", _keys, lambda parts: frozenset(_spread(parts)))
_add_kind(complex, "complex", lambda number: [number.real, number.imag])
_add_kind(slice, "slice", lambda part: [part.start, part.stop, part.step])
_add_kind(decimal.Decimal, "Decimal", lambda number: [str(number)], _decimal)
_add_kind(datetime.date, "date", lambda day: [day.year, day.month, day.day])
_add_kind(
    datetime.timedelta, "timedelta", lambda span: [span.days, span.seconds, span.microseconds]
)
_add_kind(datetime.timezone, "timezone", _timezone_parts)
_add_kind(
    datetime.time, "time", _clock_parts, lambda parts: datetime.time(*parts[:-1], fold=parts[-1])
)
_add_kind(
    datetime.datetime,
    "datetime",
    lambda moment: [moment.year, moment.month, moment.day, *_clock_parts(moment)],
    _datetime,
)
_add_kind(
    bytes,
    "bytes",
    lambda data: [base64.b64encode(data).decode()],
    lambda parts: base64.b64decode(parts[0]),
)
_add_kind(list, "list", list, list, _refill_sequence)
_add_kind(dict, "dict", _mapping_parts, _dict, _refill_mapping)
_add_kind(set, "set", _keys, lambda parts: set(_spread(parts)), _refill_set)
_add_kind(
    collections.Counter,
    "Counter",
    _mapping_parts,
    lambda parts: collections.Counter(_dict(parts)),
    _refill_mapping,
)
_add_kind(
    collections.defaultdict,
    "defaultdict",
    lambda mapping: [mapping.default_factory, *_mapping_parts(mapping)],
    lambda parts: collections.defaultdict(parts[0], _dict(parts[1:])),
    _refill_mapping,
)
_add_kind(
    collections.deque,
    "deque",
    lambda items: [items.maxlen, *items],
    lambda parts: collections.deque(parts[1:], parts[0]),
    _refill_sequence,
)
# The only classes that the sandbox can name to the host, as in `defaultdict(list)` or `type(x)`.
_CLASSES = [*_SCALARS, list, dict, set, tuple, frozenset, bytes, complex]
# END BOTH SIDES
