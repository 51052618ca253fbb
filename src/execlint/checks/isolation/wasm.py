"""XEC303: a WebAssembly sandbox is handed the host's files or environment."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.checks.checked_file import CheckedFile
from execlint.checks.isolation.capsule_tasks import never_entered
from execlint.checks.isolation.host_access import host_path, is_each_variable
from execlint.checks.isolation.isolation_finding import isolation_finding
from execlint.checks.sentences import listed
from execlint.finding import Finding
from execlint.flow.calls import Given, direct
from execlint.flow.origins import trace
from execlint.flow.paths import EACH, Item
from execlint.flow.questions import Flow
from execlint.flow.strings import texts

_CODE = "XEC303"
_WASM = Knowledge("isolation/sandboxes", "wasm")


def open_wasm(file: CheckedFile) -> Iterator[Finding]:
    for sink in file.sinks():
        if sink.call and sink.model.rule == _CODE:
            yield from _granted_by(file.flow, sink.call)
    for exposure in file.exposures():
        yield from never_entered(file.flow, exposure)


def _granted_by(flow: Flow, call: ir.Call) -> Iterator[Finding]:
    site, names = direct(call), flow.names(call.callee)
    if _WASM.lists("config", names):
        for store in _assignments(flow, call, "env"):
            if is_each_variable(flow, Given(store.value, (EACH,))):
                yield _finding(flow, ir.spot(store).statement, [], True, _argv(flow, call))
        return
    folders = [given.part(EACH) for given in site.argument(None, *_WASM["paths"])]
    folders += [folder.part(Item("path")) for folder in folders]
    if _WASM.lists("opens-folder", names):
        folders += site.argument(0, "path")
    given_away = (host_path(text) for folder in folders for text in texts(flow, folder))
    paths = list(dict.fromkeys(filter(None, given_away)))
    variables = (given.part(EACH) for given in site.argument(None, *_WASM["variables"]))
    has_environment = _WASM.lists("inherits-environment", names) or any(
        is_each_variable(flow, variable) for variable in variables
    )
    if paths or has_environment:
        code = site.argument(None, "args") or _argv(flow, call.receiver)
        yield _finding(flow, call, paths, has_environment, code)


def _assignments(flow: Flow, config: ir.Instruction, member: str) -> list[ir.SetAttribute]:
    """Return those to a member of the object that a call makes."""
    users = (user for alias in flow.aliases(config) for user in alias.users)
    return [user for user in users if isinstance(user, ir.SetAttribute) and user.name == member]


def _argv(flow: Flow, config: ir.Instruction | None) -> list[Given]:
    made = flow.values(config) if config else []
    return [Given(store.value) for call in made for store in _assignments(flow, call, "argv")]


def _finding(
    flow: Flow, placed: ir.Placed, paths: list[str], has_environment: bool, code: list[Given]
) -> Finding:
    granted = list(paths)
    advice = ["grant one empty directory at most"] if paths else []
    if has_environment:
        granted.append("the host's environment")
        advice.append("name each variable that the guest needs")
    message = f"a WebAssembly sandbox is handed {listed(granted)}"
    return isolation_finding(placed, _CODE, message, listed(advice), trace(flow, code))
