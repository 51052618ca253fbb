"""The backward edges into the attributes of the project's classes and their instances."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import libcst as cst

from execlint.flow.calls import CallSite
from execlint.flow.classes import MAX_SUBCLASSES
from execlint.flow.ref import Construction, Mode, Ref
from execlint.flow.selectors import (
    ALL,
    EACH,
    REPLACED,
    WRITTEN,
    Field,
    Item,
    Result,
    Selector,
    is_named,
)
from execlint.flow.values import Alias, External, Instance
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

_BY_ITEM = ("__getitem__", "get")
_BY_LOOP = {"__iter__": (EACH,), "__aiter__": (EACH,), "__next__": (), "__anext__": ()}


class Members:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree, self.scopes, self.classes = flow, flow.tree, flow.scopes, flow.classes

    def attribute(self, ref: Ref, holder: cst.BaseExpression, name: str) -> list[Ref]:
        """The edges of `holder.name`."""
        if name == "__dict__" and ref.path and isinstance(first := ref.path[0], Item):
            return [ref.to(holder, (Field(first.key or "*"), *ref.path[1:]))]
        if name == "*" and Result not in map(type, ref.path[:1]):
            return [ref.to(holder, (ALL,), Mode.OPAQUE), ref.lost()]
        path = (Field(name), *ref.path)
        is_super = isinstance(holder, cst.Call) and self.flow.builtin_name(holder.func) == "super"
        if is_super and (owner := self.tree.enclosing(holder, cst.ClassDef)):
            instance = ref.stack.instance if ref.stack else None
            lineage = self.classes.lineage(instance.definition if instance else owner)
            above = lineage[lineage.index(owner) + 1 :] if owner in lineage else []
            inner = ref.to(holder, path)
            return list(self._named(inner, above, name, instance)) or [inner.lost()]
        if name == "__call__" and ref.path:
            return [ref.to(holder)]
        return self._promised(ref.to(holder, path), name)

    def _promised(self, ref: Ref, name: str) -> list[Ref]:
        """A method of an object of a stated class is found without asking where that was made."""
        if Result not in map(type, ref.path[1:2]) or self.classes.self_class(ref.node):
            return [ref]
        types = [one for one in self.flow.types(ref.node) if not isinstance(one, Alias)]
        classes = [one.node for one in types if isinstance(one, Instance) and not one.is_exact]
        stated = [ref.within(None, one) for one in classes if self.classes.method(one, name)]
        return stated if types and len(stated) == len(types) else [*stated, ref]

    def of_class(self, ref: Ref, definition: cst.ClassDef) -> list[Ref] | None:
        """A part of the class itself, or of the instance that a call of it makes."""
        first = ref.path[0] if ref.path else None
        if isinstance(first, Result):
            instance = Construction(definition, first.site._replace(bound=True))
            return self.of_instance(ref.to(definition, ref.path[1:]), definition, instance)
        if not isinstance(first, Field):
            return [ref.to(definition, (Field("*"), *ref.path[1:])).lost()] if first else None
        found = self._named(ref, self.classes.lineage(definition), first.name, on_class=True)
        return [*(list(found) or [ref.lost()]), *self._later(ref, definition)]

    def of_instance(
        self, ref: Ref, definition: cst.ClassDef, instance: Construction | None = None
    ) -> list[Ref] | None:
        """A part of one instance; or without it, of any instance of the class or a subclass."""
        unseen = (
            ref.within(instance.site.stack, instance.site.node).lost() if instance else ref.lost()
        )
        if not ref.path:
            return [unseen] if instance else None
        kinds = [definition, *([] if instance else self.classes.subclasses(definition))]
        first = ref.path[0]
        found: list[Ref] = []
        for kind in kinds:
            if isinstance(first, Field):
                found += self._field(ref, kind, first.name, instance)
            else:
                found += self._by_protocol(ref, kind, first, instance)
        if len(kinds) > MAX_SUBCLASSES + 1:
            found.append(ref.lost(Mode.CUT))
        later = self._later(ref, definition) if isinstance(first, Field) else []
        return [*(found or [unseen]), *later]

    def _later(self, ref: Ref, definition: cst.ClassDef) -> list[Ref]:
        """What code outside the class stores. A method is seldom replaced, so that waits."""
        if not self.flow.looks_for_users:
            return []
        is_called = Result in map(type, ref.path[1:2])
        markers = [REPLACED] if is_called else [WRITTEN, REPLACED]
        return [ref.within(None, definition, (marker, *ref.path)) for marker in markers]

    def _by_protocol(
        self, ref: Ref, kind: cst.ClassDef, first: Selector, instance: Construction | None
    ) -> Iterator[Ref]:
        """Calls, subscripts and loops, which a class answers with its special methods."""
        rest, site = ref.path[1:], Result(CallSite(ref.node))
        ways: dict[str, tuple[Selector, ...]] = {"__call__": (first,)}
        if first is EACH:
            ways = {name: (site, *more) for name, more in _BY_LOOP.items()}
        elif not isinstance(first, Result):
            ways = dict.fromkeys(_BY_ITEM, (site,))
        for name, path in ways.items():
            if self.classes.method(kind, name):
                inner = ref.to(ref.node, (Field(name), *path, *rest))
                yield from self._named(inner, self.classes.lineage(kind), name, instance)
        if self.classes.is_record(kind) and not isinstance(first, Result):
            fields = self.classes.fields(kind)
            key = first.key if isinstance(first, Item) else None
            chosen = fields[key : key + 1] if isinstance(key, int) else [key] if key else fields
            for name in chosen if first is not ALL or not rest else ():
                yield from self._field(ref.to(ref.node, (Field(name), *rest)), kind, name, instance)
            if not fields and instance:
                yield ref.within(instance.site.stack, instance.site.node).lost()

    def _field(
        self, ref: Ref, kind: cst.ClassDef, name: str, instance: Construction | None
    ) -> Iterator[Ref]:
        lineage = self.classes.lineage(kind)
        found = list(self._named(ref, lineage, name, instance))
        yield from found
        is_method = self.classes.method(kind, name) is not None
        if not is_method and not name.endswith("*") and self.classes.is_record(kind):
            yield from self._given_to_record(ref, kind, name, instance, bool(found))
        if not self.flow.looks_for_users:
            declared = self.classes.declared(kind, name)
            yield from (ref.to(one.annotation, ref.path[1:]) for one in declared)
        if self.flow.looks_for_users and self.classes.method(kind, "__getattribute__"):
            yield ref.lost()
        if (
            not found
            and self.flow.looks_for_users
            and (hook := self.classes.method(kind, "__getattr__"))
        ):
            inner = ref.to(ref.node, (Result(CallSite(ref.node, bound=True)), *ref.path[1:]))
            yield from self.flow.sources.enter(inner, hook, inner.path[0].site, instance)  # type: ignore[union-attr]
            yield ref.lost()

    def _given_to_record(
        self, ref: Ref, kind: cst.ClassDef, name: str, instance: Construction | None, is_bound: bool
    ) -> Iterator[Ref]:
        fields = self.classes.fields(kind)
        is_library = External in map(type, self.classes.outside_bases(kind))
        if name not in fields and not (is_library and is_bound):
            return
        position = fields.index(name) if name in fields else None
        for site in [instance.site] if instance else self.flow.callers(kind):
            yield from (ref.given(site, one, ref.path[1:]) for one in site.argument(position, name))
        if not instance and name in fields:
            yield ref.lost()

    def _named(
        self,
        ref: Ref,
        lineage: list[cst.ClassDef],
        name: str,
        instance: Construction | None = None,
        on_class: bool = False,
    ) -> Iterator[Ref]:
        """What is bound to the attribute that `ref.path` starts with."""
        names = [name]
        if name.endswith("*"):
            words = (word for one in lineage for word in self.tree.defined_words(one))
            names = [one for one in dict.fromkeys(words) if is_named(name, one) and one[:2] != "__"]
            names *= Result in map(type, ref.path[1:2])
            yield ref.lost()
        for binding in (one for word in names for one in self.classes.attribute(lineage, word)):
            if isinstance(binding.owner, cst.FunctionDef):
                yield from self._method(ref, binding.owner, instance, on_class)
            else:
                yield from self._stored(ref, binding, instance)

    def _stored(self, ref: Ref, binding: Binding, instance: Construction | None) -> list[Ref]:
        function, frame = self.tree.frame(binding.target), None
        if instance and isinstance(function, cst.FunctionDef) and function.name.value == "__init__":
            constructor = self.classes.method(instance.definition, "__init__") or function
            frame = self.flow.frame(constructor, instance.site, None, instance)
        inner = ref.within(frame, binding.target, ref.path[1:])
        found = self.flow.sources.from_bindings(inner, [binding])
        if isinstance(binding.owner, cst.AnnAssign) and not self.flow.looks_for_users:
            found.append(inner.to(binding.owner.annotation))
        return found

    def _method(
        self, ref: Ref, method: cst.FunctionDef, instance: Construction | None, on_class: bool
    ) -> list[Ref]:
        path, decorators = ref.path[1:], nodes.decorator_names(method)
        if {"setter", "deleter"} & {*decorators}:
            return []
        if nodes.is_property(method):
            path = (Result(CallSite(ref.node)), *path)
        is_bound = "classmethod" in decorators or not (on_class or "staticmethod" in decorators)
        if path and isinstance(path[0], Result):
            path = (Result(path[0].site._replace(bound=is_bound)), *path[1:])
            return self.flow.sources.defined(ref.within(None, ref.node, path), method, instance)
        return [ref.within(None, method, path).adding(Mode.BOUND if is_bound else Mode.PLAIN)]
