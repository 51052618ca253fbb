"""Whether a file with no sink could still get a finding, for guarding another file's."""

from __future__ import annotations

import re

from execlint.checks.screening import SCREENED_LITERAL
from execlint.syntax.words import Imports

_WORDS = (
    *("builtins", "co_names", "co_code", "get_instructions", "Bytecode", "addaudithook"),
    *("RestrictedPython", "isidentifier", "isalnum", "issubset", "issuperset", "sys.modules"),
)
_SHAPES = (
    r"\.(?:search|match|fullmatch|sub|findall|isdigit|isalpha|isnumeric|isdecimal)\b",
    r"for (\w+) in .{0,200}(?:\n.{0,200}){0,3}?\b\1(?:\.lower\(\))? (?:not )?in\b",
    r" in .{0,200}\sfor\s",
    r"set\(\w+\) *(?:<|-|&|\.)|>= *set\(|\.translate\(",
    r"attr\(\s*(?:os|sys|shutil|subprocess|socket)\b",
    r"\b(?:os|shutil|subprocess|socket)\.\w+ *= *(?!=)",
)


def may_hold_guard(text: str, imports: Imports) -> bool:
    return (
        imports.mentions("ast")
        or any(word in text for word in _WORDS)
        or any(re.search(shape, text) for shape in (SCREENED_LITERAL, *_SHAPES))
    )
