"""Whole-word search and import listing on plain text, for the gate and the caller index."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from keyword import iskeyword
from typing import NamedTuple
from unicodedata import combining, normalize

_WORD = re.compile(r"[^\x00-/:-@\[-^`{-\x7f]+")
_MARKS = frozenset(chr(code) for code in range(128) if not _WORD.match(chr(code)))
_SPACED = bytes(ord(" ") if chr(code) in _MARKS else code for code in range(256))
_BLANKS = re.compile(r"(?:\s|\\\n)++(?=[.(\[])|(?:[ \t\f]|\\\n)*+")
"""Inside brackets, an expression can go on in the next line."""
_LETTER_EMOJI = "\N{INFORMATION SOURCE}"
_EMOJI_PARTS = {_LETTER_EMOJI, "\N{VARIATION SELECTOR-16}"}
"""Python takes these in names too."""
_ASCII = bytes(range(128))
_PART = 1024
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_IMPORTED = re.compile(
    r"mport(?<=import)(?:(?<=\w import)( )|(?:_module|__|orskip)?\b)[ \t\f]*+(?:\\\n\s*+)?+"
    r"(\([^)#]*+(?:#.*+[^)#]*+)*+|[^\n\\#;]*+(?:\\\n[^\n\\#;]*+)*+)"
)
"""`re` skips ahead to a pattern's first letter, and `i` is a common one.

The first group is set after a word, where only the `import` of a `from` can stand.
"""
_DOTTED_REST = r"(?:[\s\\]*+\.[\s\\]*+(?:(?!import\b)\w++)?+){0,30}+"
_FROM = re.compile(
    rf"from[\s\\]*+(\w++|(?=\.))(?:[.a-z_]*+ import |{_DOTTED_REST}[\s\\]*+import\b)"
)
_SOURCE_MODULE = re.compile(r"from[\s\\.]++(?:\w++[\s\\]*+\.[\s\\]*+)*+(\w++)[\s\\]++import\b")
STAR_IMPORT = re.compile(rf"from[\s\\.]++((\w++){_DOTTED_REST})[\s\\]++import[\s\\]*+\*")
_ATTRIBUTE = re.compile(r"\.(?:[\s\\]++(?:#.*+\s++)*+|(?:#.*+\s++)++)?+(\w++)")
_DOT_AND_COMMENT = re.compile(r"\.[\s\\]*+(?:#.*+\s++)++\Z")
_REACH = 300
_DEFINED = re.compile(r"def[\s\\]++(\w++)")


class Imports(NamedTuple):
    """A superset of what a file imports: prose that reads like an import counts too.

    Words stand between spaces, since a set for each file would cost more than its few lookups.
    """

    names: str = " "
    """The modules and members that it takes, and `*` if it takes all of one."""
    packages: str = " "
    """The top-level packages that it takes members from, and `.` for a relative import."""
    modules: str = " "
    """The `names`, less those that it takes only as members."""

    def takes(self, name: str) -> bool:
        return f" {name} " in self.names

    def takes_module(self, name: str) -> bool:
        return f" {name} " in self.modules

    def mentions(self, package: str) -> bool:
        return f" {package} " in self.packages or self.takes(package)

    def words(self) -> list[str]:
        return (self.names + self.packages).split()


def imports(text: str) -> Imports:
    statements = _IMPORTED.findall(text)
    taken = " ".join([listed for _, listed in statements])
    starred = [found[1] for found in STAR_IMPORT.finditer(text)] if "*" in taken else []
    names = _words(" ".join([taken, *starred])) + ["*"] * bool(starred)
    whole = [listed for after_from, listed in statements if not after_from]
    end = text.rfind("import") + len("import.")
    packages = [package or "." for package in _FROM.findall(text, 0, end)]
    return Imports(_spaced(names), _spaced(packages), _spaced(_words(" ".join(whole + starred))))


def source_modules(text: str) -> list[str]:
    """Return the last name of each module in a `from ... import`."""
    end = text.rfind("import") + len("import.")
    return _words(" ".join(_SOURCE_MODULE.findall(text, 0, end)))


def _words(text: str) -> list[str]:
    return text.encode(errors="replace").translate(_SPACED).decode().split()


def _spaced(words: list[str]) -> str:
    return f" {' '.join(dict.fromkeys(words))} "


def as_python_reads(text: str) -> str:
    """Python compares names in NFKC, so a full-width spelling is the same name."""
    return text if text.isascii() else _normalised(text, _other_characters(text))


def searchable(text: str) -> str:
    """The same, but in ASCII where no name needs more, since that is quicker to search."""
    if text.isascii():
        return text
    others = _other_characters(text) - _EMOJI_PARTS
    if any(map(_continues_name, others)):
        return as_python_reads(text)
    return text.replace(_LETTER_EMOJI, "i").encode("ascii", "replace").decode()


def searchable_bytes(utf8: bytes) -> str | None:
    """The same without decoding, and so at other offsets; or nothing if a name needs more."""
    parts = (utf8[at : at + _PART] for at in range(0, len(utf8), _PART))
    beyond_ascii = b"".join([one for one in parts if not one.isascii()]).translate(None, _ASCII)
    others = set(beyond_ascii.decode(errors="replace"))
    if "\N{REPLACEMENT CHARACTER}" in others or any(map(_continues_name, others - _EMOJI_PARTS)):
        return None
    if _LETTER_EMOJI in others:
        utf8 = utf8.replace(_LETTER_EMOJI.encode(), b"i")
    return utf8.decode("latin-1")


def _other_characters(text: str) -> set[str]:
    return set(text.encode("utf-8", "ignore").translate(None, _ASCII).decode())


def _normalised(text: str, others: set[str]) -> str:
    """Normalising is slow, and most other characters cannot be part of a name."""
    in_names = filter(_continues_name, others)
    if any(combining(one) or normalize("NFKC", one) != one for one in in_names):
        return normalize("NFKC", text)
    return text


@cache
def _continues_name(character: str) -> bool:
    return bool(character) and f"a{character}".isidentifier()


def matches(pattern: re.Pattern[str], start: str, text: str) -> Iterator[re.Match[str]]:
    """Of a pattern that begins with `start`. Where that is rare, `find` is much the quicker."""
    at = text.find(start)
    while at >= 0:
        if found := pattern.match(text, at):
            yield found
        at = text.find(start, at + 1)


def find_word(text: str, word: str, start: int = 0, end: int | None = None) -> int:
    """Like `str.find`, for a word that is no part of a longer name."""
    if not word:
        return -1
    while (at := text.find(word, start, end)) >= 0:
        start = at + len(word)
        before, after = text[at - 1 : at], text[start : start + 1]
        if (after in _MARKS or not _continues_name(after)) and (
            before in _MARKS
            or not _continues_name(before)
            or (iskeyword(word) and _follows_number(text, at))
        ):
            return at
    return -1


def _follows_number(text: str, at: int) -> bool:
    """`1if x else y` is legal, so a keyword may touch a digit."""
    before = at
    while before and text[before - 1] in "0123456789_":
        before -= 1
    return before < at and text[before] != "_" and not _continues_name(text[before - 1 : before])


def word_offsets(text: str, word: str, start: int = 0, end: int | None = None) -> list[int]:
    found = []
    while (at := find_word(text, word, start, end)) >= 0:
        found.append(at)
        start = at + len(word)
    return found


def word_set(text: str) -> set[str]:
    """Every word of a text. It errs towards more."""
    return set(_words(text))


def is_member(text: str, word: str) -> bool:
    """Return whether a word stands after a dot or a `def`. Prose counts too."""
    at = find_word(text, word)
    while at >= 0:
        before = text[max(at - _REACH, 0) : at]
        # A comment can stand between the dot and the name, in the line before.
        if before.rstrip(" \t\f\n\\").endswith((".", "def")) or _DOT_AND_COMMENT.search(before):
            return True
        at = find_word(text, word, at + len(word))
    return False


def member_words(text: str) -> set[str]:
    """Every word after a dot or a `def`. Prose counts too."""
    return {*_ATTRIBUTE.findall(text), *_DEFINED.findall(text)}


def other_spellings(code: str) -> dict[str, list[int]]:
    """The offsets of names that are not written in normal form, by that form."""
    found: dict[str, list[int]] = {}
    if as_python_reads(code) != code:
        for word in _WORD.finditer(code):
            if _NON_ASCII.search(word[0]) and (name := as_python_reads(word[0])) != word[0]:
                found.setdefault(name, []).append(word.start())
    return found


def neighbours(code: str, start: int, end: int) -> tuple[str, str]:
    """The nearest characters on each side of a span of masked code, white space aside."""
    while start and code[start - 1] in " \t\f\n\\":
        start -= 1
    if blanks := _BLANKS.match(code, end):
        end = blanks.end()
    before = code[start - 1 : start]
    # The dots of `...` and of `1.` end an expression; they take no attribute.
    if before == "." and (code[start - 2] == "." or _follows_number(code, start - 1)):
        before = ""
    return before, code[end : end + 1]
