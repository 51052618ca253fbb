"""Traces a package's sinks backwards, and keeps the best route from each inlet."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import libcst as cst

from execlint.catalog.learnt import Entry, Inlet, Place, takes_text
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies.allowance import QUESTIONS_PER_SINK, QUESTIONS_PER_STEP, meter_of
from execlint.checks.dependencies.deciding_arguments import conditions_on
from execlint.checks.dependencies.handovers import handovers, is_modelled
from execlint.checks.dependencies.inlets import Inlets
from execlint.checks.dependencies.pruning import Pruning
from execlint.checks.exposure import Exposure, runs_of, texts_of
from execlint.checks.guards import Guards, guards_of
from execlint.checks.route import route
from execlint.checks.sinks import Sink
from execlint.finding import Dependency, Origin, Related
from execlint.flow.calls import Given
from execlint.flow.origins import What, pruned_trace
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.traces import Leaf, Trace
from execlint.source.text import SourceError

T = TypeVar("T")
MAX_PARTS_OF_AN_ARGUMENT = 10
_ALGEBRA = ("arithmetic", "symbolic")
_MAX_SNIPPET = 160
_MAX_STEPS_KEPT = 12


class Learnt(NamedTuple):
    entries: list[Entry]
    sink: Related | None
    """Where the package itself runs text that is no constant."""


def learnt_from(file: CheckedFile, name: str, version: str) -> Iterator[Learnt]:
    """From its modelled sinks, or where others were learnt, from its calls of those."""
    flow = file.flow
    for sink, inlet, texts in _within_bounds(file, handovers):
        yield Learnt(_SinkInPackage(flow, sink, texts, inlet).learnt().entries, None)
    for sink in () if file.learnt.sinks else _within_bounds(file, CheckedFile.sinks):
        model = sink.model
        texts = []
        with meter_of(flow).allowance(QUESTIONS_PER_STEP):
            texts = texts_of(flow, sink) if takes_text(model) else []
        if texts:
            at = places.related(flow.tree, "sink", sink.node, "")
            inlet = Inlet(
                Place(None, ""),
                Dependency(name, version, at.path, at.line),
                runs=runs_of(model),
                is_path=model.takes == "path",
                is_whole=not model.only_strings and model.takes == "text",
            )
            yield _SinkInPackage(flow, sink, texts, inlet).learnt()


def _within_bounds(file: CheckedFile, ask: Callable[[CheckedFile], Iterable[T]]) -> list[T]:
    """A sink that is handed on to other files is given up where that search grows too long."""
    for flow in (file.flow, file.flow.in_file, file.flow.near):
        with meter_of(flow).allowance(QUESTIONS_PER_SINK):
            return list(ask(replace(file, flow=flow)))
    raise SourceError("the search for its sinks grew too long")


class _SinkInPackage:
    def __init__(self, flow: Flow, sink: Sink, texts: list[Given], inlet: Inlet) -> None:
        """`inlet` says what the sink does with its own argument."""
        self.flow, self.tree, self.sink, self.store = flow, flow.tree, sink, meter_of(flow)
        self._overruns_before = self.store.overruns
        # Algebra mostly hands such a sink objects, which come from all over the package.
        is_algebra = sink.model.only_strings or sink.model.remedy in _ALGEBRA
        self._allowance = QUESTIONS_PER_SINK // (5 if is_algebra else 1)
        self.pruning = Pruning(flow, self._allowance)
        self._inlets = Inlets(self.pruning, inlet, takes_objects=is_algebra)
        what: What = "path" if inlet.is_path else "text"
        self.traced = pruned_trace(flow, texts, inlet.runs, what, self.pruning)
        # A guard closes a sink only if it stands between it and each of these.
        ends = (one for one in self.traced.steps if isinstance(one.node, cst.Param | cst.ClassDef))
        leaves = [
            *self.traced.leaves,
            *(Leaf(Origin.UNKNOWN, one) for one in ends if not one.stack),
        ]
        self.exposure = Exposure(sink, texts, replace(self.traced, leaves=leaves))

    def learnt(self) -> Learnt:
        best: dict[object, dict[object, Entry]] = {}
        last_question = self.store.asked + self._allowance
        # The search is breadth first, so of routes that are alike the shortest is kept.
        for end in sorted(self.traced.steps, key=lambda one: Mode.OPAQUE in one.mode):
            with self.store.allowance(last_question - self.store.asked):
                self._add(end, best)
        is_variable = self.pruning.is_open or _has_variable_text(self.traced)
        is_cut = self.store.overruns > self._overruns_before
        label = self.sink.name + "; not every route to it was followed" * is_cut
        here = _short(places.related(self.tree, "sink", self.sink.node, label))
        return Learnt(
            [one for parts in best.values() for one in parts.values()],
            here if is_variable else None,
        )

    def _add(self, end: Ref, best: dict[object, dict[object, Entry]]) -> None:
        for every_name, inlet, is_attribute in self._inlets.at(end):
            names = [one for one in every_name if not is_modelled(self.flow, [one])]
            parts = best.setdefault((*names, inlet.place, inlet.is_path, is_attribute), {})
            if names and inlet.path not in parts and len(parts) < MAX_PARTS_OF_AN_ARGUMENT:
                parts[inlet.path] = Entry(names, self._routed(inlet, end).dumps(), is_attribute)

    @cached_property
    def _guards(self) -> Guards:
        with self.store.allowance(QUESTIONS_PER_STEP):
            return guards_of(self.flow.in_file, self.exposure)
        return Guards([])

    def _routed(self, inlet: Inlet, end: Ref) -> Inlet:
        """With the way from the inlet to the sink, and the guards that stand on it."""
        tree, sink, beyond = self.tree, self.sink, inlet.dependency.route
        if isinstance(end.node, cst.Param):
            start, label = end, f"received as `{end.node.name.value}`"
        else:
            start, label = end.previous or end, "read here"
        steps = route(tree, Leaf(Origin.UNKNOWN, start, label), sink.node)
        del steps[_MAX_STEPS_KEPT // 2 : -_MAX_STEPS_KEPT // 2]
        frames = {tree.frame(one.node) for one in end.trail()}
        guards = [
            places.related(tree, "guard", one.node, f"{one.code} {one.message}")
            for one in self._guards.each
            if tree.frame(one.call or one.node) in frames or one.node in frames
        ]
        if beyond:
            last = places.related(tree, "step", sink.node, f"passed to {sink.name}")
        else:
            last = places.related(tree, "sink", sink.node, f"run by {sink.name}")
        way = (*map(_short, (*steps, *guards, last)), *beyond)
        with self.store.allowance(QUESTIONS_PER_STEP // 4):
            conditions = conditions_on(self.flow, end, self.exposure, self.pruning.class_at(end))
            inlet = replace(inlet, conditions=conditions)
        return replace(
            inlet,
            dependency=replace(inlet.dependency, route=way),
            is_closed=inlet.is_closed or self._guards.is_closed,
        )


def _has_variable_text(traced: Trace) -> bool:
    return any(one.origin is not Origin.OWN for one in traced.leaves)


def _short(place: Related) -> Related:
    return replace(place, snippet=place.snippet[:_MAX_SNIPPET])
