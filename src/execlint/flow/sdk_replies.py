"""Sources that speak for a whole package, such as a model's SDK. All other models come first."""

from __future__ import annotations

import re

from execlint import ir
from execlint.catalog.models import SourceModel
from execlint.catalog.moves import spelling
from execlint.catalog.patterns import expand
from execlint.flow.calls import spelt
from execlint.flow.entries import (
    Entry,
    callback_entries,
    declared_models,
    decorators_of,
    keyword_of,
    sources_via,
)
from execlint.flow.objects import External
from execlint.flow.paths import INSTANCE, Item, Path, Slot
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.ir import Function, Instruction

_SELECTOR = re.compile(r"[.(\[]|$")


def returned_by_package(flow: Flow, step: Step) -> SourceModel | None:
    """Return the source that a call's result is. A new object only holds what it was given."""
    call = step.value
    if not isinstance(call, ir.Call) or call.called_name[:1].isupper():
        return None
    names = [f"{name}(){_spelt(step.path)}" for name in _library_names(flow, call.callee)]
    if not names or any(sources_via(flow, "value", _prefixes(name)) for name in names):
        return None
    return _model(flow, [*names, f"?.{call.called_name}()"], call)


def field_typed_by_package(flow: Flow, step: Step) -> SourceModel | None:
    """Return the source whose class a field of one of the project's classes is annotated with."""
    cls = step.value.defined if isinstance(step.value, ir.Define) else None
    if not isinstance(cls, ir.Class) or len(step.path) < 2 or step.path[0] is not INSTANCE:
        return None
    for owner in flow.classes.lineage(cls):
        if hint := owner.hint(str(step.path[1].key)):
            names = _hinted_names(flow, hint, owner.parent, step.path[2:])
            model = _model(flow, names)
            return model if model and model.is_reply_type(names) else None
    return None


def given_by_package(flow: Flow, step: Step, parameter: ir.Parameter) -> Entry | None:
    """Return the package that a parameter's type belongs to, or else that calls its function."""
    function = parameter.scope
    assert isinstance(function, Function)
    names = _hinted_names(flow, parameter.hint, function.parent, step.path)
    if model := _model(flow, names):
        return Entry(model) if model.is_reply_type(names) else None
    entry = flow.remembered(_calling_package, function)
    return entry if entry and not entry.model.is_exception(_spelt(step.path)) else None


def _calling_package(flow: Flow, function: Function) -> Entry | None:
    """Return the package that decorates a function, is handed it, or has its base class."""
    usage = flow.usage(function)
    if flow.remembered(declared_models, function) or callback_entries(flow, usage.handed):
        return None
    for decorator in decorators_of(function):
        if model := _model(flow, _library_names(flow, decorator)):
            return Entry(model)
    for step, call in usage.handed:
        if isinstance(call, ir.Call) and not call.is_decorator:
            names = _library_names(flow, call.callee)
            if keyword := keyword_of(call, step.value):
                names = [f"{name}.{keyword}" for name in names]
            if model := _model(flow, names):
                return Entry(model, call)
    if not function.owner or function.name.startswith("_"):
        return None
    # A method that its class calls is a helper, and no hook.
    if any(function.owner in site.call.scope.outwards() for site in usage.calls):
        return None
    names = [f"{base}().{function.name}" for base in flow.classes.library_bases(function.owner)]
    model = _model(flow, list(filter(spelling("hook").search, names)))
    return Entry(model) if model else None


def _hinted_names(flow: Flow, hint: ir.Hint | None, scope: ir.Scope, path: Path) -> list[str]:
    """Return the libraries' classes that an annotation names, or those of a collection's items."""
    is_item = hint and hint.arguments and path and isinstance(path[0], Item | Slot)
    kinds = flow.typing.hinted(hint, scope, path[:1] if is_item else ())
    return [kind.name.removesuffix("[]") for kind in kinds if isinstance(kind, External)]


def _library_names(flow: Flow, callee: Instruction) -> list[str]:
    """Return a callee's names, unless it may be the project's own under a package's name."""
    kinds = flow.types(callee)
    names = [kind.name for kind in kinds if isinstance(kind, External)]
    return names if len(names) == len(kinds) else []


def _model(flow: Flow, names: list[str], call: ir.Call | None = None) -> SourceModel | None:
    """Return the first that speaks for a value. An exception under any one of its names holds."""
    for model in sources_via(flow, "package", names):
        has_keywords = all(call and call.keyword(*expand(keyword)) for keyword in model.keywords)
        if has_keywords and not any(map(model.is_exception, names)):
            return model
    return None


def _spelt(path: Path) -> str:
    return "".join(map(spelt, path))


def _prefixes(name: str) -> list[str]:
    """Return the names of a value and of all that it is a part of."""
    return [name[: selector.start()] for selector in _SELECTOR.finditer(name)]
