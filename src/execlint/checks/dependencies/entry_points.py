"""The parameters and attributes, on a sink's route, that a package's callers can set."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from execlint import ir
from execlint.catalog.learnt import Argument, EntryPoint
from execlint.catalog.moves import spelling
from execlint.checks.dependencies import public_names
from execlint.checks.dependencies.arguments import argument_for, is_data, stored_path
from execlint.checks.dependencies.pruning import is_modelled_parameter
from execlint.checks.dependencies.receivers import Receivers, defined_class
from execlint.flow.calls import is_method_call
from execlint.flow.paths import ALL, ANY, INSTANCE, Field, Item, Path
from execlint.flow.questions import Flow
from execlint.flow.steps import FLOWING, NEEDS_CALLERS, Mark, Step

_TEXT_TYPES = ("str", "bytes", "AnyStr", "Text", "Any", "object")
_UNIONS = ("Optional", "Union", "Annotated")
_ASSIGNED = Argument(0, "")


class Candidate(NamedTuple):
    """An entry point whose route is not filled in yet."""

    names: list[str]
    entry: EntryPoint
    is_attribute: bool = False


class EntryPoints:
    """Finds those of one sink. `base` says what the sink does with its own argument."""

    def __init__(
        self, flow: Flow, receivers: Receivers, base: EntryPoint, takes_objects: bool
    ) -> None:
        self.flow, self._receivers = flow, receivers
        self._base, self._takes_objects = base, takes_objects

    def at(self, step: Step) -> Iterator[Candidate]:
        if not is_settable(step):
            return
        cls = self._receivers.class_at(step)
        if cls and set(self._merged_classes(step)) & set(self.flow.classes.lineage(cls)):
            return
        if isinstance(step.value, ir.Parameter):
            yield from self._of_parameter(step, step.value, cls)
        elif cls:
            yield from self._of_field(step, cls)

    def _of_parameter(
        self, step: Step, parameter: ir.Parameter, cls: ir.Class | None
    ) -> Iterator[Candidate]:
        function, path, hint = parameter.scope, step.path, parameter.hint
        assert isinstance(function, ir.Function)
        if is_modelled_parameter(self.flow, step) or _is_handed_back(step, function):
            return
        if parameter.star:
            if not path or isinstance(path[0], Field):
                return
            path = path[1:]
        if path and hint and hint.name == "str":
            return
        entry = self._entry(step, argument_for(parameter), path, hint)
        if parameter.star:
            entry = _of_starred(entry, function, parameter, step.path)
        names = self.flow.remembered(public_names.names_of_function, (function, cls))
        if entry.argument.position == 0:
            yield from self._validated_fields(function, entry)
        if "setter" in function.decorator_names:
            yield Candidate(names, replace(entry, argument=_ASSIGNED), is_attribute=True)
        else:
            yield Candidate(names, entry)

    def _validated_fields(self, function: ir.Function, entry: EntryPoint) -> Iterator[Candidate]:
        """Yield the fields of a record that a validator's decorator names."""
        for call in (decoration.callee for decoration in function.decorations):
            is_validator = spelling("validator").match(ir.called_name(call))
            if function.owner and isinstance(call, ir.Call) and is_validator:
                names = [name for name, _ in public_names.names_of_class(self.flow, function.owner)]
                for field in filter(None, map(ir.text_of, call.positional)):
                    yield Candidate(names, replace(entry, argument=Argument(None, field)))

    def _of_field(self, step: Step, cls: ir.Class) -> Iterator[Candidate]:
        classes, field, path = self.flow.classes, str(step.path[1].key), step.path[2:]
        if classes.method(cls, field):
            return
        hint = next(filter(None, (owner.hint(field) for owner in classes.lineage(cls))), None)
        by_position: dict[int | None, list[str]] = defaultdict(list)
        for name, kind in public_names.names_of_class(self.flow, cls):
            if classes.is_record(kind) and field in (fields := classes.fields(kind)):
                position = None if classes.method(kind, "__init__") else fields.index(field)
                by_position[position].append(name)
        for position, names in by_position.items():
            yield Candidate(names, self._entry(step, Argument(position, field), path, hint))
        names = public_names.names_of_attribute(self.flow, cls, field)
        yield Candidate(names, self._entry(step, _ASSIGNED, path, hint), is_attribute=True)

    def _entry(
        self, step: Step, argument: Argument, path: Path, hint: ir.Hint | None
    ) -> EntryPoint:
        is_part = path or step.marks & (Mark.PARSED | Mark.NUMBERED | Mark.LOCATOR)
        is_text = _admits_text(hint) if hint else not self._takes_objects
        is_likely = (
            bool(step.marks & Mark.OPAQUE)
            or any(self._merged_classes(step))
            or any(map(_is_one_key_of_all, step.trail()))
        )
        return EntryPoint(
            argument,
            self._base.dependency,
            stored_path(path),
            runs=self._base.runs,
            is_path=bool(step.marks & Mark.LOCATOR),
            is_whole=self._base.is_whole and is_text and not is_part,
            is_likely=self._base.is_likely or is_likely,
            is_closed=self._base.is_closed,
        )

    def _merged_classes(self, end: Step) -> Iterator[ir.Class]:
        """Yield the classes where a route takes the field of any instance for that of one."""
        for step in end.trail():
            cls, reader = defined_class(step), step.previous
            if not cls or not reader or not _reads_field(step) or defined_class(reader):
                continue
            if reader.frame or not self.flow.classes.self_class(reader.value):
                yield cls


def is_settable(step: Step) -> bool:
    """Return whether a step stands for a parameter or a field that any caller could fill."""
    if isinstance(step.value, ir.Parameter):
        return step.state is NEEDS_CALLERS and all(map(is_data, step.path))
    return step.state is FLOWING and _reads_field(step) and all(map(is_data, step.path[1:]))


def _reads_field(step: Step) -> bool:
    """Return whether a step wants a field of any instance of a class."""
    path = step.path
    is_member = len(path) > 1 and path[0] is INSTANCE and isinstance(path[1], Field)
    return is_member and defined_class(step) is not None and not is_method_call(path[1:])


def _of_starred(
    entry: EntryPoint, function: ir.Function, parameter: ir.Parameter, path: Path
) -> EntryPoint:
    """Return the entry point for the item of `*args` or `**kwargs` that a path starts with."""
    key = path[0].key if isinstance(path[0], Item) else None
    if parameter.star == "**" and isinstance(key, str):
        return replace(entry, argument=Argument(None, key))
    if parameter.star == "*" and isinstance(key, int):
        return replace(entry, argument=Argument((entry.argument.position or 0) + key, ""))
    declared = tuple(other.name for other in function.parameters)
    return replace(entry, star=parameter.star, declared=declared, is_whole=False)


def _is_one_key_of_all(step: Step) -> bool:
    """Return whether it is stored under one key, and read by a loop that may skip that key."""
    reader = step.previous
    if reader is None or len(reader.path) <= len(step.path):
        return False
    stores = (user for user in (step.value, *step.value.users) if isinstance(user, ir.SetItem))
    is_named = any(ir.text_of(store.key) for store in stores)
    return is_named and reader.path[-len(step.path) - 1] in (ANY, ALL)


def _is_handed_back(parameter: Step, function: ir.Function) -> bool:
    """Return whether a function only returns the text, for another part of the package to run."""
    *_, last = takewhile(
        lambda step: step.frame or function in step.value.scope.outwards(), parameter.trail()
    )
    return last.previous is not None and any(last.value is end.value for end in function.exits)


def _admits_text(hint: ir.Hint) -> bool:
    if hint.last_name in _UNIONS:
        return any(map(_admits_text, hint.arguments))
    return hint.last_name in _TEXT_TYPES
