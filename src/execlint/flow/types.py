"""What an expression refers to: a fold over the backward search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import libcst as cst

from execlint.flow import containers
from execlint.flow.calls import direct
from execlint.flow.imports import external
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import search
from execlint.flow.selectors import EACH, Field, Item, Path, Result, Selector, spelt
from execlint.flow.values import (
    UNKNOWN,
    Alias,
    Container,
    External,
    Instance,
    ProjectClass,
    ProjectFunction,
    ProjectModule,
    Value,
    is_vague,
)
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding
from execlint.syntax.tree import Function

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

MAX_VALUES = 24
MAX_STEPS = 150
MAX_PARTS = 6
"""Attributes that are made of each other would lengthen a path without end."""
MAX_NAME = 200
"""Longer names keep their two ends, which is all that a model looks at."""

_NAMESPACES = {"builtins", "builtins.__dict__"}
_IMPORTERS = {"builtins.__import__", "importlib.import_module", "pytest.importorskip"}
_UNIONS = {"Optional", "Union", "Annotated", "Final", "ClassVar"}
_VAGUE_TYPES = ("typing.", "typing_extensions.", "collections.abc.", "builtins.object")
Types = tuple[Value, ...]


class TypeFold:
    """It asks no caller. Attributes are summed up once for each class, which keeps it quick."""

    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree, self.scopes, self.store = flow, flow.tree, flow.scopes, flow.store
        self.classes, self.imports = flow.classes, flow.imports
        self._first_uses: dict[object, cst.Name] = {}

    def of(self, node: cst.CSTNode) -> Types:
        if type(node) is cst.Name and (first := self._first_like(node)) is not node:
            return self.flow.types(first)
        if isinstance(node, cst.Attribute):
            # The commonest question needs no search of its own.
            members = self.parts(self.flow.types(node.value), (Field(node.attr.value),))
            found = _clearest(members)
        else:
            found = self.folded(node, ())
        if isinstance(node, cst.Subscript) and all(map(is_vague, found)):
            holders = filter(is_vague, self.flow.types(node.value))
            return tuple(dict.fromkeys([*found, *self.parts(holders, (Item(None),))]))
        is_open = any(isinstance(one, External) and one.is_unknown for one in found)
        if isinstance(node, (cst.Name, cst.Attribute)) and (is_open or all(map(is_vague, found))):
            named = (
                [] if nodes.is_constant(node) else [external(f"{UNKNOWN}.{nodes.last_name(node)}")]
            )
            return tuple(dict.fromkeys([*found, *named]))
        return found

    def _first_like(self, name: cst.Name) -> cst.Name:
        """Uses of one binding share an answer. With more, it could rest on who asks first."""
        reach = self.scopes.reaching(name)
        if len(reach.bindings) > 1 or self.scopes.binding(name):
            return name
        return self._first_uses.setdefault((self.tree.module(name), name.value, reach), name)

    def folded(self, node: cst.CSTNode, path: Path) -> Types:
        found: dict[Value, None] = {}

        def edges(ref: Ref) -> Iterable[Ref] | None:
            if ref.mode & Mode.LOST and not isinstance(ref.node, cst.Param):
                return None
            values, following = self._step(ref)
            found.update(dict.fromkeys(values))
            return following

        search([Ref(node, path)], edges, MAX_STEPS)
        return _clearest(found)

    def _step(self, ref: Ref) -> tuple[Iterable[Value], Iterable[Ref] | None]:
        """What the value is seen to be here, and where else to look."""
        node, path = ref.node, ref.path
        if isinstance(node, cst.Attribute):
            return self.parts(self.flow.types(node.value), (Field(node.attr.value), *path)), None
        if isinstance(node, cst.Call):
            return self._call(ref, node)
        if isinstance(node, cst.Param):
            if Mode.LOST in ref.mode or self.classes.receiver_class(node):
                return self._parameter(node, path), None
            following = list(self.flow.parameters.sources(ref, node))
            is_plain = isinstance(node.default, (cst.Name, cst.Attribute, cst.Lambda))
            return (), [one for one in following if one.node is not node.default or is_plain]
        if isinstance(node, cst.Annotation):
            return self._annotated(node.annotation, path), None
        if isinstance(node, cst.Name):
            return self._name(ref, node)
        if isinstance(node, cst.Subscript) and (generic := self._generic(node)):
            return self.parts(generic, path), None
        if isinstance(node, cst.BinaryOperation) and not path:
            sides = [node.left, node.right] if isinstance(node.operator, cst.BitOr) else [node.left]
            types = [one for side in sides for one in self.flow.types(side)]
            return [one for one in types if isinstance(one, (External, Container))], None
        if isinstance(node, nodes.Text):
            return self.parts([External("builtins.str()")], path), None
        if not path and isinstance(node, Function):
            return [ProjectFunction(node, Mode.BOUND in ref.mode)], None
        if not path and isinstance(node, containers.Literal):
            return [Container(node)], None
        return (), self.flow.sources(ref)

    def _generic(self, node: cst.Subscript) -> list[Value]:
        """`Base[T]` is `Base`, where it is called or inherited from."""
        parent = self.tree.parent(node)
        is_base = isinstance(parent, cst.Arg) and isinstance(self.tree.parent(parent), cst.ClassDef)
        is_class = (
            nodes.last_name(node.value)[:1].isupper() and not nodes.last_name(node.value).isupper()
        )
        is_called = self.tree.call_of(node) is not None
        return list(self.flow.types(node.value)) if is_base or (is_class and is_called) else []

    def _name(self, ref: Ref, name: cst.Name) -> tuple[list[Value], list[Ref]]:
        values: list[Value] = []
        variables: list[Binding] = []
        for binding in self.flow.bindings(name):
            owner = binding.owner
            if isinstance(owner, cst.FunctionDef):
                values.append(ProjectFunction(owner))
            elif isinstance(owner, cst.ClassDef):
                values.append(ProjectClass(owner))
            elif isinstance(owner, cst.ImportAlias):
                modules, member = self.imports.source(owner)
                values += self.parts(modules, (Field(member),) * bool(member))
            else:
                variables.append(binding)
                values += self._decorated(binding)
        if not self.scopes.reaching(name).certain and not nodes.is_constant(name):
            values += self._unbound(name, is_defined=bool(values or variables))
        following = self.flow.sources.from_bindings(ref, variables) if variables else []
        promised = (one.owner for one in variables if isinstance(one.owner, cst.AnnAssign))
        following += [ref.to(one.annotation) for one in promised]
        return list(self.parts(values, ref.path)), following

    def _unbound(self, name: cst.Name, is_defined: bool) -> Iterator[Value]:
        starred = self.imports.starred(self.tree.module(name))
        outside = [one for one in starred if isinstance(one, (External, Alias))]
        yield from (one for one in self.parts(outside, (Field(name.value),)) if not is_vague(one))
        is_shadowed = is_defined and bool(self.imports.exported(starred, name.value))
        if self.flow.is_builtin(name.value) and not is_shadowed:
            yield External(f"builtins.{name.value}")

    def _decorated(self, binding: Binding) -> list[Value]:
        """`X = wrap(X)` is a decorator written out."""
        inner = value = self.scopes.assigned(binding)
        while isinstance(inner, cst.Call):
            inner = nodes.argument(inner, 0)
        if inner is value or nodes.dotted(inner) != nodes.dotted(binding.target):
            return []
        return [
            one for one in self.flow.types(inner) if type(one) in (ProjectClass, ProjectFunction)
        ]

    def _parameter(self, parameter: cst.Param, path: Path) -> Iterable[Value]:
        if owner := self.classes.receiver_class(parameter):
            is_class = "classmethod" in nodes.decorator_names(self.tree.frame(parameter))
            return self.parts([ProjectClass(owner) if is_class else Instance(owner)], path)
        annotation = parameter.annotation
        if annotation is None or parameter.star:
            return [External(UNKNOWN)] * bool(path)
        return self._annotated(annotation.annotation, path)

    def _annotated(self, annotation: cst.BaseExpression | None, path: Path) -> Iterator[Value]:
        """The values that a type annotation promises."""
        if isinstance(annotation, cst.BinaryOperation):
            yield from self._annotated(annotation.left, path)
            yield from self._annotated(annotation.right, path)
        elif isinstance(annotation, cst.Subscript):
            wrapper = nodes.last_name(annotation.value)
            inner = [
                one.slice.value for one in annotation.slice if isinstance(one.slice, cst.Index)
            ]
            if wrapper in _UNIONS:
                for one in inner[: None if wrapper == "Union" else 1]:
                    yield from self._annotated(one, path)
            elif wrapper.lower() == "type":
                yield from self.parts(self._class_named(inner[0]) if inner else (), path)
            elif path and inner and (path[0] is EACH or type(path[0]) is Item):
                key = getattr(path[0], "key", None) if wrapper.lower() == "tuple" else None
                position = key if isinstance(key, int) and key < len(inner) else -1
                is_first = path[0] is EACH or isinstance(inner[position], cst.Ellipsis)
                yield from self._annotated(inner[0 if is_first else position], path[1:])
            else:
                yield from self._annotated(annotation.value, path)
        elif annotation is not None:
            for value in self._class_named(annotation):
                if isinstance(value, ProjectClass):
                    yield from self.parts([Instance(value.node)], path)
                elif isinstance(value, (External, Alias)) and not value.name.startswith(
                    _VAGUE_TYPES
                ):
                    yield from self.parts([type(value)(f"{value.name}()")], path)

    def promise(self, function: Function) -> cst.Annotation | None:
        """Its return annotation, if that says enough to spare reading its body."""
        annotation = function.returns if isinstance(function, cst.FunctionDef) else None
        promised = self._annotated(annotation.annotation, ()) if annotation else ()
        return None if all(map(is_vague, promised)) else annotation

    def _class_named(self, annotation: cst.BaseExpression) -> Iterable[Value]:
        quoted = nodes.string_value(annotation)
        if quoted is None and not all(map(is_vague, self.flow.types(annotation))):
            return self.flow.types(annotation)
        # It may name a class that is defined further down.
        words = (quoted or nodes.dotted(annotation)).partition("|")[0].strip().split(".")
        home = ProjectModule(self.tree.module(annotation).path)
        is_name = all(map(str.isidentifier, words))
        values = list(self.parts([home], tuple(map(Field, words)))) if is_name else []
        return values or self.flow.types(annotation) * (quoted is None)

    def parts(self, values: Iterable[Value], path: Path) -> Iterator[Value]:
        for value in values:
            if not path:
                yield value
            elif isinstance(value, (External, Alias)):
                outside: External | Alias = value
                for part in path:
                    outside = _outside(outside, part)
                yield outside
            elif len(path) <= MAX_PARTS:
                yield from self.store.query(self._part, (value, path), ())

    def _part(self, value: Value, path: Path) -> Types:
        first, rest = path[0], path[1:]
        if isinstance(value, (Container, ProjectFunction)):
            return self.folded(value.node, path)
        if isinstance(value, ProjectModule):
            return (
                tuple(self._of_module(value, first.name, rest)) if isinstance(first, Field) else ()
            )
        assert isinstance(value, (Instance, ProjectClass))
        is_instance = isinstance(value, Instance)
        if first is Field("__class__") or (isinstance(first, Result) and not is_instance):
            made = ProjectClass(value.node) if is_instance else Instance(value.node, True)
            return tuple(self.parts([made], rest))
        start = Ref(value.node if is_instance else value.node.name, path)
        members = self.flow.members
        following = (members.of_instance if is_instance else members.of_class)(start, value.node)
        seen = [one for one in following or () if Mode.LOST not in one.mode]
        found = [each for one in seen for each in self._from(one)]
        if not any(
            one.node is not start.node and not isinstance(one.node, cst.Annotation) for one in seen
        ):
            suffix = "()" * is_instance
            bases = [type(one)(one.name + suffix) for one in self.classes.outside_bases(value.node)]
            found += self.parts(bases, path)
        return _clearest(found)

    def _from(self, ref: Ref) -> Iterable[Value]:
        if isinstance(ref.node, Function) and not ref.path:
            return [ProjectFunction(ref.node, Mode.BOUND in ref.mode)]
        return self.store.query(self.folded, (ref.node, ref.path), ())

    def _of_module(self, module: ProjectModule, name: str, path: Path) -> Iterator[Value]:
        bindings = self.imports.exported([module], name)
        found = [one for binding in bindings for one in self._from(Ref(binding.target, path))]
        yield from found
        if not found and (below := self.flow.project.submodule(module.path, name)):
            yield from self.parts([ProjectModule(below)], path)
        elif not bindings and (opened := self.flow.project.try_open(module.path)):
            outside = [one for one in self.imports.starred(opened) if type(one) is External]
            yield from self.parts(
                [one for one in outside if not is_vague(one)], (Field(name), *path)
            )

    def _call(self, ref: Ref, call: cst.Call) -> tuple[list[Value], list[Ref]]:
        values: list[Value] = []
        following: list[Ref] = []
        site = direct(call, stack=ref.stack)
        callees = self.flow.types(call.func) or (External(UNKNOWN),)
        for callee in callees:
            if isinstance(callee, ProjectFunction):
                called = site._replace(bound=callee.bound)
                inner = ref.to(call, (Result(called), *ref.path))
                following += self.flow.sources.enter(inner, callee.node, called)
            elif isinstance(callee, External) and (same := self._reflected(callee.name, call)):
                values += self.parts(same, ref.path)
            elif not isinstance(callee, (ProjectModule, Container)):
                values += self.parts([callee], (Result(site), *ref.path))
        library = self.flow.library_call(call)
        if library or self.flow.builtin_name(call.func) in ("globals", "locals"):
            following += self.flow.sources(ref) or ()
        if library and following and not library.makes_container() and not nodes.receiver(call):
            values = []
        return values, following

    def _reflected(self, callee: str, call: cst.Call) -> list[Value]:
        """The result of a call that is another spelling of a name."""
        first, types = nodes.argument(call, 0), self.flow.types
        if callee in _IMPORTERS and isinstance(name := self.flow.key(first), str):
            return self.imports.module_named(self.tree.module(call), name)
        if callee == "builtins.getattr" and (key := self.flow.key(nodes.argument(call, 1))):
            return list(self.parts(types(first), (Field(key),)))
        if callee == "builtins.vars":
            return list(self.parts(types(first), (Field("__dict__"),)))
        if callee == "builtins.type" and len(call.args) == 1:
            return [ProjectClass(one.node) for one in types(first) if type(one) is Instance]
        if callee == "builtins.super" and (owner := self.tree.enclosing(call, cst.ClassDef)):
            above = [
                one for one in self.classes.lineage(owner)[1:] if one in self.classes.bases(owner)
            ]
            outside = [type(base)(f"{base.name}()") for base in self.classes.outside_bases(owner)]
            return [*(Instance(one, True) for one in above), *outside * (not above)]
        if callee.removesuffix(".get") in _NAMESPACES:
            return [_outside(External("builtins"), Item(self.flow.key(first)))]
        return []


def _clearest(values: Iterable[Value]) -> Types:
    found = tuple(values)
    if len(found) < 2:
        return found
    return tuple(sorted(dict.fromkeys(found), key=is_vague)[:MAX_VALUES])


def _outside(value: External | Alias, part: Selector) -> External | Alias:
    name, key = value.name, part.key if isinstance(part, Item) else None
    if isinstance(key, str) and name in _NAMESPACES:
        return external(f"builtins.{key}")
    if isinstance(key, str) and (name == "sys.modules" or key == "__builtins__"):
        return external(key.replace("__builtins__", "builtins"))
    # `super().__init__(...)` does what a call of the base class does.
    name = name[:-2] if part is Field("__init__") and name.endswith("()") else name + spelt(part)
    if len(name) >= MAX_NAME:
        name = name[: MAX_NAME // 3] + name[-MAX_NAME // 3 :]
    return Alias(name) if isinstance(value, Alias) else external(name)
