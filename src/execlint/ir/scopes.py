"""Functions, classes and modules. Each lowers its code when that is first asked for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import libcst as cst

from execlint.ir.bodies import Body, Instruction, Scope
from execlint.ir.hints import Hint, hint_of
from execlint.ir.instructions import Argument, Call, Exit, Parameter, Store
from execlint.syntax.module import Module
from execlint.syntax.parts import Kind, Part, class_parts, module_parts
from execlint.syntax.words import as_python_reads, word_set


class Lowering(Protocol):
    """Turns syntax into bodies. It makes scopes in its turn, and so is handed to them."""

    def function(self, function: Function) -> Body: ...

    def declaration(self, scope: Namespace, part: Part) -> Body: ...

    def script(self, scope: Namespace) -> Body: ...


@dataclass(slots=True, eq=False)
class Define(Instruction):
    """Makes a function, a lambda or a class. Its decorators are calls that follow it."""

    defined: Function | Class
    inputs: list[Instruction]
    """Its defaults, or its bases."""

    @property
    def operands(self) -> Sequence[Instruction]:
        return self.inputs


class Definition(Scope):
    """A function or a class."""

    parent: Scope
    define: Define
    decorations: Sequence[Call] = ()
    """The calls of its decorators, the innermost first."""
    store: Store | None = None
    """Binds its name. A lambda has none."""

    @cached_property
    def decorator_names(self) -> list[str]:
        """The last name of each, as it is written: `route` for `@app.route("/")`."""
        decorators = [call.callee for call in self.decorations]
        return [one.called_name if isinstance(one, Call) else one.name for one in decorators]


class Function(Definition):
    node: cst.FunctionDef | cst.Lambda

    def __init__(self, parent: Scope, node: cst.FunctionDef | cst.Lambda, lower: Lowering) -> None:
        name = node.name.value if isinstance(node, cst.FunctionDef) else ""
        super().__init__(parent.file, parent, node, name)
        self.code_start = parent.file.span(node.body)[0]
        self._lower = lower
        self.defaults: dict[str, Instruction] = {}
        self.metadata: dict[str, list[Instruction]] = {}
        """The calls in the annotation of each parameter."""
        self.globals: set[str] = set()
        """The names that it declares `global`. They are known once it is lowered."""

    @cached_property
    def body(self) -> Body:
        return self._lower.function(self)

    @cached_property
    def parameters(self) -> list[Parameter]:
        entry = self.body.blocks[0].instructions
        return [instruction for instruction in entry if isinstance(instruction, Parameter)]

    @cached_property
    def exits(self) -> list[Exit]:
        """The returns, raises and yields that control can come to."""
        exits = (one for one in self.body.instructions if isinstance(one, Exit))
        return [one for one in exits if one.block.is_reachable]

    @cached_property
    def is_generator(self) -> bool:
        if self.file.code.find("yield", self.start, self.end) < 0:
            return False
        exits = (one for one in self.body.instructions if isinstance(one, Exit))
        return any(one.kind.startswith("yield") for one in exits)

    @property
    def is_async(self) -> bool:
        return isinstance(self.node, cst.FunctionDef) and self.node.asynchronous is not None

    @property
    def returns(self) -> Hint | None:
        annotation = self.node.returns if isinstance(self.node, cst.FunctionDef) else None
        return hint_of(annotation.annotation) if annotation else None

    @property
    def owner(self) -> Class | None:
        """The class that it is a method of."""
        return self.parent if isinstance(self.parent, Class) else None

    @property
    def is_property(self) -> bool:
        return any(name.endswith("property") for name in self.decorator_names)

    @property
    def is_context_manager(self) -> bool:
        """Whether it is a generator that gives `with` what it yields."""
        return any(name.endswith("contextmanager") for name in self.decorator_names)

    @property
    def takes_any_keyword(self) -> bool:
        return isinstance(self.node.params.star_kwarg, cst.Param)

    def binds(self, on_class: bool) -> bool:
        """Return whether it is given its first argument, when it is read from an object."""
        return self.takes_class or not (on_class or self.is_static)

    @property
    def is_static(self) -> bool:
        return "staticmethod" in self.decorator_names

    @property
    def takes_class(self) -> bool:
        """Whether it is a method whose first parameter is the class."""
        is_implied = self.name in ("__new__", "__init_subclass__", "__class_getitem__")
        return is_implied or "classmethod" in self.decorator_names

    @property
    def receiver(self) -> Parameter | None:
        """Its `self` or `cls`, whatever that is called."""
        if not self.owner or not self.name or self.is_static or not self.parameters:
            return None
        first = self.parameters[0]
        return first if first.position == 0 and not first.star else None

    def own_body_at(self, offset: int) -> Body:
        return self.body

    def owner_for_children(self, name: str) -> Scope:
        if name in self.body.variables:
            return self
        return self.module if name in self.globals else self.parent.owner_for_children(name)


class Namespace(Scope):
    """A module or a class.

    Each import, definition and long table in it is a body of its own, so that one can be lowered
    without the others. All its other statements make one body, the *script*.
    """

    def __init__(
        self,
        file: Module,
        parent: Scope | None,
        node: cst.CSTNode,
        name: str,
        split: Callable[[], list[Part]],
        lower: Lowering,
    ) -> None:
        super().__init__(file, parent, node, name)
        self._split, self._lower = split, lower
        self._declarations: dict[int, Body] = {}
        self._stores: dict[str, list[Store]] = {}
        self.fields: dict[str, cst.BaseExpression] = {}
        """The annotated names of its script, in order. They are known once that is lowered."""

    @cached_property
    def parts(self) -> list[Part]:
        return self._split()

    @cached_property
    def script(self) -> Body:
        return self._lower.script(self)

    @cached_property
    def _declaring(self) -> dict[str, list[Part]]:
        found: dict[str, list[Part]] = {}
        for part in self.parts:
            for name in part.names:
                found.setdefault(name, []).append(part)
        return found

    @cached_property
    def _script_words(self) -> set[str]:
        others = [self.file.code[part.start : part.end] for part in self.parts if not part.names]
        return word_set(as_python_reads(" ".join(others)))

    def has_between(self, first: Instruction, last: Instruction, kind: Kind) -> bool:
        """Return whether a part of some kind, such as an import, runs between two instructions."""
        start, end = self.file.span(first.node)[0], self.file.span(last.node)[0]
        low, high = (
            bisect_right(self.parts, at, key=lambda part: part.start) for at in (start, end)
        )
        return any(part.kind == kind for part in self.parts[low:high])

    def script_mentions(self, name: str) -> bool:
        """Return whether a word stands in its script, without parsing that."""
        return name in self._script_words

    def _declaration(self, part: Part) -> Body:
        if part.start not in self._declarations:
            self._declarations[part.start] = self._lower.declaration(self, part)
        return self._declarations[part.start]

    def declared(self, name: str) -> list[Store]:
        """Return the stores to a name that its imports, definitions and long tables make."""
        bodies = map(self._declaration, self._declaring.get(name, ()))
        return [store for body in bodies for store in self._stores_in(body, name)]

    def stores(self, name: str) -> list[Store]:
        """Return the stores that its own code makes to one of its variables, in order."""
        if name not in self._stores:
            found = self.declared(name)
            if name in self._script_words:
                found += self._stores_in(self.script, name)
            self._stores[name] = sorted(found, key=lambda store: self.file.span(store.node))
        return self._stores[name]

    def _stores_in(self, body: Body, name: str) -> Iterator[Store]:
        for store in body.named(name):
            if isinstance(store, Store) and store.owner is self and store.variable == name:
                yield store

    def hint(self, name: str) -> Hint | None:
        """Return how its script annotates a name, also if it gives that no value."""
        if name in self._script_words and self.script and name in self.fields:
            return hint_of(self.fields[name])
        return None

    @property
    def field_names(self) -> list[str]:
        """The names that its script annotates, in order."""
        return list(self.fields) if self.script else []

    @property
    def defined_names(self) -> Collection[str]:
        """The names of its unconditional `def` and `class` statements. It parses nothing."""
        return [name for part in self.parts if part.kind == "definition" for name in part.names]

    def names(self) -> list[str]:
        """Return the names that it defines or assigns, apart from those that it imports."""
        declared = [name for part in self.parts if part.kind != "import" for name in part.names]
        assigned = [name for name in sorted(self.script.variables) if name.isidentifier()]
        return list(dict.fromkeys(declared + assigned))

    def definitions(self) -> list[Function | Class]:
        """Return the functions and classes that it defines by name, parsing all their headers."""
        parts = [part for part in self.parts if part.kind == "definition"]
        bodies = [*map(self._declaration, parts), self.script]
        children = [child for body in bodies for child in body.children if child.name]
        return [child for child in children if isinstance(child, Function | Class)]

    def own_body_at(self, offset: int) -> Body:
        position = bisect_right(self.parts, offset, key=lambda part: part.start) - 1
        if position < 0 or not self.parts[position].names:
            return self.script
        return self._declaration(self.parts[position])


class Class(Namespace, Definition):
    def __init__(self, parent: Scope, node: cst.ClassDef, lower: Lowering) -> None:
        file = parent.file
        super().__init__(
            file, parent, node, node.name.value, lambda: class_parts(file, node), lower
        )
        self.code_start = file.span(node.body)[0]
        self.bases: list[Instruction] = []
        self.keywords: list[Argument] = []

    def owner_for_children(self, name: str) -> Scope:
        return self.parent.owner_for_children(name)


class ModuleScope(Namespace):
    def __init__(self, file: Module, lower: Lowering) -> None:
        super().__init__(file, None, file.root, "", lambda: module_parts(file), lower)

    def owner_for_children(self, name: str) -> Scope:
        return self
