"""Traces a package's sinks backwards, and keeps the best route from each entry point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from execlint import ir
from execlint.catalog.learnt import Argument, EntryPoint, NamedEntryPoint, StoredPath, takes_text
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies.budget import meter_of
from execlint.checks.dependencies.conditions import conditions_on
from execlint.checks.dependencies.entry_points import EntryPoints, is_settable
from execlint.checks.dependencies.package_calls import is_modelled, package_calls
from execlint.checks.dependencies.pruning import Pruning
from execlint.checks.exposure import Exposure, runs_of, texts_of
from execlint.checks.guards import Guards, guards_of
from execlint.checks.route import route
from execlint.checks.sinks import Sink
from execlint.finding import Dependency, Origin, Related
from execlint.flow.calls import Given
from execlint.flow.limits import LIMITS
from execlint.flow.origins import What, pruned_trace
from execlint.flow.questions import Flow
from execlint.flow.steps import Mark, Step
from execlint.flow.traces import Leaf
from execlint.source.text import SourceError

T = TypeVar("T")
_ALGEBRA = ("arithmetic", "symbolic")
_LONGEST_SNIPPET = 160
_STEPS_AT_EACH_END = 6


class Learnt(NamedTuple):
    entries: list[NamedEntryPoint]
    sink: Related | None
    """Where the package itself runs text that is no constant."""


def learnt_from(file: CheckedFile, name: str, version: str) -> Iterator[Learnt]:
    """Yield what each sink teaches. Once other packages are learnt, the sinks are their calls."""
    flow = file.flow
    if file.learnt.sinks:
        for sink, entry, texts in _within_budget(file, package_calls):
            yield Learnt(_SinkInPackage(flow, sink, texts, entry).learnt().entries, None)
        return
    for sink in _within_budget(file, CheckedFile.sinks):
        model, texts = sink.model, []
        if takes_text(model):
            with meter_of(flow).budget(LIMITS.questions_per_step):
                texts = texts_of(flow, sink)
        if texts:
            at = places.related("sink", sink.value, "")
            entry = EntryPoint(
                Argument(None, ""),
                Dependency(name, version, at.path, at.line),
                runs=runs_of(model),
                is_path=model.takes == "path",
                is_whole=model.takes == "text" and not model.only_strings,
            )
            yield _SinkInPackage(flow, sink, texts, entry).learnt()


def _within_budget(file: CheckedFile, find: Callable[[CheckedFile], Iterable[T]]) -> list[T]:
    with meter_of(file.flow).budget(LIMITS.questions_per_file):
        return list(find(file))
    raise SourceError("the search for its sinks grew too long")


class _SinkInPackage:
    """One sink's trace. `base` says what the sink does with its own argument."""

    def __init__(self, flow: Flow, sink: Sink, texts: list[Given], base: EntryPoint) -> None:
        self.flow, self.sink, self._meter = flow, sink, meter_of(flow)
        self._overruns_before = self._meter.overruns
        # Algebra mostly hands such a sink objects, which come from all over the package.
        takes_objects = sink.model.only_strings or sink.model.remedy in _ALGEBRA
        self._budget = LIMITS.questions_per_step if takes_objects else LIMITS.questions_per_sink
        self._pruning = Pruning(flow, self._budget)
        self._entry_points = EntryPoints(flow, self._pruning.receivers, base, takes_objects)
        what: What = "path" if base.is_path else "text"
        self._traced = traced = pruned_trace(flow, texts, base.runs, what, self._pruning)
        # The search is breadth first, so of two routes that are alike the shorter comes first.
        self._ends = sorted(filter(is_settable, traced.steps), key=lambda s: s.marks & Mark.OPAQUE)
        # A guard closes the sink only if it stands between it and each of these.
        leaves = [*traced.leaves, *(Leaf(Origin.UNKNOWN, end) for end in self._ends)]
        self._exposure = Exposure(sink, texts, replace(traced, leaves=leaves))

    def learnt(self) -> Learnt:
        entries = self._entries()
        is_constant = all(leaf.origin is Origin.OWN for leaf in self._traced.leaves)
        if is_constant and not self._pruning.is_open:
            return Learnt(entries, None)
        label = self.sink.name
        if self._meter.overruns > self._overruns_before:
            label += "; not every route to it was followed"
        return Learnt(entries, _shortened(places.related("sink", self.sink.value, label)))

    def _entries(self) -> list[NamedEntryPoint]:
        found = []
        parts: dict[object, set[StoredPath]] = defaultdict(set)
        last_question = self._meter.spent + self._budget
        for end in self._ends:
            with self._meter.budget(last_question - self._meter.spent):
                for all_names, entry, is_attribute in self._entry_points.at(end):
                    names = [name for name in all_names if not is_modelled(self.flow, [name])]
                    known = parts[*names, entry.argument, entry.is_path, is_attribute]
                    if names and entry.path not in known and len(known) < LIMITS.argument_parts:
                        stored = self._completed(entry, end).dumps()
                        found.append(NamedEntryPoint(names, stored, is_attribute))
                        known.add(entry.path)
        return found

    @cached_property
    def _guards(self) -> Guards:
        with self._meter.budget(LIMITS.questions_per_step):
            return guards_of(self.flow, self._exposure)
        return Guards([])

    def _completed(self, entry: EntryPoint, end: Step) -> EntryPoint:
        """Return an entry point with its route, and the conditions and guards on that."""
        with self._meter.budget(LIMITS.questions_on_the_side):
            cls = self._pruning.receivers.class_at(end)
            entry = replace(entry, conditions=conditions_on(self.flow, end, self._exposure, cls))
        sink, beyond = self.sink, entry.dependency.route
        if beyond:
            last = places.related("step", sink.value, f"passed to {sink.name}")
        else:
            last = places.related("sink", sink.value, f"run by {sink.name}")
        here = map(_shortened, (*self._steps_from(end), *self._guards_after(end), last))
        return replace(
            entry,
            dependency=replace(entry.dependency, route=(*here, *beyond)),
            is_closed=entry.is_closed or self._guards.is_closed,
        )

    def _steps_from(self, end: Step) -> list[Related]:
        if isinstance(end.value, ir.Parameter):
            start = Leaf(Origin.UNKNOWN, end, f"received as `{end.value.name}`")
        else:
            start = Leaf(Origin.UNKNOWN, end.previous or end, "read here")
        steps = route(start, self.sink.value)
        del steps[_STEPS_AT_EACH_END:-_STEPS_AT_EACH_END]
        return steps

    def _guards_after(self, end: Step) -> Iterator[Related]:
        """Yield the guards that are applied in the functions on one route."""
        passed = {(step.value.path, step.value.scope.qualified_name) for step in end.trail()}
        for guard in self._guards.each:
            applied = ir.spot(guard.call or guard.place)
            if (applied.path, applied.qualified_name) in passed:
                yield places.related("guard", guard.place, f"{guard.code} {guard.message}")


def _shortened(place: Related) -> Related:
    return replace(place, snippet=place.snippet[:_LONGEST_SNIPPET])
