"""What is put into a value after it is made: through any alias, or by an attribute's name."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import libcst as cst

from execlint.catalog.moves import move_model, spelling
from execlint.flow.callers import calls_of
from execlint.flow.library import LibraryCall
from execlint.flow.readers import SETTERS, Role
from execlint.flow.receivers import Owner
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import (
    ALL,
    EACH,
    REPLACED,
    WRITTEN,
    Field,
    Item,
    Path,
    Result,
    Selector,
    Slot,
    picks,
    unplaced,
)
from execlint.flow.values import UNKNOWN, Instance
from execlint.syntax import nodes
from execlint.syntax.prefilters import is_stored
from execlint.syntax.reaching import Binding
from execlint.syntax.tree import find

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

_GOES_ON = (cst.Attribute, cst.Subscript, cst.Assign, cst.Call)
_RUN_OTHER_CODE = (cst.Call, cst.Await, cst.Yield, cst.Import, cst.ImportFrom)
_HARMLESS = ("print", "len")
_MAX_STATEMENTS_BETWEEN = 12


class Writes:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree, self.scopes, self.store = flow, flow.tree, flow.scopes, flow.store

    def later(self, ref: Ref) -> Iterator[Ref]:
        """The edges of a path that starts with `WRITTEN` or `REPLACED`."""
        inner, is_proof = ref.to(ref.node, ref.path[1:]), ref.path[0] is REPLACED
        if isinstance(ref.node, (cst.ClassDef, cst.Module)):
            return self._by_name(inner, ref.node, is_proof)
        is_list = spelling("makes-list").match(nodes.called_name(ref.node))
        return self.into(inner, is_open=not is_list and not self.flow.is_allocation(inner))

    def pending(self, ref: Ref) -> list[Ref]:
        """Stands for the writes to a container, so that a search can leave them out."""
        is_fixed = isinstance(ref.node, (cst.Tuple, cst.GeneratorExp))
        is_wanted = self.flow.looks_for_users and not is_fixed
        return [ref.to(ref.node, (WRITTEN, *ref.path))] * is_wanted

    def rebound(self, ref: Ref, binding: Binding) -> list[Ref]:
        """What other modules assign to a global. A definition is seldom replaced, so that waits."""
        if not self.flow.looks_for_users or not isinstance(binding.target, cst.Name):
            return []
        home = self.scopes.home(binding)
        if not isinstance(home, cst.Module) or self._is_read_at_once(binding, ref.node):
            return []
        is_imported = isinstance(binding.owner, cst.ImportAlias)
        if is_imported and self.flow.imports.definitions([binding]) == [binding]:
            return []
        is_definition = isinstance(binding.owner, (cst.FunctionDef, cst.ClassDef, cst.ImportAlias))
        path = (REPLACED if is_definition else WRITTEN, Field(binding.target.value), *ref.path)
        return [
            ref.within(None, home, path),
            *[ref.within(None, home, (REPLACED, *path[1:]))] * (not is_definition),
        ]

    def _is_read_at_once(self, binding: Binding, read: cst.CSTNode) -> bool:
        """As in a script, where no other module can run between an assignment and its use."""
        is_plain = type(read) is cst.Name and read.value == nodes.last_name(binding.target)
        if not is_plain or type(binding.owner) is not cst.AssignTarget:
            return False
        is_script = type(self.scopes.scope(read)) is cst.Module
        return is_script and self._is_undisturbed(self.tree.statement(binding.target), read)

    def _by_name(self, ref: Ref, owner: Owner, is_proof: bool) -> Iterator[Ref]:
        name, rest, readers = str(getattr(ref.path[0], "key", "*")), ref.path[1:], self.flow.readers
        if name.endswith("*"):
            return
        stores = readers.attribute(owner, name, Role.STORE, is_proof)
        for target, mode in stores.found.items():
            if (binding := self.scopes.binding(target)) and (is_proof or Mode.DOUBT not in mode):
                yield from self.flow.sources.from_store(ref.adding(mode), binding, rest)
        if is_proof and not stores.complete:
            yield ref.lost(Mode.CUT)
        if is_proof and isinstance(owner, cst.ClassDef) and Result not in map(type, rest[:1]):
            yield from self._through_instances(ref, owner, name)
        for word in SETTERS:
            for access, mode in readers.by_computed_name(owner, name, word, is_proof).found.items():
                if is_proof or not mode:
                    yield from self._by_reflection(ref.adding(mode), access, name)
        if isinstance(owner, cst.Module) and self.tree.module(owner).mentions("globals"):
            for call in filter(None, map(self.tree.call_of, self.tree.names("globals", owner))):
                yield from self._by_reflection(ref, call, name)

    def _by_reflection(self, ref: Ref, access: cst.BaseExpression, name: str) -> Iterable[Ref]:
        """A `setattr`, or the dictionary that holds the attributes."""
        if isinstance(access, cst.Call) and len(access.args) > 1:
            return [ref.to(access.args[-1].value, ref.path[1:])]
        inner = ref.to(access, (Item(name), *ref.path[1:]))
        if binding := self.scopes.binding(access):
            return self.flow.sources.from_bindings(inner, [binding])
        return self.into(inner.reading(None), sees_all=False)

    def _through_instances(self, ref: Ref, definition: cst.ClassDef, name: str) -> Iterator[Ref]:
        """Where an instance gets to code that could set an attribute without spelling its name."""
        flow = self.flow.lesser
        for site in flow.callers(definition):
            aliases = flow.onward(site.node)
            for alias in (one for one in aliases.steps if not one.path and not one.mode):
                access = flow.readers.reflection_on(alias.node)
                if access and flow.readers.may_name(access, name):
                    yield from self._by_reflection(ref.within(alias.stack, ref.node), access, name)
            for end in (one for one in aliases.ends if not one.path and not one.mode):
                call = self.tree.call_given(end.node)
                if call and not flow.only_reads(call) and not flow.readers.reflection_on(end.node):
                    yield ref.to(end.node).lost()

    def into(self, ref: Ref, is_open: bool = False, sees_all: bool = True) -> Iterator[Ref]:
        """What is put at `ref.path` in the object that `ref.node` makes.

        `is_open`: it is a library's object, and any of its methods may keep what it is given.
        """
        aliases = self.flow.onward(ref.node, stack=ref.stack)
        for alias in self.store.query(self._handled, (ref.node, ref.stack), []):
            if not self._comes_later(alias.node, ref):
                inner = ref.within(alias.stack, alias.node).adding(alias.mode.only(~Mode.BOUND))
                yield from self._written(inner, ref, is_open)
        escapes = [one for one in aliases.ends if self._may_be_changed(one, ref)]
        if sees_all and not is_open and (escapes or not aliases.complete):
            last = escapes[0] if escapes else ref
            yield ref.within(last.stack, last.node).lost(last.mode.only(Mode.CUT | Mode.DOUBT))

    def _may_be_changed(self, escape: Ref, made: Ref) -> bool:
        call = self.tree.call_given(escape.node)
        is_read = call and Mode.LOST not in escape.mode and self.flow.only_reads(call)
        return not is_read and not self._comes_later(escape.node, made)

    def _handled(self, node: cst.CSTNode, stack: object) -> list[Ref]:
        """The aliases of an object through which something could be put into it."""
        kinds = (cst.Attribute, cst.Subscript, cst.Arg, cst.AugAssign)
        steps = self.flow.onward(node, stack=stack).steps  # type: ignore[arg-type]
        whole = (one for one in steps if not one.path and Mode.LOST not in one.mode)
        found = (one for one in whole if isinstance(self.tree.parent(one.node), kinds))
        return [
            one
            for one in found
            if not self._only_looks(one.node) and not self.flow.is_dead(one.node)
        ]

    def _only_looks(self, alias: cst.CSTNode) -> bool:
        """As in `print(row["a"])`: a part is read, and nothing is done to that."""
        part = self.tree.parent(alias)
        if not isinstance(part, (cst.Attribute, cst.Subscript)) or self.scopes.binding(part):
            return False
        is_method = isinstance(part, cst.Attribute) and move_model([f"{UNKNOWN}.{part.attr.value}"])
        return not is_method and not isinstance(self.tree.parent(part), _GOES_ON)

    def _comes_later(self, change: cst.CSTNode, ref: Ref) -> bool:
        """In the one run of a function that both makes the object and reads it."""
        read, frame = ref.read_at, self.tree.frame(ref.node)
        if read is None or read is ref.node or self.tree.frame(read) is not frame:
            return False
        return not self.flow.control.precedes(change, read)

    def _written(self, alias: Ref, made: Ref, is_open: bool) -> Iterator[Ref]:
        node, parent = alias.node, self.tree.parent(alias.node)
        if isinstance(parent, cst.AugAssign):
            yield from [alias.to(parent.value, unplaced(alias.path))] * (parent.target is node)
        elif isinstance(parent, cst.Arg):
            call = self.tree.call_given(node)
            library = self.flow.library_call(call) if call else None
            yield from self._by_library(alias, made, library) if library else ()
        elif getattr(parent, "value", None) is not node:
            return
        elif isinstance(parent, cst.Attribute) and not self.scopes.binding(parent):
            yield from self._by_method(alias, made, parent, is_open)
        elif isinstance(parent, (cst.Attribute, cst.Subscript)):
            yield from self._by_assignment(alias, made, parent, is_open)

    def _by_library(self, alias: Ref, made: Ref, library: LibraryCall) -> Iterator[Ref]:
        yield from library.sources(alias, alias.node)
        yield from library.shifted(made)

    def _by_method(
        self, alias: Ref, made: Ref, member: cst.Attribute, is_open: bool
    ) -> Iterator[Ref]:
        name, call = member.attr.value, self.tree.call_of(member)
        model = move_model([f"{UNKNOWN}.{name}"])
        if model and call:
            yield from self._by_library(alias, made, LibraryCall(self.flow, call, model, member))
        elif model and any("self" in to.places for _, to in model.flows):
            # As in `add = lines.append`.
            usage = calls_of(self.flow, [Ref(member, stack=alias.stack)])
            for site in (one for one in usage.calls if isinstance(one.node, cst.Call)):
                library = LibraryCall(
                    self.flow, cst.ensure_type(site.node, cst.Call), model, member
                )
                yield from library.sources(alias.within(site.stack, alias.node), alias.node)
            if usage.escapes or not all(one.is_direct for one in usage.calls):
                yield alias.lost()
        elif call and is_open and Mode.OPAQUE in made.mode and spelling("setter").match(name):
            key = self.flow.key(nodes.argument(call, 0)) if len(call.args) > 1 else None
            is_other = isinstance(alias.path[0], Item) and not picks(alias.path[0], Item(key))
            yield from (alias.to(arg.value, (), Mode.OPAQUE) for arg in call.args if not is_other)
        if is_open or not isinstance(made.node, (nodes.Display, cst.Dict)):
            part = call if call and model else member
            yield from self._inner(alias, part, Field(name) if part is member else Item(None))

    def _by_assignment(
        self, alias: Ref, made: Ref, part: cst.Attribute | cst.Subscript, is_open: bool
    ) -> Iterator[Ref]:
        first, binding = alias.path[0], self.scopes.binding(part)
        index = nodes.index(part) if isinstance(part, cst.Subscript) else None
        place: Selector = (
            Field(part.attr.value)
            if isinstance(part, cst.Attribute)
            else Item(self.flow.key(index))
        )
        if binding is None:
            yield from (
                self._inner(alias, part, place)
                if not isinstance(made.node, (nodes.Display, cst.Dict))
                else ()
            )
            return
        if isinstance(part, cst.Attribute) and spelling("setting").search(part.attr.value):
            return
        is_sequence = isinstance(part, cst.Subscript) and self._may_be_sequence(made.node, place)
        if isinstance(binding.owner, cst.Del):
            yield from [made.to(made.node, unplaced(made.path))] * is_sequence
        elif isinstance(part, cst.Subscript) and index is None:
            yield from self.flow.sources.from_bindings(
                alias.to(part, unplaced(alias.path)), [binding]
            )
            yield made.to(made.node, unplaced(made.path))
        elif picks(first, place) or (is_sequence and picks(first, Slot(None)) and first is EACH):
            yield from self.flow.sources.from_store(alias, binding, alias.path[1:])
        if index and first in (EACH, ALL) and not isinstance(made.node, (cst.List, cst.ListComp)):
            yield alias.to(index, alias.path[1:])

    def _may_be_sequence(self, made: cst.CSTNode, place: Selector) -> bool:
        is_mapping = (
            isinstance(made, (cst.Dict, cst.DictComp)) or "dict" in nodes.called_name(made).lower()
        )
        return not is_mapping and not isinstance(getattr(place, "key", None), str)

    def _inner(self, alias: Ref, part: cst.CSTNode, place: Selector) -> Iterator[Ref]:
        """A part that the project does not make itself, and that may be filled in its turn."""
        first = alias.path[0]
        rest: Path = alias.path[1:] or (ALL,)
        is_changed = isinstance(self.tree.parent(part), (cst.Attribute, cst.Subscript, cst.Assign))
        if is_changed and picks(first, place):
            yield alias.to(part, (WRITTEN, *rest)).reading(None)

    def overwriting(self, read: cst.Attribute | cst.Subscript) -> list[Binding] | None:
        """The store that a read is sure to see, since it is made just before."""
        if self.scopes.binding(read) or not (root := nodes.root_name(read)):
            return None
        frame = self.tree.frame(read)
        stores = self.store.query(self._stores, (frame, root.value), {}).get(
            self.tree.compact(read), []
        )
        position = bisect_left(
            stores, self.tree.start(read), key=lambda one: self.tree.start(one.target)
        )
        if not position:
            return None
        store = stores[position - 1]
        if isinstance(store.owner, cst.AugAssign) or not self._is_undisturbed(
            self.tree.statement(store.target), read
        ):
            return None
        if any(
            type(one) is Instance and self._intercepts(one.node, read)
            for one in self.flow.types(read.value)
        ):
            return None
        first = nodes.root_name(store.target)
        if first is None or self.scopes.reaching(first) != self.scopes.reaching(root):
            return None
        if isinstance(store.owner, cst.Del):
            # In a list the next item takes its place, and on an object the class's attribute.
            key = self.flow.key(nodes.index(read)) if isinstance(read, cst.Subscript) else None
            return [] if isinstance(key, str) else None
        return [store]

    def _intercepts(self, definition: cst.ClassDef, read: cst.CSTNode) -> bool:
        names = (nodes.last_name(read) or "__setitem__", "__setattr__")
        return any(self.flow.classes.method(definition, one) for one in names)

    def _stores(self, frame: cst.CSTNode, root: str) -> dict[str, list[Binding]]:
        """A function's stores into a variable under literal keys, by how they are spelt."""
        found = defaultdict(list)
        for name in self.tree.names(root, frame, is_stored):
            target: cst.CSTNode = name
            while nodes.root_name(self.tree.parent(target)) is name:
                target = self.tree.parent(target)
            binding = self.scopes.binding(target) if target is not name else None  # type: ignore[arg-type]
            if binding and self.tree.frame(name) is frame:
                found[self.tree.compact(target)].append(binding)
        return found

    def _is_undisturbed(self, statement: cst.CSTNode, read: cst.CSTNode) -> bool:
        """Whether a statement is sure to run before a read, with no change to that in between."""
        if not self.flow.control.dominates(statement, read):
            return False
        between = self.flow.control.between(statement, read, _MAX_STATEMENTS_BETWEEN)
        return between is not None and not any(self._may_change(one, read) for one in between)

    def _may_change(self, statement: cst.CSTNode, read: cst.CSTNode) -> bool:
        tree = self.tree
        call = None if isinstance(tree.enclosure(read), cst.BaseComp) else tree.call_given(read)
        for node in find(statement, cst.Attribute, cst.Subscript, *_RUN_OTHER_CODE):
            is_later = call and tree.contains(call, node) and tree.start(node) > tree.start(read)
            if is_later or tree.contains(node, read) or tree.contains(read, node):
                continue
            if isinstance(node, (cst.Attribute, cst.Subscript)):
                is_alike = type(node) is type(read) and nodes.last_name(node) == nodes.last_name(
                    read
                )
                if (is_alike or type(read) is cst.Name) and self.scopes.binding(node):
                    return True
            elif type(node) is not cst.Call or self.flow.builtin_name(node.func) not in _HARMLESS:
                return True
        return False
