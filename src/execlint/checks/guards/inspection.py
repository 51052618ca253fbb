"""Follows the text forwards into whatever looks at it: helpers, tree walks and visitors."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import libcst as cst

from execlint.checks import patterns
from execlint.checks.exposure import Exposure
from execlint.checks.guards.carriers import Context, comes_first, uses
from execlint.checks.guards.holders import held_uses
from execlint.flow.semantics import Semantics
from execlint.flow.values import Instance
from execlint.syntax import nodes
from execlint.syntax.tree import find

MAX_LOOKS = 2000
MAX_DEPTH = 4

_TO_TREE = ("ast.parse", "ast.walk", "ast.iter_child_nodes", "libcst.parse_module")
_TO_TEXT = ("ast.dump", "ast.unparse", "astor.to_source", "astunparse.unparse")
_OUTPUT = {"print", "debug", "info", "warning", "error", "exception", "log", "write", "len"}
_COLLECTS = {"append", "extend", "add", "update"}
_MAPS = {"map", "filter"}
_KEEP_ALL = {
    *("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "split", "splitlines", "join"),
    *("str", "set", "frozenset", "list", "encode", "decode", "compile", "dedent", "enumerate"),
}


class Look(NamedTuple):
    """An expression whose value is, or is made from, the text."""

    node: cst.CSTNode
    context: Context
    root: cst.CSTNode | None = None
    """Where it became a syntax tree, if it is one."""
    is_piece: bool = False
    """It is one character, word or line of the text."""

    def made_into(self, node: cst.CSTNode) -> Look:
        """The look at a part or a changed copy."""
        if self.root is None and _loses_text(node):
            return self._replace(node=node, context=replace(self.context, sees_all=False))
        return self._replace(node=node)


def _loses_text(node: cst.CSTNode) -> bool:
    if not isinstance(node, cst.Call):
        return isinstance(node, cst.Subscript)
    name, removed = nodes.called_name(node), nodes.string_value(nodes.argument(node, 0))
    if name in ("replace", "sub") and removed:
        lost = patterns.characters(removed) if name == "sub" else set(removed)
        return not lost <= patterns.ARITHMETIC
    return name not in _KEEP_ALL


def looks(semantics: Semantics, exposure: Exposure) -> list[Look]:
    follower = _Follower(semantics, semantics.tree.frame(exposure.sink.node))
    reads = (*uses(semantics, exposure), *held_uses(semantics, exposure))
    work = deque(Look(node, context) for node, context in reads)
    found: dict[tuple[object, ...], Look] = {}
    while work and len(found) < MAX_LOOKS:
        look = work.popleft()
        key = (look.node, look.context.anchor, look.context.calls[:1], look.root is None)
        if key not in found and comes_first(semantics, look.node, look.context):
            found[key] = look
            work += follower.after(look)
    return list(found.values())


class _Follower:
    def __init__(self, semantics: Semantics, runner: cst.CSTNode) -> None:
        self.runner = runner
        self.semantics, self.tree, self.usages = semantics, semantics.tree, semantics.usages

    def after(self, look: Look) -> Iterable[Look]:
        node = look.node
        parent = self.tree.parent(node)
        if isinstance(parent, cst.Arg):
            call = self.tree.call_given(node)
            return self._given(look, call) if call else ()
        if isinstance(parent, cst.For | cst.CompFor) and parent.iter is node:
            return [
                look._replace(node=one, is_piece=True) for one in self.usages.reads(parent.target)
            ]
        if isinstance(parent, cst.Return | cst.Yield) and look.context.calls:
            return [look._replace(node=look.context.calls[-1], context=look.context.leaving())]
        if isinstance(parent, cst.Element | cst.FormattedStringExpression):
            parent = self.tree.parent(parent)
        is_part = isinstance(parent, cst.Attribute | cst.Subscript) and parent.value is node
        is_whole = isinstance(parent, nodes.Display | nodes.Comprehension | nodes.Text)
        carries = (
            is_part or is_whole or self.tree.call_of(node) or node in nodes.alternatives(parent)
        )
        onwards = [parent] if carries or isinstance(parent, cst.BinaryOperation) else []
        return [look.made_into(one) for one in (*onwards, *self.usages.copies(node))]

    def _given(self, look: Look, call: cst.Call) -> Iterator[Look]:
        resolver, context, name = self.semantics.resolver, look.context, nodes.called_name(call)
        if name in _OUTPUT or call is context.anchor:
            return
        holder = nodes.receiver(call)
        if resolver.is_one_of(call.func, *_TO_TREE) or self._tests_a_kind(call):
            yield look._replace(node=call, root=look.root or call)
        elif resolver.is_one_of(call.func, *_TO_TEXT):
            yield Look(call, context)
        elif name in _COLLECTS and isinstance(holder, cst.Name):
            for binding in self.semantics.scopes.reaching(holder).bindings:
                yield from (look._replace(node=one) for one in self.usages.reads(binding.target))
        elif len(context.calls) < MAX_DEPTH:
            inside = list(self._mapped(look, call) if name in _MAPS else self._entered(look, call))
            yield from inside or [look.made_into(call)]

    def _mapped(self, look: Look, call: cst.Call) -> Iterator[Look]:
        """As in `map(is_allowed, ast.walk(tree))`."""
        for function in self.semantics.resolver.functions(nodes.argument(call, 0)):
            is_named = isinstance(function.node, cst.FunctionDef)
            context = look.context.entering(call) if is_named else look.context
            for parameter in nodes.parameters(function.node)[function.bound :][:1]:
                for read in self.usages.reads(parameter.name):
                    yield Look(read, context, look.root, is_piece=True)

    def _tests_a_kind(self, call: cst.Call) -> bool:
        kind = nodes.argument(call, 1) if nodes.called_name(call) == "isinstance" else None
        written = find(kind, cst.Attribute) if kind else ()
        return any(nodes.dotted(one.value) == "ast" for one in written)

    def _entered(self, look: Look, call: cst.Call) -> Iterator[Look]:
        inner = look._replace(context=look.context.entering(call))
        receivers = self.semantics.moves.changes.receivers(call, look.node)
        # What the sink's own function does with the text is seen from the sink.
        parameters = [one for function, one, _ in receivers if function is not self.runner]
        is_recursion = any(visitors(self.semantics, one) for one in look.context.calls)
        for visitor in [] if is_recursion else visitors(self.semantics, call):
            inner = inner._replace(root=look.root or call)
            for method in self.tree.methods(visitor):
                if "visit" in method.name.value:
                    # A method that never reads its node still decides, by being there.
                    yield inner._replace(node=method.body)
                    parameters += nodes.parameters(method)[1:2]
        for parameter in dict.fromkeys(parameters):
            yield from (inner._replace(node=one) for one in self.usages.reads(parameter.name))


def visitors(semantics: Semantics, call: cst.Call) -> list[cst.ClassDef]:
    """The classes whose methods a `visit` call runs."""
    if nodes.called_name(call) not in ("visit", "generic_visit"):
        return []
    values = semantics.resolver.resolve(nodes.receiver(call))
    instances = (one.node for one in values if isinstance(one, Instance))
    return [base for one in instances for base in semantics.classes.lineage(one)]
