"""Python's operators and `math`, less the calls that take hours."""

from __future__ import annotations

import ast
import builtins
import math
import operator
from collections.abc import Callable, Collection
from typing import Any

from shared.refused import Refused

MAX_BITS = 4_096  # of any integer on the way: about 1,200 digits


OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: pow,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.UAdd: operator.pos, ast.USub: operator.neg, ast.Not: operator.not_,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_BITWISE: dict[type[ast.AST], Callable[..., Any]] = {
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.Invert: operator.invert, ast.LShift: operator.lshift, ast.RShift: operator.rshift,
}  # fmt: skip
_MATH = """acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e
    erf erfc exp exp2 expm1 fabs factorial floor fmod frexp fsum gamma gcd hypot inf isclose
    isfinite isinf isnan isqrt lcm ldexp lgamma log log10 log1p log2 modf nan perm pi pow prod
    radians remainder sin sinh sqrt tan tanh tau trunc"""


def _from_math(name: str) -> Any:
    if name in _MATH.split() and hasattr(math, name):
        return vars(math)[name]
    if hasattr(math, name):
        raise Refused(f"math.{name} is not available")
    raise AttributeError(f"module 'math' has no attribute {name!r}")


def _on_offer(table: dict[str, Any], only: str | None) -> dict[str, Any]:
    """Return the part of a table of this module's own names that `only` leaves."""
    if only not in (None, "builtins", "names"):
        raise TypeError(f"`only` must be 'builtins', 'names' or None, not {only!r}")
    if only == "names":
        return {}
    return {name: value for name, value in table.items() if not only or name in vars(builtins)}


class _Withheld(dict):  # type: ignore[type-arg]
    """The callables among `names` that `listed` leaves out. To read one is refused."""

    def __init__(self, names: Any, listed: Collection[str] | None, own: Collection[object]) -> None:
        for name, value in names.items() if listed is not None else ():
            is_harmless = getattr(value, "__self__", None) is math or any(value is f for f in own)
            if callable(value) and not is_harmless and name not in (listed or ()):
                self[name] = value

    def __getitem__(self, name: str) -> Any:
        if name in self:
            raise Refused(f"{name} is not among the `functions` that may be called")
        raise KeyError(name)


def _bounded_call(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Call `function`, unless it is one whose cost these arguments would blow up."""
    whole = [number for number in (*args, *keywords.values()) if isinstance(number, int)]
    if getattr(function, "__self__", None) is math:
        _from_math(function.__name__)
    if function is pow and len(whole) > 1:
        bits = min(max(whole[1], 0), 2**64) * math.log2(abs(whole[0]) or 1)
        if keywords or (whole[2].bit_length() * 8 if whole[2:] else bits) > MAX_BITS:
            raise Refused("the power is too large")
    elif function is round:
        digits = keywords.get("ndigits", args[1] if args[1:] else 0)
        if isinstance(digits, int) and abs(digits) > MAX_BITS:  # round() computes 10 ** digits
            raise Refused("too many digits to round to")
    elif function is operator.lshift and len(whole) == 2 and whole[1] > MAX_BITS:
        raise Refused("the shift is too large")
    elif function in (math.factorial, math.comb, math.perm) and max(whole, default=0) > MAX_BITS:
        raise Refused(f"the argument of {function.__name__} is too large")
    elif function is math.prod and args:
        args = (list(args[0]), *args[1:])
        factors = [*args[0], *keywords.values()]
        if not all(isinstance(factor, (int, float)) for factor in factors):
            raise Refused("prod needs numbers")
        if sum(n.bit_length() for n in factors if isinstance(n, int)) > 16 * MAX_BITS:
            raise Refused("the product is too large")
    return function(*args, **keywords)
