"""Where a sink's text comes from: a fold over the backward search."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Literal

import libcst as cst

from execlint.catalog.models import PassModel, SourceModel
from execlint.finding import Origin, Severity
from execlint.flow import containers, entries, generated, opaque, written_files
from execlint.flow.calls import CallSite, Given
from execlint.flow.code_files import is_bundled, is_code_file
from execlint.flow.effort import Effort
from execlint.flow.narrowing import narrowed
from execlint.flow.placeholders import are_placeholders, is_placeholder, is_shared
from execlint.flow.pytest_inputs import given_by_pytest
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import MAX_STEPS, Rank, search
from execlint.flow.selectors import ALL, REPLACED, WRITTEN, Field, Item, Result
from execlint.flow.templates import HOLE, Template, holes, shape, template
from execlint.flow.traces import Leaf, Trace
from execlint.flow.values import ProjectClass, ProjectFunction, ProjectModule
from execlint.project.files import FILE
from execlint.source.kinds import context_of
from execlint.syntax import nodes
from execlint.syntax.tree import Function

Runs = Literal["expression", "program", "template"]
"""What the sink takes. To read a whole file for a program is to load code."""
What = Literal["text", "path", "module"]
"""What it is given: the text, the path of a file that holds it, or an import loader's module."""
Prune = Callable[[Ref, Callable[[Ref], Iterable[Ref]]], list[Ref]]
"""Is given a step and the way to find its edges, and returns those to follow."""
_NO_TEXT = (cst.BaseNumber, cst.Comparison, cst.UnaryOperation, cst.Ellipsis)
_WORST_FIRST = list(Origin)


class _Question(IntEnum):
    """What a step can still tell, most pressing first."""

    TEXT = 0
    PATH = 1
    """Who picks the file that is loaded."""
    BACKGROUND = 2
    """Where a name in generated code comes from, or an object that holds a file's path."""
    PROOF = 3
    """Whether text that looks like the program's own could be something else."""


def trace(flow: Flow, texts: Iterable[Given], runs: Runs = "program", what: What = "text") -> Trace:
    return flow.remembered(_trace, (tuple(texts), runs, what))


def _trace(flow: Flow, question: tuple[tuple[Given, ...], Runs, What]) -> Trace:
    texts, runs, what = question
    return _Tracer(flow, runs, what).run([Ref(node, path, read_at=node) for node, path in texts])


def pruned_trace(flow: Flow, texts: Iterable[Given], runs: Runs, what: What, prune: Prune) -> Trace:
    """Along only those edges that `prune` leaves. It proves nothing about the others."""
    tracer = _Tracer(flow, runs, what)
    tracer.prune = prune
    return tracer.run([Ref(node, path, read_at=node) for node, path in texts])


class _Tracer:
    prune: Prune | None = None

    def __init__(self, flow: Flow, runs: Runs, what: What) -> None:
        self.flow, self.tree, self.runs, self.what = flow, flow.tree, runs, what
        self.found = Trace(loads_file=what == "module")
        self.effort = Effort()

    def run(self, starts: list[Ref]) -> Trace:
        first = starts
        if self.what == "module":
            self._end(starts[0], Origin.OWN)
        elif self.what == "path":
            first = [one for start in starts for one in self._file(start, [start.node])]
        self.found.edges[None] = first
        answer = search(first, self._edges, MAX_STEPS, self._rank)
        for end in answer.ends:
            self._end(end, Origin.UNKNOWN)
        for path in dict.fromkeys(path for path, _ in self.tree.failures):
            if self.flow.store.has_read((FILE, path)):
                self._end(starts[0].lost(Mode.CUT), Origin.UNKNOWN, f"{path} could not be read")
        steps = (one for one in answer.steps if not self._is_proof(one))
        self.found.steps = sorted(steps, key=self._nearness)
        self.found.leaves = sorted(filter(self._counts, self.found.leaves), key=self._interest)
        return self.found

    def _edges(self, ref: Ref) -> list[Ref]:
        following = self.prune(ref, self._after) if self.prune else list(self._after(ref))
        self.found.edges[ref] = following
        self.effort.divide(ref, [one for one in following if not self._is_proof(one)])
        return following

    def _is_proof(self, ref: Ref) -> bool:
        return Mode.DOUBT in ref.mode or (bool(ref.path) and ref.path[0] is REPLACED)

    def _rank(self, ref: Ref) -> Rank:
        return *self._urgency(ref), self.effort.distance(ref).with_forks

    def _nearness(self, ref: Ref) -> Rank:
        return *self._urgency(ref), self.effort.distance(ref).steps

    def _urgency(self, ref: Ref) -> Rank:
        question = _Question.PROOF if self._is_proof(ref) else self._topic(ref)
        return question, Mode.OPAQUE in ref.mode or ref.path[:1] == (WRITTEN,)

    def _topic(self, ref: Ref) -> _Question:
        if self.what == "module":
            return _Question.BACKGROUND
        if ref.mode & Mode.LOCATOR:
            is_indirect = Mode.OPAQUE in ref.mode or Field in map(type, ref.path)
            return _Question.BACKGROUND if is_indirect else _Question.PATH
        is_generated_name = self.found.generates and Mode.IDENTIFIER in ref.mode
        return _Question.BACKGROUND if is_generated_name else _Question.TEXT

    def _counts(self, leaf: Leaf) -> bool:
        mode, topic = leaf.step.mode, self._topic(leaf.step)
        if topic is _Question.TEXT or leaf.origin.severity is Severity.CRITICAL:
            return True
        if Mode.CUT in mode:
            return topic is _Question.PATH
        return Mode.LOCATOR not in mode and leaf.origin is not Origin.UNKNOWN

    def _interest(self, leaf: Leaf) -> tuple[object, ...]:
        """Worst first; production code before the rest, and a sure route before a guess."""
        ref = leaf.step
        is_aside = context_of(self.tree.module(ref.node).path) != "production"
        order = (leaf.origin.severity.rank * -1, is_aside, leaf.is_likely)
        is_vague = bool(ref.mode & (Mode.OPAQUE | Mode.CUT | Mode.DOUBT)) and not leaf.label
        return *order, _WORST_FIRST.index(leaf.origin), is_vague, type(ref.node) is not cst.Param

    def _end(
        self, ref: Ref, origin: Origin, label: str = "", is_fetched: bool = False
    ) -> list[Ref]:
        if origin not in (Origin.OWN, Origin.UNKNOWN):
            if Mode.DOUBT in ref.mode:
                origin, label = Origin.UNKNOWN, ""
            elif Mode.QUOTED in ref.mode:
                origin, label = Origin.OWN, ""
        self.found.leaves.append(leaf := Leaf(origin, ref, label, is_fetched))
        if self._counts(leaf):
            self.effort.found(origin)
        return []

    def _after(self, ref: Ref) -> Iterable[Ref]:
        node, first = ref.node, ref.path[0] if ref.path else None
        topic = self._topic(ref)
        if self._is_proof(ref) and not (self.effort.is_proving and topic is _Question.TEXT):
            return []
        if stronger := self.effort.stronger(ref):
            return [stronger]
        if not self.effort.allows_step(ref, is_aside=topic is _Question.BACKGROUND):
            return self._end(ref.lost(Mode.CUT), Origin.UNKNOWN)
        if ref.mode & Mode.LOST:
            return self._unseen(ref)
        if first is WRITTEN or first is REPLACED:
            return self._written_later(ref)
        if ref.mode & Mode.FIXED or first is Item("__annotations__"):
            return self._end(ref, Origin.OWN)
        if isinstance(node, cst.Param):
            return self._parameter(ref, node)
        if (choices := narrowed(self.flow, ref)) is not None:
            return choices
        if isinstance(node, (cst.Attribute, cst.Call)) and (
            model := entries.source_at(self.flow, node)
        ):
            return self._from_source(ref, model)
        if ref.mode & Mode.FRAGMENT and generated.is_name(ref):
            ref = ref.adding(Mode.IDENTIFIER)
        if isinstance(node, cst.Subscript) and not ref.path:
            ref = ref.adding(Mode.EDITED if nodes.index(node) is None else Mode.PLAIN)
        following = (
            self._call(ref, node)
            if isinstance(node, cst.Call)
            else self._flow_for(ref).sources(ref)
        )
        if following is None:
            return self._made(ref)
        if isinstance(node, containers.Literal):
            self._end(ref, Origin.OWN)
        elif not isinstance(node, cst.Call) and are_placeholders(self.flow, following):
            self._end(ref, Origin.UNKNOWN)
        return following

    def _written_later(self, ref: Ref) -> list[Ref]:
        is_wide = self.effort.allows_wide_writes(is_shared(self.flow, ref.node))
        found = (self._flow_for(ref) if is_wide else self.flow.in_file).sources(ref) or []
        is_unset = not found and is_placeholder(self.flow, ref.node)
        return self._end(ref, Origin.UNKNOWN) if is_unset else found

    def _flow_for(self, ref: Ref) -> Flow:
        """To look into other files costs more than a side question is worth."""
        return self.flow.in_file if self._topic(ref) is _Question.BACKGROUND else self.flow

    def _flow_for_paths(self) -> Flow:
        """Which file a path means is a side question too, but a proof rests on it."""
        return self.flow.lesser if self.effort.is_proving else self.flow.in_file

    def _call(self, ref: Ref, call: cst.Call) -> list[Ref] | None:
        if entries.is_converted_to_number(call):
            return self._end(ref, Origin.OWN)
        if (following := self._flow_for(ref).sources(ref)) is not None:
            return following
        passes = self.flow.model(self.flow.models.passes, call.func)
        return (
            self._passed(ref, call, passes)
            if passes and template(self.flow, call) is None
            else None
        )

    def _from_source(self, ref: Ref, model: SourceModel) -> list[Ref]:
        origin, node = Origin(model.origin), ref.node
        if origin is Origin.CLI and entries.is_closed_option(self.flow, ref):
            origin = Origin.OWN
        mode = Mode.OPAQUE if Result in map(type, ref.path) else Mode.PLAIN
        is_fetched = not model.matches(self.flow.names(node))
        self._end(_from(ref.adding(mode), model), origin, model.label, is_fetched)
        if origin is Origin.FILE and isinstance(node, cst.Call):
            handles = [ref.to(one, (), Mode.LOCATOR) for one in nodes.positional(node)[:1]]
            is_content = handles and Mode.LOCATOR not in ref.mode
            return handles + (self._written(ref, handles[0].node) if is_content else [])
        if origin is Origin.CLI and ref.path and isinstance(node, cst.Call):
            return [ref.to(node, (WRITTEN, *ref.path))]
        if origin is not Origin.DATABASE:
            return []
        own = self.flow.sources(ref) if isinstance(node, cst.Attribute) else None
        stored = (*opaque.stored_fields(self.flow, ref), *opaque.stored_items(self.flow, ref))
        return [*stored, *(own or ())]

    def _parameter(self, ref: Ref, parameter: cst.Param) -> Iterable[Ref]:
        flow, function = self._flow_for(ref), self.tree.function_of(parameter)
        if not ref.path and entries.is_closed(function, parameter):
            return self._end(ref, Origin.OWN)
        if ref.frame_of(function) or flow.classes.receiver_class(parameter):
            return flow.sources(ref) or self._end(ref, Origin.OWN)
        if values := given_by_pytest(flow, function, parameter.name.value):
            return [ref.to(value, ()) for value in values]
        model = entries.source_of(flow, parameter, entries.declared_models)
        if not model and not self.effort.allows_callers(function):
            return [ref.lost(Mode.CUT)]
        model = model or entries.source_of(flow, parameter, entries.callback_models_of)
        if model:
            self._end(_from(ref, model), Origin(model.origin), model.label)
            if model.origin not in (Origin.DATABASE, Origin.UNKNOWN):
                return []
        self.found.usages.setdefault(function, flow.usage(function))
        given = [*(flow.sources(ref) or ()), *entries.injected(flow, ref, parameter)]
        return given or self._end(ref, Origin.OWN)

    def _made(self, ref: Ref) -> Iterable[Ref]:
        """What a value that is made at this step is made of."""
        node = ref.node
        if (parts := template(self.flow, node)) is not None:
            return [*self._filled(ref, parts), *opaque.given_to_method(ref)]
        library = self.flow.library_call(node) if isinstance(node, cst.Call) else None
        if isinstance(node, containers.Literal) or (library and library.makes_container()):
            return [ref.to(node, (ALL,)).reading(ref.read_at)]
        if isinstance(node, cst.BinaryOperation):
            return [ref.to(node.left, ()), ref.to(node.right, (), Mode.FRAGMENT)]
        if isinstance(node, cst.Name) and not ref.path:
            defined = ProjectFunction | ProjectClass | ProjectModule
            if any(isinstance(one, defined) for one in self.flow.types(node)):
                return self._end(ref, Origin.OWN)
        is_function = isinstance(node, Function) and not ref.path
        if is_function or isinstance(node, _NO_TEXT) or nodes.is_constant(node):
            return self._end(ref, Origin.OWN)
        return self._unseen(ref)

    def _unseen(self, ref: Ref) -> list[Ref]:
        """A value of a library's, or one from a caller that is not known."""
        flow, first = self.flow, ref.path[0] if ref.path else None
        if Mode.CUT in ref.mode:
            return self._end(ref, Origin.UNKNOWN)
        if model := entries.source_along(flow, ref):
            return self._from_source(ref, model)
        passes = flow.model(flow.models.passes, ref.node) if isinstance(first, Result) else None
        if passes and isinstance(first, Result) and passes.effect != "opens":
            given = () if passes.effect == "closes" else first.site.everything()
            return [ref.given(first.site, one, ()) for one in given] or self._end(ref, Origin.OWN)
        if Mode.LOST not in ref.mode and (onwards := opaque.through_method(flow, ref)):
            return onwards
        self._end(ref, Origin.UNKNOWN)
        return list(opaque.inputs(self._flow_for(ref), ref))

    def _filled(self, ref: Ref, parts: Template) -> Iterator[Ref]:
        text = shape(parts)
        self._end(ref, Origin.OWN)
        if Mode.LOCATOR not in ref.mode:
            self.found.generates |= generated.defines_something(text)
        fragment = Mode.FRAGMENT if text.replace(HOLE, "").strip() else Mode.PLAIN
        for hole, is_name in zip(holes(parts), generated.name_holes(self.tree, parts), strict=True):
            yield ref.to(*hole, fragment | Mode.IDENTIFIER if is_name else fragment)

    def _passed(self, ref: Ref, call: cst.Call, model: PassModel) -> list[Ref]:
        name = self.flow.builtin_name(call.func)
        is_closed = Mode.NUMBERED not in ref.mode and (name != "type" or len(call.args) == 1)
        if model.effect == "closes" and is_closed:
            return self._end(ref, Origin.OWN)
        if model.sandbox:
            self.found.sandboxes.append((call, model.sandbox))
        if name == "compile" and nodes.string_value(nodes.argument(call, 2, "mode")) == "exec":
            self.runs = "program"
        given = opaque.kept_by(self.flow, call, model)
        if model.effect == "opens":
            return self._file(ref, given)
        mode = Mode.PARSED if model.effect == "parses" else Mode.EDITED
        if name in ("chr", "bytes", "bytearray"):
            mode |= Mode.NUMBERED
        elif name in ("compile", "str", "repr"):
            mode = (
                Mode.QUOTED
                if self.runs != "template" and opaque.quotes(self.flow, ref, call)
                else Mode.PLAIN
            )
        called = (Result(CallSite(call, is_open=True)),)
        found = [
            ref.to(
                one, called * (ProjectFunction in map(type, self.flow.types(one))), mode
            ).reading(call)
            for one in given
        ]
        if model.effect in ("first", "keeps") and opaque.is_fillable(self.flow, call):
            found.append(ref.to(call, (WRITTEN, ALL)).reading(ref.read_at))
        self._end(ref, Origin.OWN)
        return found

    def _written(self, ref: Ref, location: cst.CSTNode) -> list[Ref]:
        contents = self._flow_for_paths().remembered(
            written_files.contents, Ref(location, stack=ref.stack)
        )
        return [ref.within(one.stack, one.node, ()).adding(one.mode) for one in contents]

    def _file(self, ref: Ref, locators: Sequence[cst.CSTNode]) -> list[Ref]:
        """A file's content: what the program wrote there, or else data or code on disk."""
        onwards = [ref.to(one, (), Mode.LOCATOR) for one in locators]
        if not locators or Mode.LOCATOR in ref.mode:
            return onwards or self._end(ref, Origin.UNKNOWN)
        flow, written = self._flow_for_paths(), self._written(ref, locators[0])
        if written and written_files.is_temporary(flow, onwards[0]):
            return written
        is_program = self.runs == "program" or self.what == "module"
        is_kept_data = bool(written) and self.runs == "expression"
        if not is_kept_data and is_code_file(flow, ref, onwards[0], is_program):
            self.found.loads_file |= not written
            self._end(ref, Origin.OWN)
        elif self.runs == "template" and is_bundled(flow, onwards[0]):
            self._end(ref, Origin.OWN)
        else:
            self._end(ref, Origin.FILE, "a file")
        return [*written, *onwards]


def _from(ref: Ref, source: SourceModel) -> Ref:
    return ref.adding(Mode.GUESS) if source.likely and Mode.GUESS not in ref.mode else ref
