"""Library models: the sinks, sources and pass-throughs that execlint knows."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, cached_property
from typing import Any

from execlint.catalog.location import RULES
from execlint.errors import UsageError, unknown
from execlint.finding import Origin

REMEDY_IDS = (
    *("json", "literal", "cast", "lookup", "call", "parse", "arithmetic", "symbolic", "rule"),
    *("condition", "dataframe", "template", "container", "gvisor", "microvm", "wasm", "monty"),
    "trusted",
)
_ENDING = 4
_SINK_RULES = ("XEC101", "XEC102", "XEC103", "XEC104", "XEC105", "XEC209", "XEC301", "XEC303")


@dataclass(frozen=True)
class Model:
    """Applies to whatever has one of these dotted names.

    `()` stands for the result of a call, `[]` for an item and `*` for any run of characters.
    """

    names: tuple[str, ...]

    @cached_property
    def endings(self) -> tuple[str, ...]:
        """What follows the last `*` of each name."""
        return tuple(name.rpartition("*")[2] for name in self.names)

    @cached_property
    def _starts(self) -> tuple[str, ...]:
        return tuple(name.partition("*")[0] for name in self.names)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        starred = (name for name in self.names if "*" in name)
        return re.compile("|".join(re.escape(name).replace(r"\*", ".*") for name in starred))

    def matches(self, names: Iterable[str]) -> bool:
        # Few names start and end like a model's, and that test spares compiling most patterns.
        alike = (
            one for one in names if one.endswith(self.endings) and one.startswith(self._starts)
        )
        return any(one in self.names or self._pattern.fullmatch(one) for one in alike)


@dataclass(frozen=True)
class SinkModel(Model):
    rule: str = field(default="XEC103", metadata={"choices": _SINK_RULES})
    takes: str = field(
        default="text", metadata={"choices": ["text", "path", "code", "command", "nothing"]}
    )
    argument: int = 0
    keywords: tuple[str, ...] = ()
    only_strings: bool = False
    """The call also takes objects, and is reported only where it is given text."""
    when: str = ""
    """Reported only where this keyword is given, with one of `values` or else a true value."""
    unless: str = ""
    """Not reported where one of these keywords has a true value; a string must be in `values`."""
    values: tuple[str, ...] = ()
    anywhere: bool = False
    """Look for the call even in files that do not import its library."""
    remedy: str = field(default="", metadata={"choices": REMEDY_IDS})
    why: str = ""


@dataclass(frozen=True)
class SourceModel(Model):
    origin: str = field(metadata={"choices": [origin.value for origin in Origin]})
    via: str = field(
        default="value", metadata={"choices": ["value", "decorator", "callback", "override"]}
    )
    label: str = ""


@dataclass(frozen=True)
class PassModel(Model):
    effect: str = field(
        default="keeps", metadata={"choices": ["keeps", "first", "parses", "closes", "opens"]}
    )
    sandbox: str = ""
    """The in-process sandbox that text enters by this call, for XEC209."""


@dataclass(frozen=True)
class Models:
    sinks: tuple[SinkModel, ...] = ()
    sources: tuple[SourceModel, ...] = ()
    passes: tuple[PassModel, ...] = ()
    runners: tuple[Model, ...] = ()

    def matching(self, name: str) -> tuple[Model, ...]:
        """The models of any kind that apply to a dotted name."""
        if name not in self._matching:
            near = (*self._by_ending.get(name[-_ENDING:], ()), *self._by_ending.get("", ()))
            self._matching[name] = tuple(one for one in near if one.matches([name]))
        return self._matching[name]

    @cached_property
    def _matching(self) -> dict[str, tuple[Model, ...]]:
        return {}

    @cached_property
    def _by_ending(self) -> dict[str, list[Model]]:
        found: dict[str, list[Model]] = {}
        for model in (one for kind in MODEL_KINDS for one in getattr(self, kind)):
            for ending in {one[-_ENDING:] * (len(one) >= _ENDING) for one in model.endings}:
                found.setdefault(ending, []).append(model)
        return found

    def __add__(self, other: Models) -> Models:
        return Models(*(getattr(self, kind) + getattr(other, kind) for kind in MODEL_KINDS))


MODEL_KINDS: dict[str, type[Model]] = {
    "sinks": SinkModel,
    "sources": SourceModel,
    "passes": PassModel,
    "runners": Model,
}
_TYPES = {"str": (str, "a string"), "int": (int, "a whole number"), "bool": (bool, "true or false")}


def parse_models(table: Mapping[str, object]) -> Models:
    """Read the `MODEL_KINDS` keys of a model file or of `[tool.execlint]`."""
    parsed: dict[str, Any] = {}
    for kind, model in MODEL_KINDS.items():
        entries = table.get(kind, [])
        if not isinstance(entries, list) or not all(isinstance(one, dict) for one in entries):
            raise UsageError(f'{kind} must be a list of tables, such as [{{names = ["a.b"]}}]')
        parsed[kind] = tuple(_parse_entry(kind, model, entry) for entry in entries)
    return Models(**parsed)


def _parse_entry(kind: str, model: type[Model], entry: dict[str, object]) -> Model:
    known = {spec.name.replace("_", "-"): spec for spec in fields(model)}
    given: dict[str, Any] = {}
    for key, value in entry.items():
        if key not in known:
            raise unknown(f"key in {kind}", key, known)
        spec = known[key]
        if spec.type in _TYPES:
            wanted, described = _TYPES[str(spec.type)]
            if type(value) is not wanted:
                raise UsageError(f"{key} in {kind} must be {described}")
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        else:
            raise UsageError(f"{key} in {kind} must be a list of strings")
        if value not in spec.metadata.get("choices", [value]):
            raise unknown(f"{key} in {kind}", str(value), spec.metadata["choices"])
        given[spec.name] = value
    for key, spec in known.items():
        if spec.default is MISSING and not given.get(spec.name):
            raise UsageError(f"each entry of {kind} needs {key}")
    for name in given["names"] if model is SinkModel else ():
        if not name.rpartition(".")[2].removesuffix("()").isidentifier():
            raise UsageError(f"the sink {name!r} must end in the plain name of what is called")
    return model(**given)


@cache
def shipped_models(folder: str) -> Models:
    """The models in `rules/sinks` or `rules/sources`. The gate needs only the first."""
    models = Models()
    for file in sorted((RULES / folder).glob("*.toml")):
        models += parse_models(tomllib.loads(file.read_text(encoding="utf-8")))
    return models
