"""Filter a DataFrame by text such as `age >= @limit and city in ["Oslo", "Lima"]`.

Needs: pip install pandas

The syntax is that of DataFrame.query, less its subscripts and all but the listed methods. The text
is turned into comparisons of columns and never reaches pandas.
"""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import pandas as pd

from shared.refused import Refused

MAX_LENGTH = 1_000
# Add none that takes a function or a path, or whose result can be huge.
METHODS = "abs between isin isna isnull notna notnull"
STR_METHODS = """casefold contains endswith isalnum isalpha isdigit islower isnumeric isspace
    isupper len lower lstrip rstrip startswith strip upper"""
DT_FIELDS = "year quarter month day dayofweek weekday hour minute"


_REMEDY = "dataframe"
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
    table: pd.DataFrame,
    text: str,
    names: Mapping[str, object] | None = None,
    *,
    like_eval: bool = False,
) -> pd.DataFrame:
    """Return the rows for which `text` is true, or raise ValueError. `@x` reads `names["x"]`.

    With `like_eval`, errors are those that DataFrame.query raises, or Refused.
    """
    if like_eval:
        return _filtered(table, text, names or {})
    try:
        return _filtered(table, text, names or {})
    except NameError as error:
        raise Refused(f"unknown column or name: {getattr(error, 'name', '')!r}") from None
    except (SyntaxError, TypeError, ArithmeticError, AttributeError) as error:
        raise Refused(f"cannot filter by {text[:40]!r}: {error}") from error


def _filtered(table: pd.DataFrame, text: str, names: Mapping[str, object]) -> pd.DataFrame:
    if len(text) > MAX_LENGTH:
        raise Refused(f"the text is longer than {MAX_LENGTH} characters")
    scope: dict[str, Any] = {"index": pd.Series(table.index.to_flat_index(), table.index)}
    for level, label in enumerate(table.index.names):
        values = pd.Series(table.index.get_level_values(level), table.index)
        scope[f"ilevel_{level}" if label is None else str(label)] = values
    scope |= {str(label): column for label, column in table.items()}

    def as_python(match: re.Match[str]) -> str:
        token, alias = match[0], f"_name_at_{match.start()}"
        if token[0] not in "`@":
            return {"&": " and ", "|": " or "}.get(token, token)
        scope[alias] = (
            _read(scope, token[1:-1]) if token[0] == "`" else _read(names, token[1:], local=True)
        )
        return f" {alias} "

    try:
        tree = ast.parse(_QUERY_SYNTAX.sub(as_python, text).strip(), "<unknown>", mode="eval")
        return table.loc[_mask(_value(tree.body, scope))]
    except (RecursionError, MemoryError):
        raise Refused("the filter is nested too deeply or takes too much memory") from None


def _read(scope: Mapping[str, Any], name: str, *, local: bool = False) -> Any:
    if name not in scope:
        error = pd.errors.UndefinedVariableError(name, local)
        setattr(error, "name", name)  # noqa: B010  (Python 3.9 does not have the attribute)
        raise error
    return scope[name]


def _value(node: ast.expr, scope: Mapping[str, Any]) -> Any:
    if isinstance(node, ast.Name):
        return _read(scope, node.id)
    if isinstance(node, ast.Constant) and isinstance(node.value, (str, int, float, type(None))):
        return node.value
    if isinstance(node, (ast.List, ast.Tuple)):
        return [_value(item, scope) for item in node.elts]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_numeric(_value(node.operand, scope))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.Not, ast.Invert)):
        return ~_mask(_value(node.operand, scope))
    if isinstance(node, ast.BoolOp):
        join = operator.and_ if isinstance(node.op, ast.And) else operator.or_
        return reduce(join, (_condition(_value(part, scope)) for part in node.values))
    if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
        left, right = (_numeric(_value(side, scope)) for side in (node.left, node.right))
        return _ARITHMETIC[type(node.op)](left, right)
    if isinstance(node, ast.Compare) and all(type(op) in _COMPARISONS for op in node.ops):
        sides = [_value(side, scope) for side in (node.left, *node.comparators)]
        return reduce(operator.and_, map(_compare, node.ops, sides, sides[1:]))
    if isinstance(node, ast.Attribute) and node.attr in DT_FIELDS.split():
        if isinstance(node.value, ast.Attribute) and node.value.attr == "dt":
            return getattr(_column(_value(node.value.value, scope)).dt, node.attr)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        owner, method = node.func.value, node.func.attr
        values = [_value(argument, scope) for argument in node.args]
        options = {str(keyword.arg): _value(keyword.value, scope) for keyword in node.keywords}
        if isinstance(owner, ast.Attribute) and owner.attr == "str":
            if method == "contains":
                _check_pattern(options.get("pat", values[0] if values else ""), options)
            if method in STR_METHODS.split():
                values = [tuple(each) if isinstance(each, list) else each for each in values]
                strings = _column(_value(owner.value, scope)).str
                return getattr(strings, method)(*values, **options)
        elif method in METHODS.split():
            return getattr(_column(_value(owner, scope)), method)(*values, **options)
    raise Refused(f"a filter cannot hold {ast.unparse(node)[:40]!r}")


def _check_pattern(pattern: object, options: Mapping[str, object]) -> None:
    """Groups and repeats are what lets a regular expression backtrack for hours."""
    if options.get("regex") is False:
        return
    unescaped = re.sub(r"\\.", "", pattern) if isinstance(pattern, str) else "("
    if re.search(r"(?s)[({]|[*+?].*[*+?]", unescaped):
        raise Refused("a pattern can have one repeat and no groups, unless regex=False")


def _column(value: object) -> pd.Series[Any]:
    if isinstance(value, pd.Series):
        return value
    raise Refused("only a column has methods")


def _compare(op: ast.cmpop, left: object, right: object) -> Any:
    membership = isinstance(op, (ast.In, ast.NotIn))
    if membership and not isinstance(left, pd.Series):
        raise Refused("`in` needs a column on its left")
    if not membership and (isinstance(left, list) or isinstance(right, list)):
        raise Refused("use `in` to compare with a list")
    result = _COMPARISONS[type(op)](left, right)
    if isinstance(op, ast.NotEq) and isinstance(result, pd.Series) and isinstance(right, str):
        return result.fillna(True)  # as in query, a missing text differs from any other
    return result


def _numeric(value: Any) -> Any:
    # Arithmetic on text could repeat or pad it to any size.
    if isinstance(value, (int, float)) or (
        isinstance(value, pd.Series) and pd.api.types.is_numeric_dtype(value)
    ):
        return value
    raise Refused("arithmetic needs numbers")


def _condition(value: object) -> pd.Series[Any]:
    """One side of `and` or `or`. In pandas 2, a text method gives None for a missing text."""
    if isinstance(value, pd.Series) and value.dtype == object:
        present = value.dropna()
        if present.empty or pd.api.types.infer_dtype(present) == "boolean":
            return value
    return _mask(value)


def _mask(value: object) -> pd.Series[bool]:
    if isinstance(value, pd.Series) and pd.api.types.is_bool_dtype(value):
        return value
    raise Refused("each condition must be true or false for each row")
