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

Constant = str | bool
Step = tuple[str, str | int | None]
"""One step of an access path: its kind and its key."""


class Place(NamedTuple):
    """Where a caller puts an argument."""

    position: int | None
    keyword: str


class Condition(NamedTuple):
    """Another argument, which decides whether the text is run."""

    place: Place
    values: tuple[Constant, ...]
    """The texts that it is compared with. Without any, its truth is tested."""
    holds: bool
    by_default: bool
    """Whether the text is run if the argument is left out."""
    on_constructor: bool = False
    """It is given where the object is made, whose method takes the text."""


@dataclass(frozen=True)
class Inlet:
    """A parameter or attribute whose text ends in a sink."""

    place: Place
    dependency: Dependency
    path: tuple[Step, ...] = ()
    """The part of the argument that is run."""
    spread: Literal["", "*", "**"] = ""
    """Any argument from this position on, or any keyword but the `declared` ones."""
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
    def loads(cls, text: str) -> Inlet:
        stored = json.loads(text)
        conditions = (
            Condition(Place(*place), tuple(values), *rest)
            for place, values, *rest in stored["conditions"]
        )
        restored = {
            "place": Place(*stored["place"]),
            "dependency": Dependency.from_dict(stored["dependency"]),
            "path": tuple(map(tuple, stored["path"])),
            "declared": tuple(stored["declared"]),
            "conditions": tuple(conditions),
        }
        return cls(**stored | restored)


class Entry(NamedTuple):
    """An inlet, with the dotted names that a caller can reach it by."""

    names: list[str]
    inlet: str
    """As `Inlet.dumps` writes it. Few are ever needed, so they stay text until then."""
    is_attribute: bool = False


@dataclass(frozen=True)
class LearntSink(SinkModel):
    rule: str = DEPENDENCY_RULE
    stored: tuple[str, ...] = ()
    is_attribute: bool = False
    """The text is assigned to it, and not passed."""

    @cached_property
    def inlets(self) -> list[Inlet]:
        return [*map(Inlet.loads, self.stored)]


def takes_text(model: SinkModel) -> bool:
    """Whether a package's caller could give this sink its code, and have it run on this host."""
    return model.kind != "sandbox" and model.takes in ("text", "path", "command")


def learnt_models(entries: Iterable[Entry], anywhere: bool = False) -> Models:
    """Each name gets one model. With `anywhere`, a file need not import a method's package."""
    by_name: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for names, inlet, is_attribute in entries:
        for name in names:
            by_name[name, is_attribute].add(inlet)
    alike = defaultdict(list)
    for (name, is_attribute), inlets in sorted(by_name.items()):
        is_method = "()." in name and not is_attribute
        alike[tuple(sorted(inlets)), is_attribute, anywhere and is_method].append(name)
    return Models(
        tuple(
            LearntSink(tuple(names), anywhere=is_free, stored=stored, is_attribute=is_attribute)
            for (stored, is_attribute, is_free), names in alike.items()
        )
    )
