"""Read one number or one flag from text."""

import contextlib
import math

MAX_LENGTH = 100
FLAGS = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}


def to_number(text: str) -> int | float:
    """Return the integer or finite float that `text` spells, or raise ValueError."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text is longer than {MAX_LENGTH} characters")
    for base in (10, 0):  # base 0 reads the prefixes 0x, 0o and 0b
        with contextlib.suppress(ValueError):
            return int(text, base)
    if not math.isfinite(number := float(text)):
        raise ValueError(f"not a finite number: {text!r}")
    return number


def to_bool(text: str) -> bool:
    """Return what one of the words in FLAGS means, in any letter case, or raise ValueError."""
    if len(text) > MAX_LENGTH or (word := text.strip().lower()) not in FLAGS:
        raise ValueError(f"not a flag: {text[:40]!r}; use one of {', '.join(FLAGS)}")
    return FLAGS[word]
