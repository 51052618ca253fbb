"""XEC104: the text that a command hands to a Python interpreter on this host."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from posixpath import basename

from execlint import ir
from execlint.catalog.programs import ENGINE, JAIL, PROGRAMS, PYTHON
from execlint.checks.sinks import Sink
from execlint.flow.calls import Given, Site
from execlint.flow.commands import commands
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import FROM_FILE, FROM_TEXT, RUNS_NEXT, Command, Word, launched
from execlint.flow.templates import HOLE
from execlint.flow.written_files import written_to, written_under
from execlint.ir import Instruction

Scripts = Callable[[Word], list[Instruction]]
"""Returns what the program has written to the file that a word names."""


def program_texts(flow: Flow, sink: Sink) -> list[Given]:
    """Return the values that a call which starts a process has Python run."""
    site = sink.site
    if site is None:
        return []
    found: list[Given] = []
    for command in sink_commands(flow, sink):
        started = launched(command, lambda word: is_sandbox(word.text) or is_python(flow, word))
        if started and not is_sandbox(started[0].text):
            found += program(flow, site, started[1:], partial(_host_script, flow, site))
    return list(dict.fromkeys(found))


def sink_commands(flow: Flow, sink: Sink) -> list[Command]:
    """Return the commands that a sink starts, if it starts any."""
    if sink.site is None or sink.model.takes != "command":
        return []
    return commands(flow, sink.site, sink.model.argument, *sink.model.keywords)


def is_sandbox(program_name: str) -> bool:
    return bool(ENGINE.fullmatch(program_name) or JAIL.fullmatch(program_name))


def is_python(flow: Flow, word: Word) -> bool:
    if word.text != HOLE or word.is_many:
        return bool(PYTHON.fullmatch(word.text))
    passed = [step.value for end in flow.ends(*word.holes[0], False) for step in end.trail()]
    passed += [one.default for one in passed if isinstance(one, ir.Parameter) and one.default]
    return any(_names_python(flow, value) for value in dict.fromkeys(passed))


def _names_python(flow: Flow, value: Instruction) -> bool:
    """Return whether it does so itself or by its end, as `which("python3")` does."""
    if PROGRAMS.fits("named-python", value.name or ir.called_name(value)):
        return True
    if isinstance(value, ir.Call | ir.Operator):
        parts = value.positional if isinstance(value, ir.Call) else value.inputs
        return bool(parts) and _names_python(flow, parts[-1])
    return flow.is_one_of(value, "sys.executable") or bool(
        PYTHON.fullmatch(ir.text_of(value) or "")
    )


def file_name(word: Word) -> str:
    """Return the last part of a path, or nothing if that is not a literal."""
    return "" if HOLE in basename(word.text) else basename(word.text)


def _host_script(flow: Flow, site: Site, word: Word) -> list[Instruction]:
    found = [text for path in word.whole for text in written_to(flow, path.value)]
    folder = word.holes[0].value if word.holes else site.keyword("cwd")
    if not found and folder and file_name(word):
        return written_under(flow, folder, file_name(word))
    return found


def program(
    flow: Flow, site: Site, arguments: Command, scripts: Scripts, runs_next: str = RUNS_NEXT.pattern
) -> list[Given]:
    """Return the text that an interpreter runs, given the words after its name."""
    words = iter(arguments)
    for word in words:
        if re.fullmatch(runs_next, word.text):
            return list(next(words, Word("")).whole)
        if PROGRAMS.fits("takes-value", word.text):
            next(words, None)
        elif word.text in ("-", "/dev/stdin", FROM_FILE, FROM_TEXT):
            break
        elif PROGRAMS.fits("runs-no-text", word.text):
            return []
        elif not word.text.startswith("-") and not word.is_many:
            return [Given(text) for text in scripts(word)]
    else:
        if any(word.is_many for word in arguments):
            return []
    return list(_standard_input(flow, site, arguments))


def _standard_input(flow: Flow, site: Site, arguments: Command) -> Iterator[Given]:
    """Yield what is redirected to a process, given as its `input` or `stdin`, or sent to it."""
    for operator, word in pairwise(arguments):
        if operator.text == FROM_TEXT:
            yield from word.holes
        elif operator.text == FROM_FILE:
            yield from map(Given, _host_script(flow, site, word))
    if text := site.keyword("input"):
        yield Given(text)
    stream = site.keyword("stdin")
    if stream and not PROGRAMS.lists("no-file", flow.names(stream)):
        yield from map(Given, written_to(flow, stream))
    feeds = flow.method_calls(site.call, "communicate")
    for pipe in flow.members_used(site.call, "stdin"):
        feeds += flow.method_calls(pipe, "write")
    for feed in feeds:
        yield from feed.argument(0, "input")
