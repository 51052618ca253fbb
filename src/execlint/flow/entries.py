"""Where outside text enters: modelled values, and parameters that a framework fills."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

import libcst as cst

from execlint.catalog.models import SourceModel
from execlint.catalog.moves import spelling
from execlint.flow.calls import CallSite
from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.flow.selectors import Field, Result, spelt
from execlint.flow.values import ProjectClass, ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import Function, find


def sources_via(flow: Flow, via: str, names: Iterable[str]) -> list[SourceModel]:
    """The models of one kind that match any of some names, the one that wins first."""
    found = (one for name in names for one in flow.models.matching(name))
    matched = [one for one in found if isinstance(one, SourceModel) and one.via == via]
    return (
        matched
        if len(matched) < 2
        else [one for one in flow.models.sources if any(one is each for each in matched)]
    )


def source_at(flow: Flow, node: cst.Attribute | cst.Call) -> SourceModel | None:
    """A function of the project is entered, unless the team has declared it a source."""
    model = next(iter(sources_via(flow, "value", flow.names(node))), None)
    is_wrapper = isinstance(node, cst.Call) and model and flow.functions(node.func)
    if not model and isinstance(node, cst.Call):
        model = next(iter(sources_via(flow, "download", flow.names(node.func))), None)
    return None if is_wrapper and model not in flow.own_models.sources else model


def source_along(flow: Flow, ref: Ref) -> SourceModel | None:
    """The source that a value is, or that lies on the way to the part of it that is meant."""
    names = flow.names(ref.node)
    if isinstance(ref.node, cst.ClassDef):
        names = [f"{one.name}()" for one in flow.classes.outside_bases(ref.node)]
    elif isinstance(ref.node, cst.Call):
        names += [f"{one}()" for one in _library_bases(flow, ref.node.func)]
    for suffix in reversed(list(accumulate(map(spelt, ref.path), initial=""))):
        is_inside = (
            suffix or not isinstance(ref.node, cst.Call) or not flow.functions(ref.node.func)
        )
        if is_inside and (models := sources_via(flow, "value", (one + suffix for one in names))):
            return models[0]
    return None


def _library_bases(flow: Flow, callee: cst.CSTNode) -> list[str]:
    classes = (one.node for one in flow.types(callee) if isinstance(one, ProjectClass))
    return [base.name for one in classes for base in flow.classes.outside_bases(one)]


def source_of(
    flow: Flow, parameter: cst.Param, ask: Callable[[Flow, Function], list[SourceModel]]
) -> SourceModel | None:
    """By its type, or else by what its function is to a framework."""
    if typed := sources_via(flow, "value", flow.names(parameter.name)):
        return typed[0]
    if _injectors(parameter):
        return None
    function = flow.tree.function_of(parameter)
    declared = [one for one in nodes.parameters(function) if not flow.classes.receiver_class(one)]
    names = [one.name.value for one in declared]
    is_placed = parameter in (*function.params.posonly_params, *function.params.params)
    position = declared.index(parameter) if is_placed else None
    for model in flow.remembered(ask, function) or ():
        if model.fits(names) and model.fills(parameter.name.value, position):
            return model
    return None


def declared_models(flow: Flow, function: Function) -> list[SourceModel]:
    if isinstance(function, cst.Lambda):
        return []
    applied = (one.decorator for one in function.decorators)
    callees = (one.func if isinstance(one, cst.Call) else one for one in applied)
    owner, name = flow.tree.class_of(function), function.name.value
    bases = flow.classes.outside_bases(owner) if owner and name != "__init__" else []
    own = flow.names_of(ProjectFunction(function, bool(owner))) if name != "__init__" else []
    found = [
        *sources_via(flow, "decorator", [one for callee in callees for one in flow.names(callee)]),
        *sources_via(flow, "override", [f"{base.name}().{name}" for base in bases]),
        *sources_via(flow, "definition", own),
    ]
    return sorted(found, key=lambda one: one.likely)


def callback_models_of(flow: Flow, function: Function) -> list[SourceModel]:
    return callback_models(flow, flow.usage(function).handed)


def callback_models(flow: Flow, handed: Iterable[Ref]) -> list[SourceModel]:
    """The sources that call a function which is handed over at these arguments."""
    found = []
    for ref in handed:
        if call := flow.tree.call_given(ref.node):
            # `tool()(function)` is a decorator written out.
            callee = call.func.func if isinstance(call.func, cst.Call) else call.func
            keyword = nodes.last_name(getattr(flow.tree.parent(ref.node), "keyword", None))
            models = sources_via(
                flow, "callback", [*flow.names(callee), *_library_bases(flow, callee)]
            )
            found += [one for one in models if one.takes_callback(keyword or None)]
        elif isinstance(chain := flow.tree.parent(ref.node), cst.BinaryOperation):
            found += sources_via(
                flow, "callback", [f"{one}.__or__" for one in flow.names(chain.left)]
            )
    return sorted(found, key=lambda one: one.likely)


def _injectors(parameter: cst.Param) -> list[cst.Call]:
    calls = find(parameter, cst.Call)
    return [one for one in calls if spelling("injector").match(nodes.called_name(one))]


def injected(flow: Flow, ref: Ref, parameter: cst.Param) -> Iterator[Ref]:
    """What a framework takes from the project itself: a dependency's result, or a model's field."""
    for call in _injectors(parameter):
        if provider := nodes.argument(call, 0, "dependency"):
            yield ref.within(None, provider, (Result(CallSite(call, is_open=True)), *ref.path))
    function = flow.tree.function_of(parameter)
    owner = flow.tree.class_of(function)
    if owner and any(map(spelling("validator").match, nodes.decorator_names(function))):
        calls = [one.decorator for one in getattr(function, "decorators", ())]
        given = (
            one for call in calls if isinstance(call, cst.Call) for one in nodes.positional(call)
        )
        fields = [name for name in map(nodes.string_value, given) if name]
        key = getattr(ref.path[0], "key", None) if ref.path else None
        for site in flow.callers(owner):
            if fields or isinstance(key, str):
                found = site.argument(None, *fields or [str(key)])
                yield from (ref.given(site, one, ref.path[not fields :]) for one in found)
            else:
                yield from (ref.given(site, one, ()) for one in site.everything())


def is_closed(function: Function, parameter: cst.Param) -> bool:
    """Whether its type, or its click option, admits only numbers or listed values."""
    annotation = parameter.annotation.annotation if parameter.annotation else None
    if isinstance(annotation, cst.Subscript):
        annotation = annotation.value
    decorators = function.decorators if isinstance(function, cst.FunctionDef) else ()
    calls = (one.decorator for one in decorators if isinstance(one.decorator, cst.Call))
    return _is_number(annotation) or any(_closes(call, parameter.name.value) for call in calls)


def is_converted_to_number(call: cst.Call) -> bool:
    """As in `request.args.get("n", type=int)`, with no default that is text."""
    default = nodes.argument(call, 1, "default")
    is_plain = default is None or isinstance(default, cst.BaseNumber) or nodes.is_constant(default)
    return (
        is_plain
        and nodes.called_name(call) in ("get", "getlist")
        and _is_number(nodes.keyword(call, "type"))
    )


def is_closed_option(flow: Flow, ref: Ref) -> bool:
    """Whether the attribute of parsed arguments that is meant is a number or a choice."""
    first = ref.path[0] if ref.path else None
    if not isinstance(first, Field):
        return False
    calls = flow.tree.calls_spelt("add_argument", flow.tree.frame(ref.node))
    return any(_closes(call, first.name) for call in calls)


def declares_option(declaration: cst.Call, name: str) -> bool:
    """Whether this declares the argparse or click option whose value is called `name`."""
    spellings = [*nodes.positional(declaration), nodes.keyword(declaration, "dest")]
    flags = (nodes.string_value(one) or "" for one in spellings)
    return name in (flag.lstrip("-").replace("-", "_") for flag in flags)


def _closes(declaration: cst.Call, name: str) -> bool:
    """Whether this declares that option as a number or a choice."""
    kind = nodes.keyword(declaration, "type")
    return declares_option(declaration, name) and (
        nodes.keyword(declaration, "choices", "is_flag") is not None
        or _is_number(kind)
        or nodes.called_name(kind) in ("Choice", "IntRange", "FloatRange")
    )


def _is_number(kind: cst.CSTNode | None) -> bool:
    return bool(spelling("number").match(nodes.last_name(kind)))
