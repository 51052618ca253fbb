"""What an expression refers to: a library name, or a module, function or class of the project."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import libcst as cst

from execlint.flow.classes import Classes
from execlint.flow.imports import external, imported_from, module_named, star_imports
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
)
from execlint.project.files import Project
from execlint.syntax import nodes
from execlint.syntax.module import Module
from execlint.syntax.scopes import Binding, Scopes
from execlint.syntax.tree import Function

MAX_VALUES = 24
MAX_NAME = 200
"""Longer names keep their two ends, which is all that a model looks at."""

_BUILTIN_NAMES = frozenset(dir(builtins))
_NAMESPACES = {"builtins", "builtins.__dict__"}
_RETURNS_ARGUMENT = {
    "functools.partial": 0,
    "builtins.staticmethod": 0,
    "copy.copy": 0,
    "copy.deepcopy": 0,
    "typing.cast": 1,
}
_IMPORTERS = {"builtins.__import__", "importlib.import_module", "pytest.importorskip"}
_UNIONS = {"Optional", "Union", "Annotated", "Final", "ClassVar"}


class Resolver:
    def __init__(self, project: Project, scopes: Scopes) -> None:
        self.project, self.scopes, self.tree = project, scopes, project.tree
        self.classes = Classes(scopes, self.resolve)
        self._resolved: dict[cst.CSTNode, tuple[Value, ...]] = {}
        self._class_members: dict[tuple[Value, str], list[Value]] = {}
        self._depth = 0
        self._searching: set[tuple[object, str]] = set()

    def resolve(self, node: cst.CSTNode | None) -> tuple[Value, ...]:
        if node is None:
            return ()
        if node not in self._resolved:
            self._resolved[node] = ()  # What a cycle sees.
            self._depth += 1
            found = list(dict.fromkeys(self._resolve(node)))
            self._depth -= 1
            if isinstance(node, cst.Name | cst.Attribute) and all(map(_is_vague, found)):
                found.append(external(f"{UNKNOWN}.{nodes.last_name(node)}"))
            found.sort(key=_is_vague)
            self._resolved[node] = tuple(dict.fromkeys(found))[:MAX_VALUES]
        return self._resolved[node]

    def names(self, node: cst.CSTNode | None) -> list[str]:
        """The dotted names that models are matched against."""
        return [name for value in self.resolve(node) for name in self.names_of(value)]

    def names_of(self, value: Value) -> list[str]:
        if isinstance(value, External | Alias):
            return [value.name]
        if isinstance(value, ProjectModule | Container):
            return []
        name = self.tree.qualified_name(value.node) + "()" * isinstance(value, Instance)
        if isinstance(value, ProjectFunction) and value.bound:
            name = "().".join(name.rsplit(".", 1))
        modules = self.project.dotted_names(self.tree.module(value.node).path)
        return [f"{module}.{name}" for module in modules]

    def is_one_of(self, node: cst.CSTNode | None, *names: str) -> bool:
        # Resolving a method would parse it, so an attribute must be spelt like one of the names.
        spelt = node.attr.value.strip("_") if isinstance(node, cst.Attribute) else ""
        if not any(spelt in name for name in names):
            return False
        return any(isinstance(one, External) and one.name in names for one in self.resolve(node))

    def functions(self, callee: cst.CSTNode | None) -> list[ProjectFunction]:
        """The project's functions that run when this is called, constructors included."""
        found: list[Value] = []
        for value in self.resolve(callee):
            if isinstance(value, ProjectClass | Instance):
                name = "__init__" if isinstance(value, ProjectClass) else "__call__"
                found += self.member(Instance(value.node), name)
            else:
                found.append(value)
        return [value for value in found if isinstance(value, ProjectFunction)]

    def _resolve(self, node: cst.CSTNode) -> Iterator[Value]:
        if isinstance(node, cst.Name):
            yield from self._name(node)
        elif isinstance(node, cst.Attribute):
            yield from self._members(self.resolve(node.value), node.attr.value)
        elif isinstance(node, cst.Call):
            for callee in self.resolve(node.func) or [External(UNKNOWN)]:
                yield from self._result(callee, node)
        elif isinstance(node, cst.Subscript):
            yield from self._items(self.resolve(node.value), self._key(nodes.index(node)))
        elif isinstance(node, cst.Lambda):
            yield ProjectFunction(node)
        elif isinstance(node, nodes.Display | cst.Dict):
            yield Container(node)
        elif isinstance(node, nodes.Text):
            yield External("builtins.str()")
        elif isinstance(node, cst.BinaryOperation):
            yield from (one for one in self.resolve(node.left) if isinstance(one, External))
        else:
            for choice in nodes.alternatives(node):
                yield from self.resolve(choice)

    def _key(self, node: cst.BaseExpression | None) -> str | int | None:
        if isinstance(node, cst.Name):
            bindings = self.scopes.reaching(node).bindings
            node = self.scopes.assigned(bindings[0]) if len(bindings) == 1 else None
        return nodes.key_value(node)

    def _name(self, name: cst.Name) -> Iterator[Value]:
        if nodes.is_constant(name):
            return
        reach = self.scopes.reaching(name)
        for binding in reach.bindings:
            yield from self.bound(binding)
        if not reach.certain:
            starred = list(self._starred(self.tree.module(name), name.value))
            yield from starred
            shadowed = any(not isinstance(one, External | Alias) for one in starred)
            if name.value in _BUILTIN_NAMES and not shadowed:
                yield External(f"builtins.{name.value}")

    def _starred(self, module: Module, name: str) -> Iterator[Value]:
        for source in star_imports(self.project, module):
            yield from (one for one in self._members(source, name) if not _is_vague(one))

    def bound(self, binding: Binding) -> Iterator[Value]:
        owner = binding.owner
        if isinstance(owner, cst.FunctionDef):
            yield ProjectFunction(owner)
        elif isinstance(owner, cst.ClassDef):
            yield ProjectClass(owner)
        elif isinstance(owner, cst.ImportAlias):
            yield from self._imported(owner)
        elif isinstance(owner, cst.Param):
            yield from self._parameter(owner)
        elif isinstance(owner, cst.For | cst.CompFor):
            items = list(self._items(self.resolve(owner.iter), None))
            for position in binding.unpacked:
                items = list(self._items(items, position))
            yield from items
        elif (value := self.scopes.assigned(binding)) is not None:
            values = [*self.resolve(value), *self._decorated(binding.target, value)]
            for position in binding.unpacked:
                values = list(self._items(values, position))
            yield from values
            # A field's default is often a marker such as `Field(...)`, and not its value.
            if isinstance(owner, cst.AnnAssign) and all(
                isinstance(one, External | Alias) for one in values
            ):
                yield from self.instances(owner.annotation.annotation)

    def _decorated(self, target: cst.CSTNode, value: cst.CSTNode | None) -> list[Value]:
        """`X = wrap(X)` is a decorator written out."""
        inner = value
        while isinstance(inner, cst.Call):
            inner = nodes.argument(inner, 0)
        is_same = (
            inner is not value
            and isinstance(inner, cst.Name)
            and inner.value == nodes.dotted(target)
        )
        defined = ProjectClass | ProjectFunction
        return [one for one in self.resolve(inner) if isinstance(one, defined)] if is_same else []

    def _imported(self, alias: cst.ImportAlias) -> Iterable[Value]:
        statement, name = self.tree.parent(alias), nodes.dotted(alias.name)
        if isinstance(statement, cst.ImportFrom):
            return self._members(imported_from(self.project, statement), name)
        name = name if alias.asname else name.partition(".")[0]
        return module_named(self.project, self.tree.module(alias), name)

    def _parameter(self, parameter: cst.Param) -> Iterator[Value]:
        if owner := self.classes.receiver_class(parameter):
            function = self.tree.frame(parameter)
            is_class = "classmethod" in nodes.decorator_names(function)
            yield ProjectClass(owner) if is_class else Instance(owner)
        elif not parameter.star:
            if parameter.annotation:
                yield from self.instances(parameter.annotation.annotation)
            if isinstance(parameter.default, cst.Name | cst.Attribute):
                yield from self.resolve(parameter.default)

    def instances(self, annotation: cst.BaseExpression | None) -> Iterator[Value]:
        """The values that a type annotation promises."""
        if isinstance(annotation, cst.BinaryOperation):
            yield from self.instances(annotation.left)
            yield from self.instances(annotation.right)
        elif isinstance(annotation, cst.Subscript):
            wrapper = nodes.last_name(annotation.value)
            if wrapper not in _UNIONS:
                yield from self.instances(annotation.value)
            for element in annotation.slice[: None if wrapper == "Union" else 1]:
                if wrapper in _UNIONS and isinstance(element.slice, cst.Index):
                    yield from self.instances(element.slice.value)
        elif annotation is not None:
            for value in self._type(annotation):
                if isinstance(value, ProjectClass):
                    yield Instance(value.node)
                elif isinstance(value, External | Alias) and not value.name.startswith("typing."):
                    yield type(value)(f"{value.name}()")

    def _type(self, annotation: cst.BaseExpression) -> Iterable[Value]:
        quoted = nodes.string_value(annotation)
        if quoted is None and not all(map(_is_vague, self.resolve(annotation))):
            return self.resolve(annotation)
        # It may name a class that is defined further down.
        quoted = quoted or nodes.dotted(annotation)
        first, *rest = quoted.partition("|")[0].strip().split(".")
        module = self.tree.module(annotation)
        values = list(self._module_member(module.path, first)) if first.isidentifier() else []
        for name in rest:
            values = list(self._members(values, name))
        return values or self.resolve(annotation) * (not isinstance(annotation, nodes.Text))

    def _members(self, values: Iterable[Value], name: str) -> Iterator[Value]:
        for value in values:
            yield from self.member(value, name)

    def member(self, value: Value, name: str) -> Iterator[Value]:
        if isinstance(value, External):
            yield external(_shortened(f"{value.name}.{name}"))
        elif isinstance(value, Alias):
            yield Alias(_shortened(f"{value.name}.{name}"))
        elif isinstance(value, ProjectModule):
            yield from self._module_member(value.path, name)
        elif isinstance(value, ProjectClass | Instance):
            yield from self._settled_member(value, name)

    def _settled_member(self, holder: ProjectClass | Instance, name: str) -> list[Value]:
        """In the middle of another search the answer may be partial, and is not kept."""
        if self._depth or self._searching:
            return self._class_member(holder, name)
        if (holder, name) not in self._class_members:
            self._class_members[holder, name] = self._class_member(holder, name)
        return self._class_members[holder, name]

    @contextmanager
    def _first_visit(self, holder: object, name: str) -> Iterator[bool]:
        """Imports and attributes can go round in a circle."""
        first = (holder, name) not in self._searching
        self._searching.add((holder, name))
        yield first
        if first:
            self._searching.remove((holder, name))

    def exported(self, path: str, name: str) -> list[Binding]:
        """A module's bindings of a name, or the imports of it in a lazy `__getattr__`."""
        module = self.project.try_open(path)
        if module is None:
            return []
        if bindings := self.scopes.final(module.root, name).bindings:
            return list(bindings)
        hooks = self.scopes.bindings(module.root, "__getattr__")
        return [one for hook in hooks for one in self.scopes.bindings(hook.owner, name)]

    def _module_member(self, path: str, name: str) -> list[Value]:
        with self._first_visit(path, name) as first:
            bindings = self.exported(path, name) if first else []
            found = [value for binding in bindings for value in self.bound(binding)]
            if not found and (submodule := self.project.submodule(path, name)):
                return [ProjectModule(submodule)]
            if first and not bindings and (module := self.project.try_open(path)):
                return list(self._starred(module, name))
            return found

    def _class_member(self, holder: ProjectClass | Instance, name: str) -> list[Value]:
        on_instance = isinstance(holder, Instance)
        if name == "__class__":
            return [ProjectClass(holder.node)]
        with self._first_visit(holder, name) as first:
            bindings = self.classes.attribute(holder.node, name) if first else []
            found: list[Value] = []
            for binding in bindings:
                for value in self.bound(binding):
                    stored = isinstance(binding.target, cst.Attribute)
                    found += [value] if stored else self._described(value, on_instance)
            if all(map(_is_vague, found)):
                for annotation in self.classes.declared(holder.node, name):
                    found += self.instances(annotation.annotation.annotation)
            if not bindings:
                suffix = "()" * on_instance
                bases = self.classes.outside_bases(holder.node)
                found += [type(base)(f"{base.name}{suffix}.{name}") for base in bases]
            return found

    def _described(self, value: Value, on_instance: bool) -> Iterable[Value]:
        """A class attribute as its users see it: a method is bound, a property is its result."""
        if not isinstance(value, ProjectFunction):
            return [value]
        if nodes.is_property(value.node):
            return self._returned(value.node)
        decorators = nodes.decorator_names(value.node)
        bound = "classmethod" in decorators or (on_instance and "staticmethod" not in decorators)
        return [ProjectFunction(value.node, bound)]

    def _returned(self, function: Function) -> list[Value]:
        annotation = function.returns if isinstance(function, cst.FunctionDef) else None
        promised = list(self.instances(annotation.annotation)) if annotation else []
        if not all(map(_is_vague, promised)):
            return promised
        return [value for result in nodes.results(function) for value in self.resolve(result)]

    def _result(self, callee: Value, call: cst.Call) -> Iterable[Value]:
        if isinstance(callee, ProjectClass):
            return [Instance(callee.node)]
        if isinstance(callee, ProjectFunction):
            return self._returned(callee.node)
        if isinstance(callee, Instance):
            bases = self.classes.outside_bases(callee.node)
            return [type(base)(f"{base.name}()()") for base in bases]
        if isinstance(callee, Alias):
            return [Alias(f"{callee.name}()")]
        if isinstance(callee, External):
            return self._reflected(callee.name, call) or [External(f"{callee.name}()")]
        return []

    def _reflected(self, callee: str, call: cst.Call) -> list[Value]:
        """The result of a call that is another spelling of a name."""
        first = nodes.argument(call, 0)
        if callee in _RETURNS_ARGUMENT:
            return list(self.resolve(nodes.argument(call, _RETURNS_ARGUMENT[callee])))
        if callee in _IMPORTERS and (name := nodes.string_value(first)):
            return module_named(self.project, self.tree.module(call), name)
        if callee == "builtins.getattr" and (key := self._key(nodes.argument(call, 1))):
            return list(self._members(self.resolve(first), str(key)))
        if callee == "builtins.vars":
            return list(self._members(self.resolve(first), "__dict__"))
        if callee == "builtins.type" and len(call.args) == 1:
            return [ProjectClass(one.node) for one in self.resolve(first) if type(one) is Instance]
        if callee == "builtins.super" and (owner := self.tree.enclosing(call, cst.ClassDef)):
            inside = [Instance(base) for base in self.classes.lineage(owner)[1:2]]
            outside = self.classes.outside_bases(owner)
            return [*inside, *(type(base)(f"{base.name}()") for base in outside if not inside)]
        if callee.removesuffix(".get") in _NAMESPACES:
            return list(self._items([External("builtins")], self._key(first)))
        return []

    def _items(self, containers: Iterable[Value], key: str | int | None) -> Iterator[Value]:
        for value in containers:
            if isinstance(value, Container):
                for item in nodes.items(value.node, key):
                    yield from self.resolve(item)
            elif not isinstance(value, External):
                continue
            elif isinstance(key, str) and value.name in _NAMESPACES:
                yield external(f"builtins.{key}")
            elif isinstance(key, str) and (value.name == "sys.modules" or key == "__builtins__"):
                yield external(key.replace("__builtins__", "builtins"))
            else:
                yield External(f"{value.name}[]")


def _is_vague(value: Value) -> bool:
    return isinstance(value, Alias) or (isinstance(value, External) and value.is_unknown)


def _shortened(name: str) -> str:
    return name if len(name) < MAX_NAME else name[: MAX_NAME // 3] + name[-MAX_NAME // 3 :]
