"""Sinks that are learnt from an installed package's source, where a model would be written."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from execlint.catalog.models import Models, SinkModel
from execlint.catalog.rules import DEPENDENCY_RULE
from execlint.finding import Dependency

StoredPath = tuple[tuple[str, str | int | None], ...]
"""An access path, as the kind and the key of each selector."""


class Argument(NamedTuple):
    """How a caller gives a value: at a position, or by a keyword."""

    position: int | None
    keyword: str


class Condition(NamedTuple):
    """Another argument, which decides whether the text is run."""

    argument: Argument
    values: tuple[str | bool, ...]
    """The texts that it is compared with. Without any, its truth is tested."""
    holds: bool
    by_default: bool
    """Whether the text is run if the argument is left out."""
    on_constructor: bool = False
    """It is given where the object is made, whose method takes the text."""


@dataclass(frozen=True)
class EntryPoint:
    """A parameter or attribute whose text ends in a sink."""

    argument: Argument
    dependency: Dependency
    path: StoredPath = ()
    """The part of the argument that is run."""
    star: str = ""
    """`*` for any argument from this position on, `**` for any keyword but the `declared` ones."""
    declared: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    runs: Literal["expression", "program", "template"] = "program"
    is_path: bool = False
    """It names the file that is run."""
    is_whole: bool = True
    """It is text, and all of it is code. Else only text that is traced to a source is reported."""
    is_likely: bool = False
    is_closed: bool = False
    """The package admits only arithmetic."""

    def dumps(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def loads(cls, text: str) -> EntryPoint:
        stored = json.loads(text)
        conditions = (
            Condition(Argument(*argument), tuple(values), *rest)
            for argument, values, *rest in stored["conditions"]
        )
        restored = {
            "argument": Argument(*stored["argument"]),
            "dependency": Dependency.from_dict(stored["dependency"]),
            "path": tuple(map(tuple, stored["path"])),
            "declared": tuple(stored["declared"]),
            "conditions": tuple(conditions),
        }
        return cls(**stored | restored)


class NamedEntryPoint(NamedTuple):
    """An entry point, with the dotted names that a caller can reach it by."""

    names: list[str]
    stored: str
    """As `EntryPoint.dumps` writes it. Few are ever needed, so they stay text until then."""
    is_attribute: bool = False


@dataclass(frozen=True)
class LearntSink(SinkModel):
    rule: str = DEPENDENCY_RULE
    stored: tuple[str, ...] = ()
    is_attribute: bool = False
    """The text is assigned to it, and not passed."""

    @cached_property
    def entry_points(self) -> list[EntryPoint]:
        return [*map(EntryPoint.loads, self.stored)]


def takes_text(model: SinkModel) -> bool:
    """Return whether a caller could give a sink its code, and have that run on this host."""
    return model.kind != "sandbox" and model.takes in ("text", "path", "command")


def learnt_models(entries: Iterable[NamedEntryPoint], anywhere: bool = False) -> Models:
    """Return one model for each name. With `anywhere`, a method's package need not be imported."""
    by_name: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for names, stored, is_attribute in entries:
        for name in names:
            by_name[name, is_attribute].add(stored)
    alike = defaultdict(list)
    for (name, is_attribute), entry_points in sorted(by_name.items()):
        is_method = "()." in name and not is_attribute
        alike[tuple(sorted(entry_points)), is_attribute, anywhere and is_method].append(name)
    return Models(
        tuple(
            LearntSink(tuple(names), anywhere=is_free, stored=stored, is_attribute=is_attribute)
            for (stored, is_attribute, is_free), names in alike.items()
        )
    )
