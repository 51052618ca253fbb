"""Finds the calls that run text as code, and the places where `eval` is kept as a value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst

from execlint.catalog.models import SinkModel
from execlint.checks.gate import REFLECTION, Watched
from execlint.checks.kept_sinks import is_kept, keeper_of, resting_places
from execlint.checks.switches import Switch, switch
from execlint.flow.callers import calls_of
from execlint.flow.calls import CallSite, Given, direct
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.values import ProjectClass, ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.module import Module


@dataclass(frozen=True)
class Sink:
    node: cst.CSTNode
    """The call, or the place where the sink is handed on as a value."""
    model: SinkModel
    name: str
    """How messages name what is called."""
    site: CallSite | None = None
    later: tuple[CallSite, ...] = ()
    """For one that is handed on, the calls that are then made of it."""
    handed: tuple[Ref, ...] = ()
    """For the same, the arguments that it ends up in."""
    is_unsure: bool = False
    """It runs code only under a setting that could not be read."""

    @property
    def call(self) -> cst.Call | None:
        """The call, if the sink is called here and not by `map` or the like."""
        is_call = isinstance(self.node, cst.Call) and self.site and self.site.is_direct
        return self.node if is_call and isinstance(self.node, cst.Call) else None

    @property
    def texts(self) -> list[Given]:
        """Every argument that is code."""
        model, found = self.model, []
        for site in (
            () if model.takes in ("nothing", "tool") else [self.site] if self.site else self.later
        ):
            found += site.argument(model.argument, *model.keywords[:1])
            found += [one for name in model.keywords for one in site.argument(None, name)]
            found += [
                one for position in model.more_arguments for one in site.argument(int(position))
            ]
        return list(dict.fromkeys(found))


def find_sinks(flow: Flow, module: Module, watched: Watched) -> list[Sink]:
    """Those that a file names. Where it hands one on, the call may stand in another."""
    found: dict[cst.CSTNode, Sink] = {}
    sinks, tree = flow.models.sinks, flow.tree
    for reference in references(flow, module, watched):
        values = [reference]
        # An instance can be the sink, as in `Interpreter()(text)`.
        made = [f"{name}()" for name in flow.names(reference)]
        if any(flow.matching(sinks, made)) and (call := tree.call_of(reference)):
            values.append(call)
        for value in values:
            for model in flow.matching(sinks, flow.names(value)):
                if not _is_own_library(flow, value, model):
                    for sink in _uses(flow, value, model):
                        found.setdefault(sink.node, sink)
    return sorted(
        found.values(), key=lambda one: (tree.module(one.node).path, tree.start(one.node))
    )


def references(flow: Flow, module: Module, watched: Watched) -> Iterator[cst.CSTNode]:
    tree, scopes = flow.tree, flow.scopes
    words = watched.words
    for word in words:
        for name in module.names(word, prefilter=watched.admits):
            parent, reference = tree.parent(name), tree.reference(name)
            if word not in (watched.bare if reference is name else watched.dotted):
                continue
            if isinstance(parent, cst.ImportAlias) and parent.asname:
                alias = nodes.last_name(parent.asname.name)
                watched.bare.add(alias)
                words += [alias] * (alias not in words)
                yield parent.asname.name
            elif scopes.is_read(name) or (reference is not name and not scopes.binding(reference)):
                yield from _lookups(flow, reference) if word in REFLECTION else [reference]


def _lookups(flow: Flow, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The calls and subscripts that hang from `getattr`, `__builtins__` and the like."""
    for child, parent in flow.tree.climb(node):
        if child not in (getattr(parent, "func", None), getattr(parent, "value", None)):
            return
        if not isinstance(parent, cst.Call | cst.Subscript | cst.Attribute):
            return
        if not flow.scopes.binding(parent):
            yield parent


def _is_own_library(flow: Flow, value: cst.CSTNode, model: SinkModel) -> bool:
    """Inside sympy, `sympify` is a function like any other, and its own `eval` is the sink."""
    if model.is_builtin or model in flow.own_models.sinks:
        return False
    defined = [
        one.node for one in flow.types(value) if isinstance(one, ProjectFunction | ProjectClass)
    ]
    is_here = any(flow.tree.module(one) is flow.tree.module(value) for one in defined)
    return is_here if model.kind == "agent" else bool(defined)


def _uses(flow: Flow, value: cst.CSTNode, model: SinkModel) -> Iterator[Sink]:
    usage, name = calls_of(flow, [Ref(value)]), spelling_of(flow, value, model)
    keepers: dict[cst.CSTNode, list[CallSite]] = {}
    is_called_here = False
    for site in (one for one in usage.calls if not one.doubt & Mode.DOUBT):
        if (keeper := keeper_of(flow, usage, site)) and is_kept(flow, keeper, model):
            keepers.setdefault(keeper, []).append(site)
            continue
        state = switch(flow, site, model)
        sink = Sink(site.node, model, name, site, is_unsure=state is Switch.UNSURE)
        needs_text = (
            model.takes not in ("nothing", "tool") and site.is_direct and not model.receiver
        )
        is_called_here |= flow.tree.module(site.node) is flow.tree.module(value)
        if state is not Switch.OFF and (sink.texts or not needs_text):
            yield sink
    if model.takes in ("text", "path", "tool") and not model.only_strings and not is_called_here:
        for node in resting_places(flow, value):
            keepers.setdefault(node, [])
    for node, sites in keepers.items():
        handed = tuple(one for one in usage.handed if any(ref.node is node for ref in one.trail()))
        if sites or is_kept(flow, node, model):
            yield from _handed_on(flow, Sink(node, model, name, None, tuple(sites), handed))


def _handed_on(flow: Flow, sink: Sink) -> Iterator[Sink]:
    """A tool's settings are those of the call that it is given to."""
    calls = filter(None, (flow.tree.call_given(one.node) for one in sink.handed))
    states = [switch(flow, direct(call), sink.model) for call in calls]
    if sink.model.takes != "tool" or {*states} != {Switch.OFF}:
        yield sink


def spelling_of(flow: Flow, value: cst.CSTNode, model: SinkModel) -> str:
    name = next(one for one in flow.names(value) if model.matches([one]))
    parts = name.replace("()", "").replace("[]", "").split(".")
    if parts[0] == "builtins":
        return parts[-1]
    if classes := re.findall(r"\b([A-Z]\w*)\(\)\.", name):
        return f"{classes[-1]}.{parts[-1]}"
    return ".".join(parts[-2:] if parts[0] == "?" else dict.fromkeys([parts[0], parts[-1]]))
