"""Which words in a file could be a sink, and whether a file needs parsing at all.

Nothing here imports libcst, and nothing here decides a finding.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from execlint.catalog.models import SinkModel
from execlint.catalog.programs import may_run_code
from execlint.checks.screening import SCREENED_LITERAL
from execlint.syntax.words import Imports, find_word, neighbours, word_offsets

REFLECTION = ("getattr", "globals", "vars", "__dict__", "__builtins__")
"""Ways to reach a builtin by a string."""
INTERPRETER_WORDS = ("getattr", "attrgetter", "import_module", "__import__", "globals")

_PROGRAMS = re.compile("python|PYTHON|executable|interpreter|docker|DOCKER|podman|nerdctl")
_HOLDER = re.compile(r"(\w+)\.\Z")
_COMMAND = re.compile(
    r"""\(\s*\[\s*(?:sys\.executable|(["'])(?P<program>[^"'\\]+)\1)\s*(?=[,\]])"""
    r"""(?:,\s*(["'])(?P<next>[^"'\\]+)\3\s*[,\]])?"""
)
NODE_FIELD = re.compile(r"\.[\s\\]*(?:attr|id|names)\b")
_GUARD_WORDS = (
    *("builtins", "co_names", "co_code", "get_instructions", "Bytecode", "addaudithook"),
    *("RestrictedPython", "isidentifier", "isalnum", "issubset", "issuperset"),
)
_GUARD_SHAPES = (
    r"\.(?:search|match|fullmatch|sub|findall|isdigit|isalpha|isnumeric|isdecimal)\b",
    r"for (\w+) in [^\n]*(?:\n[^\n]*){0,3}?\b\1(?:\.lower\(\))? (?:not )?in\b",
    r" in [^\n]*\sfor\s",
    r"setattr\(\s*(?:os|sys|shutil|subprocess|socket)\b|sys\.modules",
    r"\b(?:os|shutil|subprocess|socket)\.\w+ *= *(?!=)",
)


@dataclass
class Watched:
    """The names that a file could call a sink by, given what it imports."""

    bare: set[str] = field(default_factory=set)
    dotted: set[str] = field(default_factory=set)
    interpreter: bool = False
    commands: dict[str, str] = field(default_factory=dict)
    """The library of each dotted word that can only start a command."""
    text: str = ""

    def __bool__(self) -> bool:
        return bool(self.bare or self.dotted or self.interpreter)

    @property
    def words(self) -> list[str]:
        return sorted(self.bare | self.dotted)

    def admits(self, code: str, word: str, offset: int) -> bool:
        """Whether the word, where it stands in masked code, could be the use of a sink."""
        before, _ = neighbours(code, offset, offset)
        if before == ".":
            return word in self.dotted and (
                word not in self.commands or self._may_run_code(code, word, offset)
            )
        return word in self.bare and not code.endswith("def ", 0, offset)

    def _may_run_code(self, code: str, word: str, offset: int) -> bool:
        library = self.commands[word]
        holder = _HOLDER.search(code, max(offset - 80, 0), offset)
        if holder and holder[1] not in (library, "subprocess") and not _is_renamed(code, library):
            return False
        written = (
            _COMMAND.match(self.text, offset + len(word)) if len(self.text) == len(code) else None
        )
        return not written or may_run_code(written["program"] or "python", written["next"] or "")

    def occurs_in(self, code: str) -> bool:
        return self.interpreter or any(
            self.admits(code, word, offset)
            for word in self.words
            for offset in word_offsets(code, word)
        )


class Gate:
    def __init__(self, sinks: Iterable[SinkModel], own_sinks: Iterable[SinkModel] = ()) -> None:
        self._by_library: dict[str, dict[str, bool]] = {}
        """For each member, whether it is watched only where a program that runs code is named."""
        self._anywhere: set[str] = set()
        self._on_variable: set[tuple[str, str]] = set()
        for model in sinks:
            for name in model.names:
                self._add(name, model)
        self._anywhere.update(_member(name) for model in own_sinks for name in model.names)

    def _add(self, name: str, model: SinkModel) -> None:
        library, member = name.partition(".")[0], _member(name)
        if "*" in library and name.count(".") and (variable := name.split(".")[-2].strip("*()")):
            self._on_variable.add((variable, member))
        elif model.anywhere or "*" in library:
            self._anywhere.add(member)
        else:
            self._by_library.setdefault(library, {})[member] = model.takes == "command"

    def watched(self, text: str, imports: Imports) -> Watched:
        """`text` is in the form in which Python compares names."""
        found = Watched(text=text)
        found.bare.update(word for word in self._by_library["builtins"] if _has_word(text, word))
        if "builtin" in text:
            found.dotted.update(found.bare)
            if (
                "builtins" in imports.names
                or "__builtins__" in text
                or "builtins" in imports.packages
            ):
                reflection = {word for word in REFLECTION if word in text}
                found.bare |= reflection
                found.dotted |= reflection
        libraries = self._by_library.keys() & (imports.names | imports.packages) - {"builtins"}
        for library in sorted(libraries):
            for member, is_command in self._by_library[library].items():
                is_bare = member in imports.names or "*" in imports.names
                if (_has_word if is_bare else _has_attribute)(text, member) and (
                    not is_command or _PROGRAMS.search(text)
                ):
                    if is_command and member not in found.dotted:
                        found.commands[member] = library
                    else:
                        found.commands.pop(member, None)
                    found.dotted.add(member)
                    found.bare.update([member] * is_bare)
        for member in self._anywhere:
            if member in text:
                found.bare.add(member)
                found.dotted.add(member)
        for variable, member in self._on_variable:
            if variable in text and _on(variable, member).search(text):
                found.dotted.add(member)
        for member in found.commands.keys() & self._anywhere:
            del found.commands[member]
        found.interpreter = (
            "ast" in imports.names | imports.packages
            and any(word in text for word in INTERPRETER_WORDS)
            and bool(NODE_FIELD.search(text))
        )
        return found


def may_hold_guard(text: str, imports: Imports) -> bool:
    """Whether a file could check text on its way to a sink in another file."""
    return (
        "ast" in imports.names | imports.packages
        or any(word in text for word in _GUARD_WORDS)
        or any(re.search(shape, text) for shape in (SCREENED_LITERAL, *_GUARD_SHAPES))
    )


def _is_renamed(code: str, library: str) -> bool:
    """Whether a library could go by another name: it is used other than by import or attribute."""
    for offset in word_offsets(code, library):
        line = code[code.rfind("\n", 0, offset) + 1 : offset].lstrip()
        following = code[offset + len(library) : offset + len(library) + 2]
        if following[:1] != "." and not (line.startswith("import ") and following[:1] in ",\n"):
            return True
    return library not in code or "import_module" in code or "__import__" in code


def _member(name: str) -> str:
    return name.rpartition(".")[2].removesuffix("()")


def _has_word(text: str, word: str) -> bool:
    return find_word(text, word) >= 0


def _has_attribute(text: str, word: str) -> bool:
    """A word at the start of a line may follow a dot and a comment."""
    for offset in word_offsets(text, word):
        line = text[text.rfind("\n", 0, offset) + 1 : offset].rstrip()
        if not line or line.endswith("."):
            return True
    return False


@cache
def _on(variable: str, member: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(variable)}(?:[\s\\()]|#.*\n)*\.[\s\\]*{re.escape(member)}\b")
