"""The dotted names by which callers can get at a package's function, method or attribute."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice

import libcst as cst

from execlint.checks.dependencies.allowance import meter_of
from execlint.checks.dependencies.exports import Export, exports_from, users_of
from execlint.flow.questions import Flow
from execlint.flow.values import Instance, ProjectClass, ProjectFunction, Value
from execlint.syntax import nodes
from execlint.syntax.tree import Function, Tree

MAX_MAKERS = 8
QUESTIONS_FOR_HOLDERS = 4000


def names_of_function(flow: Flow, about: tuple[Function, cst.ClassDef | None]) -> list[str]:
    """For a method, on the classes that are at least `needed` and have not replaced it."""
    function, needed = about
    word = nodes.last_name(getattr(function, "name", None))
    is_on_class = {"classmethod", "staticmethod"} & {*nodes.decorator_names(function)}
    found = []
    method = cache(lambda kind: flow.classes.method(kind, word))
    for name, value in flow.remembered(_exports, needed or _outermost(flow, function)):
        if isinstance(value, ProjectFunction):
            found += [name] * (value.node is function)
        elif needed and word and isinstance(value, ProjectClass | Instance):
            if method(value.node) is not function:
                continue
            is_class = isinstance(value, ProjectClass)
            if word in ("__init__", "__new__"):
                found += [name] * is_class
            elif word == "__call__":
                found += [one for one in _instances(flow, name, value) if "*" not in one]
            elif _is_public(word):
                holders = [*_instances(flow, name, value), *[name] * bool(is_class and is_on_class)]
                found += [f"{one}.{word}" for one in holders]
    if needed and _is_public(word) and method(needed) is function:
        found += [f"{one}.{word}" for one in flow.remembered(_held_as, needed)]
    return sorted(set(found))


def names_of_class(flow: Flow, definition: cst.ClassDef) -> Iterator[tuple[str, cst.ClassDef]]:
    """Those of its subclasses too."""
    exports = flow.remembered(_exports, definition)
    return ((name, one.node) for name, one in exports if isinstance(one, ProjectClass))


def names_of_attribute(flow: Flow, definition: cst.ClassDef, word: str) -> list[str]:
    exports = flow.remembered(_exports, definition)
    holders = (one for name, value in exports for one in _instances(flow, name, value))
    return sorted({f"{one}.{word}" for one in holders})


def _held_as(flow: Flow, definition: cst.ClassDef) -> list[str]:
    """As an attribute or a result of another object: `Client().jobs`, `Client().session()`."""
    home, word, found = flow.tree.module(definition), definition.name.value, []
    with meter_of(flow).allowance(QUESTIONS_FOR_HOLDERS):
        for module in (home, *users_of(flow, home, word)):
            for reference in map(flow.tree.reference, module.names(word)):
                call = flow.tree.call_of(reference)
                owner = flow.tree.class_of(flow.tree.frame(reference))
                if not call or not owner or not _is_public(member := _member_given(flow, call)):
                    continue
                if ProjectClass(definition) in flow.types(reference):
                    found += names_of_attribute(flow, owner, member)
    return found


def _is_public(word: str) -> bool:
    return bool(word) and not word.startswith("_")


def _member_given(flow: Flow, value: cst.CSTNode) -> str:
    """The attribute of `self` that a value is assigned to, or the method that returns it."""
    parent, method = flow.tree.parent(value), flow.tree.frame(value)
    if isinstance(parent, cst.Return) and isinstance(method, cst.FunctionDef):
        return method.name.value + "()" * (not nodes.is_property(method))
    target = next(iter(nodes.targets(parent, value)), None)
    is_own = isinstance(target, cst.Attribute) and flow.classes.self_class(target.value)
    return nodes.last_name(target) if is_own else ""


def _instances(flow: Flow, name: str, value: Value) -> list[str]:
    if not isinstance(value, ProjectClass):
        return [name] * isinstance(value, Instance)
    ways = (way for one in flow.classes.lineage(value.node) for way in flow.remembered(_ways, one))
    return [name + way for way in dict.fromkeys(("()", *ways))]


def _ways(flow: Flow, definition: cst.ClassDef) -> list[str]:
    """The calls that may give an instance, as `Cls.load()` and `Cls().verbose()` do."""
    makers = islice(filter(_is_public, _class_methods(flow.tree, definition)), MAX_MAKERS)
    return [*(f".{one}()" for one in makers), *["().*()"] * _is_fluent(flow, definition)]


def _class_methods(tree: Tree, definition: cst.ClassDef) -> Iterator[str]:
    span = tree.start(definition), tree.end(definition)
    for name in tree.module(definition).names("classmethod", *span):
        method = tree.parent(tree.parent(name))
        if isinstance(method, cst.FunctionDef) and tree.class_of(method) is definition:
            yield method.name.value


def _is_fluent(flow: Flow, definition: cst.ClassDef) -> bool:
    """Whether one of its methods returns `self`."""
    tree, module = flow.tree, flow.tree.module(definition)

    def is_worth_parsing(code: str, start: int, end: int) -> bool:
        is_result = code.endswith("return ", 0, start)
        return is_result and not code.startswith((".", "[", "(", ","), end)

    names = module.names("self", tree.start(definition), tree.end(definition), is_worth_parsing)
    returned = (one for one in names if isinstance(tree.parent(one), cst.Return))
    return any(flow.classes.self_class(one) is definition for one in returned)


def _outermost(flow: Flow, node: cst.CSTNode) -> cst.CSTNode:
    around = [node, *(parent for _, parent in flow.tree.climb(node))]
    definitions = [one for one in around if isinstance(one, cst.FunctionDef | cst.ClassDef)]
    return definitions[-1] if definitions else flow.tree.statement(node)


def _exports(flow: Flow, definition: cst.CSTNode) -> list[Export]:
    def is_built_on_it(value: Value) -> bool:
        if not isinstance(value, ProjectFunction | ProjectClass | Instance):
            return False
        owner = flow.tree.class_of(value.node) if type(value) is ProjectFunction else value.node
        if isinstance(definition, cst.ClassDef):
            lineage = flow.classes.lineage(owner) if isinstance(owner, cst.ClassDef) else []
            return definition in lineage
        return value.node is definition or flow.tree.contains(definition, value.node)

    targets = [one.target for one in getattr(definition, "targets", ())]
    word = nodes.last_name(getattr(definition, "name", targets[0] if targets else None))
    home = flow.tree.module(definition)
    return exports_from(flow, home, word, is_built_on_it, with_factories=True) if word else []
