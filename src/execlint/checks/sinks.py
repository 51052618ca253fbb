"""Finds the calls that run text as code, and the places where `eval` is kept as a value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst

from execlint.catalog.models import SinkModel
from execlint.checks.gate import REFLECTION, Watched
from execlint.checks.switches import Switch, switch
from execlint.flow.callers import Usage, calls_of
from execlint.flow.calls import CallSite, Given, direct
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import search
from execlint.flow.values import ProjectClass, ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.module import Module
from execlint.syntax.tree import Function

_BUILTIN_KINDS = ("expression", "statements")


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
    if model.kind in _BUILTIN_KINDS or model in flow.own_models.sinks:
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
        if (keeper := _keeper(flow, usage, site)) and _is_kept(flow, keeper, model):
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
        for node in _resting_places(flow, value):
            keepers.setdefault(node, [])
    for node, sites in keepers.items():
        handed = tuple(one for one in usage.handed if any(ref.node is node for ref in one.trail()))
        if sites or _is_kept(flow, node, model):
            yield from _handed_on(flow, Sink(node, model, name, None, tuple(sites), handed))


def _handed_on(flow: Flow, sink: Sink) -> Iterator[Sink]:
    """A tool's settings are those of the call that it is given to."""
    calls = filter(None, (flow.tree.call_given(one.node) for one in sink.handed))
    states = [switch(flow, direct(call), sink.model) for call in calls]
    if sink.model.takes != "tool" or {*states} != {Switch.OFF}:
        yield sink


def _keeper(flow: Flow, usage: Usage, site: CallSite) -> cst.CSTNode | None:
    """Where the sink is put in a table, or handed to a function, on its way to a call."""
    arrival = usage.routes.get(site.node)
    route = reversed([*arrival.trail()][1:]) if arrival else ()
    for ref in (one for one in route if not one.path):
        parent = flow.tree.parent(ref.node)
        targets = [one.target for one in parent.targets] if isinstance(parent, cst.Assign) else []
        if isinstance(parent, cst.Arg | cst.DictElement | cst.Return) or cst.Subscript in map(
            type, targets
        ):
            is_partial = nodes.called_name(flow.tree.call_given(ref.node)) in (
                "partial",
                "staticmethod",
            )
            return None if is_partial else ref.node
        if site.doubt and isinstance(parent, cst.Assign | cst.AnnAssign):
            return ref.node
    return None


def _resting_places(flow: Flow, value: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Where a value ends up in its own module, through plain copies."""

    def copies(ref: Ref) -> list[Ref] | None:
        parent = flow.tree.parent(ref.node)
        same = [parent] if ref.node in nodes.alternatives(parent) else flow.copies(ref.node)
        return [ref.to(one) for one in same] or None

    return (one.node for one in search([Ref(value)], copies).ends)


def spelling_of(flow: Flow, value: cst.CSTNode, model: SinkModel) -> str:
    name = next(one for one in flow.names(value) if model.matches([one]))
    parts = name.replace("()", "").replace("[]", "").split(".")
    if parts[0] == "builtins":
        return parts[-1]
    if classes := re.findall(r"\b([A-Z]\w*)\(\)\.", name):
        return f"{classes[-1]}.{parts[-1]}"
    return ".".join(parts[-2:] if parts[0] == "?" else dict.fromkeys([parts[0], parts[-1]]))


def _is_kept(flow: Flow, node: cst.CSTNode, model: SinkModel) -> bool:
    """Whether something else may call it, as a denylist or a test of identity does not."""
    tree = flow.tree
    parent = tree.parent(node)
    if call := tree.call_given(node):
        is_class = nodes.last_name(node)[:1].isupper() or isinstance(node, cst.Call)
        library = flow.library_call(call)
        only_looks = flow.builtin_name(call.func) in ("type", "id", "repr", "print", "setattr") or (
            library and not library.model.flows and not library.model.calls
        )
        return (model.takes == "tool" or not is_class) and not only_looks
    if model.kind not in _BUILTIN_KINDS and model.takes != "tool":
        return False
    if isinstance(parent, cst.Element):
        display = tree.parent(parent)
        listed = {nodes.last_name(one.value) for one in getattr(display, "elements", ())}
        places = (display, *flow.copies(display))
        is_tested = any(membership(tree.parent(tree.parent(place))) for place in places)
        is_list = {"eval", "exec"} <= listed and not isinstance(tree.parent(display), cst.Return)
        return not is_tested and not is_list
    if isinstance(parent, cst.Assign | cst.AnnAssign) and parent.value is node:
        target = parent.targets[0].target if isinstance(parent, cst.Assign) else parent.target
        binding = flow.scopes.binding(target) if isinstance(target, cst.Name) else None
        is_restored = nodes.last_name(target) == nodes.last_name(node) and not binding
        return not is_restored and not (binding and isinstance(flow.scopes.home(binding), Function))
    is_entry = isinstance(parent, cst.DictElement) and parent.value is node
    return is_entry or isinstance(
        parent, cst.Return | cst.Yield | cst.Lambda | cst.BaseComp | cst.Match
    )
