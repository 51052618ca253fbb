"""The graph that ranking searches. It finds attributes by name, may guess, and proves nothing."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.flow.calls import Frame, Result, is_method_call
from execlint.flow.forward import Callee
from execlint.flow.graph import Graph
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Instance, ProjectModule, is_unknown
from execlint.flow.paths import INSTANCE, Field, Item, Path, is_named, name_pattern
from execlint.flow.steps import Found, Mark, Step
from execlint.flow.variables import defined
from execlint.ir import Class, Function, Instruction
from execlint.syntax.module import Prefilter

_SETTERS = ("setattr", "__setattr__", "__dict__", "vars")
"""The ways to set an attribute by a computed name."""


class LikelyGraph(Graph):
    def follows(self, step: Step) -> bool:
        return not step.marks & Mark.DOUBT

    def forward_limits(self) -> tuple[int, int]:
        return LIMITS.side_steps, LIMITS.functions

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
        if isinstance(path[0], Field) and all(map(is_unknown, holders)):
            for read in self.places.anywhere(holder.scope, name, ir.GetAttribute):
                yield step.within(None, read, path[1:], Mark.GUESS)

    def into_attribute(self, step: Step, cls: Class, path: Path) -> Iterator[Step]:
        name, reads = str(path[0].key), self.places.reads(cls, str(path[0].key))
        found = dict(reads.places)
        for call in self.places.reflections(cls, "getattr"):
            if isinstance(call, ir.Call) and is_named(name_pattern(call.argument(1)), name):
                found.setdefault(call, 0)
        function = defined(step.value)
        is_method = isinstance(function, Function)
        # Where the name leaves a doubt, the instances that the project makes may settle it.
        if not reads.is_complete or (not is_method and any(found.values())):
            for alias in self.instances(cls).steps:
                for user in alias.value.users if alias.is_whole else ():
                    if isinstance(user, ir.GetAttribute) and user.name == name:
                        found[user] = found.get(user, Mark.GUESS) & alias.marks
        for read, marks in found.items():
            if isinstance(function, Function) and function.binds(self._is_on_class(read)):
                marks |= Mark.BOUND
            yield step.within(None, read, path[1:], marks)

    def instances(self, cls: Class) -> Found:
        """Return where the instances of a class get to, from the calls that make them."""
        kinds = (cls, *self.places.subclasses(cls))
        return self.onward(tuple(Step(kind.define, (INSTANCE,)) for kind in kinds))

    def _is_on_class(self, read: Instruction) -> bool:
        holder = read.holder if isinstance(read, ir.GetAttribute) else read.operands[1]
        kinds = {type(one) for one in self.types.of(holder)}
        return Class in kinds and Instance not in kinds

    def into_variable(self, step: Step, store: ir.Store | ir.Parameter) -> Iterator[Step]:
        """A function may be fetched from its module by a computed name."""
        if isinstance(store, ir.Store) and store.owner.parent is None and defined(store):
            for read in self._query(self._lookups, (store.owner,), []):
                pattern = (
                    name_pattern(read.argument(1)) if ir.called_name(read) == "getattr" else ""
                )
                if pattern and is_named(pattern, store.name):
                    yield step.within(None, read)
                elif not pattern:
                    yield step.within(None, read, (Item(store.name), *step.path))

    def _lookups(self, module: ir.Scope) -> list[ir.Call]:
        """Return each `getattr(module, ...)`, and each `globals()` that is looked into."""
        found = []
        for call in ir.calls_named(module, "globals"):
            if any(isinstance(user, ir.GetItem) or user.name == "get" for user in call.users):
                found.append(call)
        word = self.places.project.dotted_names(module.path)[0].rpartition(".")[2]
        for user in (module, *self.places.project.importers(module.path, word)):
            for body in ir.bodies_mentioning(user, "getattr", _names_first(word)):
                calls = filter(None, map(ir.call_of, body.named("getattr")))
                found += [
                    one
                    for one in calls
                    if one.arguments
                    and ProjectModule(module.path) in self.types.of(one.arguments[0].value)
                ]
        return found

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
            for access in self.places.reflections(cls, word):
                yield from self._set_by_name(step, access, name)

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
            yield from self.writes.through(inner, self.onward((Step(access),)))

    def global_writes(self, step: Step, store: ir.Store) -> Iterator[Step]:
        if defined(store) or Result in map(type, step.path[:1]):
            return
        for write, marks in self.places.global_stores(store.owner, store.name).places.items():
            yield step.within(None, write, None, marks)
        for call in ir.calls_named(store.owner, "globals"):
            inner = step.within(None, call, (Item(store.name), *step.path))
            yield from self.writes.through(inner, self.onward((Step(call),)))


def _names_first(word: str) -> Prefilter:
    """Return a test for a call whose first argument may be a module of this name."""
    return lambda code, _, end: any(name in code[end : end + 80] for name in (word, "module"))
