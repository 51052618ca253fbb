"""The ways in which a value travels unchanged: variables, attributes, arguments and results."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import libcst as cst

from execlint.flow import containers
from execlint.flow.calls import CallSite, direct
from execlint.flow.changes import Changes
from execlint.flow.imports import imported_from, star_imports
from execlint.flow.selectors import ANY, EACH, Field, Item, Path
from execlint.flow.step import Mode, Step
from execlint.flow.usage import Usages
from execlint.flow.values import (
    Instance,
    ProjectClass,
    ProjectFunction,
    ProjectModule,
    Value,
)
from execlint.source.kinds import is_test
from execlint.syntax import nodes
from execlint.syntax.scopes import Binding
from execlint.syntax.tree import Function, find

MAX_PATH = 10
MAX_STACK = 8
MAX_MOVES = 100_000
MAX_VALUE_STEPS = 400
"""For one question about a list, a namespace or a constant."""


@dataclass
class Effort:
    """What has been spent on the present sink. Searches nest, so each one's bound is not enough."""

    moves: int = 0


class Moves:
    def __init__(self, usages: Usages, effort: Effort) -> None:
        self._effort = effort
        self.usages, self.resolver, self.tree = usages, usages.resolver, usages.tree
        self.scopes, self.classes = usages.scopes, usages.classes
        self.changes = Changes(usages)
        self._asking: set[tuple[cst.CSTNode, Path]] = set()

    def search(self, start: Step, callers: bool = True) -> Iterator[tuple[Step, bool]]:
        """Every step of a search, and whether the value is made there or lost from sight."""
        if (start.node, start.path) in self._asking:
            return
        seen, work = {start}, deque([start])
        while work:
            step = work.popleft()
            if len(seen) > MAX_VALUE_STEPS:
                yield step.lost(Mode.CUT), True
                return
            if (
                not callers
                and isinstance(step.node, cst.Param)
                and not step.caller_of(self.tree.frame(step.node))
            ):
                step = step.lost()
            self._asking.add((start.node, start.path))
            try:
                following = None if Mode.LOST in step.mode else self.after(step)
            finally:
                self._asking.discard((start.node, start.path))
            yield step, following is None
            fresh = [one for one in dict.fromkeys(following or ()) if one not in seen]
            seen.update(fresh)
            work += fresh

    def after(self, step: Step) -> list[Step] | None:
        """Where the step's value was just before, or None if it is made here."""
        node = step.node
        self._effort.moves += 1
        is_spent = self._effort.moves > MAX_MOVES
        if is_spent or len(step.path) > MAX_PATH or len(step.stack) > MAX_STACK:
            return [step.lost(Mode.CUT)]
        if isinstance(node, cst.Name):
            return self._name(step, node)
        if isinstance(node, cst.Param):
            return list(self._parameter(step, node))
        if isinstance(node, cst.Attribute):
            return list(self._attribute(step, node, node.value, node.attr.value))
        if isinstance(node, cst.Subscript):
            key = nodes.index(node)
            picked = (Item(nodes.key_value(key)), *step.path)
            path = containers.unplaced(step.path) if key is None else picked
            return [step.to(node.value, path), *self.changes.nearby(step, node)]
        if isinstance(node, cst.Call):
            return self._call(step, node)
        if choices := nodes.alternatives(node):
            return [step.to(choice) for choice in choices]
        return containers.into_display(step)

    def _name(self, step: Step, name: cst.Name) -> list[Step] | None:
        bindings = list(self.scopes.reaching(name).bindings)
        if not bindings and not nodes.is_constant(name):
            for source in star_imports(self.resolver.project, self.tree.module(name)):
                bindings += self._exported(source, name.value)
        followed = [self._bound(step, binding) for binding in bindings]
        if all(one is None for one in followed):
            return None
        return [after for one in followed for after in ([step.lost()] if one is None else one)]

    def _exported(self, modules: Iterable[Value], name: str) -> list[Binding]:
        paths = [one.path for one in modules if isinstance(one, ProjectModule)]
        return [binding for path in paths for binding in self.resolver.exported(path, name)]

    def _all_bound(self, step: Step, bindings: Iterable[Binding]) -> Iterator[Step]:
        for binding in bindings:
            found = self._bound(step, binding)
            yield from [step.to(binding.target)] if found is None else found

    def _bound(self, step: Step, binding: Binding) -> list[Step] | None:
        owner, path = binding.owner, (*map(Item, binding.unpacked), *step.path)
        if isinstance(owner, cst.ImportAlias):
            return self._imported(step, owner)
        if isinstance(owner, cst.FunctionDef) and nodes.is_property(owner):
            return [step.to(result) for result in nodes.results(owner)]
        if isinstance(owner, cst.Param):
            found = [step.to(owner)]
        elif isinstance(owner, cst.For | cst.CompFor):
            found = [step.to(owner.iter, (EACH, *path))]
        elif isinstance(owner, cst.AugAssign):
            found = [step.to(owner.value), step.to(owner.target)]
        elif isinstance(owner, cst.MatchAs | cst.MatchStar | cst.MatchMapping):
            match = self.tree.enclosing(owner, cst.Match)
            return [step.to(match.subject, (), Mode.WHOLE)] if match else None
        elif (value := self.scopes.assigned(binding)) is not None:
            found = [step.to(value, path)]
            if isinstance(value, nodes.Text):
                return found
        else:
            return None
        return found + list(self.changes.after_binding(step, binding))

    def _imported(self, step: Step, alias: cst.ImportAlias) -> list[Step] | None:
        statement = self.tree.parent(alias)
        if not isinstance(statement, cst.ImportFrom):
            return None
        modules = imported_from(self.resolver.project, statement)
        bindings = self._exported(modules, nodes.dotted(alias.name))
        again = [one.target for one in bindings if isinstance(one.owner, cst.ImportAlias)]
        if again:
            return [step.to(target) for target in again]
        followed = [self._bound(step, binding) for binding in bindings]
        return [after for one in followed for after in one or ()] or None

    def _attribute(
        self, step: Step, node: cst.BaseExpression, holder: cst.BaseExpression, name: str
    ) -> Iterator[Step]:
        values = self.resolver.resolve(holder)
        if owner := self.classes.self_class(holder):
            yield from self._field(step, owner, name)
            for subclass in self.usages.subclasses(owner, name):
                overrides = self.scopes.bindings(subclass, name)
                yield from self._all_bound(step, overrides + self.classes.stores(subclass, name))
        elif bindings := self._exported(values, name):
            yield from self._all_bound(step, bindings)
        elif classes := [one.node for one in values if isinstance(one, ProjectClass)]:
            for definition in classes:
                yield from self._field(step, definition, name)
        else:
            yield step.to(holder, (Field(name), *step.path))
            yield from self.changes.nearby(step, node)

    def _field(
        self, step: Step, definition: cst.ClassDef, name: str, site: CallSite | None = None
    ) -> Iterator[Step]:
        """An attribute of the instance that `site` makes, or of any instance."""
        lineage = self.classes.lineage(definition)
        constructors = self.resolver.member(Instance(definition), "__init__")
        constructor = next((one.node for one in constructors if type(one) is ProjectFunction), None)
        bindings = self.classes.attribute(definition, name)
        is_record = not constructor and any(one.decorators or one.bases for one in lineage)
        if is_record and (declared := self.classes.declared(definition, name)):
            position = self.classes.field_position(declared[0])
            for one in [site] if site else self.usages.of(definition).calls:
                given = one.argument(position, name)
                yield from (step.to(node, (*path, *step.path)) for node, path in given)
            if not site:
                yield step.lost()
        elif not bindings:
            yield step.lost()
        if constructor and site:
            step = step.to(step.node, stack=(*step.stack, (constructor, site)))
        yield from self._all_bound(step, bindings)

    def _parameter(self, step: Step, parameter: cst.Param) -> Iterator[Step]:
        function = self.tree.enclosing(parameter, cst.FunctionDef, cst.Lambda)
        assert isinstance(function, Function)
        first = step.path[0] if step.path else None
        if owner := self.classes.receiver_class(parameter):
            inner = step.to(parameter, step.path[1:])
            yield from (
                self._field(inner, owner, first.name) if type(first) is Field else [step.lost()]
            )
            return
        if caller := step.caller_of(function):
            sites, stack = [caller[0]], caller[1]
        else:
            usage, stack = self.usages.of(function), ()
            sites = usage.calls
            if not usage.complete:
                yield step.lost(Mode.CUT)
            elif (
                not sites or usage.escapes or (self._is_public(function) and _takes_text(parameter))
            ):
                yield step.lost()
        for site in sites:
            given = site.given_to(function, parameter)
            path = step.path
            if parameter.star == "**" and isinstance(first, Item) and isinstance(first.key, str):
                given = site.argument(None, first.key)
            for node, picked in given:
                yield step.to(node, (*picked, *path[bool(parameter.star) :]), stack=stack)
            if parameter.default and (not given or given[0].path):
                yield step.to(parameter.default, stack=())
        if parameter.default and not sites:
            yield step.to(parameter.default, stack=())

    def _is_public(self, function: Function) -> bool:
        """Whether code outside the project could call it."""
        if isinstance(function, cst.Lambda) or self.tree.enclosing(function, cst.FunctionDef):
            return False
        names = self.tree.qualified_name(function).split(".")
        is_private = any(name.startswith("_") and not name.endswith("__") for name in names)
        is_plain = set(nodes.decorator_names(function)) <= {"staticmethod", "classmethod"}
        return not (is_private or is_test(self.tree.module(function).path)) or not is_plain

    def _call(self, step: Step, call: cst.Call) -> list[Step] | None:
        callees = self._callees(step, call)
        first = step.path[0] if step.path else None
        found: list[Step] = []
        for callee in callees:
            if isinstance(callee, ProjectFunction):
                found += self._results(step, callee.node, direct(call, callee.bound))
            elif isinstance(callee, ProjectClass) and isinstance(first, Field):
                inner = step.to(call, step.path[1:])
                found += self._field(inner, callee.node, first.name, direct(call, bound=True))
            else:
                return None
        if callees:
            return found
        given = nodes.positional(call)
        if self.resolver.is_one_of(call.func, "builtins.getattr") and len(given) > 1:
            if (name := nodes.string_value(given[1])) is None:
                return None
            return [*self._attribute(step, call, given[0], name), *map(step.to, given[2:])]
        if self.resolver.is_one_of(call.func, "typing.cast") and len(given) > 1:
            return [step.to(given[1])]
        if isinstance(first, Item) and isinstance(first.key, str) and _lists_locals(call):
            bindings = self.scopes.bindings(self.tree.frame(call), first.key)
            return list(self._all_bound(step.to(call, step.path[1:]), bindings)) or None
        return containers.into_call(step, call)

    def _callees(self, step: Step, call: cst.Call) -> list[ProjectFunction | ProjectClass]:
        values = list(self.resolver.resolve(call.func))
        if owner := self.classes.self_class(nodes.receiver(call)) or self._abstract_owner(values):
            name = nodes.called_name(call)
            for subclass in self.usages.subclasses(owner, name):
                values += self.resolver.member(Instance(subclass), name)
        elif isinstance(call.func, cst.Name) and any(
            isinstance(one.owner, cst.Param) for one in self.scopes.reaching(call.func).bindings
        ):
            ends = [
                one.node for one, ends in self.search(Step(call.func, stack=step.stack)) if ends
            ]
            values += [value for end in ends for value in self.resolver.resolve(end)]
        return [
            one for one in dict.fromkeys(values) if isinstance(one, ProjectFunction | ProjectClass)
        ]

    def _abstract_owner(self, callees: list[Value]) -> cst.ClassDef | None:
        """The class of a method that returns nothing itself, and so leaves that to subclasses."""
        methods = (one.node for one in callees if isinstance(one, ProjectFunction) and one.bound)
        return next((self.tree.class_of(one) for one in methods if not nodes.results(one)), None)

    def _results(self, step: Step, function: Function, site: CallSite) -> Iterator[Step]:
        # Recursion keeps the outermost call and the latest one, so the stack stays short.
        entered = [one for one, _ in step.stack]
        outer = step.stack[: entered.index(function) + 1] if function in entered else step.stack
        inside = step.to(step.node, stack=(*outer, (function, site)))
        found = [inside.to(result) for result in nodes.results(function)]
        is_context = any("contextmanager" in name for name in nodes.decorator_names(function))
        may_yield = "yield" in self.tree.text(function)
        for produced in find(function, cst.Yield, nested=False) if may_yield else ():
            if isinstance(produced.value, cst.From):
                found.append(inside.to(produced.value.item, step.path or (ANY,)))
            elif produced.value:
                found.append(inside.to(produced.value, step.path[not is_context :]))
        yield from found or [step.lost()]


def _takes_text(parameter: cst.Param) -> bool:
    """A code object has been compiled already, and the text is whatever went into that."""
    annotation = parameter.annotation.annotation if parameter.annotation else None
    return nodes.last_name(annotation) != "CodeType"


def _lists_locals(call: cst.Call) -> bool:
    return nodes.dotted(call.func) in ("locals", "vars") and not call.args
