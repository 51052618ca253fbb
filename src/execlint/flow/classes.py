"""Base classes, and where a class's attributes are bound."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

import libcst as cst

from execlint.flow.values import Alias, External, ProjectClass, Value
from execlint.syntax import nodes
from execlint.syntax.module import Worth
from execlint.syntax.outline import Piece
from execlint.syntax.scopes import Binding, Scopes
from execlint.syntax.words import neighbours


class Classes:
    def __init__(self, scopes: Scopes, resolve: Callable[[cst.CSTNode], tuple[Value, ...]]):
        self.scopes, self.tree, self._resolve = scopes, scopes.tree, resolve
        self._stores: dict[tuple[cst.ClassDef, str], list[Binding]] = {}
        self._receiver_class = cache(self.receiver_class)

    def _bases(self, definition: cst.ClassDef) -> Iterator[Value]:
        for base in definition.bases:
            generic = isinstance(base.value, cst.Subscript)
            yield from self._resolve(base.value.value if generic else base.value)  # type: ignore[attr-defined]

    def lineage(self, definition: cst.ClassDef) -> list[cst.ClassDef]:
        """The class and its bases in the project, nearest first."""
        found = [definition]
        for one in found:
            bases = (base.node for base in self._bases(one) if isinstance(base, ProjectClass))
            found += [base for base in dict.fromkeys(bases) if base not in found]
        return found

    def outside_bases(self, definition: cst.ClassDef) -> list[External | Alias]:
        """Its library bases, and the names that the project's own were imported by."""
        bases = (base for one in self.lineage(definition) for base in self._bases(one))
        return [base for base in bases if isinstance(base, External | Alias)]

    def receiver_class(self, parameter: cst.Param) -> cst.ClassDef | None:
        """The class, if this is a method's `self` or `cls`."""
        function = self.tree.parent(self.tree.parent(parameter))
        if not isinstance(function, cst.FunctionDef) or parameter.star:
            return None
        is_first = nodes.parameters(function)[0] is parameter
        is_method = is_first and "staticmethod" not in nodes.decorator_names(function)
        return self.tree.class_of(function) if is_method else None

    def self_class(self, node: cst.CSTNode | None) -> cst.ClassDef | None:
        """The class, if this is a use of `self` or `cls`."""
        for binding in self.scopes.reaching(node).bindings if isinstance(node, cst.Name) else ():
            if isinstance(binding.owner, cst.Param):
                return self._receiver_class(binding.owner)
        return None

    def attribute(self, definition: cst.ClassDef, name: str) -> list[Binding]:
        """The nearest binding in a class body, and the assignments to `self.name`."""
        found: list[Binding] = []
        in_body: tuple[Binding, ...] = ()
        for one in self.lineage(definition):
            in_body = in_body or self.scopes.final(one, name).bindings
            if any(isinstance(binding.owner, cst.FunctionDef) for binding in in_body):
                break
            found += self.stores(one, name)
        return [*in_body, *found]

    def stores(self, definition: cst.ClassDef, name: str) -> list[Binding]:
        code = self.tree.module(definition).code

        def worth(_: Piece, offset: int) -> bool:
            before, after = neighbours(code, offset, offset + len(name))
            return before == "." and after not in (".", "(", "[", "\n")

        if (definition, name) not in self._stores:
            self._stores[definition, name] = [
                binding
                for target in self.on_self(definition, name, worth)
                if (binding := self.scopes.binding(target))
            ]
        return self._stores[definition, name]

    def on_self(
        self, definition: cst.ClassDef, name: str, worth: Worth | None = None
    ) -> list[cst.Attribute]:
        """Every `self.name` in a class."""
        references = map(self.tree.reference, self.tree.names(name, definition, worth))
        return [
            one
            for one in references
            if isinstance(one, cst.Attribute) and self.self_class(one.value) is definition
        ]

    def declared(self, definition: cst.ClassDef, name: str) -> list[cst.AnnAssign]:
        """The annotations of a field, as in a dataclass."""
        found = []
        for one in self.lineage(definition):
            for target in self.tree.names(name, one, lambda piece, _: piece.keyword != "def"):
                line = self.tree.parent(target)
                is_field = isinstance(line, cst.AnnAssign) and line.target is target
                if is_field and self.scopes.scope(line) is one:
                    found.append(cst.ensure_type(line, cst.AnnAssign))
        return found

    def field_position(self, declared: cst.AnnAssign) -> int | None:
        """Its place among the arguments of a generated constructor, if no base adds fields."""
        definition = self.tree.class_of(declared)
        if definition is None or len(self.lineage(definition)) > 1:
            return None
        code = self.tree.module(declared).code
        start = self.tree.start(declared)
        indent = code[code.rfind("\n", 0, start) + 1 : start]
        earlier = re.compile(rf"\n{re.escape(indent)}\w+ *:")
        return len(earlier.findall(code, self.tree.start(definition), start))
