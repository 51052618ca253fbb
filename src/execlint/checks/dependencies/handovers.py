"""The places where a file hands text to a sink that was learnt from a package."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import libcst as cst

from execlint.catalog.learnt import Inlet, LearntSink
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies.deciding_arguments import is_met
from execlint.checks.dependencies.paths import given_at, loaded_path
from execlint.checks.sinks import Sink, references, spelling_of
from execlint.flow.callers import calls_of
from execlint.flow.calls import CallSite, Given
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import ANY
from execlint.flow.values import External, ProjectClass, ProjectFunction


class Handover(NamedTuple):
    sink: Sink
    inlet: Inlet
    """Only likely where another argument decides whether the text is run, and cannot be read."""
    texts: list[Given]


def handovers(file: CheckedFile) -> Iterator[Handover]:
    if not file.learnt.sinks:
        return
    for sink in dict.fromkeys([*_calls(file), *_assignments(file)]):
        assert isinstance(sink.model, LearntSink)
        assert sink.site
        for inlet in sink.model.inlets:
            part = loaded_path(inlet.path)
            texts = [Given(node, path + part) for node, path in _given(sink.site, inlet)]
            met = {is_met(file.flow, sink.site, one) for one in inlet.conditions if texts}
            if texts and False not in met:
                is_likely = inlet.is_likely or None in met
                yield Handover(sink, replace(inlet, is_likely=is_likely), texts)


def is_modelled(flow: Flow, names: list[str]) -> bool:
    """A written model wins over the source, whether it makes the call a sink or not."""
    models = flow.models
    return any(flow.matching((*models.sinks, *models.passes, *models.runners), names))


def _calls(file: CheckedFile) -> Iterator[Sink]:
    flow = file.flow
    for reference in references(flow, file.module, file.watched):
        # An instance can be the sink, as in `Interpreter()(text)`.
        for value in filter(None, (reference, flow.tree.call_of(reference))):
            if (model := _model_of(file, value)) and not model.is_attribute:
                name = spelling_of(flow, value, model)
                sites = calls_of(flow, [Ref(value)]).calls
                sure = (one for one in sites if Mode.DOUBT not in Mode(one.doubt))
                yield from (Sink(one.node, model, name, one) for one in sure)


def _assignments(file: CheckedFile) -> Iterator[Sink]:
    flow = file.flow
    for word in sorted(file.watched.dotted):
        for target in map(flow.tree.reference, file.module.names(word)):
            if not isinstance(target, cst.Attribute):
                continue
            binding = flow.scopes.binding(target)
            value = flow.scopes.assigned(binding) if binding and not binding.unpacked else None
            if not value:
                continue
            names = [f"{one}.{word}" for one in _outside_names(flow, target.value)]
            for model in (one for name in names for one in file.learnt.matching(name)):
                if isinstance(model, LearntSink) and model.is_attribute:
                    name = ".".join(names[0].replace("()", "").split(".")[-2:])
                    statement = flow.tree.statement(target)
                    yield Sink(statement, model, name, CallSite(statement, (Given(value),)))


def _outside_names(flow: Flow, holder: cst.CSTNode) -> list[str]:
    return [one.name for one in flow.types(holder) if isinstance(one, External)]


def _model_of(file: CheckedFile, value: cst.CSTNode) -> LearntSink | None:
    flow = file.flow
    names = flow.names(value)
    found = (one for name in names for one in file.learnt.matching(name))
    model = next((one for one in found if isinstance(one, LearntSink)), None)
    # The project's own module hides an installed one of its name.
    is_own = any(isinstance(one, ProjectFunction | ProjectClass) for one in flow.types(value))
    return None if not model or is_own or is_modelled(flow, names) else model


def _given(site: CallSite, inlet: Inlet) -> list[Given]:
    if inlet.spread == "*":
        return [*site.positional[inlet.place.position :], *site.rest]
    if inlet.spread == "**":
        named = [given for name, given in site.keywords if name not in inlet.declared]
        return [*named, *(one.part(ANY) for one in site.mappings)]
    return given_at(site, inlet.place)
