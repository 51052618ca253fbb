"""Commands as words, and how a shell would split a line into them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from posixpath import basename
from typing import NamedTuple

from execlint.catalog.programs import LAUNCHERS, MANAGERS, SHELL
from execlint.flow.calls import Given
from execlint.flow.templates import HOLE, Hole, Template
from execlint.ir import Instruction

RUNS_NEXT = re.compile(r"-[a-zA-Z]*c")
FROM_FILE, FROM_TEXT = "<", "<<<"
"""How a command that is cut from a shell line says where its standard input comes from."""

_SEPARATORS = ("&&", "||", ";", "|", "&", "(", ")")
_PIPED_FROM = {"cat": FROM_FILE, "echo": FROM_TEXT, "printf": FROM_TEXT}
_JOINED_STREAMS = re.compile(r"\d?>&\d")
_SETTING = re.compile(r"-.*|[\w\0]+=.*|[\d.]+[smh]?|\0[smh]", re.DOTALL)
"""What a launcher takes before the program: an option, `NAME=value` or a time."""


class Word(NamedTuple):
    text: str
    """With `HOLE` for each part that is not a literal."""
    holes: tuple[Given, ...] = ()
    is_many: bool = False
    """It stands for any number of words that could not be seen."""
    value: Instruction | None = None
    """None if it was cut from a shell line."""

    @property
    def whole(self) -> tuple[Given, ...]:
        """The values that hold its text."""
        return (Given(self.value),) if self.value else self.holes

    @property
    def template(self) -> Template:
        first, *rest = self.text.split(HOLE)
        parts: Template = [first]
        for hole, text in zip(self.holes, rest, strict=True):
            parts += [Hole(*hole), text]
        return parts

    def cut(self, start: int) -> Word:
        """Return it without its first characters."""
        return Word(self.text[start:], self.holes[self.text.count(HOLE, 0, start) :])


Command = list[Word]


def together(words: Command, separator: str = " ") -> Word:
    holes = tuple(hole for word in words for hole in word.holes)
    return Word(separator.join(word.text for word in words), holes)


def split(line: Word) -> Command:
    """Return the words and operators of a shell line."""
    lexer = shlex.shlex(_JOINED_STREAMS.sub("", line.text), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        texts = list(lexer)
    except ValueError:  # A quote is left open.
        texts = line.text.split()
    holes = iter(line.holes)
    return [Word(text, tuple(next(holes) for _ in range(text.count(HOLE)))) for text in texts]


def launched(command: Command, is_wanted: Callable[[Word], bool]) -> Command:
    """Return the command from a wanted program on, if only the likes of `sudo` precede that."""
    previous = ""
    for position, word in enumerate(command):
        if _SETTING.fullmatch(word.text):
            previous = word.text
        elif is_wanted(word):
            return command[position:]
        elif _only_launches(previous, basename(word.text)):
            previous = basename(word.text)
        else:
            break
    return []


def _only_launches(previous: str, name: str) -> bool:
    is_value_of_option = previous.startswith("-") and previous != "--" and "=" not in previous
    return (
        is_value_of_option
        or name in LAUNCHERS | MANAGERS
        or (previous in MANAGERS and name == "run")
        or (previous == "timeout" and name == HOLE)
    )


def single_commands(command: Command) -> Iterator[Command]:
    """Yield the single commands of a shell line, and those that they hand to `sh -c`.

    The `sh -c` itself is kept only where a variable names a program in its text.
    """
    for part in _separated(command):
        shell = launched(part, lambda word: bool(SHELL.fullmatch(word.text)))
        inner = list(single_commands(_shell_line(shell)))
        if not inner or any(words[0].text == HOLE for words in inner):
            yield part
        yield from inner


def _shell_line(shell: Command) -> Command:
    """Return the words of the line in `sh -c LINE NAME ARGUMENT...`, with `$@` filled in."""
    for position, option in enumerate(shell[:-1]):
        if RUNS_NEXT.fullmatch(option.text):
            line, arguments = split(shell[position + 1]), shell[position + 3 :]
            return [part for word in line for part in (arguments if word.text == "$@" else [word])]
    return []


def _separated(command: Command) -> Iterator[Command]:
    """Yield the commands between operators. What is piped into one becomes a redirection."""
    part: Command = []
    piped: Command = []
    for position, word in enumerate(command):
        operator = "" if word.value else word.text
        if operator in ("<<", "<<-"):
            part += [Word(FROM_TEXT), together(command[position + 1 :])]
            break
        if operator not in _SEPARATORS:
            part.append(word)
        elif part:
            yield part + piped
            source = _PIPED_FROM.get(part[0].text)
            piped = [Word(source), together(part[1:])] if source and operator == "|" else []
            part = []
    if part:
        yield part + piped
