"""The backward edges: where a value was just before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import libcst as cst

from execlint.catalog.moves import spelling
from execlint.flow import containers
from execlint.flow.calls import CallSite, Given, direct
from execlint.flow.ref import Construction, Mode, Ref
from execlint.flow.selectors import (
    ALL,
    ANY,
    EACH,
    REPLACED,
    RETURNED,
    WRITTEN,
    Field,
    Item,
    Path,
    Result,
    is_named,
    unplaced,
)
from execlint.flow.values import External, Instance, ProjectClass, ProjectFunction, ProjectModule
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding
from execlint.syntax.skimming import top_names
from execlint.syntax.tree import Function, find

if TYPE_CHECKING:
    from execlint.flow.questions import Flow


class Sources:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree, self.scopes = flow, flow.tree, flow.scopes
        self.classes, self.members, self.writes = flow.classes, flow.members, flow.writes

    def __call__(self, ref: Ref) -> list[Ref] | None:
        """Nothing if the value is made here."""
        node, first = ref.node, ref.path[0] if ref.path else None
        if ref.mode & Mode.LOST:
            return None
        if first is WRITTEN or first is REPLACED:
            return list(self.writes.later(ref))
        if isinstance(node, cst.Name):
            return self._name(ref, node)
        if isinstance(node, cst.Param):
            return list(self.flow.parameters.sources(ref, node))
        if isinstance(node, cst.Call):
            return self._call(ref, node)
        if isinstance(node, (cst.Attribute, cst.Subscript)):
            return self._part(ref, node)
        if isinstance(node, cst.ClassDef):
            return self.members.of_instance(ref, node)
        if isinstance(node, cst.Module):
            return self._of_module(ref, [ProjectModule(self.tree.module(node).path)])
        if isinstance(node, cst.Decorator):
            return [ref.to(node.decorator, (Result(self.decoration(ref, node)), *ref.path))]
        if isinstance(node, Function):
            return self.enter(ref, node, first.site) if isinstance(first, Result) else None
        if choices := nodes.alternatives(node):
            return [ref.to(one) for one in choices if not self.flow.is_dead(one)]
        if isinstance(node, cst.Yield) and isinstance(node.value, cst.From):
            return [ref.to(node.value.item, (RETURNED, *ref.path))]
        if isinstance(node, cst.BinaryOperation):
            found = containers.operands(ref, node)
            return found and [*found, *self.writes.pending(ref)]
        if isinstance(node, containers.Literal) and ref.path:
            is_method = isinstance(first, Field) and any(
                type(one) is Result for one in ref.path[1:2]
            )
            ref = ref.to(node, (ALL,)) if is_method and isinstance(node, nodes.Display) else ref
            return [*containers.sources(self.flow, ref), *self.writes.pending(ref)]
        return None

    def _name(self, ref: Ref, name: cst.Name) -> list[Ref] | None:
        bindings = self.flow.bindings(name)
        if len(bindings) == 1 and bindings[0].target is name:
            found = self._bound(ref, bindings[0])
            return found and [*found, *self.writes.rebound(ref, bindings[0])]
        if not ref.path and bindings and all(map(self._is_terminal, bindings)):
            return None
        found = self.from_bindings(ref, bindings)
        if bindings and self._may_be_builtin(name):
            found.append(ref.lost())
        return found if bindings else None

    def _may_be_builtin(self, name: cst.Name) -> bool:
        return not self.scopes.reaching(name).certain and self.flow.is_builtin(name.value)

    def _is_terminal(self, binding: Binding) -> bool:
        if isinstance(binding.owner, cst.ImportAlias):
            modules, name = self.flow.imports.source(binding.owner)
            return not (name and self.flow.imports.exported(modules, name))
        is_definition = isinstance(binding.owner, (cst.FunctionDef, cst.ClassDef))
        return is_definition and self.tree.module(binding.owner) is self.tree.module(binding.target)

    def from_store(self, ref: Ref, binding: Binding, path: Path) -> list[Ref]:
        """The part, at `path`, of what is stored into an item or attribute of `ref`."""
        stored = ref.to(binding.target, path)
        found = self.from_bindings(stored, [binding])
        return [replace(one, previous=ref) if one.previous is stored else one for one in found]

    def from_bindings(self, ref: Ref, bindings: Iterable[Binding]) -> list[Ref]:
        found: list[Ref] = []
        for binding in bindings:
            if self.flow.is_dead(binding.target):
                continue
            here = ref if self._is_same_call(ref, binding) else ref.within(None, ref.node)
            values = self._bound(here, binding)
            found += [here.to(binding.target)] if values is None else values
            found += self.writes.rebound(ref, binding)
        return found

    def _is_same_call(self, ref: Ref, binding: Binding) -> bool:
        """A global or an attribute can have been set in any call, and so can a `nonlocal`."""
        if not isinstance(binding.target, cst.Name):
            return True
        home = self.scopes.home(binding)
        if isinstance(home, (cst.Module, cst.ClassDef)):
            return ref.stack is None
        return home is self.scopes.scope(binding.target)

    def _bound(self, ref: Ref, binding: Binding) -> list[Ref] | None:
        owner, path = binding.owner, ref.path
        if binding.unpacked:
            is_rest = isinstance(self.tree.parent(binding.target), cst.StarredElement)
            path = (*map(Item, binding.unpacked), *ref.path[is_rest:])
        if isinstance(owner, cst.ImportAlias):
            modules, name = self.flow.imports.source(owner)
            bindings = self.flow.imports.exported(modules, name) if name else []
            if others := [one.target for one in bindings if one is not binding]:
                return [ref.within(None, one) for one in others]
            return self._of_module(ref, self.flow.types(binding.target))
        if isinstance(owner, cst.FunctionDef):
            return self.defined(ref, owner) if ref.path else None
        if isinstance(owner, cst.ClassDef):
            return self.members.of_class(ref, owner)
        if isinstance(owner, cst.Param):
            return [ref.to(owner)]
        if isinstance(owner, (cst.For, cst.CompFor)):
            return [ref.to(owner.iter, (EACH, *path))]
        if isinstance(owner, cst.AugAssign):
            moved = unplaced(ref.path)
            earlier = self.scopes.before(binding) if isinstance(owner.target, cst.Name) else ()
            before = [ref.to(one.target, moved) for one in earlier]
            return [ref.to(owner.value, moved), *(before or [ref.to(owner.target)])]
        if isinstance(owner, (cst.MatchAs, cst.MatchStar, cst.MatchMapping)):
            match = self.tree.enclosing(owner, cst.Match)
            paths = [(), ref.path, *[(ALL,)] * bool(self.tree.enclosing(owner, cst.MatchClass))]
            return [ref.to(match.subject, one) for one in paths] if match else None
        if isinstance(owner, (cst.ExceptHandler, cst.ExceptStarHandler)):
            return [*self._caught(ref, owner), ref.lost()]
        value = self.scopes.assigned(binding)
        if value and isinstance(owner, cst.WithItem):
            return self._entered(ref.to(value, path), owner)
        return None if value is None else [ref.to(value, path)]

    def _of_module(self, ref: Ref, modules: Iterable[object]) -> list[Ref] | None:
        first, paths = ref.path[0] if ref.path else None, []
        paths += [one.path for one in modules if isinstance(one, ProjectModule)]
        if not paths or not isinstance(first, (Field, Item)):
            return None
        found, pattern = [], str(first.key or "*")
        for path in paths:
            module, inner = (
                self.flow.project.try_open(path),
                ref.within(None, ref.node, ref.path[1:]),
            )
            is_open = pattern.endswith("*")
            words = top_names(module) if module and is_open else [pattern]
            for word in (one for one in words if is_named(pattern, one)):
                bindings = self.flow.imports.exported([ProjectModule(path)], word)
                found += [inner.to(one.target) for one in bindings]
                below = "" if bindings else self.flow.project.submodule(path, word)
                if below and (submodule := self.flow.project.try_open(below)):
                    found.append(inner.to(submodule.root))
                elif below:
                    found += self._of_module(inner, [ProjectModule(below)]) or ()
            found += [ref.lost()] * is_open
        return found or None

    def _entered(self, ref: Ref, item: cst.WithItem) -> list[Ref]:
        """`with x as y`. A library's context manager is taken to give itself."""
        statement = cst.ensure_type(self.tree.parent(item), cst.With)
        name = "__aenter__" if statement.asynchronous else "__enter__"
        classes = (one.node for one in self.flow.types(item.item) if isinstance(one, Instance))
        if not any(self.classes.method(one, name) for one in classes):
            return [ref]
        called = (Field(name), Result(CallSite(item, stack=ref.stack)))
        return [(ref.previous or ref).to(item.item, (*called, *ref.path))]

    def _caught(self, ref: Ref, handler: cst.CSTNode) -> Iterator[Ref]:
        """What is raised in a `try` and in the functions that it calls, or by a generator's end."""
        block: cst.CSTNode = getattr(self.tree.parent(handler), "body")  # noqa: B009
        calls = list(find(block, cst.Call, nested=False))
        bodies = (one.node.body for call in calls for one in self.flow.functions(call.func))
        for body in (block, *dict.fromkeys(bodies)):
            raised = (one.exc for one in find(body, cst.Raise, nested=False) if one.exc)
            yield from (ref.within(ref.stack if body is block else None, one) for one in raised)
        for call in calls if ref.path[:1] == (Field("value"),) else ():
            if self.flow.builtin_name(call.func) == "next" and call.args:
                yield ref.to(call.args[0].value, (RETURNED, *ref.path[1:]))

    def _part(self, ref: Ref, node: cst.Attribute | cst.Subscript) -> list[Ref]:
        if (stores := self.writes.overwriting(node)) is not None:
            return self.from_bindings(ref, stores)
        if isinstance(node, cst.Attribute):
            return self.members.attribute(ref, node.value, node.attr.value)
        if (key := nodes.index(node)) is None:
            return [ref.to(node.value, unplaced(ref.path) or None)]
        return [ref.to(node.value, (Item(self.flow.key(key)), *ref.path))]

    def _call(self, ref: Ref, call: cst.Call) -> list[Ref] | None:
        flow, given = self.flow, nodes.positional(call)
        if (reflected := self._reflected(ref, call, given)) is not None:
            return reflected
        if library := flow.library_call(call):
            return (
                self._library(ref, call)
                if library.has_result() or library.model.holds
                else self._partial(ref, call)
            )
        types = flow.types(call.func)
        classes = [one.node for one in types if isinstance(one, ProjectClass)]
        if classes and isinstance(call.func, (cst.Name, cst.Attribute)) and not ref.path:
            return None
        is_own = any(isinstance(one, (ProjectFunction, ProjectClass, Instance)) for one in types)
        is_variable = isinstance(call.func, cst.Name) and any(
            not self._is_terminal(one) for one in flow.bindings(call.func)
        )
        if is_own or (
            is_variable and not any(type(one) is External and not one.is_unknown for one in types)
        ):
            return [self.through_callee(ref, call)]
        return None

    def through_callee(self, ref: Ref, call: cst.Call) -> Ref:
        """The result of a call, as a part of what is called."""
        return ref.to(call.func, (Result(direct(call, stack=ref.stack)), *ref.path))

    def _library(self, ref: Ref, call: cst.Call) -> list[Ref] | None:
        library = self.flow.library_call(call)
        assert library
        if not library.makes_container():
            return library.sources(ref, call) or None
        if not ref.path or (type(ref.path[0]) is Field and Result in map(type, ref.path[1:2])):
            return None
        return [*library.sources(ref, call), *self.writes.pending(ref)]

    def _partial(self, ref: Ref, call: cst.Call) -> list[Ref] | None:
        library, first = self.flow.library_call(call), ref.path[0] if ref.path else None
        callback = library.callback(ref.stack) if library else None
        if not (library and callback and library.model.arguments == "later"):
            return None
        if isinstance(first, Result):
            return [ref.to(callback[0], (Result(callback[1].then(first.site)), *ref.path[1:]))]
        return [ref.to(callback[0])]

    def _reflected(
        self, ref: Ref, call: cst.Call, given: list[cst.BaseExpression]
    ) -> list[Ref] | None:
        """A call that is another spelling of a name."""
        name = self.flow.builtin_name(call.func)
        if name == "getattr" and len(given) > 1:
            patterns = self.flow.patterns(given[1])
            found = [
                one for word in patterns for one in self.members.attribute(ref, given[0], word)
            ]
            return [*found, *map(ref.to, given[2:])]
        if name == "vars" and given and ref.path:
            return self.members.attribute(ref, given[0], "__dict__")
        first = ref.path[0] if ref.path else None
        if name not in ("locals", "vars", "globals") or given or not isinstance(first, Item):
            return None
        frame = self.tree.module(call).root if name == "globals" else self.tree.frame(call)
        if isinstance(frame, cst.Module):
            return [ref.within(None, frame)]
        bindings = self.scopes.bindings(frame, str(first.key))
        return self.from_bindings(ref.to(call, ref.path[1:]), bindings) or None

    def defined(
        self, ref: Ref, function: cst.FunctionDef, instance: Construction | None = None
    ) -> list[Ref]:
        """A `def`, and what the project's own decorators make of it."""
        first = ref.path[0] if ref.path else None
        own = [one for one in function.decorators if self.flow.is_own_decorator(one)]
        wrapped = [ref.to(own[0])] if own and self.flow.looks_for_users else []
        if isinstance(first, Result):
            return [*self.enter(ref, function, first.site, instance), *wrapped]
        return [ref.to(function)]

    def decoration(
        self, ref: Ref, decorator: cst.Decorator, given: cst.CSTNode | None = None
    ) -> CallSite:
        """Its call. Unless `given` says otherwise, it gets what the decorators below have made."""
        definition = self.tree.parent(decorator)
        assert isinstance(definition, (cst.FunctionDef, cst.ClassDef))
        below = definition.decorators[definition.decorators.index(decorator) + 1 :]
        plain = definition if isinstance(definition, cst.FunctionDef) else definition.name
        inner = given or next((one for one in below if self.flow.is_own_decorator(one)), plain)
        # To the edges, a definition or a decorator is a value like any expression.
        return CallSite(decorator, (Given(cast(cst.BaseExpression, inner)),), stack=ref.stack)

    def enter(
        self, ref: Ref, function: Function, site: CallSite, instance: Construction | None = None
    ) -> list[Ref]:
        """What a function returns to a call, which is the first part of `ref.path`."""
        path = ref.path[1:]
        if not self.flow.looks_for_users and (promised := self.flow.promise(function)):
            return [ref.to(promised, path)]
        frame = self.flow.frame(function, site, ref.stack, instance)
        produced = self.tree.yields(function)
        if produced and path[:1] != (RETURNED,):
            return list(self._yielded(ref.within(frame, ref.node, path), function, produced))
        results = (one for one in nodes.results(function) if not self.flow.is_dead(one))
        found = [ref.within(frame, one, path[bool(produced) :]) for one in results]
        return found or [ref.to(site.node, path).lost()]

    def _yielded(self, ref: Ref, function: Function, produced: list[cst.Yield]) -> Iterator[Ref]:
        is_context = any(map(spelling("context-manager").match, nodes.decorator_names(function)))
        before = ref.previous or ref
        for one in produced:
            if isinstance(one.value, cst.From):
                yield before.within(ref.stack, one.value.item, ref.path or (ANY,))
            elif one.value:
                yield before.within(ref.stack, one.value, ref.path[not is_context :])
