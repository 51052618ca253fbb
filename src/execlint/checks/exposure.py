"""A sink together with its traced text."""

from __future__ import annotations

from dataclasses import dataclass

import libcst as cst

from execlint.catalog.models import SinkModel
from execlint.checks.child_python import program_texts
from execlint.checks.sinks import Sink
from execlint.finding import Origin
from execlint.flow.calls import Given, direct
from execlint.flow.entries import callback_models
from execlint.flow.origins import Runs, What, trace
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import Field
from execlint.flow.traces import Leaf, Trace
from execlint.flow.values import External, Instance, ProjectFunction
from execlint.flow.written_files import written_module, written_to, written_under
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


def expose(flow: Flow, sink: Sink) -> Exposure | None:
    """None where the call turns out to be given no text that it would run."""
    model = sink.model
    if model.takes in ("nothing", "tool"):
        origin = Origin.UNKNOWN if sink.is_unsure else Origin.MODEL
        return Exposure(
            sink, [], _from_here(sink, origin, "" if sink.is_unsure else "the agent's model")
        )
    texts = texts_of(flow, sink)
    if model.takes == "module":
        traced = trace(flow, texts)
        return Exposure(sink, texts, traced) if traced.outside else None
    if sink.site is None or (not sink.texts and not texts):
        return _handed_on(flow, sink)
    if not texts or (
        model.kind == "library"
        and not model.receiver
        and model.takes != "template"
        and all(_is_object(flow, sink, one) for one in texts)
    ):
        return None
    traced = trace(flow, texts, runs_of(model), _what_is_given(flow, sink))
    if model.takes == "template" and not traced.outside:
        texts = _written_templates(flow, traced)
        traced = trace(flow, texts, "template")
        return Exposure(sink, texts, traced) if traced.outside else None
    if model.takes == "command" and traced.origin is Origin.OWN:
        return None
    if model.takes == "code" and not any(_compiles(step.node) for step in traced.steps):
        return None
    if model.only_strings and (not _is_text(traced) or _is_parsed(flow, traced)):
        return None
    return Exposure(sink, texts, traced)


def runs_of(model: SinkModel) -> Runs:
    if model.remedy == "template":
        return "template"
    return (
        "expression" if model.kind == "expression" or model.remedy in _DATA_REMEDIES else "program"
    )


def texts_of(flow: Flow, sink: Sink) -> list[Given]:
    model, holder = sink.model, nodes.receiver(sink.call) if sink.call else None
    if model.takes == "command":
        return program_texts(flow, sink)
    if holder and model.takes == "template":
        return [*sink.texts, Given(holder, (Field("loader"),))]
    if model.takes == "module":
        paths = _made_with(flow, holder, model) if holder and model.receiver else []
        names = () if model.receiver else sink.texts
        written = [text for one in paths for text in written_to(flow, one.node)]
        written += [text for one in names for text in written_module(flow, one.node)]
        home = flow.tree.module(sink.node)
        return [Given(one) for one in dict.fromkeys(written) if flow.tree.module(one) is home]
    if holder and model.receiver:
        return _made_with(flow, holder, model) or [Given(holder)]
    return sink.texts


def _made_with(flow: Flow, holder: cst.BaseExpression, model: SinkModel) -> list[Given]:
    """The model's argument of the call that made an object."""
    calls = (one.node for one in flow.ends(holder) if Mode.LOST not in one.mode)
    sites = [direct(one) for one in calls if isinstance(one, cst.Call)]
    given = [one for site in sites for one in site.argument(model.argument, *model.keywords)]
    return given or [one for site in sites for one in site.everything()[:1]]


def _written_templates(flow: Flow, traced: Trace) -> list[Given]:
    """What the project writes into the folders that a loader is given."""
    calls = (one.node for one in traced.steps if isinstance(one.node, cst.Call))
    folders = (nodes.argument(one, 0) for one in calls if nodes.called_name(one).endswith("Loader"))
    return [Given(text) for one in folders if one for text in written_under(flow, one, "")]


def _handed_on(flow: Flow, sink: Sink) -> Exposure | None:
    """Nobody can say what else a value is called with, so it is never a note."""
    if sink.model.takes == "template":
        return None
    traced = trace(flow, sink.texts, runs_of(sink.model)) if sink.texts else Trace()
    if traced.outside:
        return Exposure(sink, sink.texts, traced)
    caller = next(iter(callback_models(flow, sink.handed or [Ref(sink.node)])), None)
    origin, label = (Origin(caller.origin), caller.label) if caller else (Origin.UNKNOWN, "")
    return Exposure(sink, [], _from_here(sink, origin, label))


def _what_is_given(flow: Flow, sink: Sink) -> What:
    if sink.model.takes == "path":
        return "path"
    method = flow.tree.frame(sink.node)
    is_loader = isinstance(method, cst.FunctionDef) and method.name.value in _LOADER_METHODS
    return "module" if is_loader and flow.tree.class_of(method) else "text"


def _from_here(sink: Sink, origin: Origin, label: str) -> Trace:
    return Trace([Leaf(origin, Ref(sink.node), label)])


def _compiles(node: cst.CSTNode) -> bool:
    return nodes.called_name(node).startswith("compile")


def _is_object(flow: Flow, sink: Sink, given: Given) -> bool:
    """Whether it is plainly a function, or one of the library's own objects, and not text."""
    library = sink.model.names[0].partition(".")[0]
    values = () if given.path else flow.types(given.node)
    return bool(values) and all(
        isinstance(one, ProjectFunction | Instance)
        or (
            isinstance(one, External)
            and sink.model.remedy == "arithmetic"
            and one.name.startswith(f"{library}.")
        )
        for one in values
    )


def _is_parsed(flow: Flow, traced: Trace) -> bool:
    """Whether another sink makes the value, and so has the finding for its text."""
    parsers = [one for one in flow.models.sinks if one.remedy == "arithmetic"]
    made = (step for step in traced.steps if Mode.OPAQUE not in step.mode and not step.path)
    calls = (step.node for step in made if Mode.FRAGMENT not in step.mode)
    callees = [one.func for one in calls if isinstance(one, cst.Call)]
    is_remedy = (
        name.endswith("symbolic_remedy.parse_formula")
        for one in callees
        for name in flow.names(one)
    )
    return any(flow.model(parsers, one) for one in callees) or any(is_remedy)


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


def _needs_object(step: Ref) -> bool:
    """Whether what is done with the value here cannot be done with a string."""
    if isinstance(step.node, cst.BinaryOperation):
        return not isinstance(step.node.operator, cst.Add | cst.Modulo)
    return _is_string(step.node) and any(isinstance(one, Field) for one in step.path)
