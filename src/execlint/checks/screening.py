"""The words that people screen code for, and the calls that they do it with."""

import re
from collections.abc import Collection

MIN_CODE_WORDS = 3
"""A list of this many pieces of code is a denylist, whatever they are."""
FINDS = ("startswith", "find", "count", "index")
REGEX_USES = ("search", "match", "fullmatch", "findall", "finditer", "sub")
KEEP_WORDS = ("lower", "upper", "set", "frozenset", "escape", "compile", "split")
PICK_NAMES = ("findall", "finditer", "NAME")
"""What a function mentions if it picks the names out of a text."""
PATCHED_MODULES = ("builtins", "os", "shutil", "subprocess", "socket", "importlib")

_CALL_OR_METHOD = re.compile(r"\w*\.\w+\(?|\w+\(")
_SCREENED_WORD = (
    r"__|\bimport|\bexec\b|\beval\b|\bos\b|\bsys\b|subprocess|\bopen\b|\blambda\b|shutil"
    r"|\bsocket\b|[gs]etattr|globals|builtins|\bcompile\b|\brm\b|popen|\bsystem(?:\(|$)|ctypes"
    r"|rmtree"
)
SCREENED_LITERAL = (
    rf"""["'](?:\\b|\W)?(?!__main__)(?:{_SCREENED_WORD}|system["']|_["'])"""
    r"|123456789|string\.digits"
)
"""A superset of the literals that a text filter with no loop or pattern can be made of."""

_EVERYDAY = r"__(?:main|name|future|file|init|version)__|\bimport +(?=[a-z])"
"""What tools look for when they tidy code. A module that matters is screened by its own name."""


def is_screened(word: str) -> bool:
    rest = re.sub(_EVERYDAY, "", word)
    return word == "_" or re.search(_SCREENED_WORD, rest, re.IGNORECASE) is not None


def count_code_words(words: Collection[str]) -> int:
    return sum(1 for word in words if _CALL_OR_METHOD.fullmatch(word))


def removes(replacement: str | None) -> bool:
    """Whether to put this in place of some code takes that code out."""
    return replacement is not None and (
        not replacement.strip() or replacement.startswith(("#", "pass"))
    )
