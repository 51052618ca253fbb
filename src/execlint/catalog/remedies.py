"""The remedies: what to use in place of a sink, and the module that does it."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache

from execlint.catalog.location import RULES
from execlint.catalog.models import REMEDY_IDS
from execlint.errors import unknown

_FOLDER = RULES / "remedies"


@dataclass(frozen=True)
class RemedyInfo:
    id: str
    title: str
    """An imperative phrase that reads after "use instead: "."""
    summary: str
    call: str
    """The call into the printed module, with `{text}`, `{names}` and `{table}` to fill in."""
    cost: str
    requires: tuple[str, ...]
    """The packages that the printed module imports, as pip requirements."""


@cache
def remedies() -> dict[str, RemedyInfo]:
    table = tomllib.loads((_FOLDER / "remedies.toml").read_text(encoding="utf-8"))
    return {
        id: RemedyInfo(id=id, **table[id] | {"requires": tuple(table[id]["requires"])})
        for id in REMEDY_IDS
    }


def remedy_module(id: str) -> str:
    """The text that `execlint remedy ID` prints."""
    if id not in REMEDY_IDS:
        raise unknown("remedy", id, REMEDY_IDS)
    return (_FOLDER / f"{id}_remedy.py").read_text(encoding="utf-8")
