"""The forward edges: where a value goes next. `ref.path` says where in the node's value it is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import libcst as cst

from execlint.catalog.moves import spelling
from execlint.flow import containers
from execlint.flow.calls import CallSite, direct
from execlint.flow.readers import Places, Role
from execlint.flow.receivers import Owner
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import Edges
from execlint.flow.selectors import (
    ALL,
    EACH,
    Field,
    Item,
    Path,
    Result,
    Selector,
    Slot,
    picks,
    unplaced,
)
from execlint.flow.side_searches import origins_of
from execlint.flow.values import Container, Instance, ProjectClass, ProjectFunction, ProjectModule
from execlint.syntax import nodes
from execlint.syntax.tree import Function

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

MAX_FUNCTIONS = 10
MAX_HOLDER_STEPS = 80
"""To find the object that a value is put into. One forward search can ask that at each step."""
_IN_DISPLAY = (cst.Element, cst.StarredElement, cst.DictElement, cst.StarredDictElement)


class Uses:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree, self.scopes, self.classes = flow, flow.tree, flow.scopes, flow.classes

    def __call__(self, ref: Ref) -> list[Ref] | None:
        """Nothing if the value is handed to code that cannot be seen."""
        node = ref.node
        if ref.mode & Mode.LOST:
            return None
        if ref.mode & Mode.DOUBT:
            targets = nodes.targets(self.tree.parent(node), node)
            return [
                one
                for name in targets
                if type(name) is cst.Name
                for one in self.assigned(ref, name)
            ]
        if isinstance(node, cst.Param):
            return list(self.assigned(ref, node.name))
        if isinstance(node, cst.Name) and isinstance(
            self.tree.statement(node), (cst.Import, cst.ImportFrom)
        ):
            return list(self.assigned(ref, node))
        if isinstance(node, (cst.FunctionDef, cst.ClassDef, cst.Decorator)):
            return list(self._defined(ref))
        parent = self.tree.parent(node)
        if isinstance(parent, cst.Arg):
            call = self.tree.call_given(node)
            return self._argument(ref, call) if call else []
        if isinstance(parent, (cst.Attribute, cst.Subscript)) and parent.value is node:
            return list(self._part(ref, parent))
        if isinstance(parent, _IN_DISPLAY):
            return containers.kept_in(self.flow, ref, self.tree.parent(parent))
        if isinstance(parent, cst.BaseComp):
            return containers.kept_in(self.flow, ref, parent)
        if isinstance(parent, (cst.Return, cst.Lambda, cst.Yield, cst.From)):
            return list(self._returned(ref, parent))
        if isinstance(parent, cst.BinaryOperation):
            return [ref.to(parent, unplaced(ref.path))] if ref.path else []
        onwards = [ref.to(parent)] if node in nodes.alternatives(parent) else []
        return onwards + [one for found in self._targets(ref, parent) for one in found]

    def bounded(self, most: int = MAX_FUNCTIONS) -> Edges:
        """These edges for one search, which follows a value through only so many functions."""
        passed: set[cst.CSTNode] = set()

        def edges(ref: Ref) -> list[Ref] | None:
            is_called = self.tree.call_of(ref.node) is not None
            if not is_called and not ref.mode & (Mode.LOST | Mode.DOUBT):
                function = self.tree.frame(ref.node)
                if function not in passed and len(passed) == most:
                    return [ref.lost(Mode.CUT)]
                passed.add(function)
            return self(ref)

        return edges

    def _targets(self, ref: Ref, parent: cst.CSTNode) -> Iterator[Iterator[Ref]]:
        node = ref.node
        if targets := nodes.targets(parent, node):
            yield from (self.assigned(ref, one) for one in targets)
        elif isinstance(parent, cst.AugAssign) and (ref.path or parent.target is node):
            yield self.assigned(ref, parent.target, unplaced(ref.path))
            if parent.target is not node and isinstance(parent.target, cst.Name):
                # A list or mapping is changed in place, for all its aliases.
                binding = self.scopes.binding(parent.target)
                for earlier in self.scopes.before(binding) if binding else ():
                    yield self._stored(ref, earlier.target, unplaced(ref.path))
        elif isinstance(parent, (cst.For, cst.CompFor)) and parent.iter is node:
            if ref.path and picks(EACH, ref.path[0]):
                yield self.assigned(ref, parent.target, ref.path[1:])
        elif isinstance(parent, (cst.Match, cst.Raise)) or self._is_given_to_a_subscript(parent):
            yield iter([ref.lost()])

    def _is_given_to_a_subscript(self, parent: cst.CSTNode) -> bool:
        """Of an instance, whose `__setitem__` could do anything with it."""
        outer = (
            self.tree.enclosing(parent, cst.Subscript) if isinstance(parent, cst.Index) else None
        )
        return outer is not None and Instance in map(type, self.flow.types(outer.value))

    def assigned(
        self, ref: Ref, target: cst.BaseExpression, path: Path | None = None
    ) -> Iterator[Ref]:
        path = ref.path if path is None else path
        if isinstance(target, (cst.Tuple, cst.List)):
            is_placed = all(isinstance(one, cst.Element) for one in target.elements)
            for position, element in enumerate(target.elements if path else ()):
                if isinstance(element, cst.StarredElement):
                    yield from self.assigned(ref, element.value, unplaced(path))
                elif picks(Item(position if is_placed else None), path[0]):
                    yield from self.assigned(ref, element.value, path[1:])
        elif isinstance(target, cst.Attribute):
            yield from self._stored(ref, target.value, (Field(target.attr.value), *path))
        elif isinstance(target, cst.Subscript):
            key = self.flow.key(nodes.index(target))
            is_keyed = isinstance(key, str) or self._is_mapping(target.value)
            place = Item(key) if is_keyed else Slot(key)
            yield from self._stored(ref, target.value, (place, *path))
        elif binding := self.scopes.binding(target):
            is_local = isinstance(self.scopes.home(binding), (Function, cst.BaseComp))
            inner = ref if is_local else ref.within(None, target)
            yield from self._each(inner, self.flow.readers.of(binding), path)

    def _is_mapping(self, holder: cst.CSTNode) -> bool:
        made = [one.node for one in self.flow.types(holder) if type(one) is Container]
        return bool(made) and all(isinstance(one, (cst.Dict, cst.DictComp)) for one in made)

    def _each(self, ref: Ref, places: Places, path: Path) -> Iterator[Ref]:
        for node, mode in places.found.items():
            if not (isinstance(node, cst.Attribute) and self._is_overwritten(node)):
                yield ref.to(node, path, mode)
        if not places.complete:
            yield ref.lost(Mode.CUT)

    def _is_overwritten(self, node: cst.BaseExpression) -> bool:
        binding = self.scopes.binding(node)
        return binding is not None and not isinstance(binding.owner, cst.AugAssign)

    def _stored(self, ref: Ref, holder: cst.CSTNode, path: Path) -> Iterator[Ref]:
        """The value is put into an object: an attribute is found by name, an item by alias."""
        first, lesser = path[0], min(self.flow.lesser, self.flow.in_file, key=lambda one: one.reach)
        key = None if isinstance(first, Result) else first.key
        owners = self._owners(holder) if isinstance(key, str) else []
        if owners and (isinstance(first, Field) or not self._is_subscripted(holder)):
            held, readers = ref.within(None, holder), self.flow.in_file.readers
            for owner in owners:
                computed = readers.by_computed_name(owner, str(key), "getattr", False)
                yield from self._each(held, computed, path[1:])
                yield from self.attribute(held, owner, str(key), path[1:])
            return
        for end in origins_of(lesser, Ref(holder, stack=ref.stack), budget=MAX_HOLDER_STEPS):
            if any(isinstance(one, Result) for one in end.path) or Mode.CUT in end.mode:
                yield ref.lost()
                continue
            outer = [Slot(None) if one in (EACH, ALL) else one for one in end.path]
            if isinstance(end.node, cst.ClassDef) and outer and isinstance(outer[0], Field):
                inner = ref.within(None, holder)
                yield from self.attribute(inner, end.node, outer[0].name, (*outer[1:], *path))
            elif isinstance(end.node, (cst.BaseExpression, cst.Param)):
                yield ref.within(end.stack, end.node, (*outer, *path))
            if not self.flow.is_allocation(end):
                yield ref.lost()

    def _is_subscripted(self, holder: cst.CSTNode) -> bool:
        return isinstance(self.tree.parent(holder), (cst.Subscript, cst.Attribute))

    def _owners(self, holder: cst.CSTNode) -> list[Owner]:
        types = self.flow.for_receivers.all_types(holder)
        classes = [one.node for one in types if isinstance(one, (Instance, ProjectClass))]
        paths = (one.path for one in types if isinstance(one, ProjectModule))
        modules = filter(None, map(self.flow.project.try_open, paths))
        return [*dict.fromkeys(classes), *(one.root for one in modules)]

    def attribute(self, ref: Ref, owner: Owner, name: str, path: Path) -> Iterator[Ref]:
        """The reads of an attribute that holds the value."""
        readers = self.flow.readers
        if isinstance(owner, cst.Module):
            for binding in self.scopes.final(owner, name).bindings:
                yield from self._each(ref, readers.of(binding), path)
        yield from self._each(ref, readers.attribute(owner, name, Role.ATTRIBUTE), path)

    def _defined(self, ref: Ref) -> Iterator[Ref]:
        """A definition goes to its decorators and its name; and so does what they make of it."""
        is_wrapped = isinstance(ref.node, cst.Decorator)
        definition = self.tree.parent(ref.node) if is_wrapped else ref.node
        assert isinstance(definition, (cst.FunctionDef, cst.ClassDef))
        for decorator in () if is_wrapped else definition.decorators:
            if self.flow.is_own_decorator(decorator):
                site = self.flow.sources.decoration(ref, decorator, definition)
                yield from self._into(ref, decorator.decorator, site)
        owner, name = self.scopes.scope(definition), definition.name.value
        if isinstance(owner, cst.ClassDef):
            names = nodes.decorator_names(definition)
            anywhere = ref.within(None, ref.node)
            computed = self.flow.readers.by_computed_name(owner, name, "getattr", False)
            for read in (
                *self.attribute(anywhere, owner, name, ref.path),
                *self._each(anywhere, computed, ref.path),
            ):
                is_bound = "classmethod" in names or not self._is_on_class(read.node)
                is_method = isinstance(definition, cst.FunctionDef) and "staticmethod" not in names
                yield read.adding(Mode.BOUND) if is_bound and is_method else read
        yield from (
            self.assigned(ref, definition.name)
            if not isinstance(owner, cst.ClassDef)
            else self._in_body(ref, definition)
        )
        if isinstance(owner, cst.Module):
            yield from self._by_computed_name(ref, owner, name)

    def _in_body(self, ref: Ref, definition: cst.FunctionDef | cst.ClassDef) -> Iterator[Ref]:
        binding = self.scopes.binding(definition.name)
        return map(ref.to, self.scopes.uses(binding) if binding else ())

    def _by_computed_name(self, ref: Ref, module: cst.Module, name: str) -> Iterator[Ref]:
        found = self.flow.readers.by_computed_name(module, name, "getattr", False)
        yield from self._each(ref, found, ref.path)
        for word in (
            self.tree.names("globals", module)
            if self.tree.module(module).mentions("globals")
            else ()
        ):
            call = self.tree.call_of(word)
            lookup = self.tree.parent(call) if call else None
            if call and (isinstance(lookup, cst.Subscript) or nodes.last_name(lookup) == "get"):
                yield ref.within(None, call, (Item(name), *ref.path))

    def _is_on_class(self, read: cst.CSTNode) -> bool:
        holder = read.value if isinstance(read, cst.Attribute) else None
        types = {type(one) for one in self.flow.types(holder)}
        return ProjectClass in types and Instance not in types

    def _part(self, ref: Ref, part: cst.Attribute | cst.Subscript) -> Iterator[Ref]:
        first = ref.path[0] if ref.path else None
        if isinstance(part, cst.Subscript):
            key = nodes.index(part)
            wanted: Selector = Item(self.flow.key(key))
            if key is None and first:
                yield ref.to(part, unplaced(ref.path))
                return
        elif part.attr.value in ("__dict__", "__call__"):
            yield ref.to(part)
            return
        elif (call := self.tree.call_of(part)) and (library := self.flow.library_call(call)):
            yield from self._through_library(ref, call) if first or library.model.flows else ()
            return
        else:
            wanted = Field(part.attr.value)
        if first and picks(wanted, first) and not self._is_overwritten(part):
            yield ref.to(part, ref.path[1:])

    def _argument(self, ref: Ref, call: cst.Call) -> list[Ref] | None:
        flow, builtin = self.flow, self.flow.builtin_name(call.func)
        if builtin in ("getattr", "vars") and call.args[0].value is ref.node:
            if builtin == "vars":
                return [ref.to(call)]
            names = map(Field, flow.patterns(nodes.argument(call, 1) or call))
            is_picked = ref.path and any(picks(one, ref.path[0]) for one in names)
            is_called = not ref.path and self.tree.call_of(call)
            return None if is_called else [ref.to(call, ref.path[1:])] * bool(is_picked)
        if builtin == "getattr":
            return [ref.to(call)] * (call.args[1].value is not ref.node)
        if flow.library_call(call):
            return list(self._through_library(ref, call))
        if flow.callees(call.func):
            return list(self._into(ref, call.func, direct(call, stack=ref.stack)))
        return None

    def _through_library(self, ref: Ref, call: cst.Call) -> Iterator[Ref]:
        library = self.flow.library_call(call)
        assert library
        for one in library.uses(ref):
            yield from [one] if one.node is call else self._stored(ref, one.node, one.path)
        if (callback := library.callback(ref.stack)) and callback[0] is not ref.node:
            yield from self._into(
                ref, callback[0], callback[1]._replace(is_open=library.model.arguments == "later")
            )

    def _into(self, ref: Ref, callee: cst.BaseExpression, site: CallSite) -> Iterator[Ref]:
        """The parameters and fields that get the value at a call."""
        callees = self.flow.callees(callee)
        for value in callees:
            if isinstance(value, ProjectClass):
                yield from self._into_record(ref, value.node, site)
                continue
            site = site._replace(bound=value.bound)
            frame = self.flow.frame(value.node, site, ref.stack, None)
            for parameter in nodes.parameters(value.node):
                for given in site.given_to(value.node, parameter):
                    if (
                        given.node is ref.node
                        and (path := _inside(ref.path, given.path)) is not None
                    ):
                        outer = self._starred(parameter, given.node, site)
                        yield ref.within(frame, parameter, (*outer, *path))
        if not callees or self._is_wrapped(callee, callees):
            yield ref.lost()

    def _is_wrapped(
        self, callee: cst.CSTNode, callees: Sequence[ProjectFunction | ProjectClass]
    ) -> bool:
        """Whether a decorator or a `partial` may give the arguments to other parameters."""
        decorators = (one for value in callees for one in getattr(value.node, "decorators", ()))
        made = self.flow.constant(callee)
        is_partial = isinstance(made, cst.Call) and self.flow.library_call(made) is not None
        return is_partial or any(map(self.flow.is_own_decorator, decorators))

    def _starred(self, parameter: cst.Param, given: cst.CSTNode, site: CallSite) -> Path:
        if parameter.star == "**":
            return (Item(next((name for name, one in site.keywords if one.node is given), None)),)
        return (Slot(None),) if parameter.star else ()

    def _into_record(self, ref: Ref, definition: cst.ClassDef, site: CallSite) -> Iterator[Ref]:
        fields = self.classes.fields(definition)
        for position, name in enumerate(fields):
            for given in site.argument(position, name):
                if given.node is ref.node and (path := _inside(ref.path, given.path)) is not None:
                    yield from self.attribute(ref.within(None, ref.node), definition, name, path)
        if self.classes.outside_bases(definition) and not fields:
            yield ref.lost()

    def _returned(self, ref: Ref, parent: cst.CSTNode) -> Iterator[Ref]:
        function = parent if isinstance(parent, cst.Lambda) else self.tree.frame(parent)
        if not isinstance(function, Function):
            return
        path = ref.path
        if isinstance(parent, cst.Return) and self.tree.yields(function):
            yield ref.lost()
        if isinstance(parent, cst.Yield):
            is_context = any(
                map(spelling("context-manager").match, nodes.decorator_names(function))
            )
            path = path if is_context else (Slot(None), *path)
        if frame := ref.frame_of(function):
            sites = [frame.site]
        elif isinstance(function, cst.FunctionDef) and nodes.is_property(function):
            owner = self.tree.class_of(function)
            read = ref.within(None, function)
            yield from self.attribute(read, owner, function.name.value, path) if owner else ()
            return
        else:
            usage = self.flow.lesser.usage(function, ref.stack)
            sites = usage.calls
            if not usage.complete or usage.escapes:
                yield ref.lost(Mode.PLAIN if usage.complete else Mode.CUT)
        for site in sites:
            returned = ref.within(site.stack, site.node, path).adding(site.doubt)
            if site.is_direct or isinstance(site.node, cst.Decorator):
                yield returned
            elif isinstance(site.node, cst.Call) and (library := self.flow.library_call(site.node)):
                yield from library.result_of_callback(returned)
            elif isinstance(site.node, cst.Call):
                yield returned


def _inside(stored: Path, read: Path) -> Path | None:
    """Where the value is in the part that `read` picks, if it is in it."""
    if len(read) <= len(stored) and all(map(picks, read, stored)):
        return stored[len(read) :]
    return None
