"""Parameters that a framework fills: request handlers, agent tools and command-line options."""

from __future__ import annotations

from itertools import chain

import libcst as cst

from execlint.catalog.models import SourceModel
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.tree import Function, find

_INJECTED = {"Depends", "Security"}
_NUMBERS = {"int", "float", "bool", "Literal"}


def is_closed(function: Function, parameter: cst.Param) -> bool:
    """Whether its type, or its click option, admits only numbers or listed values."""
    annotation = parameter.annotation.annotation if parameter.annotation else None
    if isinstance(annotation, cst.Subscript):
        annotation = annotation.value
    return nodes.last_name(annotation) in _NUMBERS or any(
        is_closed_option(call, parameter.name.value) for call in _decorating_calls(function)
    )


def is_closed_option(declaration: cst.Call, name: str) -> bool:
    """Whether this declares the argparse or click option `name`, as a number or a choice."""
    spellings = [*nodes.positional(declaration), nodes.keyword(declaration, "dest")]
    flags = (nodes.string_value(one) or "" for one in spellings)
    if name not in (flag.lstrip("-").replace("-", "_") for flag in flags):
        return False
    kind = nodes.keyword(declaration, "type")
    return (
        nodes.keyword(declaration, "choices", "is_flag") is not None
        or nodes.last_name(kind) in _NUMBERS
        or nodes.called_name(kind) in ("Choice", "IntRange", "FloatRange")
    )


def _decorating_calls(function: Function) -> list[cst.Call]:
    decorators = function.decorators if isinstance(function, cst.FunctionDef) else ()
    return [one.decorator for one in decorators if isinstance(one.decorator, cst.Call)]


def entry_model(
    semantics: Semantics, function: Function, parameter: cst.Param
) -> SourceModel | None:
    if semantics.classes.receiver_class(parameter) or any(
        nodes.called_name(call) in _INJECTED for call in find(parameter, cst.Call)
    ):
        return None
    return semantics.remembered(_model_of, function)


def _model_of(semantics: Semantics, function: Function) -> SourceModel | None:
    names = {
        "decorator": _decorators(semantics, function),
        "override": _overridden(semantics, function),
    }
    return _first(semantics, names) or callback_model(
        semantics, semantics.usages.of(function).escapes
    )


def _first(semantics: Semantics, names: dict[str, list[str]]) -> SourceModel | None:
    matched = semantics.matching(semantics.models.sources, chain(*names.values()))
    return next((one for one in matched if one.matches(names.get(one.via, ()))), None)


def _decorators(semantics: Semantics, function: Function) -> list[str]:
    decorators = function.decorators if isinstance(function, cst.FunctionDef) else ()
    applied = (one.decorator for one in decorators)
    callees = (one.func if isinstance(one, cst.Call) else one for one in applied)
    return [name for callee in callees for name in semantics.resolver.names(callee)]


def _overridden(semantics: Semantics, function: Function) -> list[str]:
    owner = semantics.tree.class_of(function)
    if not owner or not isinstance(function, cst.FunctionDef):
        return []
    return [
        f"{base.name}().{function.name.value}" for base in semantics.classes.outside_bases(owner)
    ]


def callback_model(semantics: Semantics, handed: list[cst.CSTNode]) -> SourceModel | None:
    """The source that calls a function which is handed over here, alone or in a list."""
    tree, names = semantics.tree, []
    escapes = list(handed)
    for node in escapes:
        parent = tree.parent(node)
        if isinstance(parent, cst.Element):
            holder = tree.parent(parent)
            escapes += [
                one for one in (holder, *semantics.usages.copies(holder)) if one not in escapes
            ]
        elif call := tree.call_given(node):
            # `tool()(function)` is a decorator written out.
            callee = call.func.func if isinstance(call.func, cst.Call) else call.func
            names += semantics.resolver.names(callee)
    return _first(semantics, {"callback": names})
