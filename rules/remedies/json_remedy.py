"""Read JSON text as data."""

from __future__ import annotations

import ast
import json
import math
from collections.abc import Collection
from typing import Any

from shared.literals import _eval_literal
from shared.parsing import _parse
from shared.refused import Refused

MAX_LENGTH = 1_000_000


_REMEDY = "json"


def parse_json(
    text: str | bytes, *, like_eval: bool = False, words: bool | Collection[str] = True
) -> Any:
    """Return the value that `text` describes, or raise ValueError.

    With `like_eval`, return what eval would or raise what it would, or raise Refused. `words`
    says whether that eval knew the names true, false and null, or lists those that it knew.
    """
    if not like_eval:
        return _json(text)
    tree = _parse(text, MAX_LENGTH)
    as_python = _eval_literal(_Words(words).visit(tree))
    if _json(text) != as_python:  # as with the escape of a slash
        raise Refused("JSON and Python read this text differently")
    return as_python


class _Words(ast.NodeTransformer):
    def __init__(self, known: bool | Collection[str]) -> None:
        words = {"true": True, "false": False, "null": None}
        if isinstance(known, bool):
            known = words if known else ()
        self.words = {word: value for word, value in words.items() if word in known}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(self.words[node.id]) if node.id in self.words else node


def _json(text: str | bytes) -> Any:
    if len(text) > MAX_LENGTH:
        raise Refused(f"the text is longer than {MAX_LENGTH} characters")
    try:
        return json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise Refused("the text is nested too deeply") from None
    except ValueError as error:
        raise Refused(f"not JSON: {error}") from error


def _finite(text: str) -> float:
    # NaN fails every comparison, so it would slip past a range check.
    if not math.isfinite(number := float(text)):
        raise Refused(f"{text:.40} is not a finite number")
    return number
