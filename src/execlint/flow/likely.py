"""The graph that ranking searches. It finds attributes by name, may guess, and proves nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from execlint import ir
from execlint.catalog.models import Models
from execlint.flow.backward import Backward
from execlint.flow.calls import Frame, Result, is_method_call
from execlint.flow.fetched import fetched_by_name, may_bring_text
from execlint.flow.forward import Callee
from execlint.flow.graph import Graph
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Instance, ProjectModule, is_unknown
from execlint.flow.overwrites import memo_stores
from execlint.flow.paths import Field, Item, Path, is_named, name_pattern
from execlint.flow.steps import LIMIT, UNSEEN, Found, Mark, Step, search
from execlint.flow.variables import defined
from execlint.ir import Class, Function, Instruction
from execlint.syntax import prefilters

_SETTERS = ("setattr", "__setattr__", "__dict__", "vars")
"""The ways to set an attribute by a computed name."""


class LikelyGraph(Graph):
    def __init__(self, backward: Backward, models: Models, is_nearby: bool = False) -> None:
        """To follow each container through the whole project would mean reading most of it.

        So its aliases are looked for *nearby*: in its own file, in the functions that it is passed
        to, and wherever else it is seen to be filled.
        """
        super().__init__(backward, models)
        if is_nearby:
            self.elsewhere = prefilters.is_changed
        else:
            self.nearby = LikelyGraph(backward, models, is_nearby=True)

    def follows(self, step: Step) -> bool:
        return not step.marks & Mark.DOUBT

    def forward_limits(self) -> tuple[int, int]:
        return LIMITS.side_steps, LIMITS.functions

    def is_in_reach(self, start: Step, step: Step) -> bool:
        return self.nearby is not self or step.value.path == start.value.path

    def predecessors(self, step: Step) -> list[Step] | None:
        """A memo would otherwise mix up all the calls of its function."""
        stores = memo_stores(step.value) if step.frame and not step.is_lost else []
        return [*map(step.to, stores)] or super().predecessors(step)

    def towards_calls(self, starts: tuple[Step, ...]) -> Found:
        if self.nearby is not self:
            return self.onward(starts)
        unfinished = Found([], [start.being(LIMIT) for start in starts])
        return self._query(self._onward_in_file, (starts,), unfinished)

    def _onward_in_file(self, starts: tuple[Step, ...]) -> Found:
        files = {start.value.path for start in starts}
        successors = self.successors()

        def edges(step: Step) -> Iterable[Step] | None:
            if step.is_lost or step.value.path in files:
                return successors(step)
            return [step.being(UNSEEN)]

        return search(starts, edges, LIMITS.side_steps)

    def holders(self, step: Step) -> list[Step]:
        return self._query(self.origins, (step,), [])

    def _callees(self, callee: Instruction, frame: Frame | None) -> tuple[list[Callee], bool]:
        found, is_closed = super()._callees(callee, frame)
        is_method = isinstance(callee, ir.GetAttribute) and not found
        if is_method and all(map(is_unknown, self.types.of(callee))):
            definers = self.places.guessed_definers(callee.scope, callee.name)
            methods = filter(None, (self.classes.method(cls, callee.name) for cls in definers))
            found = [Callee(method, not method.is_static, marks=Mark.GUESS) for method in methods]
        return found, is_closed

    def into_object(self, step: Step, holder: Instruction, path: Path) -> Iterator[Step]:
        name, holders = path[0].key, self.types.of(holder)
        if not isinstance(name, str) or not isinstance(path[0], Field | Item):
            yield from super().into_object(step, holder, path)
            return
        classes = [
            one.of if isinstance(one, Instance) else one
            for one in holders
            if isinstance(one, Instance | Class)
        ]
        modules = [one for one in holders if isinstance(one, ProjectModule)]
        for store in self.places.variables.exported(modules, name):
            yield step.within(None, store, path[1:])
        if isinstance(path[0], Field):
            for cls in classes:
                yield from self.into_attribute(step, cls, path)
        if modules or (classes and isinstance(path[0], Field)):
            return
        found = list(super().into_object(step, holder, path))
        yield from found
        if isinstance(path[0], Field) and all(map(is_unknown, holders)) and not self.elsewhere:
            for read in self.places.anywhere(holder.scope, name, ir.GetAttribute):
                yield step.within(None, read, path[1:], Mark.GUESS)

    def into_attribute(self, step: Step, cls: Class, path: Path) -> Iterator[Step]:
        name, function = str(path[0].key), defined(step.value)
        reads = self.places.reads(cls, name, self.elsewhere)
        found = dict(reads.places)
        for call in self.places.reflections(
            cls, "getattr", name, self.nearby is not self and bool(function)
        ):
            if isinstance(call, ir.Call) and is_named(name_pattern(call.argument(1)), name):
                found.setdefault(call, 0)
        for getter in ir.calls_named(cls.module, "attrgetter") if self.nearby is not self else ():
            if ir.text_of(getter.argument(0)) == name:
                for site in self.calls.calls_of([Step(getter)]).calls:
                    found.setdefault(site.call, Mark.GUESS)
        # Where the name leaves a doubt, the instances that the project makes may settle it.
        is_unused = not any(map(may_bring_text, found))
        is_in_doubt = not reads.is_complete or is_unused or (not function and any(found.values()))
        is_settled = name.startswith("_") and bool(found)
        if is_in_doubt and not is_settled and self.nearby is not self and not path[1:]:
            for read, marks in self._on_instances(cls, name):
                found[read] = found.get(read, Mark.GUESS) & marks
        for read, marks in found.items():
            if isinstance(function, Function) and function.binds(self._is_on_class(read)):
                marks |= Mark.BOUND
            yield step.within(None, read, path[1:], marks)

    def _on_instances(self, cls: Class, name: str) -> list[tuple[Instruction, int]]:
        """Return each `.name` on an instance that is followed from its making, or on its field."""
        named = self.places.constructions(cls)
        found = list(self._reads_from([Step(call) for call in named], cls, name))
        if named and (not found or any(may_bring_text(read) for read, _ in found)):
            return found
        # The instances that matter are made through a registry or a factory.
        sites = [site for site in self.usage(cls).calls if site.call not in named]
        starts = [Step(site.call, (), site.frame, site.doubt) for site in sites]
        return [*found, *self._reads_from(starts[: LIMITS.constructions], cls, name)]

    def _reads_from(
        self, instances: list[Step], cls: Class, name: str
    ) -> Iterator[tuple[Instruction, int]]:
        fields = set()
        for made in instances:
            for alias in self.nearby.onward((made,)).steps:
                for user in alias.value.users if alias.is_whole else ():
                    if _may_read(user, alias.value, name):
                        yield user, alias.marks & Mark.GUESS
                    elif isinstance(user, ir.SetAttribute) and user.value is alias.value:
                        fields.add(user.name)
        for field in sorted(fields):
            yield from ((read, Mark.GUESS) for read in self.places.chained(cls, field, name))

    def _is_on_class(self, read: Instruction) -> bool:
        holder = read.holder if isinstance(read, ir.GetAttribute) else read.operands[1]
        kinds = {type(one) for one in self.types.of(holder)}
        return Class in kinds and Instance not in kinds

    def into_variable(self, step: Step, store: ir.Store | ir.Parameter) -> Iterator[Step]:
        definition = defined(store)
        if definition and definition.parent.parent is None and self.nearby is not self:
            yield from fetched_by_name(self, step, definition)

    def attribute_writes(self, step: Step, cls: Class) -> Iterator[Step]:
        # A method is seldom replaced, so only a proof looks for that.
        if is_method_call(step.path) and self.classes.method(cls, str(step.path[0].key)):
            return
        name = str(step.path[0].key)
        if name.endswith("*"):
            return
        for store, marks in self.places.stores(cls, name).places.items():
            yield step.within(None, store, step.path[1:], marks)
        for word in _SETTERS:
            for access in self.places.reflections(cls, word, name, self.nearby is not self):
                if not self._is_overwritten(cls, name, access):
                    yield from self._set_by_name(step, access, name)

    def _is_overwritten(self, cls: Class, name: str, write: Instruction) -> bool:
        """Return whether the same method goes on to assign the attribute, on every path."""
        last = write.body.blocks[-1]
        stores = (one for one in self.classes.self_stores(cls, name) if one.body is write.body)
        return any(write.dominates(store) and store.block.dominates(last) for store in stores)

    def _set_by_name(self, step: Step, access: Instruction, name: str) -> Iterator[Step]:
        """Yield what a `setattr`, or a change to the dictionary of attributes, stores."""
        if isinstance(access, ir.SetAttribute):
            yield step.within(None, access.value, (Item(name), *step.path[1:]))
        elif isinstance(access, ir.Call) and len(access.positional) > 1:
            *_, computed, value = access.positional
            if is_named(name_pattern(computed), name):
                yield step.within(None, value, step.path[1:])
        else:
            inner = step.within(None, access, (Item(name), *step.path[1:]))
            yield from self.writes.through(inner, self.nearby.onward((Step(access),)))

    def global_writes(self, step: Step, store: ir.Store) -> Iterator[Step]:
        if defined(store) or Result in map(type, step.path[:1]):
            return
        for write, marks in self.places.global_stores(store.owner, store.name).places.items():
            yield step.within(None, write, None, marks)
        for call in ir.calls_named(store.owner, "globals"):
            inner = step.within(None, call, (Item(store.name), *step.path))
            yield from self.writes.through(inner, self.nearby.onward((Step(call),)))


def _may_read(user: Instruction, holder: Instruction, name: str) -> bool:
    if isinstance(user, ir.Call) and user.called_name == "getattr":
        return user.argument(0) is holder and is_named(name_pattern(user.argument(1)), name)
    return isinstance(user, ir.GetAttribute) and user.name == name
