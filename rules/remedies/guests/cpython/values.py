"""The classes that cross only where the sandbox runs CPython."""

from __future__ import annotations

import collections
from typing import Any

from shared.values import (
    _LIBRARIES,
    MAX_ITEMS,
    _add_kind,
    _dict,
    _mapping_parts,
    _refill_mapping,
    _refill_sequence,
)


# BEGIN BOTH SIDES
def _range(parts: Any) -> range:
    numbers = range(*parts)
    if len(numbers) > MAX_ITEMS:
        raise ValueError(f"a range has more than {MAX_ITEMS} items")
    return numbers


def _add_fractions() -> None:
    from fractions import Fraction

    def make(parts: list[int]) -> Fraction:
        if max(part.bit_length() for part in parts) > 100_000:  # reducing it takes quadratic time
            raise ValueError("a Fraction is too large")
        return Fraction(*parts)

    _add_kind(Fraction, "fractions.Fraction", lambda part: [part.numerator, part.denominator], make)


def _add_uuid() -> None:
    from uuid import UUID

    _add_kind(UUID, "uuid.UUID", lambda value: [value.hex])


def _add_zoneinfo() -> None:
    from zoneinfo import ZoneInfo

    _add_kind(ZoneInfo, "zoneinfo.ZoneInfo", lambda zone: [zone.key])


_LIBRARIES.update(fractions=_add_fractions, uuid=_add_uuid, zoneinfo=_add_zoneinfo)
_add_kind(range, "range", lambda numbers: [numbers.start, numbers.stop, numbers.step], _range)
_add_kind(type(...), "Ellipsis", lambda _: [])
_add_kind(
    bytearray,
    "bytearray",
    lambda data: [bytes(data)],
    lambda parts: bytearray(b"" + parts[0]),  # not from a number, which would be its size
    _refill_sequence,
)
_add_kind(
    collections.OrderedDict,
    "OrderedDict",
    _mapping_parts,
    lambda parts: collections.OrderedDict(_dict(parts)),
    _refill_mapping,
)
# END BOTH SIDES
