"""Filter a DataFrame by text such as `age >= @limit and city in ["Oslo", "Lima"]`.

Needs: pip install pandas

The syntax is that of DataFrame.query, less its attributes, calls and subscripts. The text is
turned into comparisons of columns and never reaches pandas.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import pandas as pd

MAX_LENGTH = 1_000

_COMPARISONS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.In: pd.Series.isin, ast.NotIn: lambda column, values: ~pd.Series.isin(column, values),
}  # fmt: skip
_ARITHMETIC: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
# A string is matched first, so that what stands inside it is left alone.
_QUERY_SYNTAX = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*\1|`[^`]+`|@\w+|[&|]""")


def filter_rows(
    table: pd.DataFrame, text: str, names: Mapping[str, object] | None = None
) -> pd.DataFrame:
    """Return the rows for which `text` is true, or raise ValueError. `@x` reads `names["x"]`."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text is longer than {MAX_LENGTH} characters")
    scope: dict[str, Any] = {str(label): column for label, column in table.items()}

    def as_python(match: re.Match[str]) -> str:
        token, alias = match[0], f"_name_at_{match.start()}"
        if token[0] not in "`@":
            return {"&": " and ", "|": " or "}.get(token, token)
        scope[alias] = scope[token[1:-1]] if token[0] == "`" else (names or {})[token[1:]]
        return f" {alias} "

    try:
        tree = ast.parse(_QUERY_SYNTAX.sub(as_python, text).strip(), mode="eval")
        return table.loc[_mask(_value(tree.body, scope))]
    except KeyError as error:
        raise ValueError(f"unknown column or name: {error}") from None
    except (RecursionError, MemoryError):
        raise ValueError("the filter is nested too deeply or takes too much memory") from None
    except (SyntaxError, TypeError, ArithmeticError) as error:
        raise ValueError(f"cannot filter by {text[:40]!r}: {error}") from error


def _value(node: ast.expr, scope: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(name):
            return scope[name]
        case ast.Constant(str() | int() | float() as constant):
            return constant
        case ast.List(items) | ast.Tuple(items):
            return [_value(item, scope) for item in items]
        case ast.UnaryOp(ast.USub(), operand):
            return -_numeric(_value(operand, scope))
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            return ~_mask(_value(operand, scope))
        case ast.BoolOp(op, parts):
            join = operator.and_ if isinstance(op, ast.And) else operator.or_
            return reduce(join, (_mask(_value(part, scope)) for part in parts))
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](*(_numeric(_value(side, scope)) for side in (left, right)))
        case ast.Compare(first, ops, rest) if all(type(op) in _COMPARISONS for op in ops):
            sides = [_value(side, scope) for side in (first, *rest)]
            return reduce(operator.and_, map(_compare, ops, sides, sides[1:]))
    raise ValueError(f"a filter cannot hold {ast.unparse(node)[:40]!r}")


def _compare(op: ast.cmpop, left: object, right: object) -> Any:
    membership = isinstance(op, ast.In | ast.NotIn)
    if membership and not isinstance(left, pd.Series):
        raise ValueError("`in` needs a column on its left")
    if not membership and (isinstance(left, list) or isinstance(right, list)):
        raise ValueError("use `in` to compare with a list")
    return _COMPARISONS[type(op)](left, right)


def _numeric(value: Any) -> Any:
    # Arithmetic on text could repeat or pad it to any size.
    if isinstance(value, int | float) or (
        isinstance(value, pd.Series) and pd.api.types.is_numeric_dtype(value)
    ):
        return value
    raise ValueError("arithmetic needs numbers")


def _mask(value: object) -> "pd.Series[bool]":
    if isinstance(value, pd.Series) and pd.api.types.is_bool_dtype(value):
        return value
    raise ValueError("each condition must be true or false for each row")
