"""Whether a file with no sink could still get a finding, for guarding another file's."""

from __future__ import annotations

import re

from execlint.checks.screening import SCREENED_LITERAL
from execlint.syntax.words import Imports

_WORDS = (
    *("builtins", "co_names", "co_code", "get_instructions", "Bytecode", "addaudithook"),
    *("RestrictedPython", "isidentifier", "isalnum", "issubset", "issuperset", "sys.modules"),
)
_MODULE = r"(?:os|sys|shutil|subprocess|socket|importlib)"
_SHAPES = (
    SCREENED_LITERAL,
    r"""["'](?:Import|Attribute)["']|__name__ (?:not )?in\b""",
    r"\.(?:search|match|fullmatch|sub|findall|finditer|isdigit|isalpha|isnumeric|isdecimal)\b",
    r"set\(\w+\) *(?:<|-|&|\.)|>= *set\(",
    # A list that comes from elsewhere.
    r"for (\w+) in .{0,200}(?:\n.{0,200}){0,3}?"
    r"(?:\b\1(?:\.lower\(\))? (?:not )?in\b|\.(?:replace|find|count|startswith)\(\1\b)",
    r" in .{0,200}\sfor\s",
    r"(?:startswith\(|isinstance\(\w+, )[\w.]*[A-Z_]{3}\)|[A-Z_]{3} (?:not )?in [a-z]",
    # A patch.
    rf"attr\(\s*{_MODULE}\b|del {_MODULE}\.",
    rf"\n[ \t]*{_MODULE}\.\w+ *(?:=(?!=)|,)",
)


def may_hold_guard(text: str, imports: Imports) -> bool:
    return (
        imports.mentions("ast")
        or any(word in text for word in _WORDS)
        or any(re.search(shape, text) for shape in _SHAPES)
    )
