"""Families of classes, and where a class binds its attributes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import libcst as cst

from execlint.flow.readers import Role
from execlint.flow.values import Alias, External, ProjectClass, Value
from execlint.syntax import nodes
from execlint.syntax.module import Prefilter
from execlint.syntax.prefilters import is_annotated, is_stored_attribute
from execlint.syntax.reaching import Binding
from execlint.syntax.tree import Function

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

MAX_SUBCLASSES = 60


class Classes:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.scopes, self.tree, self.store = flow, flow.scopes, flow.tree, flow.store

    def bases(self, definition: cst.ClassDef) -> list[cst.ClassDef]:
        return [one.node for one in self._bases(definition) if isinstance(one, ProjectClass)]

    def _bases(self, definition: cst.ClassDef) -> Iterator[Value]:
        for base in definition.bases:
            yield from self.flow.types(base.value)

    def lineage(self, definition: cst.ClassDef) -> list[cst.ClassDef]:
        """The class and its bases in the project, in the order in which Python looks."""
        return self.store.query(self.flow.near.classes._lineage, (definition,), [definition])

    def _lineage(self, definition: cst.ClassDef) -> list[cst.ClassDef]:
        bases = self.bases(definition)
        above = [one for base in bases for one in self.lineage(base) if one is not definition]
        return [definition, *reversed(dict.fromkeys(reversed(above)))]

    def outside_bases(self, definition: cst.ClassDef) -> list[External | Alias]:
        """Its library bases, and the names that the project's own were imported by."""
        return self.store.query(self.flow.near.classes._outside_bases, (definition,), [])

    def _outside_bases(self, definition: cst.ClassDef) -> list[External | Alias]:
        bases = (base for one in self.lineage(definition) for base in self._bases(one))
        return [base for base in bases if isinstance(base, (External, Alias))]

    def subclasses(self, definition: cst.ClassDef) -> list[cst.ClassDef]:
        """Direct or not. A list longer than `MAX_SUBCLASSES` has been cut short."""
        return self.store.query(self._subclasses, (definition,), [])

    def _subclasses(self, definition: cst.ClassDef) -> list[cst.ClassDef]:
        found = [definition]
        for base in found:
            if len(found) > MAX_SUBCLASSES + 1 or not self.flow.looks_for_users:
                break
            found += [one for one in self._children(base) if one not in found]
        return found[1:]

    def _children(self, base: cst.ClassDef) -> Iterator[cst.ClassDef]:
        binding = self.scopes.binding(base.name)
        for read in self.flow.readers.of(binding, Role.BASE).nodes if binding else ():
            child = self.tree.enclosing(read, cst.ClassDef)
            if child and base in self.lineage(child):
                yield child

    def family(self, definition: cst.ClassDef) -> dict[cst.ClassDef, None]:
        """The classes that an instance of this one, or of a subclass, also belongs to."""
        return self.store.query(self._family, (definition,), {})

    def _family(self, definition: cst.ClassDef) -> dict[cst.ClassDef, None]:
        kinds = (definition, *self.subclasses(definition))
        return {one: None for kind in kinds for one in self.lineage(kind)}

    def receiver_class(self, parameter: cst.Param) -> cst.ClassDef | None:
        """The class, if this is a method's `self` or `cls`."""
        return self.store.query(self.flow.near.classes._receiver_class, (parameter,), None)

    def _receiver_class(self, parameter: cst.Param) -> cst.ClassDef | None:
        function = self.tree.parent(self.tree.parent(parameter))
        if not isinstance(function, cst.FunctionDef) or parameter.star:
            return None
        is_first = nodes.parameters(function)[0] is parameter
        is_method = is_first and "staticmethod" not in nodes.decorator_names(function)
        return self.tree.class_of(function) if is_method else None

    def self_class(self, node: cst.CSTNode | None) -> cst.ClassDef | None:
        """The class, if this is a use of `self` or `cls`."""
        for binding in self.scopes.seen_by(node):
            if isinstance(binding.owner, cst.Param):
                return self.receiver_class(binding.owner)
        return None

    def attribute(self, lineage: list[cst.ClassDef], name: str) -> list[Binding]:
        """The nearest binding in a class body, and the assignments to `self.name`."""
        bodies = (self.scopes.final(one, name).bindings for one in lineage)
        in_body = next(filter(None, bodies), ())
        if any(nodes.is_property(one.owner) for one in in_body):
            return list(self.scopes.bindings(self.scopes.scope(in_body[0].target), name))
        return [*in_body, *(store for one in lineage for store in self.stores(one, name))]

    def stores(self, definition: cst.ClassDef, name: str) -> list[Binding]:
        return self.store.query(self.flow.near.classes._stores, (definition, name), [])

    def _stores(self, definition: cst.ClassDef, name: str) -> list[Binding]:
        targets = self.on_self(definition, name, is_stored_attribute)
        return [binding for target in targets if (binding := self.scopes.binding(target))]

    def on_self(
        self, definition: cst.ClassDef, name: str, prefilter: Prefilter | None = None
    ) -> list[cst.Attribute]:
        """Every `self.name` in a class."""
        references = map(self.tree.reference, self.tree.names(name, definition, prefilter))
        return [
            one
            for one in references
            if isinstance(one, cst.Attribute) and self.self_class(one.value) is definition
        ]

    def method(self, definition: cst.ClassDef, name: str) -> Function | None:
        """The nearest `def` of a name."""
        return self.store.query(self.flow.near.classes._method, (definition, name), None)

    def _method(self, definition: cst.ClassDef, name: str) -> Function | None:
        bodies = (self.scopes.final(one, name).bindings for one in self.lineage(definition))
        owners = (binding.owner for bindings in bodies for binding in reversed(bindings))
        return next((one for one in owners if isinstance(one, cst.FunctionDef)), None)

    def declared(self, definition: cst.ClassDef, name: str) -> list[cst.AnnAssign]:
        """The annotations of a field, as in a dataclass."""
        found = []
        for one in self.lineage(definition):
            for target in self.tree.names(name, one, is_annotated):
                line = self.tree.parent(target)
                is_field = isinstance(line, cst.AnnAssign) and line.target is target
                if is_field and self.scopes.scope(line) is one:
                    found.append(cst.ensure_type(line, cst.AnnAssign))
        return found

    def is_record(self, definition: cst.ClassDef) -> bool:
        """Whether a decorator or a library's base class makes fields of its arguments."""
        lineage = self.lineage(definition)
        if constructor := self.method(definition, "__init__"):
            takes_any = isinstance(constructor.params.star_kwarg, cst.Param)
            return takes_any and External in map(type, self.outside_bases(definition))
        return any(one.decorators for one in lineage) or bool(self.outside_bases(definition))

    def fields(self, definition: cst.ClassDef) -> list[str]:
        """The names of a record's fields, in the order in which its constructor takes them."""
        return self.store.query(self.flow.near.classes._fields, (definition,), [])

    def _fields(self, definition: cst.ClassDef) -> list[str]:
        found: dict[str, None] = {}
        for one in reversed(self.lineage(definition)):
            lines = nodes.statements(one.body, nodes.lines_without_definitions)
            targets = (line.target for line in lines if isinstance(line, cst.AnnAssign))
            found |= dict.fromkeys(map(nodes.last_name, targets))
        return list(found)
