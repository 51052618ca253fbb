"""What a check can look at: the text, and the pieces, trees and names that are made from it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import regexes
from execlint.checks.guards.reads import Context
from execlint.flow.questions import Flow
from execlint.flow.selectors import Field, Item, Path
from execlint.flow.values import Instance
from execlint.syntax import nodes
from execlint.syntax.tree import find

MAX_LOOKS = 2000
MAX_DEPTH = 4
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
_OF_CODE = {"co_names": Part.COMPILED_NAME, "co_code": Part.OPCODE}


class Subject(NamedTuple):
    """An expression whose value is, or is made from, the text."""

    node: cst.CSTNode
    context: Context
    part: Part = Part.TEXT
    root: cst.CSTNode | None = None
    """Where it became a syntax tree, if it did."""
    is_whole: bool = True
    """No part of the text was cut off on the way."""
    path: Path = ()

    def at(self, node: cst.CSTNode) -> Subject:
        return self._replace(node=node)

    def each(self, node: cst.CSTNode) -> Subject:
        return self._replace(node=node, part=Part.PIECE if self.part is Part.TEXT else self.part)

    def field(self, node: cst.CSTNode, name: str) -> Subject:
        part = _OF_CODE.get(name, self.part)
        if self.part in (Part.NODE, Part.CALLEE):
            part = _OF_NODES.get(name, _OF_CODE.get(name, Part.NODE))
        is_method = self.part is Part.CALLEE and part is Part.ATTRIBUTE
        return self._replace(node=node, part=Part.METHOD if is_method else part)

    def made_into(self, node: cst.CSTNode) -> Subject:
        is_cut = _loses_text(node) if self.root is None else _is_slice(node)
        is_cut |= isinstance(node, cst.Tuple)
        return self._replace(node=node, is_whole=self.is_whole and not is_cut)


def _is_slice(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Subscript) and nodes.index(node) is None


def _loses_text(node: cst.CSTNode) -> bool:
    if not isinstance(node, cst.Call):
        return isinstance(node, cst.Subscript) or bool(getattr(node, "for_in", None))
    name, removed = nodes.called_name(node), nodes.string_value(nodes.argument(node, 0))
    if name in ("replace", "sub", "split", "strip", "lstrip", "rstrip") and removed:
        lost = regexes.characters(removed) if name == "sub" else set(removed)
        return not lost <= regexes.ARITHMETIC
    return name not in guard_list("keep-all")


def subjects_from(
    flow: Flow, starts: Iterable[Subject], runner: cst.CSTNode | None = None
) -> list[Subject]:
    """`runner` is the sink's own function: what it does with the text is seen from the sink."""
    follower, work = _Follower(flow, runner), deque(starts)
    found: dict[tuple[object, ...], Subject] = {}
    while work and len(found) < MAX_LOOKS:
        one = work.popleft()
        key = (
            one.node,
            one.context.run,
            one.context.read,
            one.context.calls[:1],
            one.part,
            one.path,
        )
        if key not in found and one.context.is_in_time(flow, one.node):
            found[key] = one
            work += follower.after(one)
    return [one for one in found.values() if not one.path]


class _Follower:
    def __init__(self, flow: Flow, runner: cst.CSTNode | None) -> None:
        self.runner = runner
        self.flow, self.tree = flow, flow.tree

    def after(self, subject: Subject) -> Iterable[Subject]:
        node = subject.node
        parent = self.tree.parent(node)
        if subject.path:
            return self._held(subject, parent)
        if isinstance(parent, cst.Arg):
            call = self.tree.call_given(node)
            return self._given(subject, call) if call else ()
        if isinstance(parent, cst.For | cst.CompFor) and parent.iter is node:
            return map(subject.each, self.flow.reads(parent.target))
        if isinstance(parent, cst.Match):
            return self._captured(subject, parent)
        if isinstance(parent, cst.Return | cst.Yield) and subject.context.calls:
            context = subject.context
            return [subject._replace(node=context.calls[-1], context=context.leaving())]
        if isinstance(parent, cst.Attribute) and parent.value is node:
            return [subject.field(parent, parent.attr.value)]
        if isinstance(parent, cst.AugAssign) and parent.value is node:
            return map(subject.at, self.flow.reads(parent.target))
        if isinstance(parent, cst.Element | cst.FormattedStringExpression):
            parent = self.tree.parent(parent)
        is_item = isinstance(parent, cst.Subscript) and parent.value is node
        is_built = isinstance(parent, nodes.Display | nodes.Comprehension | nodes.Text)
        carries = is_item or is_built or self.tree.call_of(node)
        if carries or isinstance(parent, cst.BinaryOperation):
            return [subject.made_into(parent)]
        onwards = [parent] if node in nodes.alternatives(parent) else []
        return map(subject.at, (*onwards, *self.flow.copies(node)))

    def _held(self, subject: Subject, parent: cst.CSTNode) -> Iterator[Subject]:
        picked = subject._replace(path=())
        if isinstance(parent, cst.Subscript):
            if subject.path[0] == Item(nodes.key_value(nodes.index(parent))):
                yield picked.at(parent)
        elif isinstance(parent, cst.Attribute):
            call = self.tree.call_of(parent) if parent.attr.value == "get" else None
            if call and subject.path[0] == Item(nodes.key_value(nodes.argument(call, 0))):
                yield picked.at(call)
            elif subject.path[0] == Field(parent.attr.value):
                yield picked.at(parent)
        elif (call := self.tree.call_given(subject.node)) and not subject.context.calls:
            yield from self._entered(subject, call) if call is not subject.context.run else ()

    def _captured(self, subject: Subject, match: cst.Match) -> Iterator[Subject]:
        """The `name` of `case ast.Attribute(attr=name)`, and the pattern that stands there."""
        for case in match.cases:
            for element in find(case.pattern, cst.MatchKeywordElement):
                field = subject.field(element.pattern, element.key.value)
                yield field
                if isinstance(element.pattern, cst.MatchAs) and element.pattern.name:
                    yield from map(field.at, self.flow.reads(element.pattern.name))

    def _given(self, subject: Subject, call: cst.Call) -> Iterator[Subject]:
        resolver, context, name = self.flow, subject.context, nodes.called_name(call)
        if call is context.run:
            return
        holder = nodes.receiver(call)
        if resolver.is_one_of(call.func, *guard_list("parse")) or self._tests_a_kind(call):
            if subject.part not in NAMES:
                yield subject._replace(node=call, part=Part.NODE, root=subject.root or call)
        elif resolver.is_one_of(call.func, *guard_list("unparse")):
            yield Subject(call, context, is_whole=subject.is_whole)
        elif resolver.is_one_of(call.func, *guard_list("disassemble")):
            yield subject._replace(node=call, part=Part.OPCODE)
        elif name == "getattr" and (field := nodes.string_value(nodes.argument(call, 1))):
            yield subject.field(call, field)
        elif name in guard_list("collect") and isinstance(holder, cst.Name):
            for binding in self.flow.scopes.reaching(holder).bindings:
                yield from map(subject.at, self.flow.reads(binding.target))
        elif len(context.calls) < MAX_DEPTH:
            enter = self._mapped if name in ("map", "filter") else self._entered
            inside = list(enter(subject, call))
            yield from inside or [subject.made_into(call)] * (name not in guard_list("report"))

    def _mapped(self, subject: Subject, call: cst.Call) -> Iterator[Subject]:
        """As in `map(is_allowed, ast.walk(tree))`."""
        for function in self.flow.functions(nodes.argument(call, 0)):
            is_named = isinstance(function.node, cst.FunctionDef)
            context = subject.context.entering(call) if is_named else subject.context
            for parameter in nodes.parameters(function.node)[function.bound :][:1]:
                reads = self.flow.reads(parameter.name)
                yield from map(subject._replace(context=context).each, reads)

    def _tests_a_kind(self, call: cst.Call) -> bool:
        kind = nodes.argument(call, 1) if nodes.called_name(call) == "isinstance" else None
        written = find(kind, cst.Attribute) if kind else ()
        return any(nodes.dotted(one.value) == "ast" for one in written)

    def _entered(self, subject: Subject, call: cst.Call) -> Iterator[Subject]:
        inner = subject._replace(context=subject.context.entering(call))
        receivers = self.flow.receivers(call, subject.node)
        parameters = [one for function, one, _ in receivers if function is not self.runner]
        is_recursion = any(visitors(self.flow, one) for one in subject.context.calls)
        for visitor in [] if is_recursion else visitors(self.flow, call):
            inner = inner._replace(part=Part.NODE, root=subject.root or call)
            for method in self.tree.methods(visitor):
                if method.name.value in VISITS or method.name.value.startswith("visit_"):
                    # A method that never reads its node still decides, by being there.
                    yield inner.at(method.body)
                    parameters += nodes.parameters(method)[1:2]
        for parameter in dict.fromkeys(parameters):
            yield from map(inner.at, self.flow.reads(parameter.name))


def visitors(flow: Flow, call: cst.Call) -> list[cst.ClassDef]:
    """The classes whose methods a `visit` call runs."""
    if nodes.called_name(call) not in VISITS:
        return []
    values = flow.types(nodes.receiver(call))
    instances = (one.node for one in values if isinstance(one, Instance))
    return [base for one in instances for base in flow.classes.lineage(one)]
