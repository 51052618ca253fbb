"""The variables that hold a sink's text on its way, and the other things done with them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.syntax import nodes
from execlint.syntax.tree import find

MAX_CARRIERS = 80
_INDIRECT = Mode.OPAQUE | Mode.LOCATOR | Mode.LOST


@dataclass(frozen=True)
class Context:
    """How a use of the text relates to the run."""

    anchor: cst.CSTNode | None
    """The sink, or the call that leads to it. None where the text is returned or stored."""
    carrier: Step = field(compare=False)
    calls: tuple[cst.Call, ...] = ()
    """The calls between the anchor's function and this use."""

    def entering(self, call: cst.Call) -> Context:
        return replace(self, calls=(*self.calls, call))

    def leaving(self) -> Context:
        return replace(self, calls=self.calls[:-1])

    @property
    def is_inline(self) -> bool:
        """Whether the use stands in a function whose job is more than checking."""
        return not self.calls and not self.carrier.stack


def carriers(semantics: Semantics, exposure: Exposure) -> Iterator[tuple[Step, Context]]:
    steps = [one for one in exposure.trace.steps if not one.path and not one.mode & _INDIRECT]
    for step in steps[:MAX_CARRIERS]:
        yield step, Context(_anchor(semantics, step, exposure.sink.node), step)


def _anchor(semantics: Semantics, step: Step, sink: cst.CSTNode) -> cst.CSTNode | None:
    tree = semantics.tree
    trail = list(step.trail())
    frame = tree.frame(step.node)
    last = max(n for n, one in enumerate(trail) if tree.frame(one.node) is frame)
    if last == len(trail) - 1:
        return sink
    if not isinstance(trail[last + 1].node, cst.Param):
        return None
    return tree.enclosing(trail[last].node, cst.Call)


def uses(semantics: Semantics, exposure: Exposure) -> Iterator[tuple[cst.CSTNode, Context]]:
    """Each read of the text that happens before it runs."""
    for step, context in carriers(semantics, exposure):
        node = step.node
        if isinstance(node, cst.Param):
            yield from _in_decorators(semantics, node, context)
        elif isinstance(node, cst.Attribute) and (
            owner := semantics.classes.self_class(node.value)
        ):
            for field_read in semantics.classes.on_self(owner, node.attr.value):
                yield from _on_self(semantics, field_read, context)
        else:
            for read in _reads(semantics, node):
                if comes_first(semantics, read, context):
                    yield read, context


def _reads(semantics: Semantics, node: cst.CSTNode) -> list[cst.CSTNode]:
    if isinstance(node, cst.Name):
        scopes = semantics.scopes
        local = (
            binding
            for binding in scopes.reaching(node).bindings
            if not isinstance(binding.owner, cst.ImportAlias | cst.FunctionDef | cst.ClassDef)
        )
        frame = semantics.tree.frame(node)
        return [
            read
            for binding in local
            if semantics.tree.frame(binding.target) is frame
            or not isinstance(scopes.scope(binding.target), cst.Module)
            for read in scopes.uses(binding)
        ]
    if isinstance(node, cst.Attribute | cst.Subscript) or nodes.called_name(node) == "get":
        assert isinstance(node, cst.BaseExpression)
        return [node, *semantics.moves.same_expressions(node)]
    return [node] if isinstance(node, cst.Call) else []


def comes_first(semantics: Semantics, node: cst.CSTNode, context: Context) -> bool:
    tree, anchor = semantics.tree, context.anchor
    if anchor is None or context.calls:
        return True
    return tree.start(node) < tree.start(anchor) or tree.contains(tree.statement(anchor), node)


def _on_self(
    semantics: Semantics, read: cst.Attribute, context: Context
) -> Iterator[tuple[cst.CSTNode, Context]]:
    tree = semantics.tree
    method, here = tree.frame(read), tree.frame(context.carrier.node)
    if method is here:
        yield from [(read, context)] * comes_first(semantics, read, context)
    elif isinstance(method, cst.FunctionDef):
        for caller in (here, *_constructor(semantics, method)):
            outer = context if caller is here else replace(context, anchor=None)
            for name in tree.names(method.name.value, caller):
                call = tree.call_of(tree.reference(name))
                if call and comes_first(semantics, call, outer):
                    yield read, outer.entering(call)
        if method.name.value in ("__init__", "__post_init__"):
            yield read, replace(context, anchor=None)


def _constructor(semantics: Semantics, method: cst.FunctionDef) -> list[cst.CSTNode]:
    owner = semantics.tree.class_of(method)
    names = ("__init__", "__post_init__") if owner else ()
    return [one.owner for name in names if owner for one in semantics.scopes.bindings(owner, name)]


def _in_decorators(
    semantics: Semantics, parameter: cst.Param, context: Context
) -> Iterator[tuple[cst.CSTNode, Context]]:
    """The arguments of a wrapper that goes on to call the decorated function."""
    tree = semantics.tree
    function = tree.frame(parameter)
    for decorator in function.decorators if isinstance(function, cst.FunctionDef) else ():
        applied = decorator.decorator
        callee = applied.func if isinstance(applied, cst.Call) else applied
        for outer in semantics.resolver.functions(callee):
            for call in find(outer.node, cst.Call):
                wrapper = tree.frame(call)
                if wrapper is outer.node or not _calls_a_parameter(semantics, call):
                    continue
                inner = replace(context, anchor=call)
                for one in nodes.parameters(cst.ensure_type(wrapper, cst.FunctionDef)):
                    reads = semantics.usages.reads(one.name)
                    yield from (
                        (read, inner) for read in reads if comes_first(semantics, read, inner)
                    )


def _calls_a_parameter(semantics: Semantics, call: cst.Call) -> bool:
    bindings = semantics.scopes.reaching(call.func).bindings if type(call.func) is cst.Name else ()
    return any(isinstance(one.owner, cst.Param) for one in bindings)
