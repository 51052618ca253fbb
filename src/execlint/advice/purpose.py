"""What a sink is for."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum


class Certainty(IntEnum):
    UNCLEAR = 0
    """The advice offers isolation as well."""
    LIKELY = 1
    EVIDENT = 2
    """Enough for a rewrite."""


@dataclass(frozen=True)
class Purpose:
    remedy: str
    certainty: Certainty = Certainty.LIKELY
    is_flag: bool = False
    """For a cast: to true or false, not to a number."""


def evident_if(condition: object) -> Certainty:
    return Certainty.EVIDENT if condition else Certainty.LIKELY
