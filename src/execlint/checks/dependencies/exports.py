"""The top-level names under which a package's modules offer something."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from posixpath import dirname

import libcst as cst

from execlint.flow.calls import CallSite
from execlint.flow.questions import Flow
from execlint.flow.selectors import Field, Result
from execlint.flow.values import Instance, ProjectClass, ProjectFunction, ProjectModule, Value
from execlint.syntax.module import Module
from execlint.syntax.skimming import names_built_on, top_names
from execlint.syntax.words import Imports

MAX_NAMES_TRIED = 300
Export = tuple[str, Value]


def exports_from(
    flow: Flow,
    home: Module,
    word: str,
    is_wanted: Callable[[Value], bool],
    with_factories: bool,
) -> list[Export]:
    """A top-level name, and the re-exports, subclasses, instances and factories built on it."""
    found: list[Export] = []
    work, called = [(home, word)], (Result(CallSite(home.root, is_open=True)),)
    seen = set(work)
    for module, name in work:
        values = values_of(flow, module, name)
        functions = [one for one in values if type(one) is ProjectFunction and with_factories]
        results = flow.parts(functions, called)
        wanted = [(name, one) for one in values if is_wanted(one)]
        wanted += [(f"{name}()", one) for one in results if is_wanted(one)]
        if not wanted and (module, name) != work[0]:
            continue
        if not name.startswith("_"):
            holders = (module.path, *_lazy_exporters(flow, module, name))
            found += [(f"{_dotted(path)}.{end}", one) for path in holders for end, one in wanted]
        for user in (module, *users_of(flow, module, name)):
            built = {*names_built_on(user, name)} - {name}
            if is_front(flow, user):
                built.add(name)
            fresh = [(user, one) for one in sorted(built) if (user, one) not in seen]
            seen.update(fresh)
            if len(work) < MAX_NAMES_TRIED:
                work += fresh
    return list(dict.fromkeys(found))


def is_front(flow: Flow, module: Module) -> bool:
    """Any module can be imported from, but only these are meant to hand on what they import."""
    return flow.remembered(_is_front, module)


def _is_front(flow: Flow, module: Module) -> bool:
    if module.path.endswith("__init__.py") or module.offsets("__all__"):
        return True
    is_starred = any(one.takes(_stem(module)) for one in flow.remembered(_star_importers, None))
    return is_starred or not _defines_any(flow, module)


def _defines_any(flow: Flow, module: Module) -> bool:
    """Whether it has a public function or class of its own."""
    public = (word for word in top_names(module) if not word.startswith("_"))
    bindings = (one for word in public for one in flow.scopes.bindings(module.root, word))
    return any(isinstance(one.owner, cst.FunctionDef | cst.ClassDef) for one in bindings)


def _star_importers(flow: Flow, _: None) -> list[Imports]:
    return [one for one in flow.project.index.files.values() if one.takes("*")]


def values_of(flow: Flow, module: Module, name: str) -> list[Value]:
    return list(flow.parts([ProjectModule(module.path)], (Field(name),)))


def users_of(flow: Flow, module: Module, name: str) -> Iterator[Module]:
    """Those that name it, and those that may take it with a `*`."""
    project, stem = flow.project, _stem(module)
    for path in project.index.importers(module.path, name):
        taken = project.index.files[path]
        may_take = taken.takes(name) or (taken.takes("*") and taken.takes(stem))
        if may_take and (user := project.try_open(path)):
            yield user


def _lazy_exporters(flow: Flow, module: Module, name: str) -> Iterator[str]:
    """The packages above that hand out names on demand, and list this one or its module."""
    folder = module.path
    while folder := dirname(folder):
        path = f"{folder}/__init__.py"
        package = flow.project.try_open(path) if path in flow.project.index.files else None
        signs = (name, _stem(module), "attach_stub")
        if package and package.mentions("__getattr__") and any(map(package.mentions, signs)):
            values = values_of(flow, package, name)
            defined = ProjectFunction | ProjectClass | ProjectModule | Instance
            if not any(isinstance(one, defined) for one in values):
                yield path


def _dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _stem(module: Module) -> str:
    return _dotted(module.path).rpartition(".")[2]
