"""XEC208: parts of the running interpreter that are switched off before the text runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards.guard import Guard
from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.flow.selectors import Field
from execlint.flow.values import Instance, ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import find, walk

MAX_FRAMES = 3
MAX_DEPTH = 2
"""Calls between the run and a patch."""
_MODULES, _TABLES = guard_list("patched-modules"), guard_list("patched-tables")
_ACTS = (cst.Assign, cst.Del, cst.Call)
_HOOK = "addaudithook"


def patch_guards(flow: Flow, route: dict[Ref, cst.CSTNode], exposure: Exposure) -> Iterator[Guard]:
    if exposure.sink.model.takes == "command":
        return
    tree = flow.tree
    runs = [one for one in dict.fromkeys(route.values()) if isinstance(one, cst.BaseExpression)]
    for run in runs[:MAX_FRAMES]:
        own, calls = flow.remembered(_setting_up, tree.frame(run))
        if patches := [one for one in own if one is not run and flow.control.in_order(one, run)]:
            yield _guard(tree.statement(patches[0]), "this", patches, None)
        for call in (one for one in calls if one is not run and flow.control.in_order(one, run)):
            for function, patches in _patchers(flow, call, MAX_DEPTH):
                yield _guard(function, tree.qualified_name(function), patches, call)
    # A hook cannot be removed, so one that the module sets up anywhere is in force.
    for hook in tree.calls_spelt(_HOOK, tree.module(exposure.sink.node).root):
        if _is_patch(flow, hook) and not _has_own_function(flow, hook):
            yield _guard(tree.statement(hook), "this", [hook], None)


def _setting_up(flow: Flow, frame: cst.CSTNode) -> tuple[list[cst.CSTNode], list[cst.Call]]:
    """A function's patches, and its calls of the project's functions that could make more."""
    acts = flow.tree.inside(frame, *_ACTS)
    calls = [one for one in _for_effect(flow, acts) if not flow.builtin_name(one.func)]
    return [one for one in acts if _is_patch(flow, one)], calls


def _has_own_function(flow: Flow, call: cst.Call) -> bool:
    frame = flow.tree.frame(call)
    return isinstance(frame, cst.FunctionDef) and frame.name.value != "__init__"


def _for_effect(flow: Flow, inside: Iterable[cst.CSTNode]) -> Iterator[cst.Call]:
    """The calls that could set something up: not `log.info(x)` and the like."""
    for call in (one for one in inside if isinstance(one, cst.Call)):
        holder = nodes.receiver(call)
        is_near = not call.args or not holder or flow.classes.self_class(holder)
        if is_near and isinstance(flow.tree.parent(call), cst.Expr | cst.WithItem):
            yield call


def _patchers(
    flow: Flow, call: cst.Call, depth: int
) -> Iterator[tuple[cst.FunctionDef, list[cst.CSTNode]]]:
    is_entered = isinstance(flow.tree.parent(call), cst.WithItem)
    managers = [one for one in flow.types(call) if type(one) is Instance] if is_entered else []
    entered = [value for one in managers for value in flow.parts([one], (Field("__enter__"),))]
    for callee in (*flow.functions(call.func), *entered):
        if not isinstance(callee, ProjectFunction) or not isinstance(callee.node, cst.FunctionDef):
            continue
        inside = flow.tree.inside(callee.node, *_ACTS)
        if patches := [one for one in inside if _is_patch(flow, one)]:
            yield callee.node, patches
        for inner in _for_effect(flow, inside) if depth > 1 else ():
            if not inner.args:
                yield from _patchers(flow, inner, depth - 1)


def _guard(
    node: cst.CSTNode, name: str, patches: list[cst.CSTNode], call: cst.Call | None
) -> Guard:
    if all(nodes.called_name(one) == _HOOK for one in patches):
        message = f"{name} sets an audit hook, which watches events and is documented as no sandbox"
    else:
        message = (
            f"{name} switches off parts of this interpreter, which code can load or reach again"
        )
    return Guard("XEC208", node, message, call=call)


def _is_patch(flow: Flow, node: cst.CSTNode) -> bool:
    is_one_of = flow.is_one_of
    if isinstance(node, cst.Assign):
        pairs = (pair for one in node.targets for pair in _paired(one.target, node.value))
        return any(_is_runtime(flow, one) and _disables(flow, new) for one, new in pairs)
    if isinstance(node, cst.Del):
        is_module = is_one_of(getattr(node.target, "value", None), "sys.modules")
        return _is_runtime(flow, node.target) and (not is_module or _names_module(flow, node))
    if not isinstance(node, cst.Call):
        return False
    name, given = nodes.called_name(node), nodes.positional(node)
    if name == _HOOK:
        return any(map(_raises, flow.functions(nodes.argument(node, 0))))
    if name in ("setattr", "delattr") and given and is_one_of(given[0], *_MODULES):
        return name == "delattr" or _disables(flow, given[-1])
    if name in ("pop", "clear") and is_one_of(nodes.receiver(node), *_TABLES):
        return not is_one_of(nodes.receiver(node), "sys.modules") or _names_module(flow, node)
    return False


def _paired(target: cst.CSTNode, value: cst.CSTNode) -> list[tuple[cst.CSTNode, cst.CSTNode]]:
    if isinstance(target, cst.Tuple) and isinstance(value, cst.Tuple):
        pairs = zip(target.elements, value.elements, strict=False)
        return [(left.value, right.value) for left, right in pairs]
    return [(target, value)]


def _names_module(flow: Flow, node: cst.CSTNode) -> bool:
    """Unloading a module to reload it is not a patch; unloading `os` is."""
    keys = find(node, cst.Name, cst.SimpleString)
    return any(text in _MODULES for key in keys for text in flow.strings(key, callers=False))


def _is_runtime(flow: Flow, target: cst.CSTNode) -> bool:
    if isinstance(target, cst.Attribute):
        is_public = not target.attr.value.startswith("_") or target.attr.value == "__import__"
        return is_public and flow.is_one_of(target.value, *_MODULES)
    return isinstance(target, cst.Subscript) and flow.is_one_of(target.value, *_TABLES)


def _disables(flow: Flow, value: cst.CSTNode) -> bool:
    if nodes.is_constant(value, "None"):
        return True
    is_reference = isinstance(value, cst.Name | cst.Attribute | cst.Call)
    return is_reference and any(map(_raises, flow.functions(value)))


def _raises(function: ProjectFunction) -> bool:
    return any(map(nodes.aborts, walk(function.node)))
