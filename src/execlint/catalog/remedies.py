"""The remedies: what to use in place of a sink, and the module that does it."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from execlint.catalog.location import RULES
from execlint.catalog.models import REMEDY_IDS
from execlint.catalog.remedy_parts import self_contained
from execlint.errors import unknown

_FOLDER = RULES / "remedies"


@dataclass(frozen=True)
class RemedyInfo:
    id: str
    title: str
    """An imperative phrase that reads after "use instead: "."""
    summary: str
    call: str
    """The call into the printed module, with `{text}`, `{names}` and `{table}` to fill in.

    Empty for a remedy that replaces nothing.
    """
    cost: str
    requires: tuple[str, ...]
    """The packages that the printed module imports, as pip requirements."""

    @property
    def module(self) -> str:
        """The name to save the module under, which hides nothing that it imports."""
        return f"{self.id}_remedy" if self.call else ""


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads((_FOLDER / "remedies.toml").read_text(encoding="utf-8"))


def _info(id: str, entry: dict[str, Any]) -> RemedyInfo:
    return RemedyInfo(
        id, entry["title"], entry["summary"], entry["call"], entry["cost"], tuple(entry["requires"])
    )


@cache
def remedies() -> dict[str, RemedyInfo]:
    return {id: _info(id, _entries()[id]) for id in REMEDY_IDS}


def remedy_module(id: str) -> str:
    """The text that `execlint remedy ID` prints."""
    if id not in REMEDY_IDS:
        raise unknown("remedy", id, REMEDY_IDS)
    entry = _entries()[id]
    text = self_contained(_FOLDER / f"{entry.get('based_on', id)}_remedy.py")
    for old, new in entry.get("edits", []):
        # A missed edit would print a weaker sandbox under the stronger one's name.
        assert text.count(old) == 1, f"the {id} remedy no longer fits its base: {old}"
        text = text.replace(old, new)
    return text
