"""Traces a package's sinks back to the parameters and attributes that its callers can set."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, TypeVar

import libcst as cst

from execlint.catalog.learnt import Entry, Inlet, Place, takes_text
from execlint.catalog.moves import spelling
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies import exports
from execlint.checks.dependencies.allowance import MeteredStore
from execlint.checks.dependencies.deciding_arguments import conditions_on
from execlint.checks.dependencies.handovers import handovers, is_modelled
from execlint.checks.dependencies.paths import place_of, stored
from execlint.checks.dependencies.pruning import QUESTIONS_PER_SINK, QUESTIONS_PER_STEP, Pruning
from execlint.checks.exposure import Exposure, runs_of, texts_of
from execlint.checks.guards import Guards, guards_of
from execlint.checks.route import route
from execlint.checks.sinks import Sink
from execlint.finding import Dependency, Origin, Related
from execlint.flow.calls import Given
from execlint.flow.entries import is_closed
from execlint.flow.origins import What, pruned_trace
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import ALL, ANY, Field, Item, Path
from execlint.flow.traces import Leaf, Trace
from execlint.source.text import SourceError
from execlint.syntax import nodes
from execlint.syntax.tree import Function

T = TypeVar("T")
_TEXT_TYPES = {"str", "bytes", "AnyStr", "Text", "Any", "object"}
MAX_PARTS_OF_AN_ARGUMENT = 10
_ALGEBRA = ("arithmetic", "symbolic")
_UNIONS = {"Optional", "Union", "Annotated"}
_MAX_SNIPPET = 160
_MAX_STEPS_KEPT = 12


class Learnt(NamedTuple):
    entries: list[Entry]
    sink: Related | None
    """Where the package itself runs text that is no constant."""


def learnt_from(file: CheckedFile, name: str, version: str) -> Iterator[Learnt]:
    """From its modelled sinks, or where others were learnt, from its calls of those."""
    flow = file.flow
    assert isinstance(flow.store, MeteredStore)
    for handover in _within_bounds(file, handovers):
        inlet = handover.inlet
        inlet = replace(inlet, is_likely=inlet.is_likely or not handover.is_sure)
        yield (
            _SinkInPackage(flow, handover.sink, handover.texts, inlet).learnt()._replace(sink=None)
        )
    for sink in () if file.learnt.sinks else _within_bounds(file, CheckedFile.sinks):
        model = sink.model
        texts: list[Given] = []
        with flow.store.allowance(QUESTIONS_PER_STEP):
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
    assert isinstance(file.flow.store, MeteredStore)
    for flow in (file.flow, file.flow.in_file, file.flow.near):
        with file.flow.store.allowance(QUESTIONS_PER_SINK):
            return list(ask(replace(file, flow=flow)))
    raise SourceError("the search for its sinks grew too long")


class _SinkInPackage:
    def __init__(self, flow: Flow, sink: Sink, texts: list[Given], inlet: Inlet) -> None:
        """`inlet` says what the sink does with its own argument."""
        self.flow, self.tree, self.sink, self.inlet = flow, flow.tree, sink, inlet
        assert isinstance(flow.store, MeteredStore)
        self.store, self._overruns_before = flow.store, flow.store.overruns
        # Algebra mostly hands such a sink objects, which come from all over the package.
        is_algebra = sink.model.only_strings or sink.model.remedy in _ALGEBRA
        self._allowance = QUESTIONS_PER_SINK // (5 if is_algebra else 1)
        self._takes_objects = is_algebra
        self.pruning = Pruning(flow, self.store, self._allowance)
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
        for every_name, inlet, is_attribute in self._inlets(end):
            names = [one for one in every_name if not is_modelled(self.flow, [one])]
            parts = best.setdefault((*names, inlet.place, inlet.is_path, is_attribute), {})
            if names and inlet.path not in parts and len(parts) < MAX_PARTS_OF_AN_ARGUMENT:
                parts[inlet.path] = Entry(names, self._routed(inlet, end).dumps(), is_attribute)

    @cached_property
    def _guards(self) -> Guards:
        with self.store.allowance(QUESTIONS_PER_STEP):
            return guards_of(self.flow.in_file, self.exposure)
        return Guards([])

    def _inlets(self, end: Ref) -> Iterator[tuple[list[str], Inlet, bool]]:
        is_place = isinstance(end.node, cst.Param | cst.ClassDef) and Mode.LOST not in end.mode
        if not is_place or stored(end.path) is None or self._only_hands_back(end):
            return
        if isinstance(end.node, cst.Param):
            yield from self._of_parameter(end, end.node)
        elif isinstance(end.node, cst.ClassDef) and end.path and isinstance(end.path[0], Field):
            yield from self._of_field(end, end.path[0].name)

    def _of_parameter(
        self, end: Ref, parameter: cst.Param
    ) -> Iterator[tuple[list[str], Inlet, bool]]:
        flow, function = self.flow, self.tree.function_of(parameter)
        if end.frame_of(function) or flow.classes.receiver_class(parameter):
            return
        if (not end.path and is_closed(function, parameter)) or self.pruning.is_in_modelled_call(
            end
        ):
            return
        place, path, spread = place_of(flow, parameter), end.path, parameter.star or ""
        is_text = nodes.last_name(getattr(parameter.annotation, "annotation", None)) == "str"
        if (spread and (not path or type(path[0]) is Field)) or (is_text and path[bool(spread) :]):
            return
        if spread:
            key, path = path[0].key if isinstance(path[0], Item) else None, path[1:]
            if spread == "**" and isinstance(key, str):
                place, spread = Place(None, key), ""
            elif spread == "*" and isinstance(key, int) and key >= 0:
                place, spread = Place((place.position or 0) + key, ""), ""
        inlet = self._inlet(end, place, path, parameter.annotation)
        if spread:
            declared = tuple(one.name.value for one in nodes.parameters(function))
            inlet = replace(
                inlet, spread="*" if spread == "*" else "**", declared=declared, is_whole=False
            )
        names = flow.remembered(exports.names_of_function, (function, self.pruning.class_at(end)))
        yield from self._validated(function, inlet) if place.position == 0 else ()
        is_setter = "setter" in nodes.decorator_names(function)
        yield names, replace(inlet, place=Place(0, "")) if is_setter else inlet, is_setter

    def _validated(
        self, function: Function, inlet: Inlet
    ) -> Iterator[tuple[list[str], Inlet, bool]]:
        """A model's validator is given the fields that its decorator names."""
        owner = self.tree.class_of(function)
        for call in (one.decorator for one in getattr(function, "decorators", ())):
            if owner and spelling("validator").match(nodes.called_name(call)):
                names = [name for name, _ in exports.names_of_class(self.flow, owner)]
                fields = filter(None, map(nodes.string_value, nodes.positional(call)))
                yield from (
                    (names, replace(inlet, place=Place(None, one)), False) for one in fields
                )

    def _of_field(self, end: Ref, word: str) -> Iterator[tuple[list[str], Inlet, bool]]:
        flow, classes, needed = self.flow, self.flow.classes, self.pruning.class_at(end)
        if needed is None or classes.method(needed, word):
            return
        annotation = next((one.annotation for one in classes.declared(needed, word)), None)
        by_position: dict[int | None, list[str]] = {}
        for name, kind in exports.names_of_class(flow, needed):
            if classes.is_record(kind) and word in (fields := classes.fields(kind)):
                is_ordered = not classes.method(kind, "__init__")
                by_position.setdefault(fields.index(word) if is_ordered else None, []).append(name)
        for position, names in by_position.items():
            yield names, self._inlet(end, Place(position, word), end.path[1:], annotation), False
        inlet = self._inlet(end, Place(0, ""), end.path[1:], annotation)
        yield exports.names_of_attribute(flow, needed, word), inlet, True

    def _inlet(
        self, end: Ref, place: Place, path: Path, annotation: cst.Annotation | None
    ) -> Inlet:
        is_path = Mode.LOCATOR in end.mode
        is_part = end.mode & (Mode.PARSED | Mode.IDENTIFIER | Mode.NUMBERED) or path or is_path
        is_text = _admits_text(annotation) and (annotation is not None or not self._takes_objects)
        return replace(
            self.inlet,
            place=place,
            path=stored(path) or (),
            spread="",
            declared=(),
            conditions=(),
            is_path=is_path,
            is_whole=self.inlet.is_whole and not is_part and is_text,
            is_likely=self.inlet.is_likely
            or Mode.OPAQUE in end.mode
            or any(self._mixed_classes(end))
            or any(map(self._is_one_key_of_all, end.trail())),
        )

    def _mixed_classes(self, end: Ref) -> Iterator[cst.ClassDef]:
        """Where the route takes what any instance of a class holds for what one of them does."""
        for step in end.trail():
            reader = step.previous
            if isinstance(step.node, cst.ClassDef) and reader and reader.node is not step.node:
                is_self = isinstance(reader.node, cst.Param) and self.flow.classes.receiver_class(
                    reader.node
                )
                yield from [step.node] * bool(reader.stack or not is_self)

    def _is_one_key_of_all(self, step: Ref) -> bool:
        """Stored under one key, and read by a loop over all of them, which may skip that one."""
        if not isinstance(step.node, cst.BaseExpression):
            return False
        statement, reader = self.tree.statement(step.node), step.previous
        if (
            not isinstance(statement, cst.Assign)
            or not reader
            or len(reader.path) <= len(step.path)
        ):
            return False
        target = statement.targets[0].target
        is_named = isinstance(target, cst.Subscript) and nodes.string_value(nodes.index(target))
        return bool(is_named) and reader.path[-len(step.path) - 1] in (ANY, ALL)

    def _only_hands_back(self, end: Ref) -> bool:
        """Whether it is a helper, whose result or object another part of the package runs."""
        kind = self.pruning.class_at(end)
        if kind and {*self._mixed_classes(end)} & {*self.flow.classes.lineage(kind)}:
            return True
        if not isinstance(end.node, cst.Param):
            return False
        function = self.tree.function_of(end.node)
        inside = takewhile(
            lambda one: one.stack or self.tree.contains(function, one.node), end.trail()
        )
        *_, last = inside
        results = [*nodes.results(function), *(one.value for one in self.tree.yields(function))]
        return last.node in results and last.previous is not None

    def _routed(self, inlet: Inlet, end: Ref) -> Inlet:
        """With the way from the inlet to the sink, and the guards that stand on it."""
        tree, sink, beyond = self.tree, self.sink, inlet.dependency.route
        start = end if isinstance(end.node, cst.Param) else end.previous or end
        label = f"received as `{end.node.name.value}`" if start is end else "read here"  # type: ignore[attr-defined]
        steps = route(tree, Leaf(Origin.UNKNOWN, start, label), sink.node)
        del steps[_MAX_STEPS_KEPT // 2 : -_MAX_STEPS_KEPT // 2]
        frames = {tree.frame(one.node) for one in end.trail()}
        guards = [
            places.related(tree, "guard", one.node, f"{one.code} {one.message}")
            for one in self._guards.each
            if tree.frame(one.call or one.node) in frames or one.node in frames
        ]
        role, verb = ("step", "passed to") if beyond else ("sink", "run by")
        last = places.related(tree, role, sink.node, f"{verb} {sink.name}")  # type: ignore[arg-type]
        way = (*map(_short, (*steps, *guards, last)), *beyond)
        with self.store.allowance(QUESTIONS_PER_STEP // 4):
            inlet = replace(
                inlet,
                conditions=conditions_on(self.flow, end, self.exposure, self.pruning.class_at(end)),
            )
        return replace(
            inlet,
            dependency=replace(inlet.dependency, route=way),
            is_closed=inlet.is_closed or self._guards.is_closed,
        )


def _has_variable_text(traced: Trace) -> bool:
    return any(one.origin is not Origin.OWN for one in traced.leaves)


def _admits_text(kind: cst.CSTNode | None) -> bool:
    """By its annotation, if it has one that can be read."""
    if isinstance(kind, cst.Annotation):
        return _admits_text(kind.annotation)
    if isinstance(kind, cst.BinaryOperation):
        return _admits_text(kind.left) or _admits_text(kind.right)
    if isinstance(kind, cst.Subscript):
        members = (getattr(one.slice, "value", None) for one in kind.slice)
        return nodes.last_name(kind.value) in _UNIONS and any(map(_admits_text, members))
    return (
        kind is None or nodes.string_value(kind) is not None or nodes.last_name(kind) in _TEXT_TYPES
    )


def _short(place: Related) -> Related:
    return replace(place, snippet=place.snippet[:_MAX_SNIPPET])
