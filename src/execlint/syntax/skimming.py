"""What a module defines and hands on, as far as its outline shows without parsing all of it."""

from __future__ import annotations

import re
from functools import cache

from execlint.syntax.blocks import piece_at
from execlint.syntax.module import Module, Prefilter
from execlint.syntax.prefilters import is_renamed, may_be_base
from execlint.syntax.words import Imports, as_python_reads, neighbours, word_offsets

_NAME = re.compile(r"\w+")
_ASSIGNED = re.compile(r"\s*(\w+)\s*[:=]")
_LITERAL_NAME = re.compile(r"""\(\s*[\w.]+\s*,\s*"(\?+)'\s*[,)]""")
_MAY_BE_RENAMED = re.compile(r"[\s\\]+(?:as\b|#)")
_RENAMED = re.compile(r"[\s\\]+as[\s\\]+(\w+)")
_HOLDER = re.compile(r"\b([A-Za-z_]\w*+)\.\Z", re.ASCII)
_VALUE = re.compile(r" *(?::[^=\n]*)?= *(?P<root>\w++)[\w.]*+(?P<call>[(\[])?")
_LONGEST_NAME = 80


def reflects(module: Module, literal: str, class_name: str) -> Prefilter:
    """Return a test for a `getattr` or the like that spells out `literal`, or else computes a name.

    With a `class_name`, the definition round it must mention that, and it must not be on `self`.
    """

    def may_fit(code: str, start: int, end: int) -> bool:
        if code is not module.code:
            return True
        spelt = _LITERAL_NAME.match(code, end)
        if (module.source.text[slice(*spelt.span(1))] if spelt else "") != literal:
            return False
        if not class_name:
            return True
        is_on_self = code.startswith(("(self,", "(self)"), end) or code.endswith("self.", 0, start)
        piece = module.member_at(start)
        return not is_on_self and (not piece.keyword or class_name in code[piece.start : piece.end])

    return may_fit


def aliases_of(module: Module, name: str) -> list[str]:
    """Return what may be the names that a module's imports give to a name with `as`."""
    aliases = []
    for offset in module.find(name, 0, len(module.source.text), is_renamed):
        renamed = _RENAMED.match(module.code, offset + len(name))
        line = module.code[module.code.rfind("\n", 0, offset) + 1 : offset]
        if renamed and not line.lstrip().startswith(("with ", "except ")):
            aliases.append(as_python_reads(renamed[1]))
    return aliases


def may_be_imported(imports: Imports, wanted: Prefilter) -> Prefilter:
    """Return a narrower test, for a name that its file imports or takes from a module."""

    def may_fit(code: str, start: int, end: int) -> bool:
        if not wanted(code, start, end):
            return False
        if neighbours(code, start, end)[0] != ".":
            return imports.takes(as_python_reads(code[start:end])) or imports.takes("*")
        holder = _HOLDER.search(code, max(start - _LONGEST_NAME, 0), start)
        return not holder or imports.takes(holder[1]) or is_given_import(code, holder[1])

    @cache
    def is_given_import(code: str, variable: str) -> bool:
        values = (_VALUE.match(code, at + len(variable)) for at in word_offsets(code, variable))
        return any(
            "import" in value[0]
            or "modules" in value[0]
            or (imports.takes(value["root"]) and not value["call"])
            for value in values
            if value
        )

    return may_fit


def names_built_on(module: Module, word: str) -> list[str]:
    """Top-level names that may hand `word` on: aliases, subclasses, instances, factories."""
    found: list[str] = []
    text = module.searchable
    if not any(_may_hand_on(text, at, at + len(word)) for at in module.written_offsets(word)):
        return found
    code = module.code
    for offset in word_offsets(code, word):
        piece = piece_at(module.outline, offset)
        line = code[code.rfind("\n", 0, offset) + 1 : offset]
        is_base = piece.keyword == "class" and ":" not in code[piece.name : offset]
        is_result = piece.keyword == "def" and _gives_result(line)
        if (is_base or is_result) and (name := _NAME.match(code, piece.name)):
            found.append(name[0])
        elif not piece.keyword and (assigned := _ASSIGNED.match(line)):
            found.append(assigned[1])
        elif not piece.keyword and (renamed := _RENAMED.match(code, offset + len(word))):
            found.append(renamed[1])
    return found


def _may_hand_on(text: str, start: int, end: int) -> bool:
    """On text that is not masked yet."""
    line = text[text.rfind("\n", 0, start) + 1 : start]
    is_assigned = _ASSIGNED.match(line) and not line.startswith(("        ", "\t\t"))
    is_renamed = _MAY_BE_RENAMED.match(text, end)
    return bool(is_assigned or is_renamed) or _gives_result(line) or may_be_base(text, start, end)


def _gives_result(line: str) -> bool:
    return "return " in line or "->" in line
