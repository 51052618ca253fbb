"""The backward edges of a text: those of its value, and those of all that it is made from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from execlint import ir
from execlint.catalog.models import PassModel, SourceModel
from execlint.catalog.moves import move_model, spelling
from execlint.finding import Origin
from execlint.flow import (
    conversions,
    entries,
    opaque,
    reprs,
    sdk_replies,
    stored_text,
    written_files,
)
from execlint.flow.calls import Result, Site, has_call
from execlint.flow.file_paths import FILES, file_names, is_bundled
from execlint.flow.graph import Graph
from execlint.flow.keyed_values import keyed_values
from execlint.flow.limits import LIMITS
from execlint.flow.narrowing import is_library_table, narrowed
from execlint.flow.objects import Instance, ProjectModule, function_of, is_vague
from execlint.flow.paths import ALL, EACH, Field, Item, Path, Slot
from execlint.flow.protocols import protocol_field
from execlint.flow.pytest_inputs import given_by_pytest
from execlint.flow.questions import Flow
from execlint.flow.steps import FLOWING, LIMIT, NEEDS_CALLERS, NEEDS_WRITES, UNSEEN, Mark, Step
from execlint.flow.templates import HOLE, Template, holes, shape, template
from execlint.flow.traces import Leaf, Trace
from execlint.ir import Instruction

Runs = Literal["expression", "program", "template"]
"""What a sink takes. To read a whole file for a program is to load code."""

_DEFINITION = re.compile(rf"(?:^|[\s(=])(?:(?:def|class) +[\w{HOLE}{{%]|lambda\b[^:]*:)")
_IMPORT_LINE = re.compile(r"^ *(?:from [\w.]+ )?import [\w., ]+\n", re.MULTILINE)
_CHANGED = Mark.EDITED | Mark.FRAGMENT | Mark.PARSED | Mark.OPAQUE | Mark.LOCATOR
_MAKE_TEXT = ("+", "%", "*", "/", "|", "&", "-", "^", "@", "<<", ">>", "//", "**")
"""Operators whose result may hold what their operands do. The others give a truth or a number."""
_GIVE_TRUTH = ("not", "is", "is not", "in", "not in")
"""No special method can make these give anything else."""
_MAKE_TEXT_OF_NUMBERS = ("chr", "bytes", "bytearray")
_FILL_IN_KEYWORDS = ("format", "substitute", "safe_substitute")


class TextEdges:
    """Adds a leaf to the trace wherever a text starts, or goes out of sight."""

    def __init__(self, flow: Flow, graph: Graph, runs: Runs, found: Trace) -> None:
        self.flow, self.graph, self.runs, self.found = flow, graph, runs, found

    def end(
        self, step: Step, origin: Origin, label: str = "", is_fetched: bool = False
    ) -> list[Step]:
        if step.marks & Mark.DOUBT and origin is not Origin.OWN:
            origin, label = Origin.UNKNOWN, ""
        self.found.leaves.append(Leaf(origin, step, label, is_fetched))
        return []

    def after(self, step: Step) -> Iterable[Step]:
        value = step.value
        if step.state is NEEDS_CALLERS and isinstance(value, ir.Parameter):
            return self._parameter(step, value)
        if step.state in (UNSEEN, LIMIT):
            return self._unseen(step)
        if step.state is not FLOWING:
            writes = self.graph.predecessors(step) or []
            return stored_text.without_other_tables(self.flow, step, writes)
        if step.path[:1] == (Item("__annotations__"),):
            return self.end(step, Origin.OWN)
        if isinstance(value, ir.Phi):
            return self._merged(step, value)
        if isinstance(value, ir.Load | ir.GetAttribute | ir.GetItem):
            choices = narrowed(self.flow, step, value, value.block, value.index)
            if choices is not None:
                return self._chosen(step, choices)
        if isinstance(value, ir.GetAttribute | ir.Call) and (
            model := entries.source_at(self.flow, value)
        ):
            return self._from_source(step, model)
        if isinstance(value, ir.Call) and conversions.is_converted_to_number(self.flow, value):
            return self.end(step, Origin.OWN)
        if step.marks & Mark.LOCATOR and not step.path and not step.marks & Mark.FRAGMENT:
            # On its way here, the path may have been written to.
            written = written_files.written_at(self.flow, value)
            contents = [step.unmarked(Mark.LOCATOR).to(text, ()) for text in written]
            return [*contents, *self._flowing(step)]
        return self._flowing(step)

    def _flowing(self, step: Step) -> Iterable[Step]:
        value = step.value
        if label := protocol_field(value):
            self.end(step.marked(Mark.GUESS & ~step.marks), Origin.TOOL_ARGUMENT, label)
        following = self.graph.predecessors(step)
        if following is None:
            return self._made(step)
        if isinstance(value, ir.Build):
            self.end(step, Origin.OWN)
        return following

    def _merged(self, step: Step, phi: ir.Phi) -> list[Step]:
        found = []
        for block, value in self.graph.backward.live_incoming(phi):
            choices = narrowed(self.flow, step, value, block)
            found += [step.to(value)] if choices is None else self._chosen(step, choices)
        return found

    def _chosen(self, step: Step, choices: list[Step]) -> list[Step]:
        if step.path:
            return choices
        self.end(step, Origin.OWN)
        return [one for one in choices if not (one.path and is_library_table(self.flow, one.value))]

    def _from_source(self, step: Step, model: SourceModel) -> list[Step]:
        flow, origin, value = self.flow, Origin(model.origin), step.value
        step = step.being(FLOWING)
        first = step.path[0] if step.path else None
        if origin is Origin.CLI and isinstance(first, Field):
            is_closed = conversions.is_closed_option(flow, value, first.name)
            origin = Origin.OWN if is_closed else origin
        if model.origin == Origin.OWN and not entries.is_own_at(flow, step, model):
            origin = Origin.UNKNOWN
        marks = (Mark.OPAQUE if has_call(step.path) else 0) | _guess(step, model)
        self.end(step.marked(marks), origin, model.label, not model.matches(flow.names(value)))
        if model.origin == Origin.OWN:
            return list(self._renamed(step))
        if origin is Origin.FILE and isinstance(value, ir.Call):
            handles = [step.to(one, (), Mark.LOCATOR) for one in value.positional[:1]]
            is_content = handles and not step.marks & Mark.LOCATOR
            return handles + (self._written(step, handles[0]) if is_content else [])
        if model.origin == Origin.CLI and step.path and isinstance(value, ir.Call):
            return [step.being(NEEDS_WRITES)]
        if origin is not Origin.DATABASE:
            return []
        own = self.graph.predecessors(step) if isinstance(value, ir.GetAttribute) else None
        values, forms = stored_text.stored(flow, step, model)
        for form in forms:
            self.end(form, Origin.HTTP, "a form that is saved in this class's table")
        return [*values, *(own or ())]

    def _renamed(self, step: Step) -> Iterator[Step]:
        """Yield what can make introspection, such as `x.__name__`, give other text than source."""
        read = step.value
        if not isinstance(read, ir.GetAttribute):
            return
        holders = self.flow.types(read.holder)
        if any(map(spelling("makes-names").match, self.flow.names(read.holder))):
            for made in self.flow.values(read.holder):
                if isinstance(made, ir.Call) and len(made.arguments) > 1:
                    given = [argument.value for argument in made.arguments]
                    names = given[1:2] if read.name == "_fields" else given[:1]
                    yield from (step.within(None, one, ()) for one in names)
        for store in self.flow.places.assignments(read.scope, read.name):
            others = self.flow.types(store.holder)
            is_same = any(one in others and not is_vague(one) for one in holders)
            is_open = all(map(is_vague, holders)) or all(map(is_vague, others))
            is_open |= Instance in map(type, holders) and Instance in map(type, others)
            if is_same or is_open:
                yield step.within(None, store, None, 0 if is_same else Mark.DOUBT)

    def _parameter(self, step: Step, parameter: ir.Parameter) -> Iterable[Step]:
        flow, function = self.flow, parameter.scope
        assert isinstance(function, ir.Function)
        if values := given_by_pytest(flow, function, parameter.name):
            return [step.within(None, value, ()) for value in values]
        entry = entries.entry_of(flow, parameter, step.frame)
        entry = entry or sdk_replies.given_by_package(flow, step, parameter)
        model, handed_at = entry or (None, None)
        if model and not step.path and conversions.is_converted(flow, parameter, model):
            usage = flow.usage(function)
            sites = [site for site in usage.calls if not site.doubt]
            # Whatever else is handed the function may call it with anything.
            takers = (taker for _, taker in usage.handed if taker is not handed_at)
            if any(isinstance(taker, ir.Call) and not taker.is_decorator for taker in takers):
                self.end(step.being(UNSEEN), Origin.UNKNOWN)
            given = (
                step.given(site, one)
                for site in sites
                for one in site.given_to(function, parameter)
            )
            return [*self.end(step, Origin.OWN), *given]
        if model:
            entering = step.being(FLOWING).marked(_guess(step, model))
            self.end(entering, Origin(model.origin), model.label)
            self.found.leaves[-1] = self.found.leaves[-1]._replace(handed_at=handed_at)
            if model.origin not in (Origin.DATABASE, Origin.UNKNOWN):
                return []
        self.found.usages.setdefault(function, flow.usage(function))
        return [*(self.graph.predecessors(step) or ()), *entries.injected(flow, step, parameter)]

    def _made(self, step: Step) -> Iterable[Step]:
        """Return what a value that is made at a step is made of."""
        flow, value = self.flow, step.value
        if (parts := template(flow, value)) is not None:
            return [*self._filled(step, parts), *opaque.given_to_methods(step)]
        if isinstance(value, ir.Build) or (
            isinstance(value, ir.Call) and self.graph.is_allocation(value)
        ):
            return [step.to(value, (ALL,)).read_by(step.reader)]
        if isinstance(value, ir.Call) and (passes := flow.model(flow.models.passes, value.callee)):
            is_sure = flow.typing.is_only(value.callee, passes)
            if is_sure and not (passes.unless and value.keyword(passes.unless)):
                return self._passed(step, value, passes)
            return [*self._passed(step, value, passes), *self._unseen(step)]
        if isinstance(value, ir.Operator) and value.symbol in _MAKE_TEXT and len(value.inputs) == 2:
            left, right = value.inputs
            return [
                step.to(left, ()),
                step.to(right, (), Mark.FRAGMENT),
                *opaque.given_to_methods(step),
            ]
        if isinstance(value, ir.Operator) and _runs_own_method(flow, value):
            return [*self.end(step, Origin.UNKNOWN), *opaque.operands(step, value)]
        if isinstance(value, ir.Constant | ir.Operator):
            return self.end(step, Origin.OWN)
        is_module = isinstance(value, ir.Import) and ProjectModule in map(type, flow.types(value))
        # A function that a library's call is given may be run for its result.
        is_definition = isinstance(value, ir.Define) and not step.marks & Mark.EDITED
        if not step.path and (is_definition or is_module):
            return self.end(step, Origin.OWN)
        return self._unseen(step)

    def _unseen(self, step: Step) -> list[Step]:
        """Return the edges of a library's value, or of one from a caller that is not known."""
        flow, first = self.flow, step.path[0] if step.path else None
        if step.state is LIMIT or step.marks & Mark.ESCAPED:
            return self.end(step, Origin.UNKNOWN)
        model = entries.source_along(flow, step) or sdk_replies.returned_by_package(flow, step)
        if model := model or sdk_replies.field_typed_by_package(flow, step):
            return self._from_source(step, model)
        if isinstance(first, Result) and not step.is_lost:
            # A modelled function that was passed as a value, as in `map(str, ...)`.
            passes = flow.model(flow.models.passes, step.value)
            is_sure = passes and flow.typing.is_only(step.value, passes)
            if passes and is_sure and passes.effect not in ("opens", "decodes"):
                return self._called_as_value(step, first.site, passes)
        if not step.is_lost and (onwards := opaque.through_method(flow, step)):
            return onwards
        self.end(step, Origin.UNKNOWN)
        if step.marks & Mark.DOUBT:
            return []
        return [*keyed_values(flow, step), *opaque.inputs(flow, step)]

    def _called_as_value(self, step: Step, site: Site, model: PassModel) -> list[Step]:
        flow, part = self.flow, step.path[1:]
        self.end(step, Origin.OWN)
        if model.effect == "closes" and not step.marks & Mark.NUMBERED:
            return []
        marks = Mark.NUMBERED if flow.builtin_name(step.value) in _MAKE_TEXT_OF_NUMBERS else 0
        found = [step.given(site, given, (), marks) for given in site.everything()]
        # A factory's list is filled through the call that runs the factory.
        maker = move_model(flow.names(step.value))
        if maker and maker.holds and isinstance(site.call, ir.Call):
            library = flow.library_call(site.call)
            place = library.callback_result if library else None
            path = (*(place or ()), *(part or (ALL,)))
            found.append(step.within(site.frame, site.call, path).being(NEEDS_WRITES))
        return found

    def _filled(self, step: Step, parts: Template) -> Iterator[Step]:
        value, text = step.value, shape(parts)
        self.end(step, Origin.OWN)
        if not step.marks & Mark.LOCATOR and (
            _DEFINITION.search(text) or _IMPORT_LINE.search(text)
        ):
            self.found.generates = True
        if step.marks & Mark.LOCATOR and HOLE not in text and FILES.fits("python-file", text):
            yield from self._written(step.unmarked(Mark.LOCATOR), step)
        # The pattern is a variable, which something else may have replaced.
        pattern = value.receiver if isinstance(value, ir.Call) else None
        if isinstance(value, ir.Operator) and value.symbol == "%":
            pattern = value.inputs[0]
        if pattern and not isinstance(pattern, ir.Constant):
            yield step.to(pattern, ())
            if self.graph is self.flow.exact and len(self.flow.far_ends(pattern)) > 1:
                self.end(step, Origin.UNKNOWN)
        fragment = Mark.FRAGMENT if text.replace(HOLE, "").strip() else 0
        is_as_written = not step.marks & (Mark.EDITED | Mark.QUOTED)
        may_be_inert = is_as_written and not spelling("runs-strings").search(text)
        may_be_inert = may_be_inert and not reprs.starts_in_string(self.flow, parts)
        offsets = (found.start() for found in re.finditer(HOLE, text))
        for hole, offset in zip(holes(parts), offsets, strict=True):
            is_repr = hole.is_repr or ir.called_name(hole.value) == "repr"
            marks = fragment | (Mark.NUMBERED if hole.is_character else 0)
            if reprs.is_in_string(text, offset):
                marks |= Mark.QUOTED
            elif is_repr and may_be_inert and not reprs.has_own_repr(self.flow, hole.value):
                marks |= Mark.INERT
            filling = step.to(hole.value, hole.path, marks)
            # A sum takes strings, which nothing changes, so it does not matter when it reads them.
            is_sum = isinstance(value, ir.Operator) and value.symbol == "+" and fragment
            yield filling if is_sum else filling.read_by(value)

    def _passed(self, step: Step, call: ir.Call, model: PassModel) -> list[Step]:
        """Return the edges of a library's call that makes its result of its arguments."""
        flow, name = self.flow, self.flow.builtin_name(call.callee)
        if name == "type" and (len(call.arguments) != 1 or step.path):
            return self._unseen(step)
        is_reopened = step.path and spelling("reopens").match(str(step.path[0].key))
        if model.effect == "closes" and not step.marks & Mark.NUMBERED and not is_reopened:
            if not _is_always(flow, call.callee, model):
                return self._unseen(step)
            return self.end(step, Origin.OWN) + opaque.given_to_methods(step)
        is_whole = not step.path and not step.marks & _CHANGED and self.runs != "template"
        if is_whole and reprs.gives_literal(flow, call):
            return self.end(step, Origin.OWN)
        if model.sandbox:
            self.found.sandboxes.append((call, model.sandbox))
        if name == "compile" and ir.text_of(call.argument(2, "mode")) == "exec":
            self.runs = "program"
        given = _kept_by(flow, call, model)
        if model.effect == "opens":
            return self.file(step, given)
        marks = Mark.PARSED if model.effect == "parses" else Mark.EDITED
        if name in _MAKE_TEXT_OF_NUMBERS:
            marks |= Mark.NUMBERED
        elif name in ("compile", "str", "repr"):
            marks = 0
        # A function among them, as in `re.sub`, gives its result.
        called = (Result(Site(call, is_open=True)),)
        found = [
            step.to(one, called if any(map(function_of, flow.types(one))) else (), marks).read_by(
                call
            )
            for one in given
        ]
        parts: list[Path] = []
        if model.effect in ("first", "keeps") and _is_fillable(flow, call):
            # What is added may be an object, of which a part is wanted.
            parts = [(ALL,), step.path] if step.path[1:] else [(ALL,)]
        elif step.path and type(step.path[0]) in (Item, Slot):
            parts = [step.path]
        elif model.effect == "parses":
            parts = [(ALL,)]
        found += [step.to(call, part).read_by(step.reader).being(NEEDS_WRITES) for part in parts]
        # Nobody can review a constant that has to be decoded, or the names of a folder's files.
        is_listing = any(map(spelling("lists-files").match, flow.names(call.callee)))
        is_unread = model.effect == "decodes" or (is_listing and not step.marks & Mark.LOCATOR)
        self.end(step, Origin.UNKNOWN if is_unread else Origin.OWN)
        return found + opaque.given_to_methods(step)

    def _written(self, step: Step, location: Step, under: str = "") -> list[Step]:
        contents = written_files.contents(self.flow, location, under)
        if not contents.is_complete:
            self.end(step, Origin.UNKNOWN)
        return [step.within(one.frame, one.value, (), one.marks) for one in contents.steps]

    def file(self, step: Step, locators: list[Instruction]) -> list[Step]:
        """Return the edges of a file's content: what the program wrote there, and its path."""
        flow = self.flow
        paths = [step.to(locator, (), Mark.LOCATOR) for locator in locators]
        if not paths or step.marks & Mark.LOCATOR:
            return paths or self.end(step, Origin.UNKNOWN)
        path, names = paths[0], file_names(flow, paths[0])
        is_descriptor = isinstance(path.value, ir.Constant) and path.value.value == 0
        if is_descriptor or any(FILES.fits("standard-input", name) for name in names):
            return self.end(step, Origin.STDIN, "standard input")
        written = self._written(step, path)
        if written and written_files.is_temporary(flow, path):
            return written
        if not written and not any(re.search(r"\w\.\w", name) for name in names):
            written = self._written(step, path, under="*")
        if self._is_code(step, path, names) and not (written and self.runs == "expression"):
            # Whoever picks the file picks the code, so it ranks as its path does.
            self.found.loads_file |= not written
            is_proving = self.graph is flow.exact
            is_in_doubt = is_proving and written_files.has_unnamed_write(flow, path)
            self.end(step, Origin.UNKNOWN if is_in_doubt and not written else Origin.OWN)
        elif self.runs == "template" and names and is_bundled(flow, path):
            self.end(step, Origin.OWN)
        else:
            self.end(step, Origin.FILE, "a file")
        return [*written, *paths]

    def _is_code(self, content: Step, path: Step, names: list[str]) -> bool:
        """Tell by a file's name, or else by its use: it is run whole, or searched for a version."""
        if any(FILES.fits("data-file", name) for name in names):
            return False
        if any(FILES.fits("python-file", name) for name in names):
            return True
        # A file of another fixed name is the program's own only if it ships with it.
        ends = self.flow.ends(path.value)
        is_fixed = any(ir.text_of(end.value) for end in ends)
        if is_fixed or content.marks & Mark.PARSED:
            return False
        if any(
            map(
                spelling("version").match,
                map(str, map(ir.text_of, ir.literals(content.value.scope, "__version"))),
            )
        ):
            return True
        calls = {ir.called_name(step.value) for step in content.trail()}
        is_line = (content.path[:1] == (EACH,) or "readline" in calls) and "join" not in calls
        return self.runs == "program" and not is_line and not content.marks & Mark.FRAGMENT


def _runs_own_method(flow: Flow, operator: ir.Operator) -> bool:
    """Return whether an operand may be of a class of the project's, which can give any result."""
    kinds = (kind for operand in operator.inputs for kind in flow.types(operand))
    return operator.symbol not in _GIVE_TRUTH and Instance in map(type, kinds)


def _is_always(flow: Flow, callee: Instruction, model: PassModel) -> bool:
    """Return whether a callee spells a model's name, or is proved to be nothing else."""
    known = (name for name in flow.names(callee) if not name.startswith("?"))
    if model.matches([f"?.{callee.name}"]) or any(
        name.endswith(f".{callee.name}") for name in known
    ):
        return True
    ends = flow.exact.origins(Step(callee), LIMITS.side_callers, sees_writes=True)
    if any(end.is_lost for end in ends):
        return False
    made = (next(step.value for step in end.trail() if not step.path) for end in ends)
    return all(model.matches(flow.names(value)) for value in made)


def _guess(step: Step, source: SourceModel) -> int:
    return Mark.GUESS if source.likely and not step.marks & Mark.GUESS else 0


def _kept_by(flow: Flow, call: ir.Call, model: PassModel) -> list[Instruction]:
    """Return what a modelled call makes its result of. For one that opens a file, its path."""
    everything = [argument.value for argument in call.arguments]
    if model.effect == "closes":
        return everything
    first = call.argument(0, "source", "file")
    given = [first] if first else everything
    if model.effect in ("first", "parses"):
        hooks = (value for value, keyword, _ in call.arguments if keyword.endswith("_hook"))
        return [*given, *hooks]
    if flow.is_one_of(call.callee, "ast.keyword"):
        return [value] if (value := call.argument(1, "value")) else []
    if call.called_name in _FILL_IN_KEYWORDS:
        given = everything
    elif model.effect != "opens":
        given = [
            value for value, keyword, _ in call.arguments if not spelling("label").match(keyword)
        ]
    holder = opaque.receiving_object(flow, call, model.matches([f"?.value.{call.called_name}"]))
    return [holder, *given] if holder else given


def _is_fillable(flow: Flow, call: ir.Call) -> bool:
    """Return whether it makes a buffer, list or syntax tree that can be added to afterwards."""
    is_list = spelling("makes-list").match(call.called_name)
    return bool(is_list) or any(map(spelling("fillable").match, flow.names(call.callee)))
