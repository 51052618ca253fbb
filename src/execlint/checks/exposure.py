"""A sink together with its traced text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from execlint import ir
from execlint.catalog.models import SinkModel
from execlint.checks.child_python import program_texts
from execlint.checks.sinks import Sink
from execlint.finding import Origin, Severity
from execlint.flow.calls import Given, Result, Site, direct
from execlint.flow.entries import callback_entries
from execlint.flow.file_paths import FILES
from execlint.flow.limits import LIMITS
from execlint.flow.objects import External, Instance, function_of
from execlint.flow.origins import pruned_trace, trace
from execlint.flow.paths import EACH, Field
from execlint.flow.questions import Flow
from execlint.flow.steps import NEEDS_CALLERS, Mark, Step
from execlint.flow.text_edges import Runs
from execlint.flow.traces import Leaf, Trace
from execlint.flow.written_files import written_module, written_to, written_under
from execlint.ir import Instruction

_DATA_REMEDIES = ("arithmetic", "dataframe")
_WHOSE_TEXT = {
    Origin.MODEL: "the agent's model",
    Origin.NETWORK: "the network",
    Origin.STDIN: "standard input",
}
_STRING_MAKERS = ("strip", "replace", "format", "join", "str", "sub")


@dataclass(frozen=True)
class Exposure:
    sink: Sink
    texts: list[Given]
    trace: Trace


def expose(flow: Flow, sink: Sink) -> Exposure | None:
    """Return None where the call turns out to be given no text that it would run."""
    model = sink.model
    if model.takes in ("nothing", "tool"):
        if sink.is_unsure:
            return Exposure(sink, [], _from_here(sink, Origin.UNKNOWN, ""))
        return _given_no_text(sink)
    texts = texts_of(flow, sink)
    if model.takes == "input":
        return Exposure(sink, texts, trace(flow, texts)) if texts else _given_no_text(sink)
    if model.takes == "module":
        traced = trace(flow, texts)
        return Exposure(sink, texts, traced) if traced.outside else None
    if sink.site is None or (not sink.texts and not texts):
        return _handed_on(flow, sink)
    if model.only_strings:
        texts = [text for text in texts if _is_string_argument(flow, sink, text)]
    takes_objects = model.kind == "library" and not model.receiver and model.takes != "template"
    if not texts or (takes_objects and all(_is_object(flow, sink, text) for text in texts)):
        return None
    traced = trace(flow, texts, runs_of(model), "path" if model.takes == "path" else "text")
    if model.takes == "template" and not traced.outside:
        texts = _written_templates(flow, traced)
        traced = trace(flow, texts, "template")
        return Exposure(sink, texts, traced) if traced.outside else None
    if model.takes == "command" and traced.origin is Origin.OWN:
        return None
    if model.takes == "code" and not any(_compiles(step.value) for step in traced.steps):
        return None
    if model.only_remote and traced.origin.severity is not Severity.CRITICAL:
        return None
    return Exposure(sink, texts, traced)


def _given_no_text(sink: Sink) -> Exposure:
    origin = Origin(sink.model.origin)
    return Exposure(sink, [], _from_here(sink, origin, _WHOSE_TEXT.get(origin, "")))


def runs_of(model: SinkModel) -> Runs:
    if model.remedy == "template":
        return "template"
    is_expression = model.kind == "expression" or model.remedy in _DATA_REMEDIES
    return "expression" if is_expression else "program"


def texts_of(flow: Flow, sink: Sink) -> list[Given]:
    """Return the values that a sink runs, which need not be its arguments."""
    model, holder = sink.model, sink.call.receiver if sink.call else None
    if model.takes == "command":
        return program_texts(flow, sink)
    if model.takes == "input":
        return _lines_read(flow, sink)
    if holder and model.takes == "template":
        names = [] if _has_own_templates(flow, holder) else sink.texts
        return [*names, Given(holder, (Field("loader"),))]
    if model.takes == "module":
        paths = _made_with(flow, holder, model) if holder and model.receiver else []
        names = [] if model.receiver else sink.texts
        written = [text for path in paths for text in written_to(flow, path.value)]
        written += [text for name in names for text in written_module(flow, name.value)]
        return [Given(text) for text in dict.fromkeys(written) if text.path == sink.value.path]
    if holder and model.receiver:
        return _made_with(flow, holder, model) or [Given(holder)]
    return sink.texts


def _lines_read(flow: Flow, sink: Sink) -> list[Given]:
    """Return the result of the function that a console reads with, unless that is its own."""
    holder = sink.call.receiver if sink.call else None
    if holder and sink.model.receiver:
        readers = [Given(holder, (Field(name),)) for name in sink.model.keywords]
        readers = [reader for reader in readers if any(map(function_of, flow.types(*reader)))]
    else:
        readers = [reader for reader in sink.texts if not ir.is_none(reader.value)]
    return [reader.part(Result(Site(sink.value))) for reader in readers]


def _made_with(flow: Flow, holder: Instruction, model: SinkModel) -> list[Given]:
    """Return the model's argument of the call that made an object."""
    calls = (end.value for end in flow.ends(holder) if not end.is_lost)
    sites = [direct(call) for call in calls if isinstance(call, ir.Call)]
    given = [text for site in sites for text in site.argument(model.argument, *model.keywords)]
    return given or [text for site in sites for text in site.everything()[:1]]


def _has_own_templates(flow: Flow, engine: Instruction) -> bool:
    """Return whether an engine loads only from a set of templates, which a name cannot add to."""
    loaders: list[Instruction | None] = []
    for made in flow.values(engine):
        given = made.keyword("loader") if isinstance(made, ir.Call) else None
        loaders += (flow.values(given) or [None]) if given else [made]
    stores = (use for alias in flow.aliases(engine) for use in alias.users)
    is_replaced = any(isinstance(use, ir.SetAttribute) and use.name == "loader" for use in stores)
    if is_replaced or not loaders:
        return False
    return all(_is_confined(flow, loader) for loader in loaders)


def _is_confined(flow: Flow, loader: Instruction | None) -> bool:
    if not isinstance(loader, ir.Call):
        return False
    place = loader.argument(0, "searchpath", "directories", "package_name", "mapping", "loaders")
    if place and loader.called_name == "ChoiceLoader":
        inner = [other for other in flow.values(place, (EACH,)) if other is not loader]
        return bool(inner) and all(_is_confined(flow, other) for other in inner)
    if not place or not FILES.lists("template-loaders", flow.names(loader.callee)):
        return False
    folders = map(ir.text_of, flow.items(place))
    return not any(FILES.fits("shared-folder", folder) for folder in folders if folder is not None)


def _written_templates(flow: Flow, traced: Trace) -> list[Given]:
    """Return what the project writes into the folders that a loader is given."""
    calls = (step.value for step in traced.steps if isinstance(step.value, ir.Call))
    folders = (call.argument(0) for call in calls if call.called_name.endswith("Loader"))
    return [Given(text) for folder in folders if folder for text in written_under(flow, folder, "")]


def _handed_on(flow: Flow, sink: Sink) -> Exposure | None:
    """Nobody can say what else a value is called with, so it is never a note."""
    if sink.model.takes == "template":
        return None
    traced = trace(flow, sink.texts, runs_of(sink.model)) if sink.texts else Trace()
    if traced.outside:
        return Exposure(sink, sink.texts, traced)
    handed = sink.handed or [
        (Step(sink.value), user) for user in sink.value.users if isinstance(user, ir.Call)
    ]
    caller = next((entry.model for entry in callback_entries(flow, handed)), None)
    origin, label = (Origin(caller.origin), caller.label) if caller else (Origin.UNKNOWN, "")
    return Exposure(sink, [], _from_here(sink, origin, label))


def _from_here(sink: Sink, origin: Origin, label: str) -> Trace:
    return Trace([Leaf(origin, Step(sink.value), label)])


def _compiles(value: Instruction) -> bool:
    return ir.called_name(value).startswith("compile")


def _is_object(flow: Flow, sink: Sink, given: Given) -> bool:
    """Return whether it is plainly a function, or one of the library's own objects, and no text."""
    library = sink.model.names[0].partition(".")[0]
    found = () if given.path else flow.types(given.value)
    names = [kind.name for kind in found if isinstance(kind, External)]
    is_librarys = sink.model.remedy == "arithmetic" and all(
        name.startswith(f"{library}.") for name in names
    )
    others = [kind for kind in found if not isinstance(kind, External)]
    is_own = all(isinstance(kind, Instance) or function_of(kind) for kind in others)
    return bool(found) and is_own and (is_librarys or not names)


def _is_string_argument(flow: Flow, sink: Sink, given: Given) -> bool:
    """Return whether an argument is seen to be text, and not an object or a number."""
    if isinstance(given.value, ir.Constant) or _is_object(flow, sink, given):
        return False
    traced = pruned_trace(flow, [given], runs_of(sink.model), "text", _StringRoutes())
    return _is_text(traced) and not _is_parsed(flow, traced)


class _StringRoutes:
    """Keeps a search to the steps that a string could take. Algebra has very many of the others."""

    def __init__(self) -> None:
        self._steps = 0
        self._asked: set[ir.Scope] = set()

    def __call__(self, step: Step, edges: Callable[[Step], Iterable[Step]]) -> list[Step]:
        self._steps += 1
        if step.state is NEEDS_CALLERS:
            self._asked.add(step.value.scope)
            if len(self._asked) > LIMITS.side_callers:
                return []
        if self._steps > LIMITS.side_steps or _needs_object(step):
            return []
        return [before for before in edges(step) if not before.marks & Mark.OPAQUE]


def _is_parsed(flow: Flow, traced: Trace) -> bool:
    """Return whether another sink makes the value, and so has the finding for its text."""
    algebra = (model for model in flow.models.sinks if model.remedy == "arithmetic")
    parsers = [model for model in algebra if not model.only_strings]
    made = (
        step.value
        for step in traced.steps
        if not step.marks & (Mark.OPAQUE | Mark.FRAGMENT) and not step.path
    )
    callees = [call.callee for call in made if isinstance(call, ir.Call)]
    names = (name for callee in callees for name in flow.names(callee))
    is_remedy = any(name.endswith("symbolic_remedy.parse_formula") for name in names)
    return is_remedy or any(flow.model(parsers, callee) for callee in callees)


def _is_text(traced: Trace) -> bool:
    """Return whether the value is seen to be a string on its way."""
    sources = [leaf.step for leaf in traced.leaves if leaf.label]
    sure = (step for step in traced.steps if not step.marks & Mark.GUESS)
    strings = [step for step in sure if not step.path and _is_string(step.value)]
    return any(
        not step.marks & Mark.OPAQUE and not any(map(_needs_object, step.trail()))
        for step in (*sources, *strings)
    )


def _is_string(value: Instruction) -> bool:
    if isinstance(value, ir.Parameter):
        return value.hint is not None and value.hint.mentions("str")
    return isinstance(value, ir.Format) or ir.called_name(value) in _STRING_MAKERS


def _needs_object(step: Step) -> bool:
    """Return whether what is done with the value here cannot be done with a string."""
    if isinstance(step.value, ir.Operator):
        return step.value.symbol not in ("+", "%", "await", "enter")
    return _is_string(step.value) and any(isinstance(selector, Field) for selector in step.path)
