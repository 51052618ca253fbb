"""Read one number or one flag from text."""

import contextlib
import math

from shared.eval_error import _eval_error

MAX_LENGTH = 100
FLAGS = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}


def to_number(text: str | bytes, *, like_eval: bool = False) -> int | float:
    """Return the integer or finite float that `text` spells, or raise ValueError.

    With `like_eval`, raise SyntaxError or NameError where eval does.
    """
    text = text.decode() if isinstance(text, bytes) else text
    try:
        return _number(text)
    except ValueError as error:
        if like_eval:
            raise _eval_error(text, MAX_LENGTH, error) from None
        raise


def _number(text: str) -> int | float:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text is longer than {MAX_LENGTH} characters")
    for base in (10, 0):  # base 0 reads the prefixes 0x, 0o and 0b
        with contextlib.suppress(ValueError):
            return int(text, base)
    if not math.isfinite(number := float(text)):
        raise ValueError(f"not a finite number: {text!r}")
    return number


def to_bool(text: str, *, like_eval: bool = False) -> bool:
    """Return what one of the words in FLAGS means, in any letter case, or raise ValueError."""
    if len(text) > MAX_LENGTH or (word := text.strip().lower()) not in FLAGS:
        error = ValueError(f"not a flag: {text[:40]!r}; use one of {', '.join(FLAGS)}")
        raise _eval_error(text, MAX_LENGTH, error) if like_eval else error
    return FLAGS[word]
