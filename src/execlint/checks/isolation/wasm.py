"""XEC303: a WebAssembly sandbox is handed the host's files or environment."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.checks.checked_file import CheckedFile
from execlint.checks.isolation.capsule_tasks import never_entered
from execlint.checks.isolation.findings import isolation_finding
from execlint.checks.isolation.grants import holds_environment, host_path, spellings
from execlint.checks.prose import listed
from execlint.finding import Finding
from execlint.flow.calls import Given, direct
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.flow.selectors import EACH, Item
from execlint.syntax import nodes

_CODE = "XEC303"
_ENVIRONMENT = "the host's environment"


def open_wasm(file: CheckedFile) -> Iterator[Finding]:
    for sink in file.sinks():
        if sink.call and sink.model.rule == _CODE:
            yield from _granted_by(file.flow, sink.call)
    for exposure in file.exposures():
        yield from never_entered(file.flow, exposure)


def _granted_by(flow: Flow, call: cst.Call) -> Iterator[Finding]:
    site, holder = direct(call), nodes.receiver(call)
    called = {name.rpartition(".")[2] for name in flow.names(call.func)}
    if "WasiConfig" in called:
        for statement, value in _assigned(flow, call, "env"):
            if holds_environment(flow, Given(value)):
                yield _finding(flow, statement, [_ENVIRONMENT], _argv(flow, call))
        return
    if "inherit_env" in called:
        granted, texts = [_ENVIRONMENT], _argv(flow, holder)
    elif "preopen_dir" in called:
        granted, texts = _paths(flow, site.argument(0, "path")), _argv(flow, holder)
    else:
        granted = _capsule_grants(flow, call)
        texts = site.argument(None, "args")
    if granted:
        yield _finding(flow, call, granted, texts)


def _capsule_grants(flow: Flow, call: cst.Call) -> list[str]:
    site = direct(call)
    entries = [
        Given(node, (*path, EACH, *inner))
        for node, path in site.argument(None, "allowed_files", "mounts")
        for inner in ((), (Item("path"),))
    ]
    variables = site.argument(None, "env_variables")
    has_environment = any(holds_environment(flow, one) for one in variables)
    return _paths(flow, entries) + [_ENVIRONMENT] * has_environment


def _paths(flow: Flow, givens: list[Given]) -> list[str]:
    texts = (text for given in givens for text in spellings(flow, given))
    return list(dict.fromkeys(filter(None, map(host_path, texts))))


def _assigned(
    flow: Flow, config: cst.CSTNode, member: str
) -> Iterator[tuple[cst.Assign, cst.BaseExpression]]:
    """The assignments to a member of the object that a call makes."""
    tree = flow.tree
    for use in flow.copies(config):
        target = tree.parent(use)
        statement = tree.parent(tree.parent(target))
        is_target = isinstance(tree.parent(target), cst.AssignTarget)
        if is_target and nodes.last_name(target) == member and isinstance(statement, cst.Assign):
            yield statement, statement.value


def _argv(flow: Flow, config: cst.CSTNode | None) -> list[Given]:
    made = flow.values(config) if config else []
    return [Given(value) for one in made for _, value in _assigned(flow, one, "argv")]


def _finding(flow: Flow, node: cst.CSTNode, granted: list[str], texts: list[Given]) -> Finding:
    advice = ["grant one empty directory at most"] * (granted != [_ENVIRONMENT])
    advice += ["name each variable that the guest needs"] * (_ENVIRONMENT in granted)
    message = f"a WebAssembly sandbox is handed {listed(granted)}"
    traced = trace(flow, texts)
    return isolation_finding(flow.tree, node, _CODE, message, listed(advice), traced)
