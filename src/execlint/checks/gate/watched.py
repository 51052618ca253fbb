"""The names that a file could call a sink by, and the places where they could be that."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from keyword import iskeyword

from execlint.catalog.rules import Trigger
from execlint.checks.gate.command_uses import CommandUse, starts_other_program
from execlint.syntax.mask import mask
from execlint.syntax.words import Imports, as_python_reads, neighbours, word_offsets

REFLECTION = ("getattr", "globals", "vars", "__dict__", "__builtins__")
"""Ways to reach a builtin by a string."""

_TAKE_OPERANDS = ("match", "case", "print", "exec")
"""Words that are no keywords, and yet start a statement in some version of Python."""
_PASSED_THROUGH = re.compile(r"\.(?!__)\w| *=(?!=)")
"""What follows an attribute that is assigned, or that only leads to another."""
_IMPORTED_PATH = re.compile(r"\s*(?:from|import) +[\w.]*")
_NO_POSITIONAL = re.compile(r"\(\s*+(?:\)|\w++\s*+=(?!=))")
_CALL_TOKEN = re.compile(r"[][(){}*]|(?P<keyword>\w++)(?=\s*+=)")
_PACKAGE_REST = re.compile(r"[\w.]* import\b")
_BRACKET_OR_STARS = re.compile(r"[][(){}]|\*\*|(?<!\\)\n")
_CALLED = re.compile(r"\b(\w++)[\s\\)]*+[(#]")
_REACH = 200
"""How far along a line the tests here look."""


@dataclass
class Watched:
    """All of it only saves work, and errs towards yes."""

    bare: set[str] = field(default_factory=set)
    dotted: set[str] = field(default_factory=set)
    triggers: set[Trigger] = field(default_factory=set)
    """Those that the file meets, if one of the words is a sink."""
    commands: dict[str, str] = field(default_factory=dict)
    """The library of each dotted word that can only start a process."""
    switched_off: dict[str, str] = field(default_factory=dict)
    """The library of each word that is a sink only with a keyword which the file lacks."""
    on_instances: set[str] = field(default_factory=set)
    """Methods of objects that are made in other files."""
    borrowed: dict[str, Set[str] | None] = field(default_factory=dict)
    """The members that other files lend. One that needs text has the keywords for that."""
    only_borrowed: set[str] = field(default_factory=set)
    packages: set[str] = field(default_factory=set)
    """The imported packages in which any call may be a sink."""
    text: str = ""
    imports: Imports = field(default_factory=Imports)
    is_open: bool = False
    """Every use of a word is admitted."""

    def __bool__(self) -> bool:
        return bool(self.bare or self.dotted or self._needs_no_sink)

    @property
    def _needs_no_sink(self) -> bool:
        return bool(self.packages) or any(not one.sinks for one in self.triggers)

    @property
    def called_words(self) -> list[str]:
        return sorted(set(_CALLED.findall(self.text)))

    @property
    def words(self) -> list[str]:
        return sorted(self.bare | self.dotted)

    def may_occur(self) -> bool:
        """On the text as it is, which saves masking it."""
        return self._needs_no_sink or any(self._offsets())

    def _offsets(self) -> Iterator[int]:
        """Where each word ends that could be code."""
        for word in self.words:
            for offset in word_offsets(self.text, word):
                yield from [offset + len(word)] * self._may_be_code(word, offset)

    def _may_be_code(self, word: str, offset: int) -> bool:
        end = offset + len(word)
        before = _line_before(self.text, offset)
        if before.endswith(".") and before[-2:-1].isalpha():
            is_quoted = self.text.startswith(("'", '"'), end)
            is_other_program = word in self.commands and starts_other_program(self.text, end)
            return word in self.dotted and not is_quoted and not is_other_program
        return not is_prose(self.text, offset, end)

    def occurs_in(self, written: str) -> bool:
        """Masks the file's own text, since normalising can make quotes of other characters."""
        if self._needs_no_sink:
            return True
        # What decides these can stand much further down than the word.
        is_whole = self.commands or self.switched_off or len(written) != len(self.text)
        last = sys.maxsize - _REACH if is_whole else max(self._offsets(), default=0)
        code = as_python_reads(mask(written, last + _REACH).code)
        return any(
            self.admits(code, offset, offset + len(word))
            for word in self.words
            for offset in word_offsets(code, word, 0, last if len(code) == len(written) else None)
        )

    def admits(self, code: str, offset: int, end: int) -> bool:
        """Whether the word in a span of masked code could be the use of a sink."""
        if self.is_open:
            return True
        word = code[offset:end]
        if not word.isascii():
            return True
        is_dotted = neighbours(code, offset, end)[0] == "."
        line = _line_before(code, offset).lstrip()
        if word not in (self.dotted if is_dotted else self.bare) or line.endswith("def "):
            return False
        if word in self.borrowed and (not is_dotted or self._may_borrow(code, offset, end)):
            return True
        if word in self.only_borrowed:
            return False
        if word in self.switched_off:
            is_renamed = re.match(r"[ \t\\]+as\b", code[end : end + _REACH])
            is_others = line.startswith("from ") and self.switched_off[word] not in line
            return not is_others if is_renamed else may_unpack(code, end)
        is_package = re.fullmatch(r"from [\w.]*", line) and _PACKAGE_REST.match(code, end)
        if is_package or re.fullmatch(r"from [\w.]+ import [\w, ]*", line):
            return bool(re.match(r"[ \t\\]+as\b|\s*\\", code[end : end + _REACH]))
        if len(self.text) != len(code):
            return True
        if is_dotted and word in self.on_instances:
            return not re.search(r"\b(?:[A-Z]+[a-z]\w*|cls)\.\Z", line)
        if is_dotted and word in self.commands:
            return CommandUse(self.text, code, self.imports).could_run_code(
                self.commands[word], offset, end
            )
        return True

    def _may_borrow(self, code: str, start: int, end: int) -> bool:
        keywords = self.borrowed[code[start:end]]
        if not may_be_borrowed(code, start, end, self.imports):
            return False
        return keywords is None or _may_be_given_text(code, end, keywords)


def may_be_borrowed(text: str, start: int, end: int, imports: Imports) -> bool:
    """Return whether a word is read from anything but a standard module, as `asyncio.run` is."""
    line = _line_before(text, start).rstrip()
    if _PASSED_THROUGH.match(text, end) or _IMPORTED_PATH.fullmatch(line):
        return False
    if not line.endswith("."):
        return not line  # The dot may end the line above.
    receiver = re.split(r"[^\w.]", line[:-1])[-1]
    return not (receiver in sys.stdlib_module_names and imports.takes_module(receiver))


def _may_be_given_text(code: str, offset: int, keywords: Set[str]) -> bool:
    """Return False for a call that has no arguments, or only other keywords."""
    if not _NO_POSITIONAL.match(code, offset):
        return True
    depth = 0
    for token in _CALL_TOKEN.finditer(code, offset):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0:
            return False
        if depth == 1 and (token[0] == "*" or token["keyword"] in keywords):
            return True
    return True


def is_prose(text: str, start: int, end: int) -> bool:
    """Return whether the word in a span of unmasked text is plainly in a comment or a string."""
    before, after = _line_before(text, start), text[end : end + _REACH].partition("\n")[0]
    if before.lstrip().startswith("#") and not any(mark in before for mark in "{'\""):
        return True
    if before[-1:] in ("'", '"') and after[:1] == before[-1]:
        return True
    # Two names never stand side by side, except in Python 2's `exec code`.
    previous = re.search(r"(?<![\w.])[A-Za-z]+(?= +\Z)", before)
    if previous and not iskeyword(previous[0]) and previous[0] not in _TAKE_OPERANDS:
        return True
    following = re.match(r" +([A-Za-z]+)\b", after) if before.strip() else None
    return following is not None and not iskeyword(following[1]) and text[start:end] != "exec"


def may_unpack(code: str, offset: int) -> bool:
    """Whether the rest of the statement has a `**`, which can bring a keyword from elsewhere."""
    depth = 0
    for mark in _BRACKET_OR_STARS.finditer(code, offset):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "**" or (mark[0] == "\n" and depth <= 0):
            return mark[0] == "**"
    return False


def _line_before(text: str, offset: int) -> str:
    return text[max(offset - _REACH, 0) : offset].rpartition("\n")[2]
