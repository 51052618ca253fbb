"""Whether a file with no sink could still get a finding, for guarding another file's."""

from __future__ import annotations

import ast
import re
import warnings
from posixpath import basename

from execlint.checks.screening import PATCHED_MODULES, SCREENED_LITERAL
from execlint.syntax.mask import mask
from execlint.syntax.outline import class_members, pieces
from execlint.syntax.words import as_python_reads, imports

MAX_PARSED = 200_000

_SURE_WORDS = (
    *("__builtins__", "co_names", "co_code", "Bytecode", "addaudithook"),
    *("RestrictedPython", "issubset", "issuperset", "isdisjoint"),
)
_SURE_SHAPES = (
    r"""(?:Import|Attribute)["'](?:(?<=["']Import.)|(?<=["']Attribute.))""",
    r"__name__ (?:not )?in\b",
    r"set\((?<!\wset\().{0,80}?\) *(?:<=|-(?!>)|&|\.(?:difference|intersection))",
    r">= *set\(",
    r"& *set\(",
    # What stands in for `__import__`.
    r"return __import__\(",
    r"def \w+\(\w+(?:: str)?, (?:\*\w|_?globals)(?:.*\n){1,8}?\s+raise Import",
    r"isinstance\(\w+, [\w.]*[A-Z_]{3}\)",
)
_MODULE = rf"(?:sys|{'|'.join(PATCHED_MODULES)})"
_SHAPES = (
    r"\.(?:search|match|fullmatch|sub|find(?:all|iter)|is(?:digit|al|numeric|decimal|identifier))",
    SCREENED_LITERAL,
    # A list that comes from elsewhere.
    r"for (\w+) in .{0,200}(?:\n.{0,200}){0,3}?"
    r"(?:\b\1(?:\.lower\(\))? (?:not )?in\b|\.(?:replace|find|count|startswith)\(\1\b)",
    r" in .{0,200}\sfor\s",
    r"startswith\([\w.]*[A-Z_]{3}\)|[A-Z_]{3} (?:not )?in [a-z]",
    # A patch.
    rf"sys\.modules|attr\(\s*{_MODULE}\b|del {_MODULE}\.",
    rf"\n[ \t]*{_MODULE}\.\w+ *(?:=(?!=)|,)",
)


def may_hold_guard(path: str, text: str) -> bool:
    if basename(path).startswith("test_"):
        text = _without_tests(text)
    text = as_python_reads(text)
    return (
        any(map(imports(text).mentions, ("ast", "builtins", "dis")))
        or any(word in text for word in _SURE_WORDS)
        or any(re.search(shape, text) for shape in _SURE_SHAPES)
        or (any(re.search(shape, text) for shape in _SHAPES) and _bears_out(text))
    )


def _without_tests(text: str) -> str:
    """What a test asserts about some text is taken to guard no sink in another file."""
    code, kept = mask(text).code, []
    for piece in pieces(code, 0, len(code)):
        members = class_members(code, piece) if piece.keyword == "class" else []
        kept.append(text[piece.start : members[0].start] if members else "")
        for one in members or [piece]:
            written = text[one.start : one.end]
            is_test = one.keyword == "def" and code.startswith("test", one.name)
            margin = written[: len(written) - len(written.lstrip(" \t"))]
            kept.append(f"{margin}pass\n" if is_test else written)
    return "".join(kept)


def _bears_out(text: str) -> bool:
    from execlint.checks.gate.screens import possible_guards

    if len(text) > MAX_PARSED:
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            return any(possible_guards(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
