"""Finds the calls that run text as code, and the places where `eval` is kept as a value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from execlint import ir
from execlint.catalog.models import SinkModel
from execlint.checks.gate import REFLECTION, Watched
from execlint.checks.kept_sinks import is_kept, keeper_of, resting_places
from execlint.checks.switches import Switch, switch
from execlint.flow.calls import Given, Site, direct
from execlint.flow.limits import LIMITS
from execlint.flow.objects import function_of, is_unknown
from execlint.flow.paths import ANY, Item
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.ir import Instruction


@dataclass(frozen=True)
class Sink:
    value: Instruction
    """The call, or the place where the sink is handed on as a value."""
    model: SinkModel
    name: str
    """How messages name what is called."""
    site: Site | None = None
    later: tuple[Site, ...] = ()
    """For one that is handed on, the calls that are then made of it."""
    handed: tuple[tuple[Step, Instruction], ...] = ()
    """For the same, the arguments that it ends up in, each with its call."""
    is_unsure: bool = False
    """It runs code only under a setting that could not be read."""

    @property
    def call(self) -> ir.Call | None:
        """The call, if the sink is called here and not by `map` or the like."""
        is_direct = self.site is not None and self.site.is_direct
        return self.value if is_direct and isinstance(self.value, ir.Call) else None

    @property
    def texts(self) -> list[Given]:
        """Every argument that is code."""
        model, found = self.model, []
        if model.takes in ("nothing", "tool"):
            return []
        for site in [self.site] if self.site else self.later:
            found += site.argument(model.argument, *model.keywords[:1])
            found += [given for name in model.keywords for given in site.argument(None, name)]
            for place in model.more_arguments:
                found += (
                    [*site.positional, *site.rest] if place == "*" else site.argument(int(place))
                )
        if model.item:
            found = [given.part(ANY if model.item == "*" else Item(model.item)) for given in found]
        return list(dict.fromkeys(found))


def find_sinks(flow: Flow, module: ir.Scope, watched: Watched) -> list[Sink]:
    """Return those that a file names. Where it hands one on, the call may stand in another."""
    found: dict[ir.Spot, Sink] = {}
    sinks = flow.models.sinks
    for reference in references(module, watched):
        values = [reference]
        # An instance can be the sink, as in `Interpreter()(text)`.
        made = [f"{name}()" for name in flow.names(reference)]
        if any(flow.matching(sinks, made)) and (call := ir.call_of(reference)):
            values.append(call)
        for value in values:
            names = flow.names(value)
            if value is reference and value.name in watched.dotted:
                names += _names_by_callers(flow, value)
            for model in flow.matching(sinks, names):
                if not _is_own_library(flow, value, model):
                    for sink in _uses(flow, value, model, spelling_of(names, model)):
                        found.setdefault(ir.spot(sink.value), sink)
    for sink in _package_sinks(flow, module, watched):
        found.setdefault(ir.spot(sink.value), sink)
    return [found[spot] for spot in sorted(found, key=lambda spot: (spot.path, spot.span))]


def _package_sinks(flow: Flow, module: ir.Scope, watched: Watched) -> Iterator[Sink]:
    """Yield the calls into those packages that a model speaks for as a whole."""
    packages = {name for name in watched.packages if not flow.project.module(module.path, name)}
    if not packages:
        return
    models = [model for model in flow.models.sinks if packages.intersection(model.packages)]
    calls = [call for word in watched.called_words for call in ir.calls_named(module, word)]
    for call in (*calls, *filter(None, map(ir.call_of, calls))):
        names = flow.names(call.callee)
        if model := next(flow.matching(models, names), None):
            yield from _uses(flow, call.callee, model, spelling_of(names, model))


def references(module: ir.Scope, watched: Watched) -> Iterator[Instruction]:
    """Yield the values in a file that are spelt with a word which could be a sink's."""
    words = watched.words
    for word in words:
        for named in ir.mentions(module, word, watched.admits):
            if isinstance(named, ir.Import):
                for alias in (user for user in named.users if user.name != word):
                    watched.bare.add(alias.name)
                    words += [] if alias.name in words else [alias.name]
                    yield alias
            elif isinstance(named, ir.Load | ir.GetAttribute):
                spellings = watched.bare if isinstance(named, ir.Load) else watched.dotted
                if word in spellings:
                    yield from _lookups(named) if word in REFLECTION else [named]


def _lookups(value: Instruction) -> Iterator[Instruction]:
    """Yield the calls and subscripts that hang from `getattr`, `__builtins__` and the like."""
    for user in value.users:
        if isinstance(user, ir.Call | ir.GetItem | ir.GetAttribute) and user.operands[0] is value:
            yield user
            yield from _lookups(user)


def _names_by_callers(flow: Flow, value: Instruction) -> list[str]:
    """Return the names of a method, if its object is a library's that some caller passes in."""
    if not isinstance(value, ir.GetAttribute) or not all(map(is_unknown, flow.types(value))):
        return []
    root = ir.source_of(value.holder)
    is_field = isinstance(root, ir.GetAttribute) and flow.classes.self_class(root.holder)
    if not is_field and not isinstance(root, ir.Parameter):
        return []
    ends = flow.nearby.origins(Step(value.holder), LIMITS.side_callers)
    made = [end.value for end in ends if end.is_whole and isinstance(end.value, ir.Call)]
    return [f"{name}.{value.name}" for call in made for name in flow.names(call) if name[0] != "?"]


def _is_own_library(flow: Flow, value: Instruction, model: SinkModel) -> bool:
    """Inside sympy, `sympify` is a function like any other, and its own `eval` is the sink."""
    if model.is_builtin or model in flow.own_models.sinks:
        return False
    if model.only_strings and flow.project.module(value.path, model.names[0].partition(".")[0]):
        return True
    kinds = (
        found if isinstance(found, ir.Class) else function_of(found) for found in flow.types(value)
    )
    defined = [kind for kind in kinds if kind]
    return (
        any(one.path == value.path for one in defined) if model.kind == "agent" else bool(defined)
    )


def _uses(flow: Flow, value: Instruction, model: SinkModel, name: str) -> Iterator[Sink]:
    usage = flow.calls_of(value)
    keepers: dict[Instruction, list[Site]] = {}
    is_called_here = False
    for site in usage.calls:
        if (keeper := keeper_of(usage, site)) and is_kept(flow, keeper, model):
            keepers.setdefault(keeper, []).append(site)
            continue
        state = switch(flow, site, model)
        sink = Sink(site.call, model, name, site, is_unsure=state is Switch.UNSURE)
        needs_text = model.needs_text and site.is_direct
        is_called_here |= site.call.path == value.path
        if state is not Switch.OFF and (sink.texts or not needs_text):
            yield sink
    if model.takes in ("text", "path", "tool") and not model.only_strings and not is_called_here:
        for place in resting_places(flow, value):
            keepers.setdefault(place, [])
    for place, sites in keepers.items():
        handed = [
            one for one in usage.handed if any(step.value is place for step in one[0].trail())
        ]
        if sites or is_kept(flow, place, model):
            yield from _handed_on(flow, Sink(place, model, name, None, tuple(sites), tuple(handed)))


def _handed_on(flow: Flow, sink: Sink) -> Iterator[Sink]:
    """A tool's settings are those of the call that it is given to."""
    calls = (user for _, user in sink.handed if isinstance(user, ir.Call))
    states = {switch(flow, direct(call), sink.model) for call in calls}
    if sink.model.takes != "tool" or states != {Switch.OFF}:
        yield sink


def spelling_of(names: list[str], model: SinkModel) -> str:
    """Return how a message names a sink."""
    name = next(name for name in names if model.matches([name]))
    parts = name.replace("()", "").replace("[]", "").split(".")
    if parts[0] == "builtins":
        return parts[-1]
    if classes := re.findall(r"\b([A-Z]\w*)(?:\(\))?\.", name):
        return f"{classes[-1]}.{parts[-1]}"
    if parts[0] == "?":
        return ".".join(parts[1:][-2:])
    return ".".join(dict.fromkeys([parts[0], parts[-1]]))
