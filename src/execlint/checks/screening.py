"""The words that people screen code for."""

import re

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
