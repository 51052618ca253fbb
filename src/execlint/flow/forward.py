"""The forward edges: where a value goes next. A step's path says where in its value that now is.

A use that no edge explains is an escape: a step that is `UNSEEN`, and stands at the user.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from execlint import ir
from execlint.flow.backward import is_own
from execlint.flow.calls import Frame, Site, direct, entered, frame_of
from execlint.flow.edges import Move, moves, moves_by_source
from execlint.flow.library import LibraryCall
from execlint.flow.liveness import CONTROL
from execlint.flow.objects import Instance, ProjectModule, function_of, is_vague
from execlint.flow.paths import (
    EACH,
    INSTANCE,
    KEY,
    Cell,
    Field,
    Item,
    Path,
    Slot,
    name_pattern,
    picks,
    unplaced,
)
from execlint.flow.places import Places
from execlint.flow.steps import LIMIT, UNSEEN, Step
from execlint.flow.variables import defined
from execlint.ir import Class, Function, Instruction
from execlint.syntax import prefilters
from execlint.syntax.module import Prefilter

_CONTAINER_METHODS = frozenset({*dir(list), *dir(dict), *dir(set)}) - {"clear", "__doc__"}
_RUN_SPECIAL_METHODS = (
    "<<",
    ">>",
    "+",
    "@",
    "-",
    "*",
    "|",
    "&",
    "^",
    "/",
    "%",
    "<",
    ">",
    "<=",
    ">=",
)


class Callee(NamedTuple):
    """What a call runs: a function, or a class that makes fields of its arguments."""

    runs: Function | Class
    is_bound: bool = False
    closure: Frame | None = None
    marks: int = 0


class Links(Protocol):
    """The edges that take a search. Ranking and proving each have their own way to find them."""

    elsewhere: Prefilter | None
    """Narrows the reads in other files that are followed."""

    def callees(self, callee: Instruction, frame: Frame | None) -> tuple[list[Callee], bool]:
        """Return what a call of a value runs, and whether it can run nothing else."""

    def may_be_own_method(self, call: ir.Call, frame: Frame | None) -> bool:
        """Return whether a call that a model knows by its method's name may be the project's."""

    def call_sites(self, function: Function, frame: Frame | None) -> tuple[list[Site], bool]:
        """Return the calls of a function, and whether those are all."""

    def into_object(self, step: Step, holder: Instruction, path: Path) -> Iterator[Step]:
        """Yield where a value can be found once it is put at a path in another."""

    def into_attribute(self, step: Step, cls: Class, path: Path) -> Iterator[Step]:
        """Yield the same for an attribute of a class or of its instances."""

    def into_variable(self, step: Step, store: ir.Store | ir.Parameter) -> Iterator[Step]:
        """Yield the ways to get at a variable that do not spell its name."""


class Forward:
    def __init__(self, places: Places, links: Links) -> None:
        self.places, self.types, self.classes, self.links = (
            places,
            places.types,
            places.classes,
            links,
        )

    def __call__(self, step: Step) -> list[Step] | None:
        """Return the steps that this one flows into, or None if it has gone out of sight."""
        if step.is_lost:
            return None
        value = step.value
        found = [following for user in value.users for following in self.used(step, user)]
        if isinstance(value, ir.Store | ir.Parameter):
            found += self._variable(step, value)
        elif ir.called_name(value) == "Pipe" and isinstance(value, ir.Call) and not step.path:
            library = self.types.library_call(value)
            found += self._moved(step, library.moves, value) if library else ()
        return found

    def _variable(self, step: Step, store: ir.Store | ir.Parameter) -> Iterator[Step]:
        owner = store.owner if isinstance(store, ir.Store) else store.scope
        is_import = isinstance(store, ir.Store) and isinstance(store.value, ir.Import)
        is_module = is_import and ProjectModule in map(type, self.types.of(store))
        wanted, elsewhere = None, self.links.elsewhere
        if is_module:
            # `module.name` is found from the side of that name, unless the module is handed on.
            wanted = prefilters.is_bare
            if step.path and not elsewhere:
                elsewhere = prefilters.bare_or_followed_by(str(step.path[0].key))
        readers = self.places.readers(store, wanted, elsewhere)
        frame = frame_of(owner, step.frame)
        yield from (step.within(frame, reader) for reader in readers.places)
        if not readers.is_complete:
            yield step.being(LIMIT)
        if (
            isinstance(owner, Class)
            and isinstance(store, ir.Store)
            and store.variable == store.name
        ):
            yield from self.links.into_attribute(step, owner, (Field(store.name), *step.path))
            # As in `__call__ = run`, which Python or a base class then calls.
            is_special = store.name.startswith("__") and store.name.endswith("__")
            is_method = any(map(function_of, self.types.of(store))) and not defined(store)
            if is_method and (is_special or self.classes.library_bases(owner)):
                yield escape(step, store)
        yield from self.links.into_variable(step, store)

    def used(self, step: Step, user: Instruction) -> Iterator[Step]:
        """Yield the steps that one use of a value leads to."""
        value = step.value
        if isinstance(user, ir.Load):
            yield step.to(user)
        elif isinstance(user, ir.Call):
            yield from self._in_call(step, user)
        elif isinstance(user, ir.Exit):
            yield from self._handed_out(step, user)
        elif isinstance(user, ir.Define):
            yield from self._in_header(step, user.defined)
        elif isinstance(user, ir.GetAttribute):
            yield from self._attribute(step, user)
        elif isinstance(user, ir.Opaque) or self._is_intercepted(value, user):
            yield escape(step, user)
        elif isinstance(user, ir.Build):
            # A long table is gone through once, and not for each of its entries.
            by_source = self.types.project.store.query(moves_by_source, (user,), {})
            yield from self._moved(step, by_source.get(value, ()), user)
        else:
            yield from self._moved(step, moves(user), user)

    def _moved(self, step: Step, known: Iterable[Move], user: Instruction) -> Iterator[Step]:
        for move in known:
            path = move.forwards(step.path) if move.source is step.value else None
            if path is None:
                continue
            if move.target is user:
                yield step.to(user, path, move.marks)
            else:
                yield from self.links.into_object(step.marked(move.marks), move.target, path)
        # `x += y` is still `x`, if that is a list or the like.
        is_changed = isinstance(user, ir.Operator) and user.is_in_place and not step.path
        if is_changed and user.operands[0] is step.value:
            yield step.to(user)

    def _is_intercepted(self, value: Instruction, user: Instruction) -> bool:
        """Return whether a special method of the project's gets it, and could do anything."""
        if isinstance(user, ir.GetItem | ir.SetItem):
            others = [user.holder]
        elif isinstance(user, ir.Operator) and user.symbol in _RUN_SPECIAL_METHODS:
            others = list(user.inputs)
        else:
            return False
        kinds = (found for other in others if other is not value for found in self.types.of(other))
        classes = [found.of for found in kinds if isinstance(found, Instance)]
        return any(
            name.startswith("__") and name != "__init__"
            for cls in classes
            for name in cls.defined_names
        )

    def _attribute(self, step: Step, read: ir.GetAttribute) -> Iterator[Step]:
        if read.name == "__class__":
            yield from class_of(step, read)
            return
        call = ir.call_of(read)
        if call and (library := self.types.library_call(call)):
            yield from self._through_library(step, library)
        found = list(self._moved(step, moves(read), read))
        yield from found
        is_in_container = step.path and (
            type(step.path[0]) in (Item, Slot, Cell) or step.path[0] is KEY
        )
        if not is_in_container or found or (call and library):
            return
        if read.name in _CONTAINER_METHODS or (call and read.name not in ("clear", "join")):
            yield escape(step, call or read)

    def _in_header(self, step: Step, definition: Function | Class) -> Iterator[Step]:
        if isinstance(definition, Class):
            # What a subclass inherits is found from the class that has it, if that knows of it.
            bases = [kind for kind in self.types.of(step.value) if isinstance(kind, Class)]
            is_known = all(definition in self.places.subclasses(base) for base in bases)
            is_given = all(map(is_vague, self.types.of(step.value)))
            if step.value not in definition.bases or is_given or not is_known:
                yield escape(step, definition.define)
            return
        for parameter in definition.parameters:
            if parameter.default is step.value:
                yield step.within(None, parameter)

    def _in_call(self, step: Step, call: ir.Call) -> Iterator[Step]:
        if call.callee is step.value:
            if step.path[:1] == (INSTANCE,):
                yield step.to(call, step.path[1:])
            return
        if call.is_decorator:
            yield from self._decorated(step, call)
        elif (reflected := self._reflected(step, call)) is not None:
            yield from reflected
        elif library := self.types.library_call(call):
            yield from self._through_library(step, library)
            if self.links.may_be_own_method(call, step.frame):
                yield from self._passed(step, call.callee, direct(call, step.frame))
        else:
            yield from self._passed(step, call.callee, direct(call, step.frame))

    def _decorated(self, step: Step, call: ir.Call) -> Iterator[Step]:
        yield step.to(call)
        applied = call.callee.callee if isinstance(call.callee, ir.Call) else call.callee
        if is_own(self.types.of(applied)):
            yield from self._passed(step, call.callee, direct(call, step.frame))
        elif not CONTROL.lists("transparent", self.types.names(call.callee)):
            yield escape(step, call)

    def _reflected(self, step: Step, call: ir.Call) -> list[Step] | None:
        name, given = self.types.builtin_name(call.callee), call.positional
        if name not in ("getattr", "vars", "type", "super") or step.value not in given:
            return None
        if name == "super":
            return []
        if name == "type":
            return list(class_of(step, call)) if len(given) == 1 else None
        if step.value is not given[0]:
            return [step.to(call)] if step.value in given[2:] else []
        pattern = name_pattern(call.argument(1)) if name == "getattr" else "__dict__"
        if pattern == "__dict__":
            return [step.to(call)]
        if step.path:
            return [step.to(call, step.path[1:])] if picks(Field(pattern), step.path[0]) else []
        # It may fetch a method that changes a container.
        may_be_container = not is_own(self.types.of(step.value))
        may_be_method = pattern.endswith("*") or pattern in _CONTAINER_METHODS
        return [escape(step, call)] if may_be_container and may_be_method else []

    def _through_library(self, step: Step, library: LibraryCall) -> Iterator[Step]:
        yield from self._moved(step, library.moves, library.call)
        # As in `print(file=stream)`, which calls the object's own methods.
        is_filled = any(move.target is step.value for move in library.moves)
        if is_filled and library.call.called_name == "print" and Field in map(type, step.path[:1]):
            yield escape(step, library.call)
        callback = library.callback(step.frame)
        if callback is None:
            if library.model.calls and step.value is not library.receiver:
                yield escape(step, library.call)
            return
        function, site = callback
        if function is not step.value:
            yield from self._passed(step, function, site._replace(is_open=library.is_partial))
            # A second function, as in `callback=done`, is run with what the first returns.
            is_passed_on = any(given.value is step.value for given in site.everything())
            if not is_passed_on and any(map(function_of, self.types.of(step.value))):
                yield escape(step, library.call)
        elif step.path[:1] == (INSTANCE,):
            stored = library.callback_result
            if library.is_partial:
                yield step.to(library.call)
            elif stored is not None:
                yield step.to(library.call, (*stored, *step.path[1:]))

    def _passed(self, step: Step, callee: Instruction, site: Site) -> Iterator[Step]:
        """Yield the parameters and fields that get a value at a call."""
        if not any(_inside(step, *given) is not None for given in site.everything()):
            return
        callees, is_closed = self.links.callees(callee, step.frame)
        for runs, is_bound, closure, marks in callees:
            if isinstance(runs, Class):
                yield from self._into_record(step.marked(marks), runs, site)
                continue
            bound = site._replace(is_bound=is_bound)
            frame = entered(runs, bound, closure)
            for parameter in runs.parameters:
                for given in bound.given_to(runs, parameter):
                    if (path := _inside(step, *given)) is not None:
                        outer = _place_among_rest(parameter, given.value, site)
                        yield step.within(frame, parameter, (*outer, *path), marks)
        if not is_closed:
            yield escape(step, site.call)

    def _into_record(self, step: Step, cls: Class, site: Site) -> Iterator[Step]:
        fields = self.classes.fields(cls)
        is_tuple = "typing.NamedTuple" in self.classes.library_bases(cls)
        is_taken = False
        for position, name in enumerate(fields):
            for given in self.classes.given_to_field(cls, site, name):
                if (path := _inside(step, *given)) is not None:
                    is_taken = True
                    yield from self.links.into_attribute(step, cls, (Field(name), *path))
                    if is_tuple:
                        yield step.to(site.call, (Slot(position), *path))
        if not is_taken:
            yield escape(step, site.call)

    def _handed_out(self, step: Step, exit: ir.Exit) -> Iterator[Step]:
        function, path = exit.scope, step.path
        if exit.kind == "assert":
            return
        is_result = exit.kind != "raise" and function and isinstance(function, Function)
        if (
            not isinstance(function, Function)
            or not is_result
            or (exit.kind == "return" and function.is_generator)
        ):
            yield escape(step, exit)
            return
        if exit.kind == "yield" and not function.is_context_manager:
            path = (EACH, *path)
        elif exit.kind == "yield from":
            if not path:
                return
            path = unplaced(path)
        frame = frame_of(function, step.frame)
        # A decorator may keep the result, as a cache does, and give it to later callers too.
        is_cached = any("cache" in name for name in function.decorator_names)
        if function.is_property and function.owner:
            yield from self.links.into_attribute(
                step, function.owner, (Field(function.name), *path)
            )
            return
        sites, is_complete = (
            (frame.sites, True)
            if frame and not is_cached
            else self.links.call_sites(function, step.frame)
        )
        for site in sites:
            yield from self._returned(step.within(site.frame, site.call, path, site.doubt), site)
        if not is_complete:
            yield escape(step, exit)

    def _returned(self, step: Step, site: Site) -> Iterator[Step]:
        library = self.types.library_call(site.call) if isinstance(site.call, ir.Call) else None
        if site.is_direct or library is None:
            yield step
        elif (stored := library.callback_result) is not None:
            yield step.to(site.call, (*stored, *step.path))


def escape(step: Step, user: Instruction) -> Step:
    """Return the step at which a value goes out of sight. Its `previous` is the value."""
    return step.to(user).being(UNSEEN)


def class_of(step: Step, read: Instruction) -> Iterator[Step]:
    """Yield the class of an object, which shares its attributes and makes more like it."""
    if not step.path or type(step.path[0]) is Field:
        yield step.to(read)
        yield step.to(read, (INSTANCE, *step.path))


def _inside(step: Step, argument: Instruction, read: Path) -> Path | None:
    """Return where a step's start is in an argument, if it is in it."""
    if argument is not step.value:
        return None
    return Move(argument, read, argument, ()).forwards(step.path)


def _place_among_rest(parameter: ir.Parameter, given: Instruction, site: Site) -> Path:
    """Return where in `*args` or `**kwargs` an argument is put."""
    if parameter.star == "**":
        return (Item(next((name for name, one in site.keywords if one.value is given), None)),)
    return (EACH,) if parameter.star else ()
