"""What the fixed parts of a built text say about its purpose."""

from __future__ import annotations

import re
from typing import NamedTuple

from execlint.advice import vocabulary
from execlint.flow.templates import HOLE

_WORD = rf"[\w{HOLE}]"
_DOTTED = r"[^\W\d]\w*(?:\.\w+)*"
_FORMAT_STRING = re.compile(rf"""(?:[fF]r?|r[fF])(?:{HOLE}|(['"]).*\1)""", re.DOTALL)
_FORMAT_CALL = re.compile(rf"""(['"]).*{HOLE}.*\1\s*(?:\.format\(|%)""", re.DOTALL)
_TABLE_FILTER = re.compile(rf"({_DOTTED})(?:\[|\.query\(|\.{HOLE})")
_CAST = re.compile(
    rf"""(?:int|float|bool)\((['"]?){HOLE}\1\)|{HOLE}\((['"]){HOLE}\2\)|0[xob]{HOLE}"""
)
_LITERAL = re.compile(
    rf"""\[{HOLE}\]|\{{{HOLE}\}}|\({HOLE},\s*\)|[bru]?('''|\"\"\"|['"]){HOLE}\1"""
)
_CONSTRUCTOR = re.compile(rf"(?:dict|list|tuple|set)\({HOLE}\)|\[.*\]|\{{.*\}}")
_COMPARISON = re.compile(r"[<>]|[=!]=|\b(?:and|or|not|in|is)\b")
_OPERATION = re.compile(rf"[-+*/%]|^{HOLE}\s*{HOLE}\s*{HOLE}$|^lambda\b")
_NAMED = re.compile(rf"(?:({_DOTTED})\.)?({_WORD}*{HOLE}{_WORD}*)([.(\[].*)?", re.DOTALL)
_KEYED = re.compile(rf"""({_DOTTED})\[(['"]?)({_WORD}*{HOLE}{_WORD}*)\2\]([.(\[].*)?""", re.DOTALL)
_IMPORT = re.compile(rf"import +([\w.{HOLE}]+)(?: +as +({_WORD}+))?")
_FROM_IMPORT = re.compile(rf"from +([\w.{HOLE}]+) +import +[\w{HOLE}*, ]+")
_ASSIGNMENT = re.compile(r"([^=\n(]+?)\s*=(?!=)\s*(.+)")


class Access(NamedTuple):
    """Text that only reaches something by name. Any of its parts may hold `HOLE`."""

    kind: str
    """`attribute`, `item`, `index`, `global` or `module`."""
    holder: str
    name: str
    rest: str = ""
    """What follows the name, such as a call."""
    assigned: str = ""
    """The value that it is set to; for a module, the name after `as`."""


def access_in(shape: str) -> Access | None:
    if found := _IMPORT.fullmatch(shape):
        return Access("module", "", found[1], assigned=found[2] or "")
    if found := _FROM_IMPORT.fullmatch(shape):
        return Access("module", "", found[1], rest=shape[found.end(1) :])
    target, value = split_assignment(shape)
    if found := _KEYED.fullmatch(target):
        return Access("item" if found[2] else "index", found[1], found[3], found[4] or "", value)
    found = _NAMED.fullmatch(target)
    if not found or (not found[1] and not value and not target.strip(HOLE)):
        return None
    return Access(
        "attribute" if found[1] else "global", found[1] or "", found[2], found[3] or "", value
    )


def split_assignment(shape: str) -> tuple[str, str]:
    """The target and value of a one-line assignment; anything else is all target."""
    found = _ASSIGNMENT.fullmatch(shape)
    is_assignment = found and not found[1].endswith(("<", ">", "!"))
    return (found[1], found[2]) if found and is_assignment else (shape, "")


def filtered_table(shape: str) -> str:
    """The DataFrame that the text takes rows from, if it does."""
    found = _TABLE_FILTER.match(shape)
    if not found:
        return ""
    table = found[1].removesuffix(".loc")
    is_masked = f"[{table}[" in shape or f"[{table}." in shape
    is_filter = table != found[1] or found[0].endswith("(") or is_masked
    return table if is_filter or vocabulary.TABLE.search(table.rpartition(".")[2]) else ""


def remedy_of_shape(shape: str) -> str:
    if _FORMAT_STRING.fullmatch(shape) or _FORMAT_CALL.match(shape):
        return "template"
    if filtered_table(shape):
        return "dataframe"
    if _CAST.fullmatch(shape):
        return "cast"
    if is_bracketed(shape) or (_CONSTRUCTOR.fullmatch(shape) and " for " not in shape):
        return "literal"
    access = access_in(shape)
    if access and (access.rest.endswith((")", "]")) or not _has_operator(access.rest)):
        has_arguments = access.rest.startswith("(") and HOLE in access.rest
        return "call" if has_arguments else "lookup"
    if _COMPARISON.search(shape):
        return "rule"
    return "arithmetic" if _OPERATION.search(shape) else ""


def is_bracketed(shape: str) -> bool:
    """Whether it only puts brackets or quotes round a text."""
    return bool(_LITERAL.fullmatch(shape))


def _has_operator(text: str) -> bool:
    return not text.startswith(" import") and bool(
        _COMPARISON.search(text) or _OPERATION.search(text)
    )
