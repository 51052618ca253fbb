"""XEC208: parts of the running interpreter that are switched off before the text runs."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards import shapes
from execlint.checks.guards.guard import Guard
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Instance
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.ir import Instruction, is_operator

_MODULES, _TABLES = guard_list("patched-modules"), guard_list("patched-tables")
_HOOK = "addaudithook"


def patch_guards(flow: Flow, route: dict[Step, Instruction], exposure: Exposure) -> Iterator[Guard]:
    if exposure.sink.model.takes == "command":
        return
    runs = [run for run in dict.fromkeys(route.values()) if isinstance(run, ir.Call)]
    for run in runs[: LIMITS.guard_calls - 1]:
        own, patchers = flow.remembered(_setting_up, run.body)
        if patches := [patch for patch in own if patch.index < run.index]:
            yield _guard(ir.spot(patches[0]).statement, "this", patches, None)
        for call, function, patches in patchers:
            if call.index < run.index:
                yield _guard(function, function.qualified_name, patches, call)
    # A hook cannot be removed, so one that the module sets up anywhere is in force.
    for hook in ir.calls_named(exposure.sink.value.scope.module, _HOOK):
        has_own_function = isinstance(hook.scope, ir.Function) and hook.scope.name != "__init__"
        if not has_own_function and _is_patch(flow, hook):
            yield _guard(ir.spot(hook).statement, "this", [hook], None)


def _setting_up(
    flow: Flow, body: ir.Body
) -> tuple[list[Instruction], list[tuple[ir.Call, ir.Function, list[Instruction]]]]:
    """Return a body's own patches, and its calls of functions that make more."""
    patchers = []
    for call, function in _helpers(flow, body):
        inner = [helper for made, helper in _helpers(flow, function.body) if not made.arguments]
        for helper in (function, *inner):
            if patches := flow.remembered(_patches, helper.body):
                patchers.append((call, helper, patches))
    return flow.remembered(_patches, body), patchers


def _patches(flow: Flow, body: ir.Body) -> list[Instruction]:
    return [act for act in body.instructions if _is_patch(flow, act)]


def _helpers(flow: Flow, body: ir.Body) -> Iterator[tuple[ir.Call, ir.Function]]:
    """Yield the functions that are called to set something up: not `log.info(x)` and the like."""
    for call in (call for call in body.instructions if isinstance(call, ir.Call)):
        if not all(is_operator(user, "enter", "suppresses") for user in call.users):
            continue
        if call.arguments and call.receiver and not flow.classes.self_class(call.receiver):
            continue
        helpers = shapes.functions_run(flow, call.callee)
        yield from ((call, helper) for helper in helpers if helper.name)
        for manager in flow.types(call) if call.users else ():
            cls = manager.of if isinstance(manager, Instance) else None
            if cls and (method := flow.classes.method(cls, "__enter__")):
                yield call, method


def _guard(place: ir.Placed, name: str, patches: list[Instruction], call: ir.Call | None) -> Guard:
    if all(ir.called_name(patch) == _HOOK for patch in patches):
        message = f"{name} sets an audit hook, which watches events and is documented as no sandbox"
    else:
        message = (
            f"{name} switches off parts of this interpreter, which code can load or reach again"
        )
    return Guard("XEC208", place, message, call=call)


def _is_patch(flow: Flow, act: Instruction) -> bool:
    if isinstance(act, ir.SetAttribute):
        is_public = not act.name.startswith("_") or act.name == "__import__"
        return is_public and flow.is_one_of(act.holder, *_MODULES) and _disables(flow, act.value)
    if isinstance(act, ir.SetItem):
        if ir.is_unbound(act.value):
            return _removes(flow, act.holder, act.key)
        return flow.is_one_of(act.holder, *_TABLES) and _disables(flow, act.value)
    if not isinstance(act, ir.Call):
        return False
    name, given = act.called_name, act.positional
    if name == _HOOK:
        return _raises(flow, act.argument(0))
    if name in ("setattr", "delattr") and given and flow.is_one_of(given[0], *_MODULES):
        return name == "delattr" or _disables(flow, given[-1])
    return name in ("pop", "clear") and _removes(flow, act.receiver, act.argument(0))


def _removes(flow: Flow, table: Instruction | None, key: Instruction | None) -> bool:
    """To unload a module in order to reload it is not a patch; to unload `os` is."""
    if flow.is_one_of(table, "sys.modules"):
        return key is not None and not set(_MODULES).isdisjoint(flow.strings(key, callers=False))
    return flow.is_one_of(table, *_TABLES)


def _disables(flow: Flow, value: Instruction) -> bool:
    if isinstance(value, ir.Iterate) and value.position is not None:
        unpacked = value.source.operands if isinstance(value.source, ir.Build) else ()
        value = unpacked[value.position] if value.position < len(unpacked) else value
    if isinstance(value, ir.Define):
        return False
    return ir.is_none(value) or ir.is_unbound(value) or _raises(flow, value)


def _raises(flow: Flow, value: Instruction | None) -> bool:
    return any(shapes.raises(flow, function) for function in shapes.functions_run(flow, value))
