"""The variables that hold a sink's text on its way, and the other things done with them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, takewhile

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.values import Instance
from execlint.syntax import nodes
from execlint.syntax.tree import find, walk

MAX_CARRIERS = 80
_INDIRECT = Mode.LOCATOR | Mode.LOST
_PARTS = (cst.Attribute, cst.Subscript)
_ROUND_TRIPS = {"to_source", "unparse", "Module", "Expression", "fix_missing_locations", "visit"}
_CONSTRUCTORS = ("__init__", "__post_init__", "model_post_init")
_FIELD_VALIDATORS = ("field_validator", "validator", "validates")


@dataclass(frozen=True)
class Context:
    """How a use of the text relates to the run."""

    anchor: cst.CSTNode | None
    """The sink, or the call that leads to it. None where the text is returned or stored."""
    carrier: Step = field(compare=False)
    calls: tuple[cst.Call, ...] = ()
    """The calls between the anchor's function and this use."""
    sees_all: bool = True
    """No part of the text was cut off on the way to this use."""
    is_hook: bool = False
    """The use stands in a validator that a framework calls."""

    def entering(self, call: cst.Call) -> Context:
        return replace(self, calls=(*self.calls, call))

    def leaving(self) -> Context:
        return replace(self, calls=self.calls[:-1])

    @property
    def is_inline(self) -> bool:
        """Whether the use stands in a function whose job is more than checking."""
        return not (self.calls or self.carrier.stack or self.is_hook)


def carriers(semantics: Semantics, exposure: Exposure) -> Iterator[tuple[Step, Context]]:
    # To tidy a name that a code generator pastes in is not to guard the code.
    indirect = _INDIRECT | Mode.IDENTIFIER if exposure.trace.generates else _INDIRECT
    direct = (one for one in exposure.trace.steps if not one.path and not one.mode & indirect)
    steps = (one for one in direct if _stays_the_same_code(semantics, one))
    for step in islice(steps, MAX_CARRIERS):
        yield step, Context(anchor_of(semantics, step, exposure.sink.node), step)


def _stays_the_same_code(semantics: Semantics, step: Step) -> bool:
    """Whether the calls that the trace could not see into only print a tree or tidy the text."""
    if Mode.OPAQUE not in step.mode:
        return True
    trail = list(step.trail())
    hidden = takewhile(lambda pair: Mode.OPAQUE in pair[0].mode, pairwise(trail))
    calls = (one.node for _, one in hidden if isinstance(one.node, cst.Call))
    return all(_keeps_the_code(semantics, one) for one in calls)


def _keeps_the_code(semantics: Semantics, call: cst.Call) -> bool:
    statement = semantics.tree.parent(call)
    target = statement.targets[0].target if isinstance(statement, cst.Assign) else None
    is_rebinding = target and nodes.dotted(target) in map(nodes.dotted, nodes.positional(call))
    return bool(
        is_rebinding
        or nodes.called_name(call) in _ROUND_TRIPS
        or semantics.model(semantics.models.passes, call.func)
        or semantics.resolver.functions(call.func)
    )


def anchor_of(semantics: Semantics, step: Step, sink: cst.CSTNode) -> cst.CSTNode | None:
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
            continue
        if isinstance(node, cst.Attribute):
            yield from _of_the_object(semantics, node, context)
        for read in reads_of(semantics, node):
            seen = replace(context, sees_all=_sees_each_value(semantics, read, node))
            if calls := _calls_of_closure(semantics, read, context):
                yield from ((read, seen.entering(call)) for call in calls)
            elif comes_first(semantics, read, context):
                yield read, seen


def _calls_of_closure(semantics: Semantics, read: cst.CSTNode, context: Context) -> list[cst.Call]:
    """The calls, before the run, of a nested function that reads the text from outside."""
    tree = semantics.tree
    function, outer = tree.frame(read), tree.frame(context.carrier.node)
    if not isinstance(function, cst.FunctionDef) or tree.contains(function, outer):
        return []
    calls = filter(None, map(tree.call_of, tree.names(function.name.value, outer)))
    return [call for call in calls if comes_first(semantics, call, context)]


def _sees_each_value(semantics: Semantics, read: cst.CSTNode, carrier: cst.CSTNode) -> bool:
    """False where the variable can be assigned again between the two."""
    if not isinstance(read, cst.Name) or not isinstance(carrier, cst.Name):
        return True
    reaching = semantics.scopes.reaching
    return {*reaching(carrier).bindings} <= {*reaching(read).bindings}


def _of_the_object(
    semantics: Semantics, attribute: cst.Attribute, context: Context
) -> Iterator[tuple[cst.CSTNode, Context]]:
    """The reads of a field by the methods and validators of the object that holds it."""
    word = attribute.attr.value
    holders = semantics.resolver.resolve(attribute.value)
    for owner in (one.node for one in holders if isinstance(one, Instance)):
        for read in semantics.classes.on_self(owner, word):
            yield from _on_self(semantics, read, context)
        for validator in _field_validators(semantics, owner, word):
            for parameter in nodes.parameters(validator)[1:]:
                hook = replace(context, anchor=None, is_hook=True)
                yield from ((read, hook) for read in semantics.usages.reads(parameter.name))


def _field_validators(
    semantics: Semantics, owner: cst.ClassDef, word: str
) -> Iterator[cst.FunctionDef]:
    """As in `@field_validator("code")` and `@code.validator`."""
    tree = semantics.tree
    for name in (one for kind in _FIELD_VALIDATORS for one in tree.names(kind, owner)):
        decorator = tree.enclosing(name, cst.Decorator)
        method = tree.parent(decorator) if decorator else None
        if decorator and isinstance(method, cst.FunctionDef):
            fields = (nodes.string_value(one) or nodes.dotted(one) for one in walk(decorator))
            if word in fields:
                yield method


def reads_of(semantics: Semantics, node: cst.CSTNode) -> list[cst.CSTNode]:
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
    is_lookup = isinstance(node, cst.Call) and nodes.called_name(node) == "get"
    if isinstance(node, cst.BaseExpression) and (is_lookup or type(node) in _PARTS):
        return [node, *semantics.moves.changes.same_expressions(node)]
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
    if method is here or not isinstance(method, cst.FunctionDef):
        return
    at_construction = replace(context, anchor=None)
    callers = [
        (here, context),
        *((one, at_construction) for one in _constructors(semantics, method)),
    ]
    for caller, outer in callers:
        for name in tree.names(method.name.value, caller):
            call = tree.call_of(tree.reference(name))
            if call and comes_first(semantics, call, outer):
                yield read, outer.entering(call)
    if method.name.value in _CONSTRUCTORS:
        yield read, at_construction
    elif "model_validator" in nodes.decorator_names(method):
        yield read, replace(at_construction, is_hook=True)


def _constructors(semantics: Semantics, method: cst.FunctionDef) -> list[cst.CSTNode]:
    owner = semantics.tree.class_of(method)
    if owner is None:
        return []
    return [one.owner for name in _CONSTRUCTORS for one in semantics.scopes.bindings(owner, name)]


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
                is_wrapper = wrapper is not outer.node and _calls_a_parameter(semantics, call)
                if not is_wrapper or not isinstance(wrapper, cst.FunctionDef):
                    continue
                inner = replace(context, anchor=call)
                for one in nodes.parameters(wrapper):
                    reads = semantics.usages.reads(one.name)
                    yield from (
                        (read, inner) for read in reads if comes_first(semantics, read, inner)
                    )


def _calls_a_parameter(semantics: Semantics, call: cst.Call) -> bool:
    bindings = semantics.scopes.reaching(call.func).bindings if type(call.func) is cst.Name else ()
    return any(isinstance(one.owner, cst.Param) for one in bindings)
