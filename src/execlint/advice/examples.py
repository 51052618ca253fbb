"""Reads the example texts that a program holds, to tell which remedies would take them."""

from __future__ import annotations

import ast
import json
import math
import warnings
from collections.abc import Callable, Iterable

from execlint.advice import vocabulary as known

MAX_EXAMPLE = 300
"""Longer text is not matched, or parsed as an expression: a file's author chooses the cost."""


def _parse(text: str, mode: str) -> ast.AST | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text.strip(), mode=mode)
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            return None


def parse_expression(text: str) -> ast.expr | None:
    tree = _parse(text, "eval") if len(text) <= MAX_EXAMPLE else None
    return tree.body if isinstance(tree, ast.Expression) else None


def free_names(program: str) -> list[str]:
    """The variables that it reads and does not set."""
    tree = _parse(program, "exec")
    names = [one for one in (ast.walk(tree) if tree else ()) if isinstance(one, ast.Name)]
    own = {one.id for one in names if not isinstance(one.ctx, ast.Load)}
    return [one.id for one in names if one.id not in own]


def object_attribute(examples: Iterable[ast.expr]) -> str:
    """The first attribute that they read which neither plain data nor `math` has."""
    parts = (part for one in examples for part in ast.walk(one) if isinstance(part, ast.Attribute))
    plain = known.PLAIN_METHODS | known.DATE_FIELDS | {*dir(math)}
    return next((ast.unparse(one) for one in parts if one.attr not in plain), "")


def is_literal(example: ast.expr) -> bool:
    try:
        ast.literal_eval(example)
    except (ValueError, TypeError, OverflowError):
        return False
    return True


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def is_number(example: ast.expr) -> bool:
    return is_literal(example) and type(ast.literal_eval(example)) in (int, float)


def is_call(example: ast.expr) -> bool:
    if not isinstance(example, ast.Call) or not isinstance(example.func, ast.Name | ast.Attribute):
        return False
    return all(map(is_literal, [*example.args, *(one.value for one in example.keywords)]))


def _is_arithmetic(example: ast.expr) -> bool:
    beyond = ast.Dict | ast.Set | ast.comprehension | ast.Lambda | ast.keyword | ast.Slice
    return not any(
        isinstance(one, beyond | ast.In | ast.NotIn | ast.Is | ast.IsNot)
        or (isinstance(one, ast.Constant) and not isinstance(one.value, int | float))
        or (isinstance(one, ast.Name) and one.id in known.BEYOND_ARITHMETIC)
        for one in ast.walk(example)
    )


TAKES: dict[str, Callable[[ast.expr], bool]] = {
    "cast": lambda one: is_literal(one) and isinstance(ast.literal_eval(one), int | float),
    "json": is_literal,
    "literal": is_literal,
    "arithmetic": _is_arithmetic,
    "rule": lambda one: not any(isinstance(part, ast.Lambda) for part in ast.walk(one)),
}
