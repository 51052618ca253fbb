"""Library models: the sinks, sources and pass-throughs that execlint knows."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, cached_property
from typing import Any

from execlint.catalog.location import RULES
from execlint.catalog.patterns import Patterns, expand
from execlint.catalog.rules import SinkKind, rule, rules
from execlint.errors import UsageError, unknown
from execlint.finding import Origin

REMEDY_IDS = (
    *("json", "literal", "cast", "lookup", "call", "parse", "arithmetic", "symbolic", "rule"),
    *("condition", "dataframe", "template", "container", "gvisor", "microvm", "wasm", "monty"),
    "trusted",
)
_ENDING = 8
_TAKES = ("text", "path", "template", "code", "command", "nothing", "tool", "module", "input")
_VIA = (
    *("value", "decorator", "callback", "override", "definition", "instance", "download"),
    *("keyed", "package"),
)
_ORIGINS = [origin.value for origin in Origin]


def _sink_rules() -> list[str]:
    """Not a constant, since a run from the cache need not read the rules."""
    return [one.code for one in rules() if one.sink_kind]


@dataclass(frozen=True)
class Model:
    """Applies to whatever has one of these dotted names.

    `()` stands for the result of a call, `[]` for an item and `*` for any run of characters.
    """

    names: tuple[str, ...]
    exceptions: tuple[str, ...] = field(default=(), kw_only=True)
    """The names that it does not apply to after all."""

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.names)

    @cached_property
    def _exceptions(self) -> Patterns:
        return Patterns(self.exceptions)

    def is_exception(self, name: str) -> bool:
        return self._exceptions.match(name)

    def matches(self, names: Iterable[str]) -> bool:
        return any(self._patterns.match(name) and not self.is_exception(name) for name in names)


@dataclass(frozen=True)
class SinkModel(Model):
    rule: str = field(default="XEC103", metadata={"choices": _sink_rules})
    takes: str = field(default="text", metadata={"choices": _TAKES})
    argument: int = 0
    keywords: tuple[str, ...] = ()
    more_arguments: tuple[str, ...] = ()
    """The positions of further arguments that are code, or `*` for all."""
    item: str = ""
    """Only this item of each argument is code, or with `*` any of its values."""
    receiver: bool = False
    """The text is not an argument, but what went into the object whose method is called."""
    only_strings: bool = False
    """The call also takes objects, and is reported only where it is given text."""
    only_remote: bool = False
    """The call has an everyday use, and is reported only for a remote party's text."""
    origin: str = field(default="model", metadata={"choices": _ORIGINS})
    """Whose text it runs, if it is given none."""
    when: str = ""
    """Reported only where this keyword is given, with one of `values` or else a true value."""
    unless: str = ""
    """Not reported where one of these keywords has a true value; a string must be in `values`."""
    values: tuple[str, ...] = ()
    unless_types: tuple[str, ...] = ()
    """Narrows `unless` to objects with one of these names."""
    anywhere: bool = False
    """Look for the call even in files that do not import its library."""
    remedy: str = field(default="", metadata={"choices": REMEDY_IDS})
    why: str = ""

    @property
    def kind(self) -> SinkKind:
        return rule(self.rule).sink_kind

    @property
    def is_builtin(self) -> bool:
        return self.kind in ("expression", "statements")

    @property
    def needs_text(self) -> bool:
        """Whether a call of it is a sink only if one of its arguments is the code."""
        return self.takes not in ("nothing", "tool", "input") and not self.receiver

    @cached_property
    def packages(self) -> list[str]:
        """Those that it speaks for as a whole, by a name such as `sympy.*`."""
        return [name.removesuffix(".*") for name in self.names if _is_package(name)]

    def is_safe_type(self, names: Iterable[str]) -> bool:
        return any(map(Patterns(self.unless_types).match, names))


@dataclass(frozen=True)
class SourceModel(Model):
    origin: str = field(metadata={"choices": _ORIGINS})
    via: str = field(default="value", metadata={"choices": _VIA})
    label: str = ""
    parameters: tuple[str | int, ...] = ()
    """The only parameters that are filled, by name or by position not counting `self`."""
    keywords: tuple[str, ...] = ()
    """The only keywords that take a callback or a key, or those that a package's call needs."""
    signature: tuple[str, ...] = ()
    """The names that the function's parameters must start with, not counting `self`."""
    after: tuple[str, ...] = ()
    """It holds only in a file that calls a method with one of these names."""
    likely: bool = False
    """The route is a reasoned guess."""
    converts: bool = False
    """It makes each argument what its parameter is annotated as, or refuses the call."""
    plain_types: tuple[str, ...] = ()
    """The classes of a package whose instances, as parameters, hold no outside text."""

    @cached_property
    def _plain_types(self) -> Patterns:
        return Patterns(self.plain_types)

    def is_reply_type(self, instances: Iterable[str]) -> bool:
        return not any(self._plain_types.match(name.removesuffix("()")) for name in instances)

    def fills(self, name: str | None, position: int | None) -> bool:
        return not self.parameters or name in self.parameters or position in self.parameters

    def takes_callback(self, keyword: str | None) -> bool:
        return not self.keywords or keyword in self.keywords

    def fits(self, parameters: Sequence[str]) -> bool:
        # A leading underscore only marks a parameter as unused.
        pairs = zip(parameters, self.signature, strict=False)
        alike = (name.lstrip("_") in expand(wanted) for name, wanted in pairs)
        return len(parameters) >= len(self.signature) and all(alike)


@dataclass(frozen=True)
class PassModel(Model):
    effect: str = field(
        default="keeps",
        metadata={"choices": ["keeps", "first", "parses", "closes", "opens", "decodes"]},
    )
    sandbox: str = ""
    """The in-process sandbox that text enters by this call, for XEC209."""
    unless: str = ""
    """A keyword with which its result can be anything."""


@dataclass(frozen=True)
class Models:
    sinks: tuple[SinkModel, ...] = ()
    sources: tuple[SourceModel, ...] = ()
    passes: tuple[PassModel, ...] = ()
    runners: tuple[Model, ...] = ()

    def matching(self, name: str) -> tuple[Model, ...]:
        """The models of any kind that apply to a dotted name, the one that wins first."""
        if name not in self._matching:
            endings = (name[start:] for start in range(max(len(name) - _ENDING, 0), len(name) + 1))
            near = (one for ending in endings for one in self._patterns_ending(ending))
            places = {place for place, patterns in near if patterns.match(name)}
            models = (self._all[place] for place in sorted(places))
            self._matching[name] = tuple(model for model in models if not model.is_exception(name))
        return self._matching[name]

    def _patterns_ending(self, ending: str) -> Iterable[tuple[int, Patterns]]:
        if ending in self._by_ending and ending not in self._compiled:
            names = self._by_ending[ending].items()
            self._compiled[ending] = [(place, Patterns(own)) for place, own in names]
        return self._compiled.get(ending, ())

    @cached_property
    def _compiled(self) -> dict[str, list[tuple[int, Patterns]]]:
        return {}

    @cached_property
    def _matching(self) -> dict[str, tuple[Model, ...]]:
        return {}

    @cached_property
    def _all(self) -> list[Model]:
        return [one for kind in MODEL_KINDS for one in getattr(self, kind)]

    @cached_property
    def _by_ending(self) -> dict[str, dict[int, list[str]]]:
        found: dict[str, dict[int, list[str]]] = {}
        for place, model in enumerate(self._all):
            for name in model.names:
                ending = name.rpartition("*")[2][-_ENDING:]
                found.setdefault(ending, {}).setdefault(place, []).append(name)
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
        elif key == "parameters":
            if not isinstance(value, list) or not all(type(item) in (str, int) for item in value):
                raise UsageError(f"{key} in {kind} must be a list of names and positions")
            value = tuple(value)
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        else:
            raise UsageError(f"{key} in {kind} must be a list of strings")
        choices = spec.metadata.get("choices", [value])
        if value not in (choices := choices() if callable(choices) else choices):
            raise unknown(f"{key} in {kind}", str(value), choices)
        given[spec.name] = value
    for key, spec in known.items():
        if spec.default is MISSING and not given.get(spec.name):
            raise UsageError(f"each entry of {kind} needs {key}")
    for key in given.keys() & {"names", "exceptions", "plain_types"}:
        given[key] = tuple(name for pattern in given[key] for name in expand(pattern))
    for name in given["names"] if model is SinkModel else ():
        if not name.rpartition(".")[2].removesuffix("()").isidentifier() and not _is_package(name):
            raise UsageError(
                f"the sink {name!r} must end in the plain name of what is called, "
                'or be a whole package, such as "acme.*"'
            )
    _check_pairs(kind, given)
    return model(**given)


def _is_package(name: str) -> bool:
    return name.endswith(".*") and name.removesuffix(".*").isidentifier()


def _check_pairs(kind: str, given: Mapping[str, Any]) -> None:
    """Refuse a key that would be ignored, or would fail only when a function is compared."""
    via = given.get("via", "value")
    for name in (*given.get("signature", ()), *given.get("keywords", ())):
        expand(name)
    if not all(place.isdecimal() or place == "*" for place in given.get("more_arguments", ())):
        raise UsageError('more-arguments in sinks must be positions, such as "1", or "*"')
    if "plain_types" in given and via != "package":
        raise UsageError('plain-types in sources needs via = "package"')
    if "unless_types" in given and "unless" not in given:
        raise UsageError("unless-types in sinks needs unless")
    if kind == "sources" and "keywords" in given and via not in ("callback", "keyed", "package"):
        raise UsageError('keywords in sources needs via = "callback", "keyed" or "package"')
    if via == "value" and given.keys() & {"parameters", "signature"}:
        raise UsageError('parameters and signature in sources need a via other than "value"')
    if via == "download" and not given.get("parameters"):
        raise UsageError('via = "download" in sources needs parameters')


@cache
def shipped_models(folder: str) -> Models:
    """The models in `rules/sinks` or `rules/sources`. The gate needs only the first."""
    models = Models()
    for file in sorted((RULES / folder).glob("*.toml")):
        models += parse_models(tomllib.loads(file.read_text(encoding="utf-8")))
    return models
