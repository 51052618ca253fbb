"""The places where a file gives text to an entry point that was learnt from a package."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from execlint import ir
from execlint.catalog.learnt import EntryPoint, LearntSink
from execlint.catalog.models import SourceModel
from execlint.checks.checked_file import CheckedFile
from execlint.checks.dependencies.arguments import given_as, loaded_path
from execlint.checks.dependencies.conditions import is_met
from execlint.checks.sinks import Sink, references, spelling_of
from execlint.flow.calls import Given, Site
from execlint.flow.objects import External, Method
from execlint.flow.paths import ANY
from execlint.flow.questions import Flow
from execlint.flow.steps import Mark


class PackageCall(NamedTuple):
    """A call of an entry point, or an assignment to one."""

    sink: Sink
    entry: EntryPoint
    texts: list[Given]


def package_calls(file: CheckedFile) -> Iterator[PackageCall]:
    if not file.learnt.sinks:
        return
    for sink in dict.fromkeys([*_calls(file), *_assignments(file)]):
        assert isinstance(sink.model, LearntSink)
        assert sink.site
        for entry in sink.model.entry_points:
            part = loaded_path(entry.path)
            texts = [given.part(*part) for given in _given(sink.site, entry)]
            if not texts:
                continue
            verdicts = {is_met(file.flow, sink.site, condition) for condition in entry.conditions}
            if False not in verdicts:
                is_likely = entry.is_likely or None in verdicts
                yield PackageCall(sink, replace(entry, is_likely=is_likely), texts)


def is_modelled(flow: Flow, names: Iterable[str]) -> bool:
    """Return whether a written model says what a call does. That wins over the package's source."""
    models = (model for name in names for model in flow.models.matching(name))
    return any(not isinstance(model, SourceModel) for model in models)


def _calls(file: CheckedFile) -> Iterator[Sink]:
    flow = file.flow
    for reference in references(file.module, file.watched):
        # An instance can be the sink, as in `Interpreter()(text)`.
        for value in filter(None, (reference, ir.call_of(reference))):
            names = flow.names(value)
            model = _learnt(file, names, is_attribute=False)
            # The project's own module hides an installed one of its name.
            is_own = any(isinstance(kind, ir.Definition | Method) for kind in flow.types(value))
            if model and not is_own and not is_modelled(flow, names):
                for site in flow.calls_of(value).calls:
                    if not site.doubt & Mark.DOUBT:
                        yield Sink(site.call, model, spelling_of(names, model), site)


def _assignments(file: CheckedFile) -> Iterator[Sink]:
    for word in sorted(file.watched.dotted):
        for store in ir.mentions(file.module, word):
            if not isinstance(store, ir.SetAttribute) or ir.is_unbound(store.value):
                continue
            holders = file.flow.types(store.holder)
            names = [f"{holder.name}.{word}" for holder in holders if isinstance(holder, External)]
            if model := _learnt(file, names, is_attribute=True):
                name = ".".join(names[0].replace("()", "").split(".")[-2:])
                yield Sink(store, model, name, Site(store, (Given(store.value),)))


def _learnt(file: CheckedFile, names: list[str], is_attribute: bool) -> LearntSink | None:
    for name in names:
        for model in file.learnt.matching(name):
            if isinstance(model, LearntSink) and model.is_attribute == is_attribute:
                return model
    return None


def _given(site: Site, entry: EntryPoint) -> list[Given]:
    if entry.star == "*":
        return [*site.positional[entry.argument.position :], *site.rest]
    if entry.star == "**":
        named = [given for name, given in site.keywords if name not in entry.declared]
        return [*named, *(mapping.part(ANY) for mapping in site.mappings)]
    return given_as(site, entry.argument)
