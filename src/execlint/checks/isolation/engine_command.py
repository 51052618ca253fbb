"""Reads a Docker or podman command line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from execlint.catalog.knowledge import Knowledge
from execlint.catalog.programs import ENGINE, PROGRAMS
from execlint.checks.isolation.host_access import is_each_variable
from execlint.checks.isolation.walls import Options
from execlint.checks.python_commands import is_python, program_names
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import Command, Word, launched
from execlint.flow.strings import filled
from execlint.flow.templates import HOLE

_NO_WORD = Word("")
_KEPT_AS = {"environment": "env_host", "api_socket": "volumes", "mounts": "volumes"}
_COMMAND = Knowledge("isolation/containers", "command")


@dataclass
class EngineCommand:
    verb: str
    options: Options = field(default_factory=Options)
    target: Word = _NO_WORD
    """The image; for `exec` the container; for `cp` the source."""
    name: Word | None = None
    entrypoint: Command = field(default_factory=list)
    inside: Command = field(default_factory=list)
    """The words after the target."""


def engine_words(flow: Flow, command: Command) -> Command:
    """Return the words from `run` or the like on, if they are given to a container engine."""
    verb = next((n for n, word in enumerate(command) if n and _COMMAND.fits("verb", word.text)), 0)
    before, after = command[:verb], command[verb:]
    if not verb or any(_COMMAND.fits("other-object", word.text) for word in before):
        return []
    is_telling = any(_COMMAND.fits("telling-word", word.text) for word in after)

    def is_wanted(word: Word) -> bool:
        return (is_telling and word.text == HOLE) or is_engine(flow, word)

    return after if launched(before, is_wanted) else []


def is_engine(flow: Flow, word: Word) -> bool:
    if word.text != HOLE:
        return bool(ENGINE.fullmatch(word.text))
    names = program_names(flow, word)
    return any(ENGINE.fullmatch(name) or PROGRAMS.fits("engine-setting", name) for name in names)


def engine_command(flow: Flow, command: Command) -> EngineCommand | None:
    words = engine_words(flow, command)
    if not words:
        return None
    found, rest = EngineCommand(words[0].text), words[1:]
    while rest:
        word = rest.pop(0)
        flags = [word] if word.text != HOLE else [*map(Word, _as_flags(flow, word))]
        if flags and flags[0].text.startswith("-"):
            for flag in flags:
                _read_option(flow, found, flag, rest)
        elif word.is_many or (word.text == HOLE and _precedes_target(flow, found, rest)):
            found.options.is_complete = False
            if word.is_many and rest and is_python(flow, rest[0]):
                break
        else:
            found.target = word
            break
    found.inside = rest
    return found


def _as_flags(flow: Flow, word: Word) -> list[str]:
    """Return the whole options that a variable holds, as in `"--rm" if once else ""`."""
    texts = [] if word.is_many else filled(flow, word.template)
    return [
        text.replace(HOLE, "*")
        for text in texts
        if text.startswith("-") and ("=" in text or _COMMAND.fits("switch", text))
    ]


def _precedes_target(flow: Flow, found: EngineCommand, rest: Command) -> bool:
    """Return whether an unknown word must be options, because the image is still to come."""
    if not rest or found.entrypoint or found.verb == "cp":
        return False
    following = rest[0]
    if following.text == HOLE:
        return len(rest) > 1 and not following.is_many and not is_python(flow, following)
    return following.text.startswith("-") or ":" in following.text


def _read_option(flow: Flow, found: EngineCommand, word: Word, rest: Command) -> None:
    """Record an option, and take its value from `rest`, where it stands there."""
    flag, equals, _ = word.text.partition("=")
    if _COMMAND.fits("switch", flag):
        value = word.cut(len(flag) + 1) if equals else Word("true")
    elif not flag.startswith("--") and len(flag) > 2:
        flag, value = flag[:2], word.cut(2)
    elif equals:
        value = word.cut(len(flag) + 1)
    else:
        value = rest.pop(0) if rest else _NO_WORD
    if HOLE in flag:
        found.options.is_complete = False
    elif flag == "--name":
        found.name = value
    elif flag == "--entrypoint":
        found.entrypoint = [value]
    elif name := _COMMAND["options"].get(flag):
        if name in ("volumes", "mounts"):
            found.options.mounted += value.holes
        found.options.add(_KEPT_AS.get(name, name), _values(flow, name, value))


def _values(flow: Flow, name: str, value: Word) -> Iterator[str]:
    if name == "environment":
        is_each = value.text.startswith(HOLE) and is_each_variable(flow, value.holes[0])
        if is_each or value.text == "*":
            yield "true"
    elif name == "api_socket":
        yield "docker.sock"
    elif name == "mounts":
        yield from re.findall(_COMMAND["mount-source"], ",".join(filled(flow, value.template)))
    else:
        yield from filled(flow, value.template)
