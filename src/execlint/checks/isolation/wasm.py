"""XEC303: a WebAssembly sandbox is handed the host's files or environment."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.checks.checked_file import CheckedFile
from execlint.checks.isolation.capsule_tasks import never_entered
from execlint.checks.isolation.host_access import host_path, is_each_variable
from execlint.checks.isolation.isolation_finding import isolation_finding
from execlint.checks.sentences import listed
from execlint.finding import Finding
from execlint.flow.calls import Given, direct
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.flow.selectors import EACH, Item
from execlint.flow.strings import texts
from execlint.syntax import nodes

_CODE = "XEC303"
_WASM = Knowledge("isolation/sandboxes", "wasm")
_ENVIRONMENT = "the host's environment"


def open_wasm(file: CheckedFile) -> Iterator[Finding]:
    for sink in file.sinks():
        if sink.call and sink.model.rule == _CODE:
            yield from _granted_by(file.flow, sink.call)
    for exposure in file.exposures():
        yield from never_entered(file.flow, exposure)


def _granted_by(flow: Flow, call: cst.Call) -> Iterator[Finding]:
    site, names = direct(call), flow.names(call.func)
    if _WASM.lists("config", names):
        for statement in _assignments(flow, call, "env"):
            if is_each_variable(flow, Given(statement.value, (EACH,))):
                yield _finding(flow, statement, [_ENVIRONMENT], _argv(flow, call))
        return
    folders = [one.part(EACH) for one in site.argument(None, *_WASM["paths"])]
    folders += [one.part(Item("path")) for one in folders]
    folders += site.argument(0, "path") if _WASM.lists("opens-folder", names) else ()
    granted = [host_path(text) for one in folders for text in texts(flow, one)]
    variables = (one.part(EACH) for one in site.argument(None, *_WASM["variables"]))
    if _WASM.lists("inherits-environment", names) or any(
        is_each_variable(flow, one) for one in variables
    ):
        granted.append(_ENVIRONMENT)
    if granted := [one for one in dict.fromkeys(granted) if one]:
        code = site.argument(None, "args") or _argv(flow, nodes.receiver(call))
        yield _finding(flow, call, granted, code)


def _assignments(flow: Flow, config: cst.CSTNode, member: str) -> Iterator[cst.Assign]:
    """Those to a member of the object that a call makes."""
    for target in flow.members_used(config, member):
        statement = flow.tree.parent(flow.tree.parent(target))
        if isinstance(statement, cst.Assign) and statement.value is not flow.tree.parent(target):
            yield statement


def _argv(flow: Flow, config: cst.CSTNode | None) -> list[Given]:
    made = flow.values(config) if config else []
    return [Given(one.value) for call in made for one in _assignments(flow, call, "argv")]


def _finding(flow: Flow, node: cst.CSTNode, granted: list[str], code: list[Given]) -> Finding:
    advice = ["grant one empty directory at most"] * (granted != [_ENVIRONMENT])
    advice += ["name each variable that the guest needs"] * (_ENVIRONMENT in granted)
    message = f"a WebAssembly sandbox is handed {listed(granted)}"
    return isolation_finding(flow.tree, node, _CODE, message, listed(advice), trace(flow, code))
