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
from execlint.flow.origin import trace
from execlint.flow.selectors import EACH, Item
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes

_CODE = "XEC303"
_ENVIRONMENT = "the host's environment"


def open_wasm(file: CheckedFile) -> Iterator[Finding]:
    for sink in file.sinks():
        if sink.call and sink.model.rule == _CODE:
            yield from _granted_by(file.semantics, sink.call)
    for exposure in file.exposures():
        yield from never_entered(file.semantics, exposure)


def _granted_by(semantics: Semantics, call: cst.Call) -> Iterator[Finding]:
    site, holder = direct(call), nodes.receiver(call)
    called = {name.rpartition(".")[2] for name in semantics.resolver.names(call.func)}
    if "WasiConfig" in called:
        for statement, value in _assigned(semantics, call, "env"):
            if holds_environment(semantics, Given(value)):
                yield _finding(semantics, statement, [_ENVIRONMENT], _argv(semantics, call))
        return
    if "inherit_env" in called:
        granted, texts = [_ENVIRONMENT], _argv(semantics, holder)
    elif "preopen_dir" in called:
        granted, texts = _paths(semantics, site.argument(0, "path")), _argv(semantics, holder)
    else:
        granted = _capsule_grants(semantics, call)
        texts = site.argument(None, "args")
    if granted:
        yield _finding(semantics, call, granted, texts)


def _capsule_grants(semantics: Semantics, call: cst.Call) -> list[str]:
    site = direct(call)
    entries = [
        Given(node, (*path, EACH, *inner))
        for node, path in site.argument(None, "allowed_files", "mounts")
        for inner in ((), (Item("path"),))
    ]
    variables = site.argument(None, "env_variables")
    has_environment = any(holds_environment(semantics, one) for one in variables)
    return _paths(semantics, entries) + [_ENVIRONMENT] * has_environment


def _paths(semantics: Semantics, givens: list[Given]) -> list[str]:
    texts = (text for given in givens for text in spellings(semantics, given))
    return list(dict.fromkeys(filter(None, map(host_path, texts))))


def _assigned(
    semantics: Semantics, config: cst.CSTNode, member: str
) -> Iterator[tuple[cst.Assign, cst.BaseExpression]]:
    """The assignments to a member of the object that a call makes."""
    tree = semantics.tree
    for use in semantics.usages.copies(config):
        target = tree.parent(use)
        statement = tree.parent(tree.parent(target))
        is_target = isinstance(tree.parent(target), cst.AssignTarget)
        if is_target and nodes.last_name(target) == member and isinstance(statement, cst.Assign):
            yield statement, statement.value


def _argv(semantics: Semantics, config: cst.CSTNode | None) -> list[Given]:
    made = semantics.values(config) if config else []
    return [Given(value) for one in made for _, value in _assigned(semantics, one, "argv")]


def _finding(
    semantics: Semantics, node: cst.CSTNode, granted: list[str], texts: list[Given]
) -> Finding:
    advice = ["grant one empty directory at most"] * (granted != [_ENVIRONMENT])
    advice += ["name each variable that the guest needs"] * (_ENVIRONMENT in granted)
    message = f"a WebAssembly sandbox is handed {listed(granted)}"
    traced = trace(semantics, texts, runs_programs=True)
    return isolation_finding(semantics.tree, node, _CODE, message, listed(advice), traced)
