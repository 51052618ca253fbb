"""The dotted names by which a package's callers can get at what it defines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from posixpath import dirname

import libcst as cst

from execlint.checks.dependencies.allowance import MeteredStore
from execlint.flow.calls import CallSite
from execlint.flow.questions import Flow
from execlint.flow.selectors import Field, Result
from execlint.flow.values import Instance, ProjectClass, ProjectFunction, ProjectModule, Value
from execlint.syntax import nodes
from execlint.syntax.module import Module
from execlint.syntax.tree import Function
from execlint.syntax.words import Imports, find_word

MAX_NAMES_TRIED = 300
MAX_MAKERS = 8
QUESTIONS_FOR_HOLDERS = 4000
_NESTS = re.compile(r"\b(?:def|class|lambda)\b")
_DEFINES = re.compile(r"\n(?:def|class) [A-Za-z]")
_FLUENT = re.compile(r"(?m)return self$")
Export = tuple[str, Value]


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
            elif not word.startswith("_"):
                holders = [*_instances(flow, name, value), *[name] * bool(is_class and is_on_class)]
                found += [f"{one}.{word}" for one in holders]
    if needed and word[:1] not in ("", "_") and method(needed) is function:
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
    assert isinstance(flow.store, MeteredStore)
    home, word, found = flow.tree.module(definition), definition.name.value, []
    with flow.store.allowance(QUESTIONS_FOR_HOLDERS):
        for module in (home, *_users(flow, home, word)):
            for reference in map(flow.tree.reference, module.names(word)):
                call = flow.tree.call_of(reference)
                owner = flow.tree.class_of(flow.tree.frame(reference))
                member = _member_given(flow, call) if call and owner else ""
                if member[:1] not in ("", "_") and ProjectClass(definition) in flow.types(
                    reference
                ):
                    exports = flow.remembered(_exports, owner)  # type: ignore[arg-type]
                    holders = (
                        one for name, value in exports for one in _instances(flow, name, value)
                    )
                    found += [f"{one}.{member}" for one in holders]
    return found


def _member_given(flow: Flow, value: cst.CSTNode) -> str:
    """The attribute of `self` that a value is assigned to, or the method that returns it."""
    parent, method = flow.tree.parent(value), flow.tree.frame(value)
    if isinstance(parent, cst.Return) and isinstance(method, cst.FunctionDef):
        return method.name.value + "()" * (not nodes.is_property(method))
    target = (
        parent.targets[0].target
        if isinstance(parent, cst.Assign)
        else getattr(parent, "target", None)
    )
    is_own = isinstance(target, cst.Attribute) and flow.classes.self_class(target.value)
    return nodes.last_name(target) if is_own else ""


def _instances(flow: Flow, name: str, value: Value) -> list[str]:
    if not isinstance(value, ProjectClass):
        return [name] * isinstance(value, Instance)
    ways = (way for one in flow.classes.lineage(value.node) for way in flow.remembered(_ways, one))
    return [name + way for way in dict.fromkeys(("()", *ways))]


def _ways(flow: Flow, definition: cst.ClassDef) -> list[str]:
    """The calls that may give an instance, as `Cls.load()` and `Cls().verbose()` do."""
    text = flow.tree.text(definition)
    made = re.findall(r"@classmethod\s+(?:@.*\s+)*def ([a-z]\w*)", text)
    return [*(f".{one}()" for one in made[:MAX_MAKERS]), *["().*()"] * bool(_FLUENT.search(text))]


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
    is_plain = isinstance(definition, cst.FunctionDef) and not _NESTS.search(
        flow.tree.text(definition.body)
    )
    home = flow.tree.module(definition)
    return exports_from(flow, home, word, is_built_on_it, not is_plain) if word else []


def exports_from(
    flow: Flow,
    home: Module,
    word: str,
    is_wanted: Callable[[Value], bool],
    has_factories: bool = True,
) -> list[Export]:
    """A top-level name, and the re-exports, subclasses, instances and factories built on it."""
    found: list[Export] = []
    work, called = [(home, word)], (Result(CallSite(home.root, is_open=True)),)
    seen = set(work)
    for module, name in work:
        values = values_of(flow, module, name)
        functions = [one for one in values if type(one) is ProjectFunction and has_factories]
        results = flow.parts(functions, called)
        wanted = [(name, one) for one in values if is_wanted(one)]
        wanted += [(f"{name}()", one) for one in results if is_wanted(one)]
        if not wanted and (module, name) != work[0]:
            continue
        if not name.startswith("_"):
            holders = (module.path, *_lazy_exporters(flow, module, name))
            found += [(f"{_dotted(path)}.{end}", one) for path in holders for end, one in wanted]
        for user in (module, *_users(flow, module, name)):
            built = {*user.names_built_on(name)} - {name} | {*[name] * is_front(flow, user)}
            fresh = [(user, one) for one in sorted(built) if (user, one) not in seen]
            seen.update(fresh)
            work += fresh * (len(work) < MAX_NAMES_TRIED)
    return list(dict.fromkeys(found))


def is_front(flow: Flow, module: Module) -> bool:
    """Any module can be imported from, but only these are meant to hand on what they import."""
    return flow.remembered(_is_front, module)


def _is_front(flow: Flow, module: Module) -> bool:
    text, last = module.searchable, _dotted(module.path).rpartition(".")[2]
    if module.path.endswith("__init__.py") or "__all__" in text or not _DEFINES.search(text):
        return True
    return any(one.takes(last) for one in flow.remembered(_star_importers, None))


def _star_importers(flow: Flow, _: None) -> list[Imports]:
    return [one for one in flow.project.index.files.values() if one.takes("*")]


def values_of(flow: Flow, module: Module, name: str) -> list[Value]:
    return list(flow.parts([ProjectModule(module.path)], (Field(name),)))


def _users(flow: Flow, module: Module, name: str) -> Iterator[Module]:
    """Those that name it, and those that may take it with a `*`."""
    project, last = flow.project, _dotted(module.path).rpartition(".")[2]
    for path in project.index.importers(module.path, name):
        taken = project.index.files[path]
        if (taken.takes(name) or (taken.takes("*") and taken.takes(last))) and (
            user := project.try_open(path)
        ):
            yield user


def _lazy_exporters(flow: Flow, module: Module, name: str) -> Iterator[str]:
    """The packages above that hand out names on demand, and list this one or its module."""
    folder = module.path
    while folder := dirname(folder):
        path = f"{folder}/__init__.py"
        package = flow.project.try_open(path) if path in flow.project.index.files else None
        signs = (name, _dotted(module.path).rpartition(".")[2], "attach_stub")
        is_lazy = package is not None and package.mentions("__getattr__")
        if package and is_lazy and any(find_word(package.searchable, one) >= 0 for one in signs):
            values = values_of(flow, package, name)
            defined = ProjectFunction | ProjectClass | ProjectModule | Instance
            yield from [path] * (not any(isinstance(one, defined) for one in values))


def _dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
