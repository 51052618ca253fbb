"""A sink together with its traced text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import libcst as cst

from execlint.checks.child_python import program_texts
from execlint.checks.sinks import Sink
from execlint.finding import Origin
from execlint.flow.calls import Given
from execlint.flow.entries import callback_model
from execlint.flow.origin import Leaf, Trace, trace
from execlint.flow.selectors import Field
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.values import External, Instance, ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import find

_LOADER_METHODS = ("exec_module", "load_module")
"""The import system's protocol."""
_DATA_REMEDIES = ("arithmetic", "dataframe")
_STRING_MAKERS = ("strip", "replace", "format", "join", "str", "sub")


@dataclass(frozen=True)
class Exposure:
    sink: Sink
    texts: list[Given]
    trace: Trace


def expose(semantics: Semantics, sink: Sink) -> Exposure | None:
    """None where the call turns out to be given no text that it would run."""
    model = sink.model
    if model.takes == "nothing":
        return Exposure(sink, [], _from_here(sink, Origin.MODEL, "the agent's model"))
    if sink.site is None or not sink.texts:
        caller = callback_model(semantics, [sink.node])
        origin, label = (Origin(caller.origin), caller.label) if caller else (Origin.UNKNOWN, "")
        return Exposure(sink, [], _from_here(sink, origin, label))
    texts = program_texts(semantics, sink) if model.takes == "command" else sink.texts
    if not texts or (
        model.rule == "XEC103" and all(_is_object(semantics, sink, one) for one in texts)
    ):
        return None
    runs_programs = model.rule != "XEC101" and model.remedy not in _DATA_REMEDIES
    traced = trace(semantics, texts, runs_programs, _what_is_given(semantics, sink))
    if model.takes == "command" and traced.origin is Origin.OWN:
        return None
    if model.takes == "code" and not any(_compiles(step.node) for step in traced.steps):
        return None
    if model.only_strings and (not _is_text(traced) or _is_parsed(semantics, traced)):
        return None
    return Exposure(sink, texts, traced)


def _what_is_given(semantics: Semantics, sink: Sink) -> Literal["text", "path", "module"]:
    if sink.model.takes == "path":
        return "path"
    method = semantics.tree.frame(sink.node)
    is_loader = isinstance(method, cst.FunctionDef) and method.name.value in _LOADER_METHODS
    return "module" if is_loader and semantics.tree.class_of(method) else "text"


def _from_here(sink: Sink, origin: Origin, label: str) -> Trace:
    return Trace([Leaf(origin, Step(sink.node), label)])


def _compiles(node: cst.CSTNode) -> bool:
    return nodes.called_name(node).startswith("compile")


def _is_object(semantics: Semantics, sink: Sink, given: Given) -> bool:
    """Whether it is plainly a function, or one of the library's own objects, and not text."""
    library = sink.model.names[0].partition(".")[0]
    values = () if given.path else semantics.resolver.resolve(given.node)
    return bool(values) and all(
        isinstance(one, ProjectFunction | Instance)
        or (
            isinstance(one, External)
            and sink.model.remedy == "arithmetic"
            and one.name.startswith(f"{library}.")
        )
        for one in values
    )


def _is_parsed(semantics: Semantics, traced: Trace) -> bool:
    """Whether another sink makes the value, and so has the finding for its text."""
    parsers = [one for one in semantics.models.sinks if one.remedy == "arithmetic"]
    made = (step for step in traced.steps if Mode.OPAQUE not in step.mode and not step.path)
    calls = (step.node for step in made if Mode.FRAGMENT not in step.mode)
    return any(isinstance(one, cst.Call) and semantics.model(parsers, one.func) for one in calls)


def _is_text(traced: Trace) -> bool:
    """Whether the value is seen to be a string on its way."""
    sources = [leaf.step for leaf in traced.leaves if leaf.label]
    strings = [step for step in traced.steps if not step.path and _is_string(step.node)]
    return any(
        Mode.OPAQUE not in step.mode and not any(map(_needs_object, step.trail()))
        for step in (*sources, *strings)
    )


def _is_string(node: cst.CSTNode) -> bool:
    if isinstance(node, cst.Param) and node.annotation:
        return any(name.value == "str" for name in find(node.annotation, cst.Name))
    made_by = nodes.called_name(node)
    return isinstance(node, cst.FormattedString) or made_by in _STRING_MAKERS


def _needs_object(step: Step) -> bool:
    """Whether what is done with the value here cannot be done with a string."""
    if isinstance(step.node, cst.BinaryOperation):
        return not isinstance(step.node.operator, cst.Add | cst.Modulo)
    return _is_string(step.node) and any(isinstance(one, Field) for one in step.path)
