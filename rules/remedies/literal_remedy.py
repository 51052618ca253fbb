"""Read a Python literal as data: strings, numbers, tuples, lists, dicts, sets, booleans, None."""

from __future__ import annotations

import ast
from typing import Any

from shared.literals import _eval_text
from shared.refused import Refused

# literal_eval runs no code, but its parse tree takes far more memory than the text.
MAX_LENGTH = 100_000


_REMEDY = "literal"


def parse_literal(text: str | bytes, *, like_eval: bool = False) -> Any:
    """Return the value that `text` spells, or raise ValueError.

    With `like_eval`, return what eval would or raise what it would, or raise Refused.
    """
    if like_eval:
        return _eval_text(text, MAX_LENGTH)
    return _literal(text.decode() if isinstance(text, bytes) else text)


def _literal(text: str) -> Any:
    if len(text) > MAX_LENGTH:
        raise Refused(f"the text is longer than {MAX_LENGTH} characters")
    try:
        return ast.literal_eval(text.strip())
    except (RecursionError, MemoryError):
        raise Refused("the text is nested too deeply") from None
    except (SyntaxError, TypeError, ValueError, OverflowError) as error:
        raise Refused(f"not a Python literal: {text[:40]!r}") from error
