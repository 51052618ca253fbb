"""Reading an expression as eval does."""

import ast


class Refused(SyntaxError, ValueError):
    """Text that Python might run and this module will not. Handlers of bad input catch it."""


def _parse(text: str | bytes, longest: int) -> ast.expr:
    """The tree of `text`, or the SyntaxError that eval raises for it."""
    if len(text) > longest:
        raise Refused(f"the text is longer than {longest} characters")
    text = text.decode() if isinstance(text, bytes) else text
    try:
        tree = ast.parse(text.lstrip(" \t"), "<string>", mode="eval")
    except (RecursionError, MemoryError):
        raise Refused("the text is nested too deeply") from None
    for node in ast.walk(tree):  # which only the compiler would notice
        if isinstance(node, ast.Call) and len({k.arg for k in node.keywords}) < len(node.keywords):
            raise Refused("keyword argument repeated")
    return tree.body
