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
    names = [node for node in (ast.walk(tree) if tree else ()) if isinstance(node, ast.Name)]
    own = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    return [node.id for node in names if node.id not in own]


def object_attribute(examples: Iterable[ast.expr]) -> str:
    """The first attribute that they read which neither plain data nor `math` has."""
    parts = (
        part
        for example in examples
        for part in ast.walk(example)
        if isinstance(part, ast.Attribute)
    )
    plain = known.PLAIN_METHODS | known.DATE_FIELDS | {*dir(math)}
    return next((ast.unparse(node) for node in parts if node.attr not in plain), "")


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
    return all(map(is_literal, [*example.args, *(keyword.value for keyword in example.keywords)]))


def _is_arithmetic(example: ast.expr) -> bool:
    beyond = ast.Dict | ast.Set | ast.comprehension | ast.Lambda | ast.keyword | ast.Slice
    return not any(
        isinstance(node, beyond | ast.In | ast.NotIn | ast.Is | ast.IsNot)
        or (isinstance(node, ast.Constant) and not isinstance(node.value, int | float))
        or (isinstance(node, ast.Name) and node.id in known.BEYOND_ARITHMETIC)
        for node in ast.walk(example)
    )


TAKES: dict[str, Callable[[ast.expr], bool]] = {
    "cast": lambda example: (
        is_literal(example) and isinstance(ast.literal_eval(example), int | float)
    ),
    "json": is_literal,
    "literal": is_literal,
    "arithmetic": _is_arithmetic,
    "rule": lambda example: not any(isinstance(part, ast.Lambda) for part in ast.walk(example)),
}
