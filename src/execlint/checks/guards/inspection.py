"""Follows the text forwards into whatever looks at it: helpers, tree walks and visitors."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.checks.guards.carriers import Context, comes_first, uses
from execlint.flow.semantics import Semantics
from execlint.flow.values import Instance
from execlint.syntax import nodes

MAX_LOOKS = 2000
MAX_DEPTH = 4

_TO_TREE = ("ast.parse", "ast.walk", "ast.iter_child_nodes", "libcst.parse_module")
_TO_TEXT = ("ast.dump", "ast.unparse")
_OUTPUT = {"print", "debug", "info", "warning", "error", "exception", "log", "write", "len"}
_COLLECTS = {"append", "extend", "add"}


@dataclass(frozen=True)
class Look:
    """An expression whose value is, or is made from, the text."""

    node: cst.CSTNode
    context: Context
    root: cst.CSTNode | None = None
    """Where it became a syntax tree, if it is one."""
    is_piece: bool = False
    """It is one character, word or line of the text."""


def looks(semantics: Semantics, exposure: Exposure) -> list[Look]:
    follower = _Follower(semantics)
    work = deque(Look(node, context) for node, context in uses(semantics, exposure))
    found: dict[tuple[object, ...], Look] = {}
    while work and len(found) < MAX_LOOKS:
        look = work.popleft()
        key = (look.node, look.context.anchor, look.context.calls[:1], look.root is None)
        if key not in found and comes_first(semantics, look.node, look.context):
            found[key] = look
            work += follower.after(look)
    return list(found.values())


class _Follower:
    def __init__(self, semantics: Semantics) -> None:
        self.semantics, self.tree, self.usages = semantics, semantics.tree, semantics.usages

    def after(self, look: Look) -> Iterable[Look]:
        node = look.node
        parent = self.tree.parent(node)
        if isinstance(parent, cst.Arg):
            call = self.tree.call_given(node)
            return self._given(look, call) if call else ()
        if isinstance(parent, cst.For | cst.CompFor) and parent.iter is node:
            return [
                replace(look, node=one, is_piece=True) for one in self.usages.reads(parent.target)
            ]
        if isinstance(parent, cst.Return) and look.context.calls:
            return [replace(look, node=look.context.calls[-1], context=look.context.leaving())]
        if isinstance(parent, cst.Element | cst.FormattedStringExpression):
            parent = self.tree.parent(parent)
        is_part = isinstance(parent, cst.Attribute | cst.Subscript) and parent.value is node
        is_whole = isinstance(parent, nodes.Display | nodes.Comprehension | nodes.Text)
        carries = (
            is_part or is_whole or self.tree.call_of(node) or node in nodes.alternatives(parent)
        )
        onwards = [parent] if carries or isinstance(parent, cst.BinaryOperation) else []
        return [replace(look, node=one) for one in (*onwards, *self.usages.copies(node))]

    def _given(self, look: Look, call: cst.Call) -> Iterator[Look]:
        resolver, context, name = self.semantics.resolver, look.context, nodes.called_name(call)
        if name in _OUTPUT or call is context.anchor:
            return
        holder = nodes.receiver(call)
        if resolver.is_one_of(call.func, *_TO_TREE) or self._tests_a_kind(call):
            yield replace(look, node=call, root=look.root or call)
        elif resolver.is_one_of(call.func, *_TO_TEXT):
            yield Look(call, context)
        elif name in _COLLECTS and isinstance(holder, cst.Name):
            for binding in self.semantics.scopes.reaching(holder).bindings:
                yield from (replace(look, node=one) for one in self.usages.reads(binding.target))
        elif len(context.calls) < MAX_DEPTH:
            inside = list(self._entered(look, call))
            yield from inside or [replace(look, node=call)]

    def _tests_a_kind(self, call: cst.Call) -> bool:
        kind = nodes.argument(call, 1) if nodes.called_name(call) == "isinstance" else None
        return kind is not None and "ast." in self.tree.text(kind)

    def _entered(self, look: Look, call: cst.Call) -> Iterator[Look]:
        inner = replace(look, context=look.context.entering(call), is_piece=False)
        parameters = [one for _, one, _ in self.semantics.moves.receivers(call, look.node)]
        is_recursion = any(visitors(self.semantics, one) for one in look.context.calls)
        for visitor in [] if is_recursion else visitors(self.semantics, call):
            inner = replace(inner, root=look.root or call)
            for method in self.tree.methods(visitor):
                if "visit" in method.name.value:
                    # A method that never reads its node still decides, by being there.
                    yield replace(inner, node=method.body)
                    parameters += nodes.parameters(method)[1:2]
        for parameter in dict.fromkeys(parameters):
            yield from (replace(inner, node=one) for one in self.usages.reads(parameter.name))


def visitors(semantics: Semantics, call: cst.Call) -> list[cst.ClassDef]:
    """The classes whose methods a `visit` call runs."""
    if nodes.called_name(call) not in ("visit", "generic_visit"):
        return []
    values = semantics.resolver.resolve(nodes.receiver(call))
    instances = (one.node for one in values if isinstance(one, Instance))
    return [base for one in instances for base in semantics.classes.lineage(one)]
