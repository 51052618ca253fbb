"""Reading data exactly as eval does."""

from __future__ import annotations

import ast
from typing import Any

from shared.parsing import _parse
from shared.refused import Refused
from shared.unknown_name import _unknown_name


def _eval_literal(tree: ast.expr) -> Any:
    """Return what eval would, or raise what it would, or raise Refused."""
    try:
        return ast.literal_eval(tree)
    except (RecursionError, MemoryError):
        raise Refused("the text is nested too deeply") from None
    except (ValueError, OverflowError):
        words = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        if not words:
            raise Refused("the text is not a literal") from None
        first = min(words, key=lambda word: (word.lineno, word.col_offset))
        raise _unknown_name(first.id) from None


def _eval_text(text: str | bytes, longest: int) -> Any:
    return _eval_literal(_parse(text, longest))
