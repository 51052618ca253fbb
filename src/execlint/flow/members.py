"""The backward edges into the attributes of the project's classes and their instances."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from execlint import ir
from execlint.flow.calls import Frame, Given, Result, Site, direct, entered
from execlint.flow.classes import AttributeStore
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Instance, Method, function_of
from execlint.flow.paths import ALL, EACH, INSTANCE, Field, Item, Path, Selector, Slot, is_named
from execlint.flow.places import Places
from execlint.flow.steps import LIMIT, NEEDS_CALLERS, NEEDS_WRITES, UNSEEN, Mark, Step
from execlint.flow.variables import defined
from execlint.ir import Class, Function

_BY_ITEM: dict[str, Path] = {"__getitem__": (), "get": (), "pop": ()}
_BY_LOOP: dict[str, Path] = {
    "__iter__": (EACH,),
    "__aiter__": (EACH,),
    "__next__": (),
    "__anext__": (),
}


class Members:
    """A step here stands at a class's `Define`. Its path may first lead to an instance."""

    def __init__(self, places: Places) -> None:
        self.places, self.types, self.classes = places, places.types, places.classes

    def sources(self, step: Step, cls: Class) -> list[Step] | None:
        first = step.path[0] if step.path else None
        if first is INSTANCE or isinstance(first, Result):
            return self._of_instance(step, cls, first, step.path[1:]) if step.path[1:] else None
        if not isinstance(first, Field):
            return None
        found = self.named(step, self.classes.lineage(cls), step.path, Given(cls.define), True)
        return [*(list(found) or [step.being(UNSEEN)]), _awaiting_writes(step, cls, step.path)]

    def _of_instance(self, step: Step, cls: Class, which: Selector, path: Path) -> list[Step]:
        """Return the edges of a part of one instance, or of any of the class or a subclass."""
        kinds = [cls, *self.places.subclasses(cls)] if which is INSTANCE else [cls]
        if isinstance(which, Result) and stays_local(which.site.call):
            step = step.marked(Mark.LOCAL)
        found: list[Step] = []
        for kind in kinds:
            if isinstance(path[0], Field):
                found += self._field(step, kind, which, path)
            else:
                found += self._by_protocol(step, kind, which, path)
        if all(source.is_lost and source.marks & Mark.DOUBT for source in found):
            found.append(self._unseen(step, which, path))
        if len(kinds) > LIMITS.subclasses + 1:
            found.append(step.being(LIMIT))
        if isinstance(path[0], Field):
            found.append(_awaiting_writes(step, cls, path))
        return found

    def _unseen(self, step: Step, which: Selector, path: Path) -> Step:
        if isinstance(which, Result):
            return step.within(which.site.frame, which.site.call, path).being(UNSEEN)
        return step.being(UNSEEN)

    def _field(self, step: Step, kind: Class, which: Selector, path: Path) -> Iterator[Step]:
        name, lineage = str(path[0].key), self.classes.lineage(kind)
        if name == "__class__":
            yield step.to(kind.define, path[1:])
            return
        receiver = Given(kind.define, (which,))
        found = list(self.named(step, lineage, path, receiver))
        yield from found
        is_field = not name.endswith("*") and not self.classes.method(kind, name)
        if is_field and self.classes.is_record(kind):
            yield from self._given_to_record(step, kind, which, path, is_assigned=bool(found))
        if is_field and not name.startswith("_") and self.classes.may_be_set_by_library(kind):
            yield step.being(UNSEEN).marked(Mark.DOUBT)
        if self.classes.method(kind, "__getattribute__"):
            yield step.being(UNSEEN)
        has_fallback = self.classes.method(kind, "__getattr__")
        if has_fallback and found and not self.classes.in_body(lineage, name):
            yield step.being(UNSEEN).marked(Mark.DOUBT)
        if has_fallback and not found:
            called = (Field("__getattr__"), Result(Site(step.value)), *path[1:])
            yield from self.named(step, lineage, called, receiver)
            yield step.being(UNSEEN)
        is_made_freely = self.classes.method(kind, "__new__") or any(
            cls.keywords for cls in lineage
        )
        if is_made_freely or not self.classes.has_sure_order(kind):
            yield step.being(UNSEEN).marked(Mark.DOUBT)

    def _by_protocol(self, step: Step, kind: Class, which: Selector, path: Path) -> Iterator[Step]:
        """Yield the edges of a call, a subscript or a loop, which special methods answer."""
        first, rest = path[0], path[1:]
        if isinstance(first, Result):
            call, ways = first, {"__call__": ()}
        else:
            call, ways = Result(Site(step.value)), _BY_LOOP if type(first) is Slot else _BY_ITEM  # type: ignore[assignment]
        lineage, receiver = self.classes.lineage(kind), Given(kind.define, (which,))
        for name, inner in ways.items():
            if self.classes.method(kind, name):
                yield from self.named(step, lineage, (Field(name), call, *inner, *rest), receiver)
        if isinstance(first, Result) or not self.classes.is_record(kind):
            return
        fields = self.classes.fields(kind)
        if not fields or (first is ALL and rest):
            yield self._unseen(step, which, path)
        elif isinstance(first.key, int):
            fields = fields[first.key : first.key + 1]
        elif isinstance(first, Item) and first.key:
            fields = [str(first.key)]
        for name in fields:
            yield step.to(kind.define, (which, Field(name), *rest))

    def _given_to_record(
        self, step: Step, kind: Class, which: Selector, path: Path, is_assigned: bool
    ) -> Iterator[Step]:
        name, fields = str(path[0].key), self.classes.fields(kind)
        if name not in fields and not (is_assigned and self.classes.library_bases(kind)):
            return
        if isinstance(which, Result):
            arguments = self.classes.given_to_field(kind, which.site, name)
            yield from (step.given(which.site, given, path[1:]) for given in arguments)
        else:
            yield step.within(None, kind.define, path).being(NEEDS_CALLERS)
            if name in fields:
                yield step.being(UNSEEN)

    def named(
        self,
        step: Step,
        lineage: Sequence[Class],
        path: Path,
        receiver: Given,
        on_class: bool = False,
    ) -> Iterator[Step]:
        """Yield what is bound to the attribute that a path starts with."""
        names = [pattern := str(path[0].key)]
        if pattern.endswith("*"):
            yield step.being(UNSEEN)
            is_called = any(isinstance(selector, Result) for selector in path[1:2])
            defined_names = (name for cls in lineage for name in cls.defined_names if is_called)
            names = [name for name in defined_names if is_named(pattern, name) and name[:2] != "__"]
        for name in dict.fromkeys(names):
            for store in self.classes.attribute(lineage, name):
                yield from self._stored(step, store, path[1:], receiver, on_class)

    def _stored(
        self, step: Step, store: AttributeStore, path: Path, receiver: Given, on_class: bool
    ) -> Iterator[Step]:
        if isinstance(store, ir.SetAttribute):
            frames = self._constructing(store.scope, receiver)
            yield from (step.within(frame, store, path) for frame in frames)
            if not frames:
                yield step.within(None, store, path)
            return
        function = defined(store)
        if not isinstance(function, Function):
            held = self.types.of(store.value)
            if any(
                isinstance(one, Instance) and self.classes.method(one.of, "__get__") for one in held
            ):
                yield step.being(UNSEEN)
            is_function = Function in map(type, held) and not isinstance(store.value, ir.Call)
            yield self._bound(step, store, path, receiver if is_function and not on_class else None)
        elif {"setter", "deleter"} & {*function.decorator_names}:
            return
        elif function.is_property:
            yield self._bound(step, function.define, (Result(Site(store)), *path), receiver)
        elif function.takes_class:
            yield self._bound(step, store, path, Given(receiver.value) if on_class else None, True)
        else:
            yield self._bound(step, store, path, receiver if function.binds(on_class) else None)

    def _bound(
        self,
        step: Step,
        value: ir.Instruction,
        path: Path,
        receiver: Given | None,
        binds: bool = False,
    ) -> Step:
        """Return the step to a function in a class body, with its first argument filled in."""
        is_bound = binds or receiver is not None
        if path and isinstance(path[0], Result):
            site = path[0].site._replace(is_bound=is_bound, receiver=receiver)
            return step.within(step.frame, value, (Result(site), *path[1:]))
        return step.within(step.frame, value, path, Mark.BOUND if is_bound and not path else 0)

    def _constructing(self, function: ir.Scope, receiver: Given) -> list[Frame]:
        """Return the frames in which the making of an object runs a constructor, if all are known.

        A base class's constructor is then not mixed up with its calls from other subclasses.
        """
        which = receiver.path[0] if receiver.path else None
        cls = receiver.value.defined if isinstance(receiver.value, ir.Define) else None
        if which is None or not isinstance(cls, Class) or function.name != "__init__":
            return []
        constructor = self.classes.method(cls, "__init__")
        if constructor is None or self.classes.is_made_again(cls):
            return []
        if isinstance(which, Result):
            frames = [
                entered(constructor, which.site._replace(is_bound=True, receiver=receiver), None)
            ]
        else:
            frames = list(self._base_constructors(constructor, None, receiver))
        found = []
        for frame in frames:
            if frame is None:
                return []
            if frame.function is function:
                found.append(frame)
            elif len(frames) <= LIMITS.variants:
                frames += self._base_constructors(frame.function, frame, receiver)
            else:
                return []
        return found

    def _base_constructors(
        self, constructor: Function, frame: Frame | None, receiver: Given
    ) -> Iterator[Frame | None]:
        for call in filter(None, map(ir.call_of, constructor.body.named("__init__"))):
            for callee in self.types.of(call.callee):
                if base := function_of(callee):
                    is_bound = isinstance(callee, Method)
                    site = direct(call, frame)._replace(is_bound=is_bound, receiver=receiver)
                    yield entered(base, site, None)


def _awaiting_writes(step: Step, cls: Class, path: Path) -> Step:
    return step.within(None, cls.define, path).being(NEEDS_WRITES)


def stays_local(made: ir.Instruction) -> bool:
    """Return whether an object is only kept in local variables, and has its methods called."""
    if not isinstance(made.scope, Function) or made.body.children:
        return False
    users = (user for copy in ir.copies_of(made) for user in copy.users)
    return all(
        ir.call_of(user)
        if isinstance(user, ir.GetAttribute)
        else isinstance(user, ir.Load) or (isinstance(user, ir.Store) and user.owner is made.scope)
        for user in users
    )
