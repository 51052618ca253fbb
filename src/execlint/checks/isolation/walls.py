"""Which of a container's walls its options remove, and which they never put up."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from execlint.catalog.knowledge import Knowledge
from execlint.checks.isolation.host_access import host_path
from execlint.flow.calls import Given

_WALLS = Knowledge("isolation/containers")
_WORDING = ("what", "flag", "argument")


@dataclass
class Options:
    """A container's options, by the SDK's names. `HOLE` is a value that cannot be seen."""

    values: dict[str, list[str]] = field(default_factory=dict)
    unread: list[tuple[str, Iterable[str]]] = field(default_factory=list)
    """Most containers are handed no code, and then their options are never traced."""
    mounted: list[Given] = field(default_factory=list)
    """The expressions that name what is mounted."""
    is_complete: bool = True

    def add(self, name: str, values: Iterable[str]) -> None:
        self.unread.append((name, values))

    def replace(self, name: str, values: list[str]) -> None:
        self.unread = [entry for entry in self.unread if entry[0] != name]
        self.values[name] = values

    def get(self, name: str) -> list[str]:
        while self.unread:
            option, values = self.unread.pop(0)
            if option == "volumes":
                option, values = "host_paths", map(host_path, values)
            elif option == "cap_add":
                values = ",".join(values).upper().split(",")
            self.values.setdefault(option, []).extend(values)
        return self.values.get(name, [])


class Gap(NamedTuple):
    what: str
    flag: str
    """What to drop from a command line, or to add to it."""
    argument: str
    """The same for the SDK."""
    option: str


def removed(options: Options) -> list[Gap]:
    return [
        Gap._make([*(found.expand(wall[key]) for key in _WORDING), wall["option"]])
        for wall in _WALLS["removed"]
        for value in options.get(wall["option"])
        if (found := re.fullmatch(wall["value"], value))
    ]


def missing(options: Options) -> list[Gap]:
    """Return the walls that are put up on no path. Options that cannot be seen may put up any."""
    return [
        Gap._make([*map(wall.get, _WORDING), next(iter(wall["weak"]))])
        for wall in (_WALLS["missing"] if options.is_complete else ())
        if all(
            re.fullmatch(weak, value)
            for key, weak in wall["weak"].items()
            for value in options.get(key)
        )
    ]
