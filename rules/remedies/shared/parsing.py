"""Reading an expression as eval does."""

from __future__ import annotations

import ast

from shared.refused import Refused


def _parse(text: str | bytes, longest: int) -> ast.expr:
    """The tree of `text`, or the SyntaxError that eval raises for it."""
    if not isinstance(text, (str, bytes, bytearray)):
        raise _NotText(f"expected text, and found a {type(text).__name__}")
    if len(text) > longest:
        raise Refused(f"the text is longer than {longest} characters")
    source = text.lstrip(" \t") if isinstance(text, str) else text.lstrip(b" \t")
    try:
        tree = ast.parse(source, "<string>", mode="eval")
    except (RecursionError, MemoryError):
        raise Refused("the text is nested too deeply") from None
    for node in ast.walk(tree):  # which only the compiler would notice
        if isinstance(node, ast.Call) and len({k.arg for k in node.keywords}) < len(node.keywords):
            raise Refused("keyword argument repeated")
    return tree.body


class _NotText(Refused, TypeError):
    pass
