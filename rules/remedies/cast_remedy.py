"""Read one number or one flag from text."""

from __future__ import annotations

import contextlib
import math

from shared.literals import _eval_text
from shared.refused import Refused

MAX_LENGTH = 100
FLAGS = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}


_REMEDY = "cast"


def to_number(text: str | bytes, *, like_eval: bool = False) -> int | float:
    """Return the integer or finite float that `text` spells, or raise ValueError.

    With `like_eval`, return what eval would or raise what it would, or raise Refused.
    """
    if not like_eval:
        return _number(text.decode() if isinstance(text, bytes) else text)
    number = _eval_text(text, MAX_LENGTH)
    if isinstance(number, (int, float)) and math.isfinite(number):
        return number
    raise Refused(f"not a finite number: {text!r}")


def _number(text: str) -> int | float:
    if len(text) > MAX_LENGTH:
        raise Refused(f"the text is longer than {MAX_LENGTH} characters")
    for base in (10, 0):  # base 0 reads the prefixes 0x, 0o and 0b
        with contextlib.suppress(ValueError):
            return int(text, base)
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise Refused(f"not a finite number: {text!r}")


def to_bool(text: str, *, like_eval: bool = False) -> bool:
    """Return what one of the words in FLAGS means, in any letter case, or raise ValueError.

    With `like_eval`, only True, False, 1 and 0 are flags, and each stays what eval makes of it.
    """
    if like_eval:
        flag: bool = _eval_text(text, MAX_LENGTH)
        if isinstance(flag, int) and flag in (0, 1):
            return flag
        raise Refused(f"not a flag: {text[:40]!r}; use True or False")
    if len(text) > MAX_LENGTH or (word := text.strip().lower()) not in FLAGS:
        raise Refused(f"not a flag: {text[:40]!r}; use one of {', '.join(FLAGS)}")
    return FLAGS[word]
