"""Reads a Docker or podman command line."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from execlint.catalog.programs import ENGINE
from execlint.checks.child_python import is_python
from execlint.checks.isolation.grants import is_each_variable, word_spellings
from execlint.checks.isolation.walls import Options
from execlint.flow.commands import Command, Word, launched
from execlint.flow.questions import Flow
from execlint.flow.templates import HOLE
from execlint.syntax import nodes

_NO_WORD = Word("")
_VERBS = ("run", "create", "exec", "cp")
_NAMED_ENGINE = re.compile("docker|podman", re.IGNORECASE)
_ENGINE_FLAG = re.compile(r"--(?:rm|privileged|network|cap-drop|cap-add|pids-limit)(?:=.*)?")
_SWITCH = re.compile(
    r"-[ditPq]+|--(?:rm|rmi|interactive|tty|detach|privileged|read-only|read-only-tmpfs|init"
    r"|publish-all|no-healthcheck|no-hosts|oom-kill-disable|sig-proxy|quiet|env-host|replace"
    r"|http-proxy|rootfs|use-api-socket|unsetenv-all|tls-verify|disable-content-trust|passwd)"
)
_SDK_NAMES = {
    **dict.fromkeys(("-v", "--volume", "--mount"), "volumes"),
    **dict.fromkeys(("--net", "--network"), "network_mode"),
    **dict.fromkeys(("-u", "--user"), "user"),
    **dict.fromkeys(("-m", "--memory"), "mem_limit"),
    **{f"--{name}": f"{name}_mode" for name in ("pid", "ipc", "userns")},
    **{
        f"--{name}": name.replace("-", "_")
        for name in ("privileged", "cap-add", "security-opt", "pids-limit")
    },
}
_MOUNT_SOURCE = re.compile(r"(?:^|,)(?:source|src)=([^,]*)")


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
    """The words from `run` or the like on, if they are given to a container engine."""
    verb = next((n for n, word in enumerate(command) if word.text in _VERBS and n), 0)
    before, after = command[:verb], command[verb:]
    if not verb or any(word.text in ("compose", "network", "volume") for word in before):
        return []
    is_telling = any(_ENGINE_FLAG.fullmatch(word.text) for word in after)

    def is_wanted(word: Word) -> bool:
        return (is_telling and word.text == HOLE) or is_engine(flow, word)

    return after if launched(before, is_wanted) else []


def is_engine(flow: Flow, word: Word) -> bool:
    if word.text == HOLE and _NAMED_ENGINE.search(nodes.last_name(word.holes[0].node)):
        return True
    return any(map(ENGINE.fullmatch, word_spellings(flow, word)))


def read(flow: Flow, command: Command) -> EngineCommand | None:
    words = engine_words(flow.in_file, command)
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
    """The whole options that a variable can hold, as in `"--network=none" if offline else ""`."""
    texts = [] if word.is_many else word_spellings(flow, word)
    return [
        text.replace(HOLE, "*")
        for text in texts
        if text.startswith("-") and ("=" in text or _SWITCH.fullmatch(text))
    ]


def _precedes_target(flow: Flow, found: EngineCommand, rest: Command) -> bool:
    """Whether an unknown word must be options, because the image is still to come."""
    if not rest or found.entrypoint or found.verb == "cp":
        return False
    following = rest[0]
    if following.text == HOLE:
        return len(rest) > 1 and not following.is_many and not is_python(flow, following)
    return following.text.startswith("-") or ":" in following.text


def _read_option(flow: Flow, found: EngineCommand, word: Word, rest: Command) -> None:
    """Takes the option's value from `rest`, where it stands there."""
    flag, equals, _ = word.text.partition("=")
    if _SWITCH.fullmatch(flag):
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
    else:
        _apply(flow, found.options, flag, value)


def _apply(flow: Flow, options: Options, flag: str, value: Word) -> None:
    if flag in ("-e", "--env") and value.text.startswith(HOLE):
        options.has_environment |= is_each_variable(flow, value.holes[0])
    elif flag == "--env-host" or (flag in ("-e", "--env") and value.text == "*"):
        options.has_environment |= value.text != "false"
    elif flag == "--use-api-socket":
        options.add("volumes", ["docker.sock"])
    elif name := _SDK_NAMES.get(flag):
        texts = word_spellings(flow, value)
        if flag == "--mount":
            texts = [source for text in texts for source in _MOUNT_SOURCE.findall(text)]
        if name == "volumes":
            options.mounted += value.holes
        options.add(name, texts)
