"""Build a SymPy expression from text such as `x^2 + sin(y) / 3`, without sympify and its eval.

Needs: pip install sympy

The text can only combine numbers, symbols and the listed functions. Huge powers and factorials are
refused, but SymPy can still take very long over a short formula: give its work a time limit.
"""

from __future__ import annotations

import ast
import builtins
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import sympy  # type: ignore[import-untyped]

from shared.parsing import _parse
from shared.refused import Refused

MAX_LENGTH = 1_000
MAX_BITS = 4_096  # of any number on the way
MAX_ORDER = 500  # of a factorial and the like, which SymPy works out at once
CONSTANTS = "pi E I oo zoo nan EulerGamma GoldenRatio"
# Add none that takes text or that can compute for long, as integrate and solve can.
FUNCTIONS = """Abs sign floor ceiling Max Min Mod re im arg conjugate sqrt cbrt root exp log ln
    sin cos tan cot sec csc sinc asin acos atan acot asec acsc atan2
    sinh cosh tanh coth sech csch asinh acosh atanh acoth
    factorial binomial gamma erf erfc Heaviside DiracDelta LambertW
    Rational Integer Eq Ne Lt Le Gt Ge And Or Not Piecewise Derivative Integral"""


_REMEDY = "symbolic"
_ALIASES = {"abs": "Abs", "max": "Max", "min": "Min", "pow": "Pow"}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: operator.pow,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.UAdd: operator.pos, ast.USub: operator.neg, ast.Invert: operator.invert,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_RELATIONS: dict[object, Any] = {operator.eq: sympy.Eq, operator.ne: sympy.Ne}
_GROWING = (sympy.factorial, sympy.binomial, sympy.gamma, sympy.Derivative)


class FormulaError(Refused, sympy.SympifyError):  # type: ignore[misc]
    """Caught by handlers written for sympify and by those written for parse_expr."""

    def __init__(self, text: object, cause: Exception) -> None:
        super().__init__(f"cannot read {text!r:.60} as a formula: {cause}")
        self.expr, self.base_exc = text, cause

    def __str__(self) -> str:
        return str(self.msg)


def parse_formula(
    text: object,
    names: Mapping[str, object] | None = None,
    *,
    evaluate: bool = True,
    convert_xor: bool = True,
) -> Any:
    """Return what sympify would, or raise FormulaError. An unknown name becomes a symbol.

    `names` holds symbols, numbers and functions that the text may call.
    With `convert_xor`, `^` is a power.
    """
    if isinstance(text, (list, tuple)):
        options = {"evaluate": evaluate, "convert_xor": convert_xor}
        return type(text)(parse_formula(item, names, **options) for item in text)
    if not isinstance(text, str):
        return _from_value(text)
    source = text.replace("\n", "").strip()
    source = source.replace("^", "**") if convert_xor else source
    try:
        return _Builder(source, names or {}, evaluate).build(_parse(source, MAX_LENGTH))
    except (SyntaxError, RecursionError) as error:
        raise FormulaError(text, error) from None


def _from_value(value: object) -> Any:
    if isinstance(value, (bool, sympy.Basic, sympy.MatrixBase)):
        return value
    if isinstance(value, (int, float)):
        return sympy.Integer(value) if isinstance(value, int) else sympy.Float(value)
    raise FormulaError(value, TypeError("it is neither text nor a number"))


class _Builder:
    def __init__(self, source: str, names: Mapping[str, Any], evaluate: bool) -> None:
        self.source, self.names, self.evaluate = source, names, evaluate

    def build(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return _from_value(node.value)
        if isinstance(node, ast.Constant) and isinstance(node.value, float):
            digits = ast.get_source_segment(self.source, node) or ""  # which set the precision
            if re.search(r"(?i)e[-+]?[\d_]{4}", digits):
                raise Refused("the exponent is too large")
            return sympy.Float(digits)
        if isinstance(node, ast.Name):
            if node.id in self.names and not isinstance(self.names[node.id], type):
                return _from_value(self.names[node.id])
            return _listed(node.id, CONSTANTS, sympy.Symbol)
        if isinstance(node, ast.Tuple):
            return tuple(map(self.build, node.elts))
        if isinstance(node, ast.List):
            return list(map(self.build, node.elts))
        if isinstance(node, ast.UnaryOp) and type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](self.build(node.operand))
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            sides = [self.build(node.left), self.build(node.right)]
            return self._apply(_OPERATORS[type(node.op)], sides)
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _OPERATORS:
            sides = [self.build(node.left), self.build(node.comparators[0])]
            return self._apply(_OPERATORS[type(node.ops[0])], sides)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords:
            name = node.func.id
            function = self.names.get(name) or _listed(
                _ALIASES.get(name, name), f"{FUNCTIONS} Pow", sympy.Function
            )
            return self._apply(function, list(map(self.build, node.args)))
        raise Refused(f"a formula cannot hold {ast.unparse(node)[:40]!r}")

    def _apply(self, function: Callable[..., Any], args: list[Any]) -> Any:
        if function in _OPERATORS.values() and any(isinstance(a, (list, tuple)) for a in args):
            raise Refused("a list is not a number")
        if function in (operator.pow, sympy.Pow, sympy.root) and len(args) > 1:
            exponent = 1 / args[1] if function is sympy.root else args[1]
            if _bits(args[0]) * _magnitude(exponent) > 4 * MAX_BITS:
                raise Refused("the power is too large")
        has_log = function is sympy.exp and _atoms(args, sympy.log)  # exp(n*log(2)) becomes 2**n
        if has_log and _magnitude(args) > MAX_BITS:
            raise Refused("the power is too large")
        if function in _GROWING and _magnitude(args) > MAX_ORDER:
            raise Refused(f"the argument of {function.__name__} is too large")
        with sympy.evaluate(self.evaluate):
            result = (function if self.evaluate else _RELATIONS.get(function, function))(*args)
        if not self.evaluate and isinstance(result, (sympy.Add, sympy.Mul)):
            kind = type(result)
            result = kind(*(t for a in result.args for t in kind.make_args(a)), evaluate=False)
        if _bits(result) > MAX_BITS or _magnitude(result) > 2**MAX_BITS:
            raise Refused("a number is too large")
        return result


def _listed(name: str, offered: str, make: Callable[[str], Any]) -> Any:
    if name in offered.split():
        return vars(sympy)[name]
    if name in sympy.__all__ or name in vars(builtins):  # sympify gives it another meaning
        raise Refused(f"{name} is not available; to use it as a symbol, put it in `names`")
    return make(name)


def _magnitude(value: Any) -> Any:
    """The size of the largest finite number anywhere in `value`."""
    return max(map(abs, _atoms(value, sympy.Rational, sympy.Float)), default=0)


def _bits(value: Any) -> int:
    """The length of the longest numerator or denominator anywhere in `value`."""
    fractions = _atoms(value, sympy.Rational)
    return max((max(abs(each.p), each.q).bit_length() for each in fractions), default=0)


def _atoms(value: Any, *kinds: type) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [atom for item in value for atom in _atoms(item, *kinds)]
    return list(value.atoms(*kinds)) if isinstance(value, sympy.Basic) else []
