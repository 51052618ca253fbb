"""Read a Python literal as data: strings, numbers, tuples, lists, dicts, sets, booleans, None."""

import ast
from typing import Any

from shared.eval_error import _eval_error

# literal_eval runs no code, but its parse tree takes far more memory than the text.
MAX_LENGTH = 100_000


def parse_literal(text: str | bytes, *, like_eval: bool = False) -> Any:
    """Return the value that `text` spells, or raise ValueError.

    With `like_eval`, raise SyntaxError or NameError where eval does.
    """
    text = text.decode() if isinstance(text, bytes) else text
    try:
        return _literal(text)
    except ValueError as error:
        if like_eval and isinstance(error.__cause__, TypeError):  # a list as a key, say
            raise error.__cause__ from None
        if like_eval:
            raise _eval_error(text, MAX_LENGTH, error) from None
        raise


def _literal(text: str) -> Any:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text is longer than {MAX_LENGTH} characters")
    try:
        return ast.literal_eval(text.strip())
    except (RecursionError, MemoryError):
        raise ValueError("the text is nested too deeply") from None
    except (SyntaxError, TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"not a Python literal: {text[:40]!r}") from error
