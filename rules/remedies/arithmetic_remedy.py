"""A calculator: numbers, operators, comparisons and the functions listed here.

Needs: pip install simpleeval

simpleeval's defaults allow strings, attributes and powers that take hours. Here every value is a
number of bounded size, so the length of the text bounds both time and memory.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping

from simpleeval import InvalidExpression, SimpleEval  # type: ignore[import-untyped]

MAX_LENGTH = 1_000
MAX_BITS = 4_096  # of any integer on the way: about 1,200 digits


def _power(base: float, exponent: float) -> object:
    if abs(base) > 1 and exponent * math.log2(abs(base)) > MAX_BITS:
        raise ValueError("the power is too large")
    return base**exponent


def _round(number: float, digits: int | None = None) -> float:
    if abs(digits or 0) > MAX_BITS:  # round() computes 10 ** digits
        raise ValueError("too many digits to round to")
    return round(number, digits)


CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
# Add only functions that are quick for any numbers: math.factorial is not.
FUNCTIONS: dict[str, Callable[..., object]] = {
    "abs": abs, "min": min, "max": max, "int": int, "float": float, "round": _round, "pow": _power,
    "floor": math.floor, "ceil": math.ceil, "sqrt": math.sqrt, "exp": math.exp,
    "log": math.log, "log2": math.log2, "log10": math.log10,
    "sin": math.sin, "cos": math.cos, "tan": math.tan,
    "asin": math.asin, "acos": math.acos, "atan": math.atan,
}  # fmt: skip
OPERATORS: dict[type[ast.AST], Callable[..., object]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: _power,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.UAdd: operator.pos, ast.USub: operator.neg, ast.Not: operator.not_,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_SYNTAX = (
    ast.Constant, ast.Name, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call,
)  # fmt: skip


def calculate(text: str, names: Mapping[str, float] | None = None) -> float:
    """Return the value of `text`, which may use `names`, or raise ValueError."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text is longer than {MAX_LENGTH} characters")
    calculator = SimpleEval(OPERATORS, FUNCTIONS, {**CONSTANTS, **(names or {})}, allowed_attrs={})
    calculator.nodes = {kind: _numeric(calculator.nodes[kind]) for kind in _SYNTAX}
    try:
        # Parsed here, because simpleeval would ignore an assignment or a second statement.
        tree = ast.parse(text.strip(), mode="eval")
        result: float = calculator.eval(text, previously_parsed=tree.body)
    except (RecursionError, MemoryError):
        raise ValueError("the text is nested too deeply") from None
    except (InvalidExpression, SyntaxError, ArithmeticError, TypeError, KeyError) as error:
        raise ValueError(f"cannot calculate {text[:40]!r}: {error}") from error
    return result


def _numeric(step: Callable[[ast.AST], object]) -> Callable[[ast.AST], float]:
    def checked(node: ast.AST) -> float:
        value = step(node)
        if isinstance(value, int) and value.bit_length() <= MAX_BITS:
            return value
        if isinstance(value, float) and math.isfinite(value):
            return value
        raise ValueError(f"{ast.unparse(node):.40} is not a real number of ordinary size")

    return checked
