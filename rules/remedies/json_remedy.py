"""Read JSON text as data."""

import json
import math
from typing import Any

from shared.eval_error import _eval_error

MAX_LENGTH = 1_000_000


def parse_json(text: str | bytes, *, like_eval: bool = False) -> Any:
    """Return the value that `text` describes, or raise ValueError.

    With `like_eval`, raise SyntaxError or NameError where eval does.
    """
    try:
        return _json(text)
    except ValueError as error:
        if like_eval:
            source = text if isinstance(text, str) else text.decode(errors="replace")
            raise _eval_error(source, MAX_LENGTH, error) from None
        raise


def _json(text: str | bytes) -> Any:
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
