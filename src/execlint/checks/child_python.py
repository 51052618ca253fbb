"""XEC104: the text that a command hands to a Python interpreter on this host."""

from __future__ import annotations

import re

import libcst as cst

from execlint.checks.sinks import Sink
from execlint.flow.calls import Given
from execlint.flow.commands import Command, Word, commands
from execlint.flow.files import written_to
from execlint.flow.semantics import Semantics
from execlint.flow.templates import HOLE
from execlint.syntax import nodes

_PYTHON = re.compile(r"(?:.*[/\\])?(?:i?python|pypy|py)[\d.]*w?(?:\.exe)?")
_NAMED_PYTHON = re.compile(r"python|interpreter|sys\.executable", re.IGNORECASE)
_LAUNCHERS = {"env", "timeout", "nice", "nohup", "sudo", "uv", "poetry", "conda", "pipenv"}
"""They start a program and confine nothing."""
_OPTIONS_WITH_VALUE = ("-W", "-X")
_RUNS_NEXT = re.compile(r"-[a-zA-Z]*c")


def program_texts(semantics: Semantics, sink: Sink) -> list[Given]:
    call = sink.call
    if call is None:
        return []
    found: list[Given] = []
    for command in commands(semantics, call, sink.model.argument, *sink.model.keywords):
        launched = command if command[0].text in _LAUNCHERS else command[:1]
        start = next((n for n, word in enumerate(launched) if is_python(semantics, word)), None)
        if start is not None:
            found += python_program(semantics, call, command[start + 1 :])
    return list(dict.fromkeys(found))


def is_python(semantics: Semantics, word: Word) -> bool:
    if word.text != HOLE:
        return bool(_PYTHON.fullmatch(word.text))
    node, path = word.holes[0]
    if word.is_many:
        return False
    steps = (step for end in semantics.ends(node, path, callers=False) for step in end.trail())
    return any(
        _NAMED_PYTHON.search(nodes.dotted(step.node))
        or semantics.resolver.is_one_of(step.node, "sys.executable")
        or any(_PYTHON.fullmatch(nodes.string_value(one) or "") for one in _literals(step.node))
        for step in steps
    )


def _literals(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The node, or what it ends in, as in `which("python3")` and `venv / "python"`."""
    if isinstance(node, cst.Call):
        return [inner for arg in node.args[-1:] for inner in _literals(arg.value)]
    return [node.right] if isinstance(node, cst.BinaryOperation) else [node]


def python_program(semantics: Semantics, call: cst.Call, arguments: Command) -> list[Given]:
    """The variable text that Python runs, given the words after its name."""
    words = iter(arguments)
    for word in words:
        if _RUNS_NEXT.fullmatch(word.text):
            return list(next(words, Word("")).whole)
        if word.text in _OPTIONS_WITH_VALUE:
            next(words, None)
        elif word.text == "-":
            break
        elif word.text in ("-m", "-V", "--version"):
            return []
        elif not word.text.startswith("-") and not word.is_many:
            places = [one.node for one in word.whole]
            return [Given(text) for place in places for text in written_to(semantics, place)]
    unseen = any(word.is_many for word in arguments)
    return [] if unseen else [Given(text) for text in standard_input(semantics, call)]


def standard_input(semantics: Semantics, call: cst.Call) -> list[cst.BaseExpression]:
    """What is given as `input`, or later written to the process."""
    tree = semantics.tree
    found = [nodes.keyword(call, "input")]
    started = tree.parent(call) if isinstance(tree.parent(call), cst.Await) else call
    for process in (started, *semantics.usages.copies(started)):
        member = tree.parent(process)
        if nodes.last_name(member) == "stdin":
            member = tree.parent(member)
        sent = tree.call_of(member)
        if sent and nodes.called_name(sent) in ("communicate", "write"):
            found.append(nodes.argument(sent, 0, "input"))
    return [one for one in found if one]
