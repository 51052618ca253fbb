"""Check the syntax of Python text without running any of it."""

from __future__ import annotations

import ast

from shared.refused import Refused

# A parse tree takes far more memory than its text.
MAX_LENGTH = 200_000


_REMEDY = "parse"


def syntax_error(text: str) -> str | None:
    """Describe the first syntax error, or return None. Valid syntax does not mean safe to run.

    Raises ValueError if the text is too long or too deeply nested to check.
    """
    if len(text) > MAX_LENGTH:
        raise Refused(f"the text is longer than {MAX_LENGTH} characters")
    try:
        ast.parse(text)
    except SyntaxError as error:
        return f"line {error.lineno or 1}: {error.msg}"
    except ValueError as error:  # a null byte, before Python 3.11.4
        return f"line 1: {error}"
    except (RecursionError, MemoryError):
        raise Refused("the text is nested too deeply") from None
    return None
