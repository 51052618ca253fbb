"""The other reads of each value on a sink's route: where a check can start."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH, Field, Item, Path
from execlint.flow.values import Instance
from execlint.syntax import nodes
from execlint.syntax.tree import Tree, find, walk

MAX_ROUTE = 90
"""The values nearest to the sink, whose other reads are looked at."""


@dataclass(frozen=True, slots=True)
class Context:
    """How a place that looks at the text relates to the run."""

    read: cst.CSTNode
    """Where the text was picked up, in a function on its route."""
    run: cst.CSTNode | None
    """Where it leaves that function: the sink, a call, or a statement that returns or stores it.

    None in a constructor or validator, which can only refuse by raising.
    """
    calls: tuple[cst.Call, ...] = ()
    """Those between that function and this place."""
    in_helper: bool = False
    """That function is itself a helper, whose job may be only to check."""

    def entering(self, call: cst.Call) -> Context:
        return replace(self, calls=(*self.calls, call))

    def leaving(self) -> Context:
        return replace(self, calls=self.calls[:-1])

    def is_in_time(self, flow: Flow, node: cst.CSTNode) -> bool:
        """Whether the text cannot have run yet. What is stored or returned runs later still."""
        if self.calls or not isinstance(self.run, cst.BaseExpression):
            return True
        return flow.control.in_order(node, self.run)


Read = tuple[cst.CSTNode, Path, Context]


def route_of(flow: Flow, exposure: Exposure) -> dict[Ref, cst.CSTNode]:
    """The values that are the text or hold it, each with where it leaves its function."""
    indirect = Mode.LOCATOR | Mode.LOST
    # To tidy a name that a code generator pastes in is not to guard the code.
    indirect |= Mode.IDENTIFIER if exposure.trace.generates else Mode.PLAIN
    steps = (one for one in exposure.trace.steps if not one.mode & indirect)
    kept = (one for one in steps if _is_text(flow.tree, one) or _is_holder(flow, one))
    return {
        step: exit_of(flow.tree, step, exposure.sink.node)
        for step in islice((one for one in kept if _is_same_code(flow, one)), MAX_ROUTE)
    }


def _is_text(tree: Tree, step: Ref) -> bool:
    """It may be taken apart on the way, by a loop over its characters or lines."""
    is_looped_over = getattr(tree.parent(step.node), "iter", None) is step.node
    return not step.path or (step.path == (EACH,) and is_looped_over)


def _is_holder(flow: Flow, step: Ref) -> bool:
    """As the `job` of `check(job); run(job)`, where each of the two reads `job.code`."""
    if len(step.path) != 1 or Mode.OPAQUE in step.mode or not isinstance(step.node, cst.Name):
        return False
    part = step.path[0]
    is_named = isinstance(part, Field) or (isinstance(part, Item) and isinstance(part.key, str))
    return is_named and not flow.classes.self_class(step.node)


def _is_same_code(flow: Flow, step: Ref) -> bool:
    """Whether the calls that the trace could not see into only print a tree or tidy the text."""
    hidden = takewhile(lambda pair: Mode.OPAQUE in pair[0].mode, pairwise(step.trail()))
    calls = (one.node for _, one in hidden if isinstance(one.node, cst.Call))
    return all(_keeps_the_code(flow, one) for one in calls)


def _keeps_the_code(flow: Flow, call: cst.Call) -> bool:
    statement = flow.tree.parent(call)
    target = statement.targets[0].target if isinstance(statement, cst.Assign) else None
    is_rebinding = target and nodes.dotted(target) in map(nodes.dotted, nodes.positional(call))
    return bool(
        is_rebinding
        or nodes.called_name(call) in (*guard_list("keep-the-code"), "filter")
        or flow.model(flow.models.passes, call.func)
        or flow.functions(call.func)
    )


def exit_of(tree: Tree, step: Ref, sink: cst.CSTNode) -> cst.CSTNode:
    trail, frame = list(step.trail()), tree.frame(step.node)
    last = max(n for n, one in enumerate(trail) if tree.frame(one.node) is frame)
    if last == len(trail) - 1:
        return sink
    is_argument = isinstance(trail[last + 1].node, cst.Param)
    call = tree.enclosing(trail[last].node, cst.Call) if is_argument else None
    return call or tree.statement(trail[last].node)


def reads_before_the_run(flow: Flow, route: dict[Ref, cst.CSTNode]) -> Iterator[Read]:
    for step, run in route.items():
        node, path = step.node, () if _is_text(flow.tree, step) else step.path
        if isinstance(node, cst.Param):
            yield from _in_decorators(flow, node)
            continue
        if isinstance(node, cst.Attribute):
            yield from _by_its_object(flow, node, Context(node, run, (), bool(step.stack)))
        for read in same_values(flow, node):
            context = Context(read, run, (), bool(step.stack))
            if calls := _calls_of_closure(flow, node, context):
                yield from ((read, path, context.entering(call)) for call in calls)
            elif context.is_in_time(flow, read):
                yield read, path, context


def same_values(flow: Flow, node: cst.CSTNode) -> list[cst.CSTNode]:
    """The reads that can give the same value as this one, which is among them."""
    tree, scopes = flow.tree, flow.scopes
    if isinstance(node, cst.Name):
        return [
            read
            for binding in scopes.reaching(node).bindings
            if not isinstance(binding.owner, cst.ImportAlias | cst.FunctionDef | cst.ClassDef)
            if tree.frame(binding.target) is tree.frame(node)
            or not isinstance(scopes.scope(binding.target), cst.Module)
            for read in scopes.uses(binding)
        ]
    is_lookup = isinstance(node, cst.Attribute | cst.Subscript) or nodes.called_name(node) == "get"
    if is_lookup and isinstance(node, cst.BaseExpression):
        return [node, *flow.tree.spelt_like(node, flow.tree.frame(node))]
    return [node] if isinstance(node, cst.Call) else []


def _calls_of_closure(flow: Flow, value: cst.CSTNode, context: Context) -> list[cst.Call]:
    """The calls, before the run, of a nested function that reads the text from outside."""
    tree = flow.tree
    function, outer = tree.frame(context.read), tree.frame(value)
    if not isinstance(function, cst.FunctionDef) or tree.contains(function, outer):
        return []
    return _calls_in_time(flow, function, outer, context)


def _calls_in_time(
    flow: Flow, function: cst.FunctionDef, caller: cst.CSTNode, context: Context
) -> list[cst.Call]:
    tree = flow.tree
    calls = (tree.call_of(tree.reference(one)) for one in tree.names(function.name.value, caller))
    return [call for call in calls if call and context.is_in_time(flow, call)]


def _by_its_object(flow: Flow, field: cst.Attribute, context: Context) -> Iterator[Read]:
    """The reads of a field by the methods and validators of the object that holds it."""
    tree, word = flow.tree, field.attr.value
    when_built, hook = replace(context, run=None), Context(field, None, in_helper=True)
    for owner in (o.node for o in flow.types(field.value) if type(o) is Instance):
        constructors = [
            one.owner
            for name in guard_list("constructors")
            for one in flow.scopes.bindings(owner, name)
        ]
        callers = {**dict.fromkeys(constructors, when_built), tree.frame(field): context}
        for read in flow.classes.on_self(owner, word):
            method = tree.frame(read)
            if method is tree.frame(field) or not isinstance(method, cst.FunctionDef):
                continue
            for caller, outer in callers.items():
                calls = _calls_in_time(flow, method, caller, outer)
                yield from ((read, (), outer.entering(call)) for call in calls)
            if method in constructors:
                yield read, (), when_built
            elif {*nodes.decorator_names(method)} & {*guard_list("model-validators")}:
                yield read, (), hook
        for validator in _field_validators(tree, owner, word):
            for parameter in nodes.parameters(validator)[1:]:
                yield from ((read, (), hook) for read in flow.reads(parameter.name))


def _field_validators(tree: Tree, owner: cst.ClassDef, word: str) -> Iterator[cst.FunctionDef]:
    """As in `@field_validator("code")` and `@code.validator`."""
    for name in (one for kind in guard_list("field-validators") for one in tree.names(kind, owner)):
        decorator = tree.enclosing(name, cst.Decorator)
        if decorator and isinstance(method := tree.parent(decorator), cst.FunctionDef):
            fields = (nodes.string_value(one) or nodes.dotted(one) for one in walk(decorator))
            yield from [method] * (word in fields)


def _in_decorators(flow: Flow, parameter: cst.Param) -> Iterator[Read]:
    """The arguments of a wrapper that goes on to call the decorated function."""
    tree = flow.tree
    for decorator in getattr(tree.frame(parameter), "decorators", ()):
        applied = decorator.decorator
        callee = applied.func if isinstance(applied, cst.Call) else applied
        for outer in flow.functions(callee):
            for call in find(outer.node, cst.Call):
                wrapper = tree.frame(call)
                is_wrapper = wrapper is not outer.node and _calls_a_parameter(flow, call)
                if is_wrapper and isinstance(wrapper, cst.FunctionDef):
                    context = Context(parameter, call)
                    given = (flow.reads(one.name) for one in nodes.parameters(wrapper))
                    yield from ((read, (), context) for reads in given for read in reads)


def _calls_a_parameter(flow: Flow, call: cst.Call) -> bool:
    bindings = flow.scopes.reaching(call.func).bindings if type(call.func) is cst.Name else ()
    return any(isinstance(one.owner, cst.Param) for one in bindings)
