"""XEC301: code is sent to a container whose walls are removed or missing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import libcst as cst

from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.isolation import command_line, sdk, walls
from execlint.checks.isolation.command_line import EngineCommand
from execlint.checks.isolation.findings import isolation_finding
from execlint.checks.isolation.programs import Inside
from execlint.checks.isolation.walls import Gap, Options
from execlint.checks.prose import listed
from execlint.checks.sinks import Sink
from execlint.finding import Finding, Origin, Severity
from execlint.flow.calls import Given, direct
from execlint.flow.commands import Command, Word, commands, commands_in
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.syntax import nodes

_CODE = "XEC301"
_Style = Literal["command", "sdk", "session"]


@dataclass
class _Container:
    """One form that a call's container can take."""

    options: Options
    runs: dict[cst.Call, list[Given]] = field(default_factory=dict)
    """The text that each call hands to it."""

    def is_handed(self, call: cst.Call, texts: list[Given], user: list[str] | None = None) -> None:
        if texts:
            self.runs.setdefault(call, []).extend(texts)
            if user:
                self.options.values["user"] = user


def open_containers(file: CheckedFile) -> Iterator[Finding]:
    for sink in file.sinks():
        if sink.call and (sink.model.rule == _CODE or sink.model.takes == "command"):
            yield from _started_by(file.flow, sink, sink.call)


def _started_by(flow: Flow, sink: Sink, call: cst.Call) -> Iterator[Finding]:
    style: _Style
    if sink.model.takes == "command":
        style, forms = "command", _from_command_line(flow, sink, call)
    elif sink.name.startswith("llm_sandbox"):
        style, forms = "session", _from_session(flow, call)
    else:
        style, forms = "sdk", _from_sdk(flow, call)
    if used := [one for one in forms if one.runs]:
        yield from _judged(flow, call, used, style)


def _judged(
    flow: Flow, call: cst.Call, forms: list[_Container], style: _Style
) -> Iterator[Finding]:
    removed = list(dict.fromkeys(gap for one in forms for gap in walls.removed(one.options)))
    first, *others = (walls.missing(one.options) for one in forms)
    missing = [gap for gap in first if all(gap in other for other in others)]
    if not removed and not missing:
        return
    texts = dict.fromkeys(text for one in forms for run in one.runs.values() for text in run)
    traced = trace(flow, texts)
    if traced.origin is Origin.OWN:
        return
    tree = flow.tree
    elsewhere = [run for one in forms for run in one.runs if run is not call]
    yield isolation_finding(
        tree,
        call,
        _CODE,
        f"code is run in a container that {listed([g.what for g in removed + missing if g.what])}",
        _advice(removed, missing, style),
        traced,
        [places.related(tree, "step", run, "handed to the container here") for run in elsewhere],
        Severity.HIGH if removed else Severity.MEDIUM,
    )


def _advice(removed: list[Gap], missing: list[Gap], style: _Style) -> str:
    if style == "command":
        dropped, added = [one.flag for one in removed], " ".join(one.flag for one in missing)
    else:
        dropped, added = (
            [one.argument for one in removed],
            ", ".join(one.argument for one in missing),
        )
    if added and style == "session":
        added += " to runtime_configs"
    return "; ".join([f"drop {listed(dropped)}"] * bool(dropped) + [f"add {added}"] * bool(added))


def _from_command_line(flow: Flow, sink: Sink, call: cst.Call) -> Iterator[_Container]:
    for started in _engine_commands(flow, sink, call):
        if started.verb == "cp":
            continue
        found = _Container(started.options)
        found.options.is_complete &= started.verb != "exec"
        later = list(_later_commands(flow, sink, call, started))
        copied = [hole for _, one in later if one.verb == "cp" for hole in one.target.holes]
        inside = Inside(flow, started.options.mounted + copied)
        found.is_handed(
            call, inside.texts(call, started.entrypoint + started.inside, started.target)
        )
        for other, one in later:
            if one.verb == "exec":
                found.is_handed(other, inside.texts(other, one.inside), one.options.get("user"))
        yield found


def _engine_commands(flow: Flow, sink: Sink, call: cst.Call) -> Iterator[EngineCommand]:
    for command in commands(flow, call, sink.model.argument, *sink.model.keywords):
        if found := command_line.read(flow, command):
            yield found


def _later_commands(
    flow: Flow, sink: Sink, call: cst.Call, started: EngineCommand
) -> Iterator[tuple[cst.Call, EngineCommand]]:
    """The file's `exec` and `cp` commands on the container that a call starts."""
    tree, module = flow.tree, flow.tree.module(call)
    if started.verb == "exec" or "exec" not in module.source.text:
        return
    members = dict.fromkeys(name.rpartition(".")[2] for name in sink.model.names)
    for name in (name for member in members for name in module.names(member)):
        other = tree.call_of(tree.reference(name))
        if other and sink.model.matches(flow.names(other.func)):
            for one in _engine_commands(flow, sink, other):
                target = one.inside[0] if one.verb == "cp" and one.inside else one.target
                if one.verb in ("exec", "cp") and _names(flow, target, started.name, call):
                    yield other, one


def _names(flow: Flow, word: Word, name: Word | None, started: cst.Call) -> bool:
    """Whether a word is a container's name, or the id that its start printed."""
    if not word.holes:
        return name is not None and word.text.partition(":")[0] == name.text
    if name and name.holes and _is_same(flow, word.holes[0].node, name.holes[0].node):
        return True
    work = [word.holes[0].node]
    for node in work:
        for end in flow.ends(node):
            if end.node is started:
                return True
            holder = nodes.receiver(end.node) if isinstance(end.node, cst.Call) else None
            work += [holder] if holder and holder not in work else []
    return False


def _is_same(flow: Flow, one: cst.CSTNode, other: cst.CSTNode) -> bool:
    def marks(node: cst.CSTNode) -> set[object]:
        made = (end.node for end in flow.ends(node) if not nodes.is_constant(end.node))
        return {nodes.string_value(end) or end for end in made}

    return bool(marks(one) & marks(other))


def _from_sdk(flow: Flow, call: cst.Call) -> Iterator[_Container]:
    found = _Container(sdk.call_options(flow, call))
    if nodes.called_name(call) == "exec_run":
        found.options.is_complete = False
        _executed(found, Inside(flow, []), call)
        yield found
        return
    copies = (direct(one).argument(1, "data") for one in _uses(flow, call, "put_archive"))
    inside = Inside(flow, found.options.mounted, tuple(one for data in copies for one in data))
    for entrypoint in _argument(flow, call, None, "entrypoint") or [[]]:
        for command in _argument(flow, call, 1, "command") or [[]]:
            found.is_handed(call, inside.texts(call, entrypoint + command))
    for run in _uses(flow, call, "exec_run"):
        _executed(found, inside, run)
    yield found


def _executed(container: _Container, inside: Inside, run: cst.Call) -> None:
    user = sdk.call_options(inside.flow, run).get("user")
    for command in _argument(inside.flow, run, 0, "cmd", "command"):
        container.is_handed(run, inside.texts(run, command), user)


def _argument(flow: Flow, call: cst.Call, position: int | None, *names: str) -> list[Command]:
    givens = [one for one in direct(call).argument(position, *names) if flow.ends(*one)]
    forms = [command for given in givens for command in commands_in(flow, given)]
    is_optional = position is None and not nodes.keyword(call, *names)
    return [one for one in forms if not (is_optional and one and one[0].is_many)]


def _from_session(flow: Flow, call: cst.Call) -> Iterator[_Container]:
    if options := sdk.session_options(flow, call):
        found = _Container(options)
        for run in _uses(flow, call, "run"):
            found.is_handed(run, direct(run).argument(0, "code"))
        for run in _uses(flow, call, "execute_command"):
            _executed(found, Inside(flow, []), run)
        yield found


def _uses(flow: Flow, made: cst.Call, method: str) -> Iterator[cst.Call]:
    """The calls of a method on what a call makes, in its file and those of its callers."""
    tree, function = flow.tree, flow.tree.frame(made)
    sites = flow.callers(function) if isinstance(function, cst.FunctionDef) else []
    for module in dict.fromkeys(map(tree.module, [made, *(site.node for site in sites)])):
        for word in module.names(method):
            call = tree.call_of(tree.reference(word))
            holder = nodes.receiver(call) if call else None
            if call and holder and _is_made_by(flow, holder, made):
                yield call


def _is_made_by(flow: Flow, holder: cst.BaseExpression, made: cst.Call) -> bool:
    """Whether it is that call's container, as returned or as fetched again by name."""
    name = nodes.keyword(made, "name")
    for node in (step.node for end in flow.ends(holder) for step in end.trail()):
        is_lookup = name and nodes.called_name(node) == "get"
        key = nodes.argument(node, 0) if is_lookup and isinstance(node, cst.Call) else None
        if node is made or (name and key and _is_same(flow, key, name)):
            return True
    return False
