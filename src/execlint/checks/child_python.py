"""XEC104: the text that a command hands to a Python interpreter on this host."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from posixpath import basename

import libcst as cst

from execlint.catalog.programs import ENGINE, JAIL, PYTHON
from execlint.checks.sinks import Sink
from execlint.flow.calls import Given
from execlint.flow.commands import (
    FROM_FILE,
    FROM_TEXT,
    RUNS_NEXT,
    Command,
    Word,
    commands,
    launched,
)
from execlint.flow.files import written_to, written_under
from execlint.flow.questions import Flow
from execlint.flow.templates import HOLE
from execlint.syntax import nodes

_NAMED_PYTHON = re.compile(r"python|interpreter|^py_?(?:exe|bin)", re.IGNORECASE)
_NAMED_OTHERWISE = re.compile(r"image|file|script|code|version", re.IGNORECASE)
_OPTIONS_WITH_VALUE = ("-W", "-X")
_RUNS_NO_TEXT = re.compile(r"-[A-Za-z]?m.*|-VV?|--version")

Scripts = Callable[[Word], list[cst.BaseExpression]]
"""What the program has written to the file that a word names."""


def program_texts(flow: Flow, sink: Sink) -> list[Given]:
    call = sink.call
    if call is None:
        return []

    def is_program(word: Word) -> bool:
        return is_sandbox(word.text) or is_python(flow, word)

    found: list[Given] = []
    for command in commands(flow, call, sink.model.argument, *sink.model.keywords):
        started = launched(command, is_program)
        if started and not is_sandbox(started[0].text):
            scripts = _on_host(flow, call)
            found += program(flow, call, started[1:], RUNS_NEXT, scripts)
    return list(dict.fromkeys(found))


def is_sandbox(program_name: str) -> bool:
    return bool(ENGINE.fullmatch(program_name) or JAIL.fullmatch(program_name))


def is_python(flow: Flow, word: Word) -> bool:
    if word.text != HOLE or word.is_many:
        return bool(PYTHON.fullmatch(word.text))
    ends = flow.ends(*word.holes[0], callers=False)
    passed = dict.fromkeys(step.node for end in ends for step in end.trail())
    parts = [one for node in passed for one in _named_by(node)]
    defaults = (one.default for one in parts if isinstance(one, cst.Param) and one.default)
    parts += [one for default in list(defaults) for one in _named_by(default)]
    return any(
        PYTHON.fullmatch(nodes.string_value(one) or "")
        or _is_named_python(nodes.last_name(one) or nodes.called_name(one))
        or (isinstance(one, cst.Name | cst.Attribute) and flow.is_one_of(one, "sys.executable"))
        for one in parts
    )


def _is_named_python(name: str) -> bool:
    return bool(_NAMED_PYTHON.search(name)) and not _NAMED_OTHERWISE.search(name)


def _named_by(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The node, and what it ends in, as in `which("python3")` and `venv / "python"`."""
    if isinstance(node, cst.Call):
        return [node, *(one for last in nodes.positional(node)[-1:] for one in _named_by(last))]
    return [node.right] if isinstance(node, cst.BinaryOperation) else [node]


def _on_host(flow: Flow, call: cst.Call) -> Scripts:
    flow = flow.in_file

    def written(word: Word) -> list[cst.BaseExpression]:
        found = [text for one in word.whole for text in written_to(flow, one.node)]
        name = "" if HOLE in basename(word.text) else basename(word.text)
        folder = word.holes[0].node if word.holes else nodes.keyword(call, "cwd")
        return written_under(flow, folder, name) if name and folder and not found else found

    return written


def program(
    flow: Flow,
    call: cst.Call,
    arguments: Command,
    runs_next: re.Pattern[str],
    scripts: Scripts,
) -> list[Given]:
    """The text that an interpreter runs, given the words after its name."""
    words = iter(arguments)
    for word in words:
        if runs_next.fullmatch(word.text):
            return list(next(words, Word("")).whole)
        if word.text in _OPTIONS_WITH_VALUE:
            next(words, None)
        elif word.text in ("-", "/dev/stdin", FROM_FILE, FROM_TEXT):
            break
        elif _RUNS_NO_TEXT.fullmatch(word.text):
            return []
        elif not word.text.startswith("-") and not word.is_many:
            return [Given(text) for text in scripts(word)]
    else:
        if any(word.is_many for word in arguments):
            return []
    return [*_redirected(flow, call, arguments), *map(Given, _standard_input(flow, call))]


def _redirected(flow: Flow, call: cst.Call, arguments: Command) -> Iterator[Given]:
    for operator, word in pairwise(arguments):
        if operator.text == FROM_TEXT:
            yield from word.holes
        elif operator.text == FROM_FILE:
            yield from map(Given, _on_host(flow, call)(word))


def _standard_input(flow: Flow, call: cst.Call) -> list[cst.BaseExpression]:
    """What is given as `input`, written to the file given as `stdin`, or sent to the process."""
    tree = flow.tree
    found = [nodes.keyword(call, "input")]
    stream = nodes.keyword(call, "stdin")
    if stream and nodes.last_name(stream) not in ("PIPE", "DEVNULL"):
        found += written_to(flow, stream)
    started = tree.parent(call) if isinstance(tree.parent(call), cst.Await) else call
    for process in (started, *flow.copies(started)):
        member = tree.parent(process)
        if nodes.last_name(member) == "stdin":
            member = tree.parent(member)
        sent = tree.call_of(member)
        if sent and nodes.called_name(sent) in ("communicate", "write"):
            found.append(nodes.argument(sent, 0, "input"))
    return [one for one in found if one]
