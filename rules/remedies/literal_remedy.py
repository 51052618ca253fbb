"""Read a Python literal as data: strings, numbers, tuples, lists, dicts, sets, booleans, None."""

import ast
from typing import Any

# literal_eval runs no code, but its parse tree takes far more memory than the text.
MAX_LENGTH = 100_000


def parse_literal(text: str) -> Any:
    """Return the value that `text` spells, or raise ValueError."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text is longer than {MAX_LENGTH} characters")
    try:
        return ast.literal_eval(text.strip())
    except (RecursionError, MemoryError):
        raise ValueError("the text is nested too deeply") from None
    except (SyntaxError, TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"not a Python literal: {text[:40]!r}") from error
