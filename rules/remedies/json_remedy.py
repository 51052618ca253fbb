"""Read JSON text as data."""

import json
import math
from typing import Any

MAX_LENGTH = 1_000_000


def parse_json(text: str | bytes) -> Any:
    """Return the value that `text` describes, or raise ValueError."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text is longer than {MAX_LENGTH} characters")
    try:
        return json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise ValueError("the text is nested too deeply") from None


def _finite(text: str) -> float:
    # NaN fails every comparison, so it would slip past a range check.
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text:.40} is not a finite number")
    return number
