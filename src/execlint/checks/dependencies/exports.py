"""The top-level names under which a package's modules offer something."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from posixpath import dirname

from execlint import ir
from execlint.flow.calls import Site
from execlint.flow.limits import LIMITS
from execlint.flow.objects import ProjectModule, Type, is_vague
from execlint.flow.paths import Field
from execlint.flow.questions import Flow

Export = tuple[str, Type]
"""A dotted name, and what it refers to."""


def exports_from(
    flow: Flow, home: ir.Scope, word: str, is_wanted: Callable[[Type], bool], with_factories: bool
) -> list[Export]:
    """Return a top-level name, and the re-exports, subclasses, instances and factories of it."""
    found: list[Export] = []
    work = [(home, word)]
    for module, name in work:
        offered = _offered(flow, module, name, with_factories)
        wanted = [(spelling, value) for spelling, value in offered if is_wanted(value)]
        if not wanted and (module, name) != work[0]:
            continue
        if not name.startswith("_"):
            for path in (module.path, *_lazy_exporters(flow, module, name)):
                found += [(f"{_dotted(path)}.{spelling}", value) for spelling, value in wanted]
        for user in (module, *users_of(flow, module, name)):
            built = set(ir.names_built_on(user, name)) - {name}
            if is_facade(flow, user):
                built.add(name)
            if len(work) < LIMITS.exported_names:
                work += [(user, other) for other in sorted(built) if (user, other) not in work]
    return list(dict.fromkeys(found))


def _offered(flow: Flow, module: ir.Scope, name: str, with_factories: bool) -> Iterator[Export]:
    for value in values_of(flow, module, name):
        yield name, value
        if with_factories and isinstance(value, ir.Function):
            for result in flow.typing.result(value, Site(value.define, is_open=True), ()):
                yield f"{name}()", result


def is_facade(flow: Flow, module: ir.Scope) -> bool:
    """Return whether a module is meant to hand on what it imports, as an `__init__.py` is."""
    return flow.remembered(_is_facade, module)


def _is_facade(flow: Flow, module: ir.Scope) -> bool:
    assert isinstance(module, ir.Namespace)
    if module.path.endswith("__init__.py") or module.script_mentions("__all__"):
        return True
    if all(name.startswith("_") for name in module.defined_names) or module.declared("__all__"):
        return True
    stem = _stem(module)
    imports = flow.project.index.files.values()
    return any(imported.takes("*") and imported.takes(stem) for imported in imports)


def values_of(flow: Flow, module: ir.Scope, name: str) -> list[Type]:
    return list(flow.typing.parts([ProjectModule(module.path)], (Field(name),)))


def users_of(flow: Flow, module: ir.Scope, name: str) -> Iterator[ir.Scope]:
    """Yield the modules that import a name, or may take it with a `*`."""
    project, stem = flow.project, _stem(module)
    for path in project.index.importers(module.path, name):
        imported = project.index.files[path]
        may_take = imported.takes(name) or (imported.takes("*") and imported.takes(stem))
        if may_take and (user := project.scope_at(path)):
            yield user


def _lazy_exporters(flow: Flow, module: ir.Scope, name: str) -> Iterator[str]:
    """Yield the packages above that hand out names on demand, and list this one or its module."""
    folder = module.path
    while folder := dirname(folder):
        path = f"{folder}/__init__.py"
        package = flow.project.scope_at(path) if path in flow.project.index.files else None
        if package is None or not package.file.mentions("__getattr__"):
            continue
        if any(map(package.file.mentions, (name, _stem(module), "attach_stub"))):
            meant, bound = values_of(flow, module, name), values_of(flow, package, name)
            if all(is_vague(value) or value in meant for value in bound):
                yield path


def _dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _stem(module: ir.Scope) -> str:
    return _dotted(module.path).rpartition(".")[2]
