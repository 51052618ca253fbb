"""XEC301: code is sent to a container whose walls are removed or missing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from execlint import ir
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.child_python import sink_commands
from execlint.checks.isolation import walls
from execlint.checks.isolation.engine_command import EngineCommand, engine_command
from execlint.checks.isolation.guest_code import Inside
from execlint.checks.isolation.isolation_finding import isolation_finding
from execlint.checks.isolation.sdk_options import SDK, SESSION, call_options, session_options
from execlint.checks.isolation.walls import Gap, Options
from execlint.checks.sentences import listed
from execlint.checks.sinks import Sink
from execlint.finding import Finding, Origin, Severity
from execlint.flow.calls import Given, Site
from execlint.flow.commands import commands_in
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import Command, Word
from execlint.flow.steps import Step

_CODE = "XEC301"
_Style = Literal["command", "sdk", "session"]


@dataclass
class _Container:
    """One form that a call's container can take."""

    options: Options
    runs: dict[Site, list[Given]] = field(default_factory=dict)
    """The text that each call hands to it."""

    def hand_over(self, site: Site, texts: list[Given], later: Options | None = None) -> None:
        """`later` are the options of an `exec`, whose user takes the place of the container's."""
        if texts:
            self.runs.setdefault(site, []).extend(texts)
            if later and (user := later.get("user")):
                self.options.replace("user", user)


def open_containers(file: CheckedFile) -> Iterator[Finding]:
    flow = file.flow
    started = [command for sink in file.sinks() for command in _engine_commands(flow, sink)]
    for site in dict.fromkeys(site for site, _ in started):
        forms = [
            _from_command(flow, site, command, started)
            for at, command in started
            if at is site and command.verb != "cp"
        ]
        yield from _judged(flow, site, forms, "command")
    for sink in file.sinks():
        if sink.site and sink.model.rule == _CODE:
            is_session = SESSION.lists("names", sink.model.names)
            forms = (_from_session if is_session else _from_sdk)(flow, sink.site, sink.name)
            yield from _judged(flow, sink.site, forms, "session" if is_session else "sdk")


def _judged(flow: Flow, site: Site, forms: list[_Container], style: _Style) -> Iterator[Finding]:
    if not (forms := [form for form in forms if form.runs]):
        return
    removed = list(dict.fromkeys(gap for form in forms for gap in walls.removed(form.options)))
    first, *others = (walls.missing(form.options) for form in forms)
    missing = [gap for gap in first if all(gap in other for other in others)]
    if not removed and not missing:
        return
    texts = dict.fromkeys(text for form in forms for run in form.runs.values() for text in run)
    traced = trace(flow, texts)
    if traced.origin is Origin.OWN:
        return
    elsewhere = [run.call for form in forms for run in form.runs if run.call is not site.call]
    unsaid = [gap for gap in missing if all(gap.option != other.option for other in removed)]
    yield isolation_finding(
        site.call,
        _CODE,
        f"code is run in a container that {listed([gap.what for gap in removed + unsaid])}",
        _advice(removed, missing, style),
        traced,
        [places.related("step", run, "handed to the container here") for run in elsewhere],
        Severity.HIGH if removed else Severity.MEDIUM,
    )


def _advice(removed: list[Gap], missing: list[Gap], style: _Style) -> str:
    dropped, adding = (
        [gap.flag if style == "command" else gap.argument for gap in gaps]
        for gaps in (removed, missing)
    )
    added = (" " if style == "command" else ", ").join(adding)
    advice = [f"drop {listed(dropped)}"] if dropped else []
    if added:
        advice.append(f"add {added} to runtime_configs" if style == "session" else f"add {added}")
    return "; ".join(advice)


def _engine_commands(flow: Flow, sink: Sink) -> Iterator[tuple[Site, EngineCommand]]:
    for command in sink_commands(flow, sink):
        if sink.site and (found := engine_command(flow, command)):
            yield sink.site, found


def _from_command(
    flow: Flow, site: Site, started: EngineCommand, others: list[tuple[Site, EngineCommand]]
) -> _Container:
    """`others` may run something in the container later, or copy a file into it."""
    found = _Container(started.options)
    found.options.is_complete &= started.verb != "exec"
    later = [
        (at, command)
        for at, command in others
        if started.verb != "exec" and _is_for(flow, command, started.name, site)
    ]
    copied = [hole for _, command in later if command.verb == "cp" for hole in command.target.holes]
    inside = Inside(flow, started.options.mounted + copied)
    found.hand_over(site, inside.texts(site, started.entrypoint + started.inside, started.target))
    for other, command in later:
        if command.verb == "exec":
            found.hand_over(other, inside.texts(other, command.inside), command.options)
    return found


def _is_for(flow: Flow, command: EngineCommand, name: Word | None, started: Site) -> bool:
    """Return whether a command names a container, or gives the id that its start printed."""
    if command.verb not in ("exec", "cp"):
        return False
    word = command.inside[0] if command.verb == "cp" and command.inside else command.target
    if not word.holes:
        return name is not None and word.text.partition(":")[0] == name.text
    if name and name.holes and _is_same(flow, word.holes[0].value, name.holes[0].value):
        return True
    return any(step.value is started.call for step in trace(flow, word.holes[:1]).steps)


def _is_same(flow: Flow, name: ir.Instruction, other: ir.Instruction) -> bool:
    def makings(value: ir.Instruction) -> set[object]:
        made = (end.value for end in flow.ends(value) if not ir.is_none(end.value))
        return {ir.text_of(making) or making for making in made}

    return bool(makings(name) & makings(other))


def _from_sdk(flow: Flow, site: Site, name: str) -> list[_Container]:
    found = _Container(call_options(flow, site))
    if SDK.lists("runs-in-existing", [name]):
        found.options.is_complete = False
        _executed(found, Inside(flow, []), site)
        return [found]
    copies = _method_calls(flow, site, "put_archive")
    archives = tuple(archive for copy in copies for archive in copy.argument(1, "data"))
    inside = Inside(flow, found.options.mounted, archives)
    for entrypoint in _argument(flow, site, None, "entrypoint") or [[]]:
        for command in _argument(flow, site, 1, "command") or [[]]:
            found.hand_over(site, inside.texts(site, entrypoint + command))
    for run in _method_calls(flow, site, "exec_run"):
        _executed(found, inside, run)
    return [found]


def _executed(container: _Container, inside: Inside, run: Site) -> None:
    options = call_options(inside.flow, run)
    for command in _argument(inside.flow, run, 0, "cmd", "command"):
        container.hand_over(run, inside.texts(run, command), options)


def _argument(flow: Flow, site: Site, position: int | None, *names: str) -> list[Command]:
    givens = [given for given in site.argument(position, *names) if flow.ends(*given)]
    forms = [command for given in givens for command in commands_in(flow, given)]
    is_optional = position is None and not site.keyword(*names)
    return [form for form in forms if not (is_optional and form and form[0].is_many)]


def _from_session(flow: Flow, site: Site, name: str) -> list[_Container]:
    if not (options := session_options(flow, site, name)):
        return []
    found = _Container(options)
    for run in _method_calls(flow, site, "run"):
        found.hand_over(run, run.argument(0, "code"))
    for run in _method_calls(flow, site, "execute_command"):
        _executed(found, Inside(flow, []), run)
    return [found]


def _method_calls(flow: Flow, made: Site, method: str) -> list[Site]:
    """Return those on the container that a call makes, also where that is fetched by its name."""
    containers = [made.call]
    if name := made.keyword("name"):
        for lookup in ir.calls_named(made.call.scope.module, "get"):
            wanted = lookup.argument(0)
            is_fetch = SDK.lists("fetches-by-name", flow.names(lookup.callee))
            if wanted and is_fetch and _is_same(flow, wanted, name):
                containers.append(lookup)
    # Few calls make a container, so it can be followed through the whole project.
    steps = flow.likely.onward(tuple(map(Step, containers))).steps
    users = (
        user for step in steps if step.is_whole and not step.marks for user in step.value.users
    )
    methods = [user for user in users if isinstance(user, ir.GetAttribute) and user.name == method]
    return [site for site in flow.calls_of(*methods).calls if not site.doubt]
