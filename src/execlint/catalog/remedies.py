"""The remedies: what to use in place of a sink, and the module that does it."""

from __future__ import annotations

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from execlint.catalog.location import RULES
from execlint.catalog.models import REMEDY_IDS
from execlint.catalog.remedy_parts import self_contained
from execlint.catalog.remedy_stamps import stamped
from execlint.errors import UsageError, unknown
from execlint.version import VERSION

OLDEST_PYTHON = (3, 9)

ISOLATING = ("container", "gvisor", "microvm", "wasm", "monty")
"""The remedies that run a whole program."""
_FOLDER = RULES / "remedies"
_PART_FILES = {
    "run_python": ["script"],
    "run_child": ["child"],
    "run_in_scope": ["scopes"],
    "PythonREPL": ["repl"],
    "run_program": ["programs"],
    "tables": ["tables", "figures"],
}
_PART_OF_NAME = {
    "check_child_output": "run_child",
    "ChildProcess": "run_child",
    "Sandbox": "run_program",
    "Result": "run_program",
    "FigureImage": "tables",
}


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
    python: tuple[int, ...]
    """The oldest Python on which it works."""

    @property
    def module(self) -> str:
        """The name to save the module under, which hides nothing that it imports."""
        return f"{self.id}_remedy" if self.call else ""


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads((_FOLDER / "remedies.toml").read_text(encoding="utf-8"))


def _info(id: str, entry: dict[str, Any]) -> RemedyInfo:
    title, summary, call, cost = (entry[key] for key in ("title", "summary", "call", "cost"))
    python = tuple(entry.get("python", OLDEST_PYTHON))
    return RemedyInfo(id, title, summary, call, cost, tuple(entry["requires"]), python)


@cache
def remedies() -> dict[str, RemedyInfo]:
    return {id: _info(id, _entries()[id]) for id in REMEDY_IDS}


def parts_for(id: str, names: Collection[str] | None = None) -> tuple[str, ...]:
    """Return the parts of a remedy that define these names or have them as theirs; None: all."""
    if id not in REMEDY_IDS:
        raise unknown("remedy", id, REMEDY_IDS)
    parts: list[str] = _entries()[_entries()[id].get("based_on", id)].get("parts", [])
    if names is None:
        return tuple(parts)
    wanted = {_PART_OF_NAME.get(name, name) for name in names}
    if not wanted & {"run_in_scope", "PythonREPL", "run_program"}:
        wanted.discard("tables")  # only text crosses
    return tuple(part for part in parts if part in wanted) or tuple(parts)


def named_parts(names: str, id: str = "container") -> list[str]:
    """Return the parts in a list that a user typed, or raise UsageError."""
    offered, parts = parts_for(id), [name.strip() for name in names.split(",")]
    if not offered:
        raise UsageError(f"the {id} remedy has no parts to choose from")
    for part in parts:
        if part not in offered:
            raise UsageError(f"the {id} remedy has no part {part!r}; it has {', '.join(offered)}")
    return parts


def remedy_module(id: str, names: Collection[str] | None = None) -> str:
    """Return the text that `execlint remedy ID` prints, or as much of it as `names` need."""
    return _module(id, parts_for(id, names))


@cache
def _module(id: str, parts: tuple[str, ...]) -> str:
    entry = _entries()[id]
    base = entry.get("based_on", id)
    files = [file for part in parts for file in _PART_FILES[part]]
    text = self_contained(_FOLDER / f"{base}_remedy.py", files, _entries()[base].get("guest", ""))
    for old, new in entry.get("edits", []):
        # A missed edit would print a weaker sandbox under the stronger one's name.
        assert text.count(old) == 1, f"the {id} remedy no longer fits its base: {old}"
        text = text.replace(old, new)
    return stamped(text, id, VERSION, parts) if remedies()[id].call else text
