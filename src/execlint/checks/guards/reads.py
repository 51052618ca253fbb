"""The other reads of each value on a sink's route: where a check can start."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, pairwise, takewhile

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards.contexts import Context, Contexts, Move, is_idle
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH, Field, Item, Result
from execlint.flow.values import Instance
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding
from execlint.syntax.tree import Tree, walk

MAX_STEPS, MAX_TEXTS, MAX_HOLDERS = 400, 60, 12
"""Of the route, from the sink outwards."""


def route_of(flow: Flow, exposure: Exposure) -> dict[Ref, cst.CSTNode]:
    """The values that are the text or hold it, each with where it leaves its function."""
    indirect = Mode.LOCATOR | Mode.LOST | Mode.DOUBT
    # To tidy a name that a code generator pastes in is not to guard the code.
    indirect |= Mode.IDENTIFIER if exposure.trace.generates else Mode.PLAIN
    steps = (one for one in exposure.trace.steps if not one.mode & indirect)
    same = [one for one in islice(steps, MAX_STEPS) if _is_same_code(flow, one)]
    texts = islice((one for one in same if is_text(flow.tree, one)), MAX_TEXTS)
    holders = islice((one for one in same if _is_holder(flow, one)), MAX_HOLDERS)
    return {step: exit_of(flow.tree, step, exposure.sink.node) for step in (*texts, *holders)}


def is_text(tree: Tree, step: Ref) -> bool:
    """It may be taken apart on the way, by a loop over its characters or lines."""
    is_looped_over = getattr(tree.parent(step.node), "iter", None) is step.node
    return not step.path or (step.path == (EACH,) and is_looped_over)


def _is_holder(flow: Flow, step: Ref) -> bool:
    """As the `job` of `check(job); run(job)`, where each of the two reads `job.code`."""
    if len(step.path) != 1 or Mode.OPAQUE in step.mode or not isinstance(step.node, cst.Name):
        return False
    part = step.path[0]
    is_named = isinstance(part, Field) or (isinstance(part, Item) and part.key is not None)
    return is_named and not flow.classes.self_class(step.node)


def _is_same_code(flow: Flow, step: Ref) -> bool:
    """Whether the calls that the trace could not see into only print a tree or tidy the text."""
    hidden = takewhile(lambda pair: Mode.OPAQUE in pair[0].mode, pairwise(step.trail()))
    calls = (_call_followed(one) for _, one in hidden)
    return all(_keeps_the_code(flow, one) for one in calls if isinstance(one, cst.Call))


def _call_followed(step: Ref) -> cst.CSTNode:
    """A step may stand at the function or object whose call is what matters."""
    return next((one.site.node for one in step.path if isinstance(one, Result)), step.node)


def _keeps_the_code(flow: Flow, call: cst.Call) -> bool:
    statement = flow.tree.parent(call)
    target = nodes.first_target(statement)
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


def reads_before_the_run(contexts: Contexts, route: dict[Ref, cst.CSTNode]) -> Iterator[Move]:
    flow = contexts.flow
    for step, run in route.items():
        node, path = step.node, () if is_text(flow.tree, step) else step.path
        in_helper = step.stack is not None and not isinstance(run, cst.BaseExpression)
        if isinstance(node, cst.Attribute):
            yield from _by_its_object(contexts, node, Context(node, run, (), in_helper))
        value = flow.scopes.reaching(node).bindings if isinstance(node, cst.Name) else node
        by_key = flow.remembered(_reads_by_key, (value, flow.tree.frame(node)))
        key = path[0].key if path and isinstance(path[0], Item) else None
        groups = by_key.values() if key is None else (by_key.get(None, []), by_key.get(key, []))
        for read in sorted(chain(*groups), key=flow.tree.start):
            found = contexts.at(read, node, Context(read, run, (), in_helper))
            yield from (Move(read, path, context) for context in found)


def _reads_by_key(
    flow: Flow, about: tuple[tuple[Binding, ...] | cst.CSTNode, cst.CSTNode]
) -> dict[str | int | None, list[cst.CSTNode]]:
    """Those at which a check can start. Remembered, since a variable may feed many sinks."""
    value, frame = about
    reads = _uses(flow, value, frame) if isinstance(value, tuple) else same_values(flow, value)
    found: dict[str | int | None, list[cst.CSTNode]] = {}
    for read in (one for one in reads if not is_idle(flow, one)):
        part = flow.tree.parent(read)
        key = flow.key(nodes.index(part)) if isinstance(part, cst.Subscript) else None
        found.setdefault(key, []).append(read)
    return found


def _uses(flow: Flow, bindings: tuple[Binding, ...], frame: cst.CSTNode) -> list[cst.CSTNode]:
    return [
        read
        for binding in bindings
        if not isinstance(binding.owner, cst.ImportAlias | cst.FunctionDef | cst.ClassDef)
        if flow.tree.frame(binding.target) is frame
        or not isinstance(flow.scopes.scope(binding.target), cst.Module)
        for read in flow.scopes.uses(binding)
    ]


def same_values(flow: Flow, node: cst.CSTNode) -> list[cst.CSTNode]:
    """The reads that can give the same value as this one, which is among them."""
    if isinstance(node, cst.Name):
        return _uses(flow, flow.scopes.reaching(node).bindings, flow.tree.frame(node))
    is_lookup = isinstance(node, cst.Attribute | cst.Subscript) or nodes.called_name(node) == "get"
    if is_lookup and isinstance(node, cst.BaseExpression):
        return [node, *flow.tree.spelt_like(node, flow.tree.frame(node))]
    return [node] if isinstance(node, cst.Call) else []


def _by_its_object(contexts: Contexts, field: cst.Attribute, context: Context) -> Iterator[Move]:
    """The reads of a field by the methods and validators of the object that holds it."""
    flow, word = contexts.flow, field.attr.value
    for owner in (one.node for one in flow.types(field.value) if type(one) is Instance):
        reads, validators = flow.remembered(_users_of_field, (owner, word))
        for read in reads:
            if flow.tree.frame(read) is not flow.tree.frame(field):
                yield from (Move(read, (), one) for one in contexts.at(read, field, context))
        for validator in validators:
            hook = Context(field, None, in_helper=True)
            yield from (Move(one, (), hook) for one in nodes.parameters(validator)[1:])


def _users_of_field(
    flow: Flow, field: tuple[cst.ClassDef, str]
) -> tuple[list[cst.Attribute], list[cst.FunctionDef]]:
    reads = [one for one in flow.classes.on_self(*field) if not is_idle(flow, one)]
    return reads, list(_field_validators(flow.tree, *field))


def _field_validators(tree: Tree, owner: cst.ClassDef, word: str) -> Iterator[cst.FunctionDef]:
    """As in `@field_validator("code")` and `@code.validator`."""
    for name in (one for kind in guard_list("field-validators") for one in tree.names(kind, owner)):
        decorator = tree.enclosing(name, cst.Decorator)
        if decorator and isinstance(method := tree.parent(decorator), cst.FunctionDef):
            fields = (nodes.string_value(one) or nodes.dotted(one) for one in walk(decorator))
            if word in fields:
                yield method
