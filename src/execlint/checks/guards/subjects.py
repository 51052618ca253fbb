"""What a check can look at: the text, and the pieces, trees and names that are made from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import regexes, shapes
from execlint.checks.guards.contexts import Context, Contexts, Move
from execlint.checks.guards.shapes import VISITS
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Instance
from execlint.flow.paths import EACH, Slot
from execlint.flow.steps import Step, search
from execlint.ir import Instruction, is_operator


class Part(Enum):
    TEXT = auto()
    PIECE = auto()
    """One character, word or line."""
    NODE = auto()
    CALLEE = auto()
    """The `func` of a call's node."""
    ATTRIBUTE = auto()
    METHOD = auto()
    """The name of an attribute, but only where it is called."""
    VARIABLE = auto()
    MODULE = auto()
    COMPILED_NAME = auto()
    OPCODE = auto()


NAMES = (Part.ATTRIBUTE, Part.METHOD, Part.VARIABLE, Part.MODULE, Part.COMPILED_NAME)
_OF_NODES = {
    "func": Part.CALLEE,
    "attr": Part.ATTRIBUTE,
    "id": Part.VARIABLE,
    "module": Part.MODULE,
    "name": Part.MODULE,
}
_KEEPING = {*guard_list("keep-all"), *guard_list("take-apart")}
_OF_CODE = {"co_names": Part.COMPILED_NAME, "co_code": Part.OPCODE}
_READ_OF_TEXT = {*_OF_CODE, "co_consts", "readline", "group", "groups"}


@dataclass(unsafe_hash=True, slots=True, kw_only=True)
class Subject(Step):
    """A value that is, or is made from, the text."""

    context: Context
    part: Part = Part.TEXT
    root: Instruction | None = field(default=None, compare=False)
    """Where it became a syntax tree, if it did."""
    is_whole: bool = field(default=True, compare=False)
    """No part of the text was cut off on the way, and nothing else can stand in its place."""

    @property
    def is_held(self) -> bool:
        """Whether it is one field or item of something else. A list of lines or names is not."""
        return any(type(selector) is not Slot for selector in self.path)

    def made_into(self, value: Instruction, part: Part | None = None) -> Subject:
        if self.root is None and not part:
            is_cut = _loses_text(value)
        else:
            is_cut = isinstance(value, ir.GetItem) and ir.is_slice(value.key)
        is_whole = self.is_whole and not is_cut
        return replace(self, value=value, path=(), part=part or self.part, is_whole=is_whole)

    def each(self, value: Instruction) -> Subject:
        return self.made_into(value, Part.PIECE if self.part is Part.TEXT else self.part)

    def member(self, value: Instruction, name: str) -> Subject:
        part = _OF_CODE.get(name, self.part)
        if self.part in (Part.NODE, Part.CALLEE):
            part = _OF_NODES.get(name, _OF_CODE.get(name, Part.NODE))
        is_method = self.part is Part.CALLEE and part is Part.ATTRIBUTE
        return self.made_into(value, Part.METHOD if is_method else part)


def _loses_text(value: Instruction) -> bool:
    if not isinstance(value, ir.Call):
        return isinstance(value, ir.GetItem)
    name, removed = value.called_name, ir.text_of(value.argument(0))
    if name in ("replace", "sub", "split", "strip", "lstrip", "rstrip") and removed:
        lost = regexes.characters(removed) if name == "sub" else set(removed)
        return not lost <= regexes.ARITHMETIC
    return name not in guard_list("keep-all")


def subjects_from(contexts: Contexts, starts: Iterable[Subject]) -> list[Subject]:
    """Return all that is made from some values before the run."""
    edges = _Edges(contexts)
    first = [start for start in starts if start.context.is_in_time(start.value)]
    on_route = {start.value for start in first if not start.path}

    def is_new(made: Subject) -> bool:
        """The text is followed from the nearest read of it, and not deep inside other things."""
        if made.is_held and (len(made.path) > 1 or len(made.context.calls) > 1):
            return False
        is_a_start = made.part is Part.TEXT and not made.context.calls and made.value in on_route
        return not is_a_start and made.context.is_in_time(made.value)

    def after(step: Step) -> list[Subject]:
        return list(filter(is_new, edges.after(step))) if isinstance(step, Subject) else []

    steps = search(first, after, LIMITS.guard_subjects).steps
    return [step for step in steps if isinstance(step, Subject) and not step.is_held]


class _Edges:
    """The engine's forward edges, and those to what is made from a value."""

    def __init__(self, contexts: Contexts) -> None:
        self.contexts, self.flow = contexts, contexts.flow

    def after(self, subject: Subject) -> Iterator[Subject]:
        start = Move(subject.value, subject.path, subject.context)
        for value, path, context in self.contexts.late_reads(start):
            yield replace(subject, value=value, path=path, context=context)
        for user in self.flow.users(subject.value, subject.path):
            if isinstance(user, ir.Assume):
                continue
            moves = self.contexts.moves(start, user, to_any_method=True)
            for value, path, context in moves:
                is_mixed = subject.root is None and _mixes(subject, user, value)
                is_whole = subject.is_whole and not is_mixed
                yield replace(subject, value=value, path=path, context=context, is_whole=is_whole)
            if subject.is_held:
                continue
            if isinstance(user, ir.Call) and user.callee is not subject.value:
                yield from self._given(subject, user, has_moved=bool(moves))
            elif not moves and (made := self._made_by(subject, user)):
                yield made

    def _made_by(self, subject: Subject, user: Instruction) -> Subject | None:
        if isinstance(user, ir.Iterate):
            if subject.path:
                return None  # Another item of the tuple that holds it.
            if user.position is None:
                return subject.each(user)
            is_whole = subject.is_whole and isinstance(subject.value, ir.Iterate)
            return replace(subject.made_into(user, subject.part), is_whole=is_whole)
        if isinstance(user, ir.GetAttribute):
            is_of_text = hasattr(str, user.name) or user.name in _READ_OF_TEXT
            is_made = subject.part is not Part.TEXT or is_of_text
            return subject.member(user, user.name) if is_made else None
        if isinstance(user, ir.Operator) and user.is_in_place:
            return replace(subject.made_into(user, subject.part), is_whole=False)
        if isinstance(user, ir.Format) or is_operator(user, "+", "%", "-", "&", "|"):
            # Text that is put in a message is checked by nobody.
            is_made = subject.part is not Part.TEXT or _is_parsed(user)
        else:
            is_made = isinstance(user, ir.GetItem | ir.Call) and user.operands[0] is subject.value
        return subject.made_into(user) if is_made else None

    def _given(self, subject: Subject, call: ir.Call, has_moved: bool) -> Iterator[Subject]:
        flow, name = self.flow, call.called_name
        if call is subject.context.run:
            return
        if flow.is_one_of(call.callee, *guard_list("parse")) or _tests_a_kind(call):
            if subject.part not in NAMES:
                yield replace(subject.made_into(call, Part.NODE), root=subject.root or call)
        elif flow.is_one_of(call.callee, *guard_list("unparse")):
            yield replace(subject.made_into(call, Part.TEXT), root=None)
        elif flow.is_one_of(call.callee, *guard_list("disassemble")):
            yield subject.made_into(call, Part.OPCODE)
        elif name == "getattr" and (key := ir.text_of(call.argument(1))):
            yield subject.member(call, key)
        elif visited := list(self._visited(subject, call)):
            yield from visited
        elif has_moved or flow.functions(call.callee):
            return
        elif name in ("extend", "update") or flow.builtin_name(call.callee) in ("map", "filter"):
            # The engine moves the items of a collection, and text is one of characters.
            pieces = Move(subject.value, (EACH,), subject.context)
            for value, path, context in self.contexts.moves(pieces, call):
                yield replace(subject.each(value), path=path, context=context)
            yield subject.made_into(call)
        elif name in _KEEPING or (subject.root and name not in guard_list("report")):
            yield subject.made_into(call)

    def _visited(self, subject: Subject, call: ir.Call) -> Iterator[Subject]:
        """`visit` runs the `visit_Kind` methods of its object."""
        flow, holder = self.flow, call.receiver if call.called_name in VISITS else None
        if holder is None or any(outer.called_name in VISITS for outer in subject.context.calls):
            return
        inside = replace(subject, root=subject.root or call, context=subject.context.entering(call))
        kinds = flow.types(holder)
        if Instance not in map(type, kinds):
            kinds = tuple(kind for made in flow.values(holder) for kind in flow.types(made))
        classes = (kind.of for kind in kinds if isinstance(kind, Instance))
        for owner in (base for cls in classes for base in flow.classes.lineage(cls)):
            for method in shapes.methods_of(owner):
                is_visit = method.name in VISITS or method.name.startswith("visit_")
                if is_visit and len(method.parameters) > 1:
                    yield inside.made_into(method.parameters[1], Part.NODE)


def _mixes(subject: Subject, user: Instruction, value: Instruction) -> bool:
    """Return whether a move may keep only some pieces, or bring in another value."""
    if isinstance(user, ir.Call):
        return EACH in subject.path if value is user else not isinstance(value, ir.Parameter)
    if isinstance(user, ir.Build):
        return user.is_comprehension and bool(shapes.conditions_in(user))
    return isinstance(user, ir.Phi) or (isinstance(user, ir.GetItem) and EACH in subject.path)


def _is_parsed(text: Instruction) -> bool:
    while text.users and is_operator(text.users[0], "+", "%"):
        text = text.users[0]
    return ir.called_name(ir.call_given(text)) in ("parse", "compile")


def _tests_a_kind(call: ir.Call) -> bool:
    kind = call.argument(1) if call.called_name == "isinstance" else None
    return any(ir.dotted(part).startswith("ast.") for part in ir.parts_of(kind)) if kind else False
