"""Traces a sink's text backwards to everything that it can be made of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from heapq import heappop, heappush
from typing import Literal, NamedTuple

import libcst as cst

from execlint.catalog.models import PassModel, SourceModel
from execlint.finding import Origin, Severity
from execlint.flow import containers, decorators, entries, generated, library_calls
from execlint.flow.calls import Given
from execlint.flow.choices import narrowed
from execlint.flow.code_files import is_code_file
from execlint.flow.files import written_to
from execlint.flow.late_values import late_values
from execlint.flow.pytest_inputs import given_by_pytest
from execlint.flow.selectors import Field, Item
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.templates import HOLE, Template, holes, shape, template
from execlint.flow.values import ProjectClass, ProjectFunction, ProjectModule
from execlint.syntax import nodes
from execlint.syntax.layout import children
from execlint.syntax.tree import Function

MAX_STEPS = 3000
MAX_BACKGROUND_STEPS = 10_000
MAX_CALLER_SEARCHES = 80
"""Functions whose callers are looked up for one sink."""

_WORST_FIRST = list(Origin)


class _Question(IntEnum):
    """What a step can still tell, most pressing first."""

    TEXT = 0
    PATH = 1
    """Who picks the file that is loaded."""
    BACKGROUND = 2
    """Where a name in generated code comes from, or an object that holds a file's path."""


class Leaf(NamedTuple):
    """Where a search ended."""

    origin: Origin
    step: Step
    label: str = ""


@dataclass
class Trace:
    leaves: list[Leaf] = field(default_factory=list)
    """Worst first."""
    steps: list[Step] = field(default_factory=list)
    sandboxes: list[tuple[cst.Call, str]] = field(default_factory=list)
    """The calls by which the text enters an in-process sandbox, with its name."""
    loads_file: bool = False
    generates: bool = False
    edges: dict[Step | None, list[Step]] = field(default_factory=dict)
    """What each step is made from. `None` leads to the first steps."""

    def leaves_avoiding(self, cut: set[Step]) -> list[Leaf]:
        """Those that have some path to the sink through none of these steps."""
        reached, work = set(), list(self.edges.get(None, ()))
        while work:
            if (step := work.pop()) not in reached and step not in cut:
                reached.add(step)
                work += self.edges.get(step, ())
        avoided = {step.node for step in self.steps} - {step.node for step in reached}
        return [
            one for one in self.leaves if one.step.node not in avoided or Mode.CUT in one.step.mode
        ]

    @property
    def origin(self) -> Origin:
        return self.leaves[0].origin if self.leaves else Origin.UNKNOWN


def trace(
    semantics: Semantics,
    texts: Iterable[Given],
    runs_programs: bool,
    given: Literal["text", "path", "module"] = "text",
) -> Trace:
    """`runs_programs`: the sink takes whole files, so that reading one for it is loading code.

    The expressions are the text, the path of a file that holds it, or an import loader's module.
    """
    return semantics.remembered(_trace, (tuple(texts), runs_programs, given))


def _trace(semantics: Semantics, question: tuple[tuple[Given, ...], bool, str]) -> Trace:
    texts, runs_programs, given = question
    return _Tracer(semantics, runs_programs).run(texts, given)


class _Tracer:
    def __init__(self, semantics: Semantics, runs_programs: bool) -> None:
        self.semantics, self.tree, self.resolver = semantics, semantics.tree, semantics.resolver
        self.runs_programs = runs_programs
        self.sources = [one for one in semantics.models.sources if one.via == "value"]
        self.found = Trace()
        self.searched: set[cst.CSTNode] = set()

    def run(self, texts: Iterable[Given], given: str) -> Trace:
        failures = len(self.tree.failures)
        starts = [Step(node, path, Mode.WHOLE) for node, path in texts]
        first = starts
        if given == "module":
            self.found.loads_file = True
            self._end(starts[0], Origin.OWN)
            first = [start.to(start.node, mode=Mode.LOCATOR) for start in starts]
        elif given == "path":
            first = [one for start in starts for one in self._file(start, [start.node])]
        self._search(first)
        if len(self.tree.failures) > failures:
            self._end(starts[0].lost(Mode.CUT), Origin.UNKNOWN)
        leaves = [leaf for leaf in self.found.leaves if self._counts(leaf)]
        self.found.leaves = sorted(leaves, key=_interest)
        return self.found

    def _search(self, first: Iterable[Step]) -> None:
        """Breadth first within each kind of question."""
        work: list[tuple[_Question, int, Step]] = []
        seen: set[Step] = set()

        def add(steps: Iterable[Step]) -> None:
            for step in steps:
                if step not in seen:
                    seen.add(step)
                    heappush(work, (self._question(step), len(seen), step))

        add(self.found.edges.setdefault(None, list(first)))
        left = dict.fromkeys(_Question, MAX_STEPS) | {_Question.BACKGROUND: MAX_BACKGROUND_STEPS}
        while work:
            question, _, step = heappop(work)
            left[question] -= 1
            if left[question] < 0:
                self._end(step.lost(Mode.CUT), Origin.UNKNOWN)
                return
            self.found.steps.append(step)
            add(self.found.edges.setdefault(step, list(self._after(step))))

    def _question(self, step: Step) -> _Question:
        if Mode.LOCATOR in step.mode:
            is_indirect = Mode.OPAQUE in step.mode or Field in map(type, step.path)
            return _Question.BACKGROUND if is_indirect else _Question.PATH
        is_generated_name = self.found.generates and Mode.IDENTIFIER in step.mode
        return _Question.BACKGROUND if is_generated_name else _Question.TEXT

    def _counts(self, leaf: Leaf) -> bool:
        mode, question = leaf.step.mode, self._question(leaf.step)
        if question is _Question.TEXT or leaf.origin.severity is Severity.CRITICAL:
            return True
        if Mode.CUT in mode:
            return True
        return Mode.LOCATOR not in mode and leaf.origin is not Origin.UNKNOWN

    def _end(self, step: Step, origin: Origin, label: str = "") -> list[Step]:
        self.found.leaves.append(Leaf(origin, step, label))
        return []

    def _after(self, step: Step) -> Iterable[Step]:
        node = step.node
        if Mode.LOST in step.mode:
            return self._end(step, Origin.UNKNOWN)
        if Mode.FIXED in step.mode or step.path[:1] == (Item("__annotations__"),):
            return self._end(step, Origin.OWN)
        if isinstance(node, cst.Param):
            return self._parameter(step, node)
        if (choices := narrowed(self.semantics, step)) is not None:
            return choices
        if isinstance(node, cst.Attribute | cst.Call) and (model := self._source_at(node)):
            return self._from_source(step, model)
        if Mode.FRAGMENT in step.mode and _is_name(step):
            step = replace(step, mode=step.mode | Mode.IDENTIFIER)
        if isinstance(node, cst.Call):
            return self._call(step, node)
        # Looking for subclasses in other files costs more than a side question is worth.
        is_aside = self._question(step) is _Question.BACKGROUND
        semantics = self.semantics.nearby if is_aside else self.semantics
        following = semantics.moves.after(step)
        if following is None:
            return self._made(step)
        return [*following, *late_values(semantics, step, following)]

    def _call(self, step: Step, call: cst.Call) -> Iterable[Step]:
        passes = self.semantics.model(self.semantics.models.passes, call.func)
        if passes and not self.resolver.functions(call.func) and not template(self.semantics, call):
            # `enumerate` and the like keep their text, but a part of the result is more exact.
            picked = containers.into_call(step, call) if passes.effect == "keeps" else None
            return self._passed(step, call, passes) if picked is None else picked
        following = self.semantics.moves.after(step)
        if following is None:
            return self._made(step)
        return [*following, *decorators.reworked(self.semantics, step, call)]

    def _source(self, node: cst.CSTNode) -> SourceModel | None:
        return self.semantics.model(self.sources, node)

    def _source_at(self, node: cst.Attribute | cst.Call) -> SourceModel | None:
        """A function of the project is entered, unless the team has declared it a source."""
        model = self._source(node)
        is_wrapper = isinstance(node, cst.Call) and model and self.resolver.functions(node.func)
        return None if is_wrapper and model not in self.semantics.own_models.sources else model

    def _from_source(self, step: Step, model: SourceModel) -> list[Step]:
        origin = Origin(model.origin)
        if origin is Origin.CLI and self._is_closed_option(step):
            origin = Origin.OWN
        self._end(step, origin, model.label)
        if origin is Origin.FILE and isinstance(step.node, cst.Call):
            return [step.to(one, (), Mode.LOCATOR) for one in nodes.positional(step.node)[:1]]
        return []

    def _is_closed_option(self, step: Step) -> bool:
        first = step.path[0] if step.path else None
        if not isinstance(first, Field):
            return False
        names = self.tree.names("add_argument", self.tree.frame(step.node))
        calls = [self.tree.call_of(self.tree.reference(name)) for name in names]
        return any(call and entries.is_closed_option(call, first.name) for call in calls)

    def _parameter(self, step: Step, parameter: cst.Param) -> Iterable[Step]:
        function = self.tree.enclosing(parameter, cst.FunctionDef, cst.Lambda)
        assert isinstance(function, Function)
        if not step.path and entries.is_closed(function, parameter):
            return self._end(step, Origin.OWN)
        if step.caller_of(function):
            return self.semantics.moves.after(step) or self._end(step, Origin.OWN)
        if model := self._source(parameter.name):
            return self._end(step, Origin(model.origin), model.label)
        if values := given_by_pytest(self.semantics, function, parameter.name.value):
            return [step.to(value, ()) for value in values]
        self.searched.add(function)
        if len(self.searched) > MAX_CALLER_SEARCHES:
            return [step.lost(Mode.CUT)]
        if model := entries.entry_model(self.semantics, function, parameter):
            return self._end(step, Origin(model.origin), model.label)
        given = self.semantics.moves.after(step) or self._end(step, Origin.OWN)
        return [*given, *decorators.supplied(self.semantics, step, function)]

    def _made(self, step: Step) -> Iterable[Step]:
        """What a value that is made at this step is made of."""
        node = step.node
        if (parts := template(self.semantics, node)) is not None:
            return self._filled(step, parts)
        if isinstance(node, cst.Call):
            return self._unmodelled(step, node)
        if isinstance(node, cst.Name) and not nodes.is_constant(node):
            return self._unassigned(step, node)
        if isinstance(node, cst.DictComp):
            return [step.to(node.key, ()), step.to(node.value, ())]
        if isinstance(node, cst.BaseSimpleComp):
            return [step.to(node.elt, ())]
        if isinstance(node, cst.BinaryOperation):
            return [step.to(node.left, ()), step.to(node.right, (), Mode.FRAGMENT)]
        if isinstance(node, nodes.Display | cst.Dict) and node.elements:
            return [step.to(part, ()) for element in node.elements for part in children(element)]
        return self._end(step, Origin.UNKNOWN if isinstance(node, cst.Yield) else Origin.OWN)

    def _unassigned(self, step: Step, name: cst.Name) -> list[Step]:
        """An import, a definition or a builtin."""
        if model := self._source(name):
            return self._from_source(step, model)
        defined = ProjectFunction | ProjectClass | ProjectModule
        is_own = not step.path and any(
            isinstance(one, defined) for one in self.resolver.resolve(name)
        )
        return self._end(step, Origin.OWN if is_own else Origin.UNKNOWN)

    def _filled(self, step: Step, parts: Template) -> Iterator[Step]:
        text = shape(parts)
        self._end(step, Origin.OWN)
        if Mode.LOCATOR not in step.mode:
            self.found.generates |= generated.defines_something(text)
        fragment = Mode.FRAGMENT if text.replace(HOLE, "").strip() else Mode.PLAIN
        for hole, is_name in zip(holes(parts), generated.name_holes(self.tree, parts), strict=True):
            yield step.to(*hole, fragment | Mode.IDENTIFIER if is_name else fragment)

    def _passed(self, step: Step, call: cst.Call, model: PassModel) -> Iterable[Step]:
        if model.effect == "closes":
            return self._end(step, Origin.OWN)
        if model.sandbox:
            self.found.sandboxes.append((call, model.sandbox))
        if nodes.called_name(call) == "compile":
            self.runs_programs |= nodes.string_value(nodes.argument(call, 2, "mode")) == "exec"
        if nodes.called_name(call) == "getattr":
            self._end(step, Origin.UNKNOWN)
        inputs = library_calls.inputs(self.semantics, call, model)
        if model.effect == "opens":
            return self._file(step, inputs)
        parsed = Mode.PARSED if model.effect == "parses" else Mode.PLAIN
        return [step.to(one, (), parsed) for one in inputs] or self._end(step, Origin.OWN)

    def _file(self, step: Step, locators: Sequence[cst.CSTNode]) -> list[Step]:
        """A file's content: what the program wrote there, or else data or code on disk."""
        onwards = [step.to(one, (), Mode.LOCATOR) for one in locators]
        if not locators or Mode.LOCATOR in step.mode:
            return onwards
        if contents := self.semantics.remembered(written_to, locators[0]):
            return [step.to(content, ()) for content in contents]
        if is_code_file(self.semantics, step, onwards[0], self.runs_programs):
            self.found.loads_file = True
            self._end(step, Origin.OWN)
        else:
            self._end(step, Origin.FILE, "a file")
        return onwards

    def _unmodelled(self, step: Step, call: cst.Call) -> list[Step]:
        """The result is unknown, and outside text that goes in is taken to come out."""
        self._end(step, Origin.UNKNOWN)
        first = step.path[0] if step.path else None
        if isinstance(first, Field) and (given := nodes.keyword(call, first.name)):
            return [step.to(given, step.path[1:], Mode.OPAQUE)]
        name = nodes.called_name(call)
        is_method = not call.args or hasattr(str, name)
        holder = library_calls.receiving_object(self.semantics, call, is_method)
        if holder and not self.semantics.classes.self_class(holder):
            return [step.to(holder, (Field(name),), Mode.OPAQUE)]
        # An object's methods return what it fetches, not the settings that it was made with.
        if isinstance(first, Field):
            return []
        return [step.to(arg.value, (), Mode.OPAQUE) for arg in call.args if not arg.keyword]


def _interest(leaf: Leaf) -> tuple[int, bool, bool]:
    """Worst first; then a sure route before a guess, and an open parameter before other gaps."""
    is_guess = bool(leaf.step.mode & (Mode.OPAQUE | Mode.CUT))
    return _WORST_FIRST.index(leaf.origin), is_guess, not isinstance(leaf.step.node, cst.Param)


def _is_name(step: Step) -> bool:
    """Whether the variable, and not some other attribute of it, is said to hold names."""
    picks_member = any(
        isinstance(getattr(one, "key", None), str) or type(one) is Field for one in step.path
    )
    return not picks_member and generated.holds_a_name(step.node)
