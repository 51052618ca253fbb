"""The graph that a proof searches. It follows every alias, and takes no guess."""

from __future__ import annotations

import re
from collections.abc import Iterator

from execlint import ir
from execlint.flow.calls import Frame
from execlint.flow.forward import escape
from execlint.flow.graph import Graph
from execlint.flow.limits import LIMITS
from execlint.flow.objects import ProjectModule, is_vague
from execlint.flow.paths import INSTANCE, Field, Item, Path
from execlint.flow.steps import LIMIT, UNSEEN, Mark, Step
from execlint.flow.variables import defined, merged
from execlint.ir import Class, Function, Instruction


class ExactGraph(Graph):
    def follows(self, step: Step) -> bool:
        return True

    def forward_limits(self) -> tuple[int, int]:
        return LIMITS.alias_steps, LIMITS.alias_functions

    def may_be_own_method(self, call: ir.Call, frame: Frame | None) -> bool:
        is_unknown = call.receiver is not None and all(map(is_vague, self.types.of(call.callee)))
        if not is_unknown or not self.places.definers(call.scope, call.called_name):
            return False
        return bool(self.callees(call.callee, frame)[0])

    def holders(self, step: Step) -> list[Step]:
        return self._query(self._holders, (step,), [step.being(LIMIT)])

    def _holders(self, step: Step) -> list[Step]:
        # A function or a method that is replaced is looked for where its result is needed.
        is_callee = ir.call_of(step.value) is not None and bool(step.value.name)
        return self.origins(step, LIMITS.side_callers, sees_writes=not is_callee)

    def into_object(self, step: Step, holder: Instruction, path: Path) -> Iterator[Step]:
        modules = [one for one in self.types.of(holder) if isinstance(one, ProjectModule)]
        stores = self.places.variables.exported(modules, str(path[0].key))
        if stores:
            yield from (step.within(None, store, path[1:]) for store in stores)
        else:
            yield from super().into_object(step, holder, path)

    def into_attribute(self, step: Step, cls: Class, path: Path) -> Iterator[Step]:
        function = defined(step.value)
        for start in self._objects_of(cls):
            is_class = start.path == () and start.marks == 0
            binds = isinstance(function, Function) and function.binds(on_class=is_class)
            yield step.within(None, start.value, (*start.path, *path), Mark.BOUND if binds else 0)
        if len(self.places.subclasses(cls)) > LIMITS.subclasses:
            yield step.being(LIMIT)

    def _objects_of(self, cls: Class) -> list[Step]:
        """Return where a class, its subclasses and their instances first appear.

        An instance is at the path `INSTANCE` of a class, or else is marked `BOUND`.
        """
        return self._query(self._find_objects, (cls,), [])

    def _find_objects(self, cls: Class) -> list[Step]:
        classes: list[Instruction] = [kind.define for kind in (cls, *self.places.subclasses(cls))]
        instances: list[Instruction] = []
        for relative in self.places.family(cls):
            instances += ir.calls_named(relative, "super")
            for method in relative.definitions():
                if isinstance(method, Function) and method.receiver:
                    (classes if method.takes_class else instances).append(method.receiver)
        return [
            *(Step(value, path) for value in classes for path in ((), (INSTANCE,))),
            *(Step(value, marks=Mark.BOUND) for value in instances),
        ]

    def into_variable(self, step: Step, store: ir.Store | ir.Parameter) -> Iterator[Step]:
        owner = store.owner if isinstance(store, ir.Store) else store.scope
        path = (Item(store.name), *step.path)
        for call in () if defined(store) else ir.calls_named(owner, "exec"):
            if self._mentions(call, rf"\b{re.escape(store.name)}\b"):
                yield escape(step, call).marked(Mark.ESCAPED)
        if owner.parent is None:
            yield from (
                step.within(None, value, path) for value in self.places.module_values(owner)
            )
        elif isinstance(owner, Function):
            for name in ("locals", "vars"):
                calls = filter(None, map(ir.call_of, owner.body.named(name)))
                yield from (step.to(call, path) for call in calls if not call.arguments)

    def attribute_writes(self, step: Step, cls: Class) -> Iterator[Step]:
        aliases = self.onward(tuple(Step(one.value, one.path) for one in self._objects_of(cls)))
        family = self.places.family(cls)
        for write in self.writes.through(step, aliases):
            # The class's own assignments are found with the call that made the instance.
            store = write.value
            is_own = isinstance(store, ir.SetAttribute) and store.name == step.path[0].key
            if not is_own or self.classes.self_class(store.operands[0]) not in family:
                yield write
        yield from self.writes.escapes(step, aliases)
        users = (user for alias in aliases.steps if alias.is_whole for user in alias.value.users)
        if any(user.name == "__init__" and user.scope.name != "__init__" for user in users):
            yield step.being(UNSEEN)
        name = str(step.path[0].key)
        if name.startswith("__") and not name.endswith("__"):
            mangled = (f"_{relative.name.lstrip('_')}{name}" for relative in family)
            if any(self.types.project.mentioning(cls.path, word, 1) for word in mangled):
                yield step.being(UNSEEN)
        # Code outside the project can make an instance, and hand it to any of the project's.
        for store in self.places.stores_on_unknown(cls, str(step.path[0].key)):
            yield step.within(None, store, step.path[1:], Mark.DOUBT)

    def global_writes(self, step: Step, store: ir.Store) -> Iterator[Step]:
        module = store.owner
        for write, marks in self.places.global_stores(module, store.name).places.items():
            yield step.within(None, write, None, marks)
        if values := self.places.module_values(module):
            aliases = self.onward(tuple(map(Step, values)))
            inner = step.within(None, store, (Field(store.name), *step.path))
            yield from self.writes.through(inner, aliases)
            yield from self.writes.escapes(inner, aliases)
        for call in ir.calls_named(module, "exec"):
            if self._may_assign(call, store.name, step.reader):
                yield step.within(None, call, ()).being(UNSEEN).marked(Mark.ESCAPED)

    def _may_assign(self, call: ir.Call, name: str, reader: Instruction | None) -> bool:
        """Return whether the code that an `exec` runs in a module's namespace may assign a name."""
        if not call.arguments or self.types.builtin_name(call.callee) != "exec":
            return False
        namespace = (
            call.positional[-1] if call.positional[1:] else call.keyword("locals", "globals")
        )
        if namespace is None:
            is_shared = call.scope.parent is None
        else:
            is_shared = ProjectModule(call.path) in self.types.of(namespace)
        word = rf"\b{re.escape(name)}\b"
        if not is_shared:
            return self._mentions(call, rf"\bglobal\b[\w, ]*{word}")
        is_meant = not self._written_text(call) or self._mentions(call, rf"{word}|import\s*\*")
        return is_meant and _may_run_between(call, reader)

    def _mentions(self, call: ir.Call, pattern: str) -> bool:
        return any(re.search(pattern, text) for text in self._written_text(call))

    def _written_text(self, call: ir.Call) -> list[str]:
        """Return the literals in the code that an `exec` runs. Its holes have their own finding."""
        return self._query(self._find_written_text, (call,), [])

    def _find_written_text(self, call: ir.Call) -> list[str]:
        starts = (Step(text) for text in call.positional[:1])
        ends = (end for start in starts for end in self.origins(start, through=_parts_of_text))
        return [text for end in ends for text in _runs_of_text(end.value)]


def _may_run_between(call: ir.Call, reader: Instruction | None) -> bool:
    """Return whether a call may run after a script assigns a variable, and before it reads it."""
    if not isinstance(reader, ir.Load) or not reader.definition or reader.body is not call.body:
        return True
    stores = merged(reader.definition)
    is_after = any(store.body is not call.body or store.may_precede(call) for store in stores)
    return is_after and call.may_precede(reader)


def _parts_of_text(step: Step) -> list[Step] | None:
    value = step.value
    if isinstance(value, ir.Operator) and value.symbol in ("+", "%"):
        return [step.to(part, ()) for part in value.inputs]
    return None


def _runs_of_text(value: Instruction) -> list[str]:
    parts = value.parts if isinstance(value, ir.Format) else [ir.text_of(value)]
    return [part for part in parts if isinstance(part, str)]
