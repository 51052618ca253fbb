"""Traces a sink's text backwards to everything that it can be made of."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import libcst as cst

from execlint.catalog.models import PassModel, SourceModel
from execlint.finding import Origin, Severity
from execlint.flow import entries, generated
from execlint.flow.calls import Given
from execlint.flow.choices import narrowed
from execlint.flow.files import written_to
from execlint.flow.selectors import Field
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.templates import HOLE, Template, holes, shape, template
from execlint.flow.values import External, ProjectClass, ProjectFunction, ProjectModule
from execlint.syntax import nodes
from execlint.syntax.layout import children
from execlint.syntax.tree import Function, find

MAX_STEPS = 3000
MAX_CALLER_SEARCHES = 40
"""Functions whose callers are looked up for one sink."""

_PYTHON_FILE = re.compile(r"\.py[iw]?$")
_DATA_FILE = re.compile(r"\.(?:txt|jsonl?|csv|tsv|ya?ml|toml|ini|xml|dat|log|md)$")
_WORST_FIRST = list(Origin)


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
        work = deque(starts)
        if given == "module":
            self.found.loads_file = True
            self._end(starts[0], Origin.OWN)
            work = deque(start.to(start.node, mode=Mode.LOCATOR) for start in starts)
        elif given == "path":
            work = deque(one for start in starts for one in self._file(start, [start.node]))
        seen = set(work)
        while work and len(self.found.steps) < MAX_STEPS:
            step = work.popleft()
            self.found.steps.append(step)
            fresh = [one for one in dict.fromkeys(self._after(step)) if one not in seen]
            seen.update(fresh)
            work += fresh
        if work or len(self.tree.failures) > failures:
            self._end((work or starts)[0].lost(Mode.CUT), Origin.UNKNOWN)
        leaves = [leaf for leaf in self.found.leaves if self._counts(leaf)]
        self.found.leaves = sorted(leaves, key=_interest)
        return self.found

    def _counts(self, leaf: Leaf) -> bool:
        mode = leaf.step.mode
        if Mode.CUT in mode or leaf.origin.severity is Severity.CRITICAL:
            return True
        if Mode.LOCATOR in mode:
            return False
        is_generated_name = self.found.generates and Mode.IDENTIFIER in mode
        return not (is_generated_name and leaf.origin is Origin.UNKNOWN)

    def _end(self, step: Step, origin: Origin, label: str = "") -> list[Step]:
        self.found.leaves.append(Leaf(origin, step, label))
        return []

    def _after(self, step: Step) -> Iterable[Step]:
        node = step.node
        if Mode.LOST in step.mode:
            return self._end(step, Origin.UNKNOWN)
        if isinstance(node, cst.Param):
            return self._parameter(step, node)
        if (choices := narrowed(self.semantics, step)) is not None:
            return choices
        if isinstance(node, cst.Attribute | cst.Call) and (model := self._source_at(node)):
            return self._from_source(step, model)
        if isinstance(node, cst.Attribute) and generated.holds_a_name(node.attr.value):
            extra = Mode.IDENTIFIER if Mode.FRAGMENT in step.mode else Mode.PLAIN
            step = Step(node, step.path, step.mode | extra, step.stack, step.previous)
        if isinstance(node, cst.Call) and not self.resolver.functions(node.func):
            passes = self.semantics.model(self.semantics.models.passes, node.func)
            if passes and template(self.semantics, node) is None:
                return self._passed(step, node, passes)
        following = self.semantics.moves.after(step)
        if following == [] and _is_empty(node) and not self._is_filled(step):
            return self._end(step, Origin.UNKNOWN)
        return self._made(step) if following is None else following

    def _is_filled(self, step: Step) -> bool:
        """An empty container that nothing is seen to fill is filled out of sight."""
        return not isinstance(self.semantics.scopes.scope(step.node), cst.Module | cst.ClassDef)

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
        if not step.caller_of(function):
            if model := self._source(parameter.name):
                return self._end(step, Origin(model.origin), model.label)
            if tables := entries.parametrized(self.semantics, function, parameter.name.value):
                return [step.to(table, ()) for table in tables]
            self.searched.add(function)
            if len(self.searched) > MAX_CALLER_SEARCHES:
                return [step.lost(Mode.CUT)]
            if model := entries.entry_model(self.semantics, function, parameter):
                return self._end(step, Origin(model.origin), model.label)
        return self.semantics.moves.after(step) or self._end(step, Origin.OWN)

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
        text, given = shape(parts), holes(parts)
        self._end(step, Origin.OWN)
        if Mode.LOCATOR not in step.mode:
            self.found.generates |= generated.defines_something(text)
        fragment = Mode.FRAGMENT if text.replace(HOLE, "").strip() else Mode.PLAIN
        spelt = [(self.tree.text(one.node), one.path) for one in given]
        names = {
            key for key, is_name in zip(spelt, generated.name_holes(text), strict=True) if is_name
        }
        for key, (node, path) in zip(spelt, given, strict=True):
            yield step.to(node, path, fragment | (Mode.IDENTIFIER if key in names else Mode.PLAIN))

    def _passed(self, step: Step, call: cst.Call, model: PassModel) -> Iterable[Step]:
        if model.effect == "closes":
            return self._end(step, Origin.OWN)
        if model.sandbox:
            self.found.sandboxes.append((call, model.sandbox))
        if nodes.called_name(call) == "compile":
            self.runs_programs |= nodes.string_value(nodes.argument(call, 2, "mode")) == "exec"
        inputs = [*self._object(call), *(arg.value for arg in call.args)]
        if model.effect == "opens":
            return self._file(step, inputs[:2])
        if model.effect != "keeps":
            inputs = [arg.value for arg in call.args[:1]]
        parsed = Mode.PARSED if model.effect == "parses" else Mode.PLAIN
        return [step.to(one, (), parsed) for one in inputs] or self._end(step, Origin.OWN)

    def _object(self, call: cst.Call) -> list[cst.BaseExpression]:
        """The receiver of a method, but not the module of a function."""
        holder = nodes.receiver(call)
        if holder is None:
            return []
        is_imported = all(
            isinstance(one, External) and one.name.replace(".", "_").isidentifier()
            for one in self.resolver.resolve(holder) or [None]
        )
        is_function = bool(call.args) and not hasattr(str, nodes.called_name(call))
        return [] if is_imported and is_function and not self._source(holder) else [holder]

    def _file(
        self, step: Step, locators: list[cst.CSTNode] | list[cst.BaseExpression]
    ) -> list[Step]:
        """A file's content: what the program wrote there, or else data or code on disk."""
        onwards = [step.to(one, (), Mode.LOCATOR) for one in locators]
        if not locators or Mode.LOCATOR in step.mode:
            return onwards
        if contents := written_to(self.semantics, locators[0]):
            return [step.to(content, ()) for content in contents]
        names = [
            text
            for value in (locators[0], *self.semantics.values(locators[0], callers=False))
            for literal in find(value, cst.SimpleString, cst.FormattedStringText)
            if (text := getattr(literal, "raw_value", None) or getattr(literal, "value", ""))
        ]
        is_whole = not step.mode & (Mode.PARSED | Mode.FRAGMENT)
        if any(map(_PYTHON_FILE.search, names)) or (
            self.runs_programs and is_whole and not any(map(_DATA_FILE.search, names))
        ):
            self.found.loads_file = True
            self._end(step, Origin.OWN)
        else:
            self._end(step, Origin.FILE, "a file")
        return onwards

    def _unmodelled(self, step: Step, call: cst.Call) -> list[Step]:
        """The result is unknown, and outside text that goes in is taken to come out."""
        self._end(step, Origin.UNKNOWN)
        holders = self._object(call)
        if holders and not self.semantics.classes.self_class(holders[0]):
            return [step.to(holders[0], (Field(nodes.called_name(call)),), Mode.OPAQUE)]
        # An object's methods return what it fetches, not the settings that it was made with.
        if step.path and isinstance(step.path[0], Field):
            return []
        return [step.to(arg.value, (), Mode.OPAQUE) for arg in call.args if not arg.keyword]


def _interest(leaf: Leaf) -> tuple[int, bool, bool]:
    """Worst first; then a sure route before a guess, and an open parameter before other gaps."""
    is_guess = bool(leaf.step.mode & (Mode.OPAQUE | Mode.CUT))
    return _WORST_FIRST.index(leaf.origin), is_guess, not isinstance(leaf.step.node, cst.Param)


def _is_empty(node: cst.CSTNode) -> bool:
    return isinstance(node, nodes.Display | cst.Dict) and not node.elements
