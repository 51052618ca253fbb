"""XEC104: the text that a command hands to a Python interpreter on this host."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from posixpath import basename

import libcst as cst

from execlint.catalog.programs import ENGINE, JAIL, PROGRAMS, PYTHON
from execlint.checks.sinks import Sink
from execlint.flow.calls import CallSite, Given
from execlint.flow.commands import (
    FROM_FILE,
    FROM_TEXT,
    RUNS_NEXT,
    Command,
    Word,
    commands,
    launched,
)
from execlint.flow.questions import Flow
from execlint.flow.templates import HOLE
from execlint.flow.written_files import written_to, written_under
from execlint.syntax import nodes

Scripts = Callable[[Word], list[cst.BaseExpression]]
"""What the program has written to the file that a word names."""


def program_texts(flow: Flow, sink: Sink) -> list[Given]:
    site = sink.site
    if site is None:
        return []

    def is_program(word: Word) -> bool:
        return is_sandbox(word.text) or is_python(flow, word)

    found: list[Given] = []
    for command in commands(flow, site, sink.model.argument, *sink.model.keywords):
        started = launched(command, is_program)
        if started and not is_sandbox(started[0].text):
            scripts = _on_host(flow, site)
            found += program(flow, site, started[1:], RUNS_NEXT.pattern, scripts)
    return list(dict.fromkeys(found))


def is_sandbox(program_name: str) -> bool:
    return bool(ENGINE.fullmatch(program_name) or JAIL.fullmatch(program_name))


def is_python(flow: Flow, word: Word) -> bool:
    if word.text != HOLE or word.is_many:
        return bool(PYTHON.fullmatch(word.text))
    passed = [one.node for end in flow.ends(*word.holes[0], callers=False) for one in end.trail()]
    passed += [one.default for one in passed if isinstance(one, cst.Param) and one.default]
    return any(_names_python(flow, one) for one in dict.fromkeys(passed))


def _names_python(flow: Flow, node: cst.CSTNode) -> bool:
    """Itself or in what it ends in, as `which("python3")` and `venv / "python"` do."""
    if PROGRAMS.fits("named-python", nodes.last_name(node) or nodes.called_name(node)):
        return True
    if isinstance(node, cst.Call | cst.BinaryOperation):
        last = nodes.positional(node)[-1:] if isinstance(node, cst.Call) else [node.right]
        return any(_names_python(flow, one) for one in last)
    is_this = flow.is_one_of(node, "sys.executable")
    return is_this or bool(PYTHON.fullmatch(nodes.string_value(node) or ""))


def _on_host(flow: Flow, site: CallSite) -> Scripts:
    flow = flow.in_file

    def written(word: Word) -> list[cst.BaseExpression]:
        found = [text for one in word.whole for text in written_to(flow, one.node)]
        name = "" if HOLE in basename(word.text) else basename(word.text)
        folder = word.holes[0].node if word.holes else site.keyword("cwd")
        return written_under(flow, folder, name) if name and folder and not found else found

    return written


def program(
    flow: Flow,
    site: CallSite,
    arguments: Command,
    runs_next: str,
    scripts: Scripts,
) -> list[Given]:
    """The text that an interpreter runs, given the words after its name."""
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
    return [*_redirected(flow, site, arguments), *_standard_input(flow, site)]


def _redirected(flow: Flow, site: CallSite, arguments: Command) -> Iterator[Given]:
    for operator, word in pairwise(arguments):
        if operator.text == FROM_TEXT:
            yield from word.holes
        elif operator.text == FROM_FILE:
            yield from map(Given, _on_host(flow, site)(word))


def _standard_input(flow: Flow, site: CallSite) -> list[Given]:
    """What is given as `input`, written to the file given as `stdin`, or sent to the process."""
    stream, text = site.keyword("stdin"), site.keyword("input")
    found = [Given(text)] if text else []
    if stream and not PROGRAMS.lists("no-file", flow.names(stream)):
        found += map(Given, written_to(flow, stream))
    pipes = flow.members_used(site.node, "stdin")
    feeds = flow.method_calls(site.node, "communicate")
    feeds += [one for pipe in pipes for one in flow.method_calls(pipe, "write")]
    return found + [given for one in feeds for given in one.argument(0, "input")]
