"""The parameters and attributes, on a sink's route, that a package's callers can set."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import libcst as cst

from execlint.catalog.learnt import Inlet, Place
from execlint.catalog.moves import spelling
from execlint.checks.dependencies import public_names
from execlint.checks.dependencies.paths import place_of, stored_path
from execlint.checks.dependencies.pruning import Pruning
from execlint.flow.entries import is_closed
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import ALL, ANY, Field, Item, Path
from execlint.syntax import nodes
from execlint.syntax.tree import Function

_TEXT_TYPES = {"str", "bytes", "AnyStr", "Text", "Any", "object"}
_UNIONS = {"Optional", "Union", "Annotated"}


class NamedInlet(NamedTuple):
    names: list[str]
    inlet: Inlet
    is_attribute: bool = False


class Inlets:
    """Those of one sink."""

    def __init__(self, pruning: Pruning, of_sink: Inlet, takes_objects: bool) -> None:
        """`of_sink` says what the sink does with its own argument."""
        self.flow, self.tree, self.pruning = pruning.flow, pruning.tree, pruning
        self._of_sink, self._takes_objects = of_sink, takes_objects

    def at(self, end: Ref) -> Iterator[NamedInlet]:
        is_place = isinstance(end.node, cst.Param | cst.ClassDef) and Mode.LOST not in end.mode
        if not is_place or stored_path(end.path) is None or self._only_hands_back(end):
            return
        if isinstance(end.node, cst.Param):
            yield from self._of_parameter(end, end.node)
        elif isinstance(end.node, cst.ClassDef) and end.path and isinstance(end.path[0], Field):
            yield from self._of_field(end, end.path[0].name)

    def _of_parameter(self, end: Ref, parameter: cst.Param) -> Iterator[NamedInlet]:
        flow, function = self.flow, self.tree.function_of(parameter)
        if end.frame_of(function) or flow.classes.receiver_class(parameter):
            return
        is_limited = not end.path and is_closed(function, parameter)
        if is_limited or self.pruning.is_in_modelled_call(end):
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
        needed = self.pruning.class_at(end)
        names = flow.remembered(public_names.names_of_function, (function, needed))
        if place.position == 0:
            yield from self._validated(function, inlet)
        if "setter" in nodes.decorator_names(function):
            yield NamedInlet(names, replace(inlet, place=Place(0, "")), is_attribute=True)
        else:
            yield NamedInlet(names, inlet)

    def _validated(self, function: Function, inlet: Inlet) -> Iterator[NamedInlet]:
        """A model's validator is given the fields that its decorator names."""
        owner = self.tree.class_of(function)
        for call in (one.decorator for one in getattr(function, "decorators", ())):
            if owner and spelling("validator").match(nodes.called_name(call)):
                names = [name for name, _ in public_names.names_of_class(self.flow, owner)]
                for field in filter(None, map(nodes.string_value, nodes.positional(call))):
                    yield NamedInlet(names, replace(inlet, place=Place(None, field)))

    def _of_field(self, end: Ref, word: str) -> Iterator[NamedInlet]:
        flow, classes, needed = self.flow, self.flow.classes, self.pruning.class_at(end)
        if needed is None or classes.method(needed, word):
            return
        annotation = next((one.annotation for one in classes.declared(needed, word)), None)
        by_position: dict[int | None, list[str]] = {}
        for name, kind in public_names.names_of_class(flow, needed):
            if classes.is_record(kind) and word in (fields := classes.fields(kind)):
                is_ordered = not classes.method(kind, "__init__")
                by_position.setdefault(fields.index(word) if is_ordered else None, []).append(name)
        for position, names in by_position.items():
            inlet = self._inlet(end, Place(position, word), end.path[1:], annotation)
            yield NamedInlet(names, inlet)
        inlet = self._inlet(end, Place(0, ""), end.path[1:], annotation)
        names = public_names.names_of_attribute(flow, needed, word)
        yield NamedInlet(names, inlet, is_attribute=True)

    def _inlet(
        self, end: Ref, place: Place, path: Path, annotation: cst.Annotation | None
    ) -> Inlet:
        is_path = Mode.LOCATOR in end.mode
        is_part = end.mode & (Mode.PARSED | Mode.IDENTIFIER | Mode.NUMBERED) or path or is_path
        is_text = _admits_text(annotation) and (annotation is not None or not self._takes_objects)
        return replace(
            self._of_sink,
            place=place,
            path=stored_path(path) or (),
            spread="",
            declared=(),
            conditions=(),
            is_path=is_path,
            is_whole=self._of_sink.is_whole and not is_part and is_text,
            is_likely=self._of_sink.is_likely
            or Mode.OPAQUE in end.mode
            or any(self._mixed_classes(end))
            or any(map(self._is_one_key_of_all, end.trail())),
        )

    def _mixed_classes(self, end: Ref) -> Iterator[cst.ClassDef]:
        """Where the route takes what any instance of a class holds for what one of them does."""
        for step in end.trail():
            reader = step.previous
            if isinstance(step.node, cst.ClassDef) and reader and reader.node is not step.node:
                read, classes = reader.node, self.flow.classes
                is_self = isinstance(read, cst.Param) and classes.receiver_class(read)
                if reader.stack or not is_self:
                    yield step.node

    def _is_one_key_of_all(self, step: Ref) -> bool:
        """Stored under one key, and read by a loop over all of them, which may skip that one."""
        if not isinstance(step.node, cst.BaseExpression):
            return False
        statement, reader = self.tree.statement(step.node), step.previous
        if not (isinstance(statement, cst.Assign) and reader and len(reader.path) > len(step.path)):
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
