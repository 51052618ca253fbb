"""Where outside text enters: modelled values, and parameters that a framework fills."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from execlint import ir
from execlint.catalog.models import SourceModel
from execlint.catalog.moves import spelling
from execlint.finding import Origin, Severity
from execlint.flow.calls import Frame, Result, Site, spelt
from execlint.flow.objects import Instance, Method
from execlint.flow.paths import EACH, INSTANCE, Field
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.ir import Class, Function, Instruction


def sources_via(flow: Flow, via: str, names: Iterable[str]) -> list[SourceModel]:
    """Return the models of one kind that match any of some names, the one that wins first."""
    found = (model for name in names for model in flow.models.matching(name))
    matched = [model for model in found if isinstance(model, SourceModel) and model.via == via]
    if len(matched) < 2:
        return matched
    chosen = set(map(id, matched))
    return [model for model in flow.models.sources if id(model) in chosen]


def source_at(flow: Flow, value: ir.GetAttribute | ir.Call) -> SourceModel | None:
    """Return the source that a value is. A function of the project's is entered instead, unless
    the team has declared it a source.
    """
    model = next(iter(sources_via(flow, "value", flow.names(value))), None)
    if model and model.origin == Origin.OWN and not _is_spelt_as(flow, value, model):
        return None
    if not isinstance(value, ir.Call):
        return model
    if model is None:
        return next(iter(sources_via(flow, "download", flow.names(value.callee))), None)
    if model in flow.own_models.sources:
        return model
    callees = flow.functions(value.callee)
    # The project may be the modelled library itself, with the class that the model names.
    names = [name for name in flow.names(value) if not name.startswith("?")]
    is_library = all(callee.runs.owner for callee in callees if isinstance(callee.runs, Function))
    return model if not callees or (is_library and model.matches(names)) else None


def is_own_at(flow: Flow, step: Step, model: SourceModel) -> bool:
    """Return whether the wanted part of a source of the program's own text is such text."""
    parts = (part.name for part in step.path if isinstance(part, Field))
    if any(map(spelling("run-time-value").match, parts)):
        return False
    looked_at = step.value.positional if isinstance(step.value, ir.Call) else []
    if any(
        spelling("makes-names").match(name) for given in looked_at for name in flow.names(given)
    ):
        return False
    module = step.value.scope.module
    return not model.after or any(ir.calls_named(module, name) for name in model.after)


def _is_spelt_as(flow: Flow, value: ir.GetAttribute | ir.Call, model: SourceModel) -> bool:
    """Return whether a value is the source itself, and not a place that may also hold another."""
    ending = f"{value.called_name}()" if isinstance(value, ir.Call) else value.name
    names = [name for name in flow.names(value) if name.endswith(f".{ending}")]
    # `sys.version.strip()` is the program's own, but not on a variable that may hold another text.
    is_of_any_object = model.matches([f"?.{ending}"])
    is_mixed = len({re.split(r"[.(\[]", name)[0] for name in names}) > 1
    return model.matches(names) and (is_of_any_object or not is_mixed)


def source_along(flow: Flow, step: Step) -> SourceModel | None:
    """Return the source that a value is, or that lies on the way to the wanted part of it."""
    value, path = step.value, step.path
    names = flow.names(value)
    if (
        isinstance(value, ir.Define)
        and isinstance(value.defined, Class)
        and path[:1] == (INSTANCE,)
    ):
        names = [f"{base.name}()" for base in flow.classes.outside_bases(value.defined)]
        path = path[1:]
    elif isinstance(value, ir.Call):
        names += [f"{base}()" for base in _library_bases(flow, value.callee)]
    for suffix in reversed(list(accumulate(map(spelt, path), initial=""))):
        is_inside = suffix or not isinstance(value, ir.Call) or not flow.functions(value.callee)
        if is_inside and (models := sources_via(flow, "value", (name + suffix for name in names))):
            return models[0]
    return None


def _library_bases(flow: Flow, callee: Instruction) -> list[str]:
    classes = (found for found in flow.types(callee) if isinstance(found, Class))
    return [base.name for cls in classes for base in flow.classes.outside_bases(cls)]


class Entry(NamedTuple):
    """How a framework comes to fill a parameter."""

    model: SourceModel
    handed_at: Instruction | None = None
    """The call that gives the framework the function, if that is how it gets it."""


def entry_of(flow: Flow, parameter: ir.Parameter, frame: Frame | None) -> Entry | None:
    """Return what fills a parameter: by its type, or by what its function is to a framework."""
    typed = sources_via(flow, "value", flow.names(parameter))
    # A default, or an annotation, does not show that callers give nothing else.
    if typed and typed[0].origin != Origin.OWN:
        return Entry(typed[0])
    function = parameter.scope
    if not isinstance(function, Function) or _injectors(parameter):
        return None
    declared = [one for one in function.parameters if one is not function.receiver]
    names = [one.name for one in declared]
    is_placed = parameter.position is not None and not parameter.star
    position = declared.index(parameter) if is_placed else None

    def fills(model: SourceModel) -> bool:
        return model.fits(names) and model.fills(parameter.name, position)

    # To look for callers costs far more, so it comes last.
    if model := next(filter(fills, flow.remembered(declared_models, function) or ()), None):
        return Entry(model)
    # Nothing is worse than a remote party, so one in the function's own file ends the search.
    for entry in callback_entries(flow, flow.nearby.usage(function, frame).handed):
        if fills(entry.model) and Origin(entry.model.origin).severity is Severity.CRITICAL:
            return entry
    callbacks = callback_entries(flow, flow.usage(function, frame).handed)
    return next((entry for entry in callbacks if fills(entry.model)), None)


def declared_models(flow: Flow, function: Function) -> list[SourceModel]:
    """Return the sources that call a function because of its decorators, its class or its name."""
    decorators = decorators_of(function)
    found = sources_via(flow, "decorator", [name for one in decorators for name in flow.names(one)])
    owner, name = function.owner, function.name
    if name and name != "__init__":
        bases = flow.classes.outside_bases(owner) if owner else []
        found += sources_via(flow, "override", [f"{base.name}().{name}" for base in bases])
        own_names = flow.typing.names_of(Method(function) if owner else function)
        found += sources_via(flow, "definition", own_names)
    if owner and not name.startswith("_"):
        found += flow.remembered(_servers_of, owner) or ()
    return sorted(found, key=lambda model: model.likely)


def decorators_of(function: Function) -> list[Instruction]:
    """Return each decorator without its last call: `app.route` for `@app.route("/")`."""
    applied = (call.callee for call in function.decorations)
    return [value.callee if isinstance(value, ir.Call) else value for value in applied]


def _servers_of(flow: Flow, cls: Class) -> list[SourceModel]:
    """Return the sources that are handed an instance of a class, and call its public methods."""
    models = [model for model in flow.models.sources if model.via == "instance"]
    words = sorted({name.rpartition(".")[2] for model in models for name in model.names})
    found = []
    for module in (cls.module, *flow.project.importers(cls.path, cls.name)):
        for call in (call for word in words for call in ir.calls_named(module, word)):
            if any(_holds_instance(flow, argument.value, cls) for argument in call.arguments):
                found += sources_via(flow, "instance", flow.names(call.callee))
    return found


def _holds_instance(flow: Flow, value: Instruction, cls: Class) -> bool:
    kinds = (*flow.types(value), *flow.types(value, (EACH,)))
    return any(cls in flow.classes.lineage(kind.of) for kind in kinds if isinstance(kind, Instance))


def callback_entries(flow: Flow, handed: Iterable[tuple[Step, Instruction]]) -> list[Entry]:
    """Return the sources that call a function which is handed to these calls or operators."""
    found = []
    for step, user in handed:
        if isinstance(user, ir.Call):
            # `tool()(function)` is a decorator written out.
            callee = user.callee.callee if isinstance(user.callee, ir.Call) else user.callee
            keyword = keyword_of(user, step.value)
            names = [*flow.names(callee), *_library_bases(flow, callee)]
            models = sources_via(flow, "callback", names)
            found += [
                Entry(model, user) for model in models if model.takes_callback(keyword or None)
            ]
        else:
            chains = flow.names(user.operands[0])
            models = sources_via(flow, "callback", [f"{name}.__or__" for name in chains])
            found += [Entry(model, user) for model in models]
    return sorted(found, key=lambda entry: entry.model.likely)


def keyword_of(call: ir.Call, value: Instruction) -> str:
    """Return the keyword that a call is given a value by, or nothing."""
    return next((argument.keyword for argument in call.arguments if argument.value is value), "")


def _injectors(parameter: ir.Parameter) -> list[ir.Call]:
    calls = (one for one in (parameter.default, *parameter.metadata) if isinstance(one, ir.Call))
    return [call for call in calls if spelling("injector").match(call.called_name)]


def injected(flow: Flow, step: Step, parameter: ir.Parameter) -> Iterator[Step]:
    """Yield what a framework takes from the project: a dependency's result, or a model's field."""
    for call in _injectors(parameter):
        if provider := call.argument(0, "dependency"):
            yield step.within(None, provider, (Result(Site(call, is_open=True)), *step.path))
    function = parameter.scope
    if not isinstance(function, Function) or not function.owner:
        return
    if not any(map(spelling("validator").match, function.decorator_names)):
        return
    calls = [one.callee for one in function.decorations if isinstance(one.callee, ir.Call)]
    fields = [name for call in calls for name in map(ir.text_of, call.positional) if name]
    key = step.path[0].key if step.path else None
    for site in flow.callers(function.owner):
        if fields:
            yield from (step.given(site, one) for one in site.argument(None, *fields))
        elif isinstance(key, str):
            yield from (step.given(site, one, step.path[1:]) for one in site.argument(None, key))
        else:
            yield from (step.given(site, one, ()) for one in site.everything())
