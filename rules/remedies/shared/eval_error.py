"""The error that eval gives for text that is not the data that was expected."""

import ast

from shared.parsing import Refused, _parse


def _eval_error(text: str, longest: int, refusal: ValueError) -> Exception:
    """What handlers written for eval expect: a SyntaxError, or a NameError for a bare word."""
    try:
        tree = _parse(text, longest)
    except (SyntaxError, ValueError) as error:
        return error
    if words := [node for node in ast.walk(tree) if isinstance(node, ast.Name)]:
        first = min(words, key=lambda word: (word.lineno, word.col_offset))
        return NameError(f"name {first.id!r} is not defined", name=first.id)
    return Refused(str(refusal))
