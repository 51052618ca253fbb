"""What a check can look at: the text, and the pieces, trees and names that are made from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import regexes
from execlint.checks.guards.contexts import Context, Contexts, Move
from execlint.flow.ref import Ref
from execlint.flow.search import search
from execlint.flow.selectors import Path, Slot
from execlint.flow.values import Instance
from execlint.syntax import nodes
from execlint.syntax.tree import find

MAX_SUBJECTS = 3000
VISITS = ("visit", "generic_visit")
"""The protocol of `ast.NodeVisitor`, with its `visit_Kind` methods."""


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
class Subject(Ref):
    """A value that is, or is made from, the text."""

    context: Context
    part: Part = Part.TEXT
    root: cst.CSTNode | None = field(default=None, compare=False)
    """Where it became a syntax tree, if it did."""
    is_whole: bool = field(default=True, compare=False)
    """No part of the text was cut off on the way, and nothing else can stand in its place."""

    @property
    def is_held(self) -> bool:
        """It is one field or item of something else. A list of lines or names is not."""
        return any(type(one) is not Slot for one in self.path)

    def made_into(self, node: cst.CSTNode, part: Part | None = None) -> Subject:
        is_cut = _loses_text(node) if self.root is None and not part else _is_slice(node)
        return self.moved(node, (), self.context, part or self.part, self.is_whole and not is_cut)

    def moved(
        self, node: cst.CSTNode, path: Path, context: Context, part: Part, is_whole: bool
    ) -> Subject:
        return Subject(node, path, context=context, part=part, root=self.root, is_whole=is_whole)

    def each(self, node: cst.CSTNode) -> Subject:
        return self.made_into(node, Part.PIECE if self.part is Part.TEXT else self.part)

    def member(self, node: cst.CSTNode, name: str) -> Subject:
        part = _OF_CODE.get(name, self.part)
        if self.part in (Part.NODE, Part.CALLEE):
            part = _OF_NODES.get(name, _OF_CODE.get(name, Part.NODE))
        is_method = self.part is Part.CALLEE and part is Part.ATTRIBUTE
        return self.made_into(node, Part.METHOD if is_method else part)


def _is_slice(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Subscript) and nodes.index(node) is None


def _loses_text(node: cst.CSTNode) -> bool:
    if not isinstance(node, cst.Call):
        return isinstance(node, cst.Subscript)
    name, removed = nodes.called_name(node), nodes.string_value(nodes.argument(node, 0))
    if name in ("replace", "sub", "split", "strip", "lstrip", "rstrip") and removed:
        lost = regexes.characters(removed) if name == "sub" else set(removed)
        return not lost <= regexes.ARITHMETIC
    return name not in guard_list("keep-all")


def subjects_from(contexts: Contexts, starts: Iterable[Subject]) -> list[Subject]:
    flow, edges = contexts.flow, _Edges(contexts)
    first = [one for one in starts if one.context.is_in_time(flow, one.node)]
    on_route = {one.node for one in first if not one.path}

    def is_new(one: Subject) -> bool:
        """The text is followed from the nearest read of it, and not deep inside other things."""
        if one.is_held and (len(one.path) > 1 or len(one.context.calls) > 1):
            return False
        is_a_start = one.part is Part.TEXT and not one.context.calls and one.node in on_route
        return not is_a_start and one.context.is_in_time(flow, one.node)

    def after(ref: Ref) -> list[Subject]:
        return list(filter(is_new, edges.after(ref))) if isinstance(ref, Subject) else []

    steps = search(first, after, MAX_SUBJECTS).steps
    return [one for one in steps if isinstance(one, Subject) and not one.is_held]


class _Edges:
    """The engine's, and those to what is made from a value."""

    def __init__(self, contexts: Contexts) -> None:
        self.contexts, self.flow, self.tree = contexts, contexts.flow, contexts.tree

    def after(self, subject: Subject) -> Iterator[Subject]:
        start = Move(subject.node, subject.path, subject.context)
        moves = list(self.contexts.moves(start, to_any_method=True))
        for node, path, context in moves:
            is_whole = subject.is_whole and not (
                subject.root is None and self._mixes(subject, node)
            )
            yield subject.moved(node, path, context, subject.part, is_whole)
        if not subject.is_held:
            yield from self._made_from(subject, has_moved=bool(moves))

    def _mixes(self, subject: Subject, node: cst.CSTNode) -> bool:
        """Whether the move may keep only some pieces, or bring in another value."""
        if isinstance(node, cst.Name):
            return len(self.flow.scopes.reaching(node).bindings) > 1
        if isinstance(node, (cst.Subscript, cst.Call)):
            return Slot(None) in subject.path
        is_sifted = isinstance(node, nodes.Comprehension) and bool(node.for_in.ifs)
        return (
            is_sifted
            or isinstance(node, cst.IfExp)
            or (bool(self.tree.call_given(subject.node)) and not isinstance(node, cst.Param))
        )

    def _made_from(self, subject: Subject, has_moved: bool) -> Iterable[Subject]:
        node = subject.node
        parent = self.tree.parent(node)
        if call := self.tree.call_given(node):
            return self._given(subject, call, has_moved)
        if has_moved:
            return ()
        if isinstance(parent, (cst.For, cst.CompFor)) and parent.iter is node:
            return map(subject.each, self.flow.reads(parent.target))
        if isinstance(parent, cst.Match):
            return self._captured(subject, parent)
        if isinstance(parent, cst.Attribute) and parent.value is node:
            name = parent.attr.value
            is_text = subject.part is not Part.TEXT or hasattr(str, name) or name in _READ_OF_TEXT
            return [subject.member(parent, name)] * is_text
        if isinstance(parent, (cst.Assign, cst.AugAssign)):
            # Unpacked, as in `head, rest = text.split(":")`, or added to some other text.
            target = (
                parent.target if isinstance(parent, cst.AugAssign) else parent.targets[0].target
            )
            reads = () if isinstance(target, cst.Attribute) else self.flow.reads(target)
            return [replace(subject.made_into(one, subject.part), is_whole=False) for one in reads]
        if isinstance(parent, cst.FormattedStringExpression):
            parent = self.tree.parent(parent)
        is_item = isinstance(parent, cst.Subscript) and parent.value is node
        is_joined = isinstance(parent, (nodes.Text, cst.BinaryOperation))
        # Text that is put in a message is checked by nobody.
        is_made = is_item or (
            is_joined and (subject.part is not Part.TEXT or self._is_parsed(parent))
        )
        return [subject.made_into(parent)] if is_made or self.tree.call_of(node) else ()

    def _is_parsed(self, node: cst.CSTNode) -> bool:
        while isinstance(self.tree.parent(node), cst.BinaryOperation):
            node = self.tree.parent(node)
        return nodes.called_name(self.tree.call_given(node)) in ("parse", "compile")

    def _captured(self, subject: Subject, match: cst.Match) -> Iterator[Subject]:
        """The `name` of `case ast.Attribute(attr=name)`, and the pattern that stands there."""
        for case in match.cases:
            for element in find(case.pattern, cst.MatchKeywordElement):
                pattern, key = element.pattern, element.key.value
                name = pattern.name if isinstance(pattern, cst.MatchAs) else None
                reads = self.flow.reads(name) if name else []
                yield from (subject.member(one, key) for one in (pattern, *reads))

    def _given(self, subject: Subject, call: cst.Call, has_moved: bool) -> Iterator[Subject]:
        is_one_of, name = self.flow.is_one_of, nodes.called_name(call)
        if call is subject.context.run:
            return
        if is_one_of(call.func, *guard_list("parse")) or self._tests_a_kind(call):
            if subject.part not in NAMES:
                yield replace(subject.made_into(call, Part.NODE), root=subject.root or call)
        elif is_one_of(call.func, *guard_list("unparse")):
            yield replace(subject.made_into(call, Part.TEXT), root=None)
        elif is_one_of(call.func, *guard_list("disassemble")):
            yield subject.made_into(call, Part.OPCODE)
        elif name == "getattr" and (key := nodes.string_value(nodes.argument(call, 1))):
            yield subject.member(call, key)
        elif visited := list(self._visited(subject, call)):
            yield from visited
        elif has_moved or self.flow.functions(call.func):
            return
        elif name in ("extend", "update") or self.flow.builtin_name(call.func) in ("map", "filter"):
            # The engine moves the items of a collection, and text is one of characters.
            pieces = Move(subject.node, (Slot(None),), subject.context)
            for node, path, context in self.contexts.moves(pieces):
                yield replace(subject.each(node), path=path, context=context)
            yield subject.made_into(call)
        elif name in _KEEPING or (subject.root and name not in guard_list("report")):
            yield subject.made_into(call)

    def _tests_a_kind(self, call: cst.Call) -> bool:
        kind = nodes.argument(call, 1) if nodes.called_name(call) == "isinstance" else None
        written = find(kind, cst.Attribute) if kind else ()
        return any(nodes.dotted(one.value) == "ast" for one in written)

    def _visited(self, subject: Subject, call: cst.Call) -> Iterator[Subject]:
        """`visit` runs the `visit_Kind` methods of its object."""
        holder = nodes.receiver(call) if nodes.called_name(call) in VISITS else None
        if holder is None or any(nodes.called_name(one) in VISITS for one in subject.context.calls):
            return
        inside = replace(subject, root=subject.root or call, context=subject.context.entering(call))
        classes = (one.node for one in self.flow.all_types(holder) if isinstance(one, Instance))
        for owner in (base for one in classes for base in self.flow.classes.lineage(one)):
            for method in self.tree.methods(owner):
                if method.name.value in VISITS or method.name.value.startswith("visit_"):
                    # A method that never reads its node still decides, by being there.
                    places = (method.body, *nodes.parameters(method)[1:2])
                    yield from (inside.made_into(one, Part.NODE) for one in places)
