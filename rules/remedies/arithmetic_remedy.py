"""A calculator: numbers, lists of numbers, operators, `math` and the functions that you list.

Needs: pip install simpleeval

simpleeval's defaults allow strings, attributes and powers that take hours. Here every value is a
number of bounded size, or a flat list of them, so the length of the text bounds time and memory.
"""

from __future__ import annotations

import ast
import math
from collections import ChainMap
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from simpleeval import InvalidExpression, SimpleEval  # type: ignore[import-untyped]

from shared.numbers import (
    _BITWISE,
    MAX_BITS,
    OPERATORS,
    _bounded_call,
    _from_math,
    _on_offer,
    _Withheld,
)
from shared.parsing import _parse
from shared.refused import Refused
from shared.unknown_name import _unknown_name

MAX_LENGTH = 1_000
CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
# Add only functions that are quick for any numbers. The same holds for those in `names`.
FUNCTIONS: dict[str, Callable[..., object]] = {
    "abs": abs, "min": min, "max": max, "int": int, "float": float, "round": round, "pow": pow,
    "sum": sum, "len": len, "divmod": divmod,
    "floor": math.floor, "ceil": math.ceil, "sqrt": math.sqrt, "exp": math.exp,
    "log": math.log, "log2": math.log2, "log10": math.log10,
    "sin": math.sin, "cos": math.cos, "tan": math.tan,
    "asin": math.asin, "acos": math.acos, "atan": math.atan,
}  # fmt: skip


_REMEDY = "arithmetic"


def calculate(
    text: str | bytes,
    names: Mapping[str, object] | None = None,
    *,
    like_eval: bool = False,
    only: str | None = None,
    functions: Collection[str] | None = None,
) -> Any:
    """Return the number that `text` comes to, or raise ValueError.

    `names` holds numbers, lists of numbers and functions that the text may call.
    With `like_eval`, errors are those that eval raises, such as ZeroDivisionError, the result
    may be a list, and bit operators work: `2 ^ 3` is 1.
    `only="builtins"` withholds `math` and its names, and `only="names"` the builtins too.
    `functions` lists the only keys of `names` that may be called, besides math's functions.
    """
    given = dict(names or {})
    withheld = _Withheld(given, functions, FUNCTIONS.values())
    own = _on_offer({"math": math, **FUNCTIONS, **CONSTANTS}, only)
    calculator = _Calculator(ChainMap(withheld, given, own), like_eval)
    if like_eval:
        return calculator.value_of(text)
    try:
        return _number(calculator.value_of(text.strip() if len(text) <= MAX_LENGTH else text))
    except (SyntaxError, ArithmeticError, TypeError, LookupError, NameError, AttributeError) as why:
        raise Refused(f"cannot calculate {text[:40]!r}: {why}") from why


class _Calculator:
    def __init__(self, names: Mapping[str, Any], like_eval: bool) -> None:
        self.names, self.like_eval = names, like_eval
        operators = {**OPERATORS, **(_BITWISE if like_eval else {})}
        self.engine = SimpleEval(
            {kind: partial(_operate, function) for kind, function in operators.items()},
            functions={},
            names={},
            allowed_attrs={},
        )
        kept = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp)
        steps: dict[type, Callable[[Any], object]]
        steps = {kind: self.engine.nodes[kind] for kind in (*kept, ast.Subscript)}
        steps[ast.Name] = steps[ast.Attribute] = self._named
        steps[ast.Call] = self._call
        steps[ast.List] = lambda node: [self._value(item) for item in node.elts]
        steps[ast.Tuple] = lambda node: tuple(self._value(item) for item in node.elts)
        self.engine.nodes = {kind: partial(_numeric, step) for kind, step in steps.items()}

    def value_of(self, text: str | bytes) -> Any:
        # Parsed here, because simpleeval would ignore an assignment or a second statement.
        tree = _parse(text, MAX_LENGTH)
        known = {*self.engine.nodes, *self.engine.operators}
        for node in ast.walk(tree):
            if isinstance(node, (ast.expr, ast.cmpop)) and type(node) not in known:
                raise Refused(f"{type(node).__name__} is not available in a calculation")
        try:
            return self._value(tree)
        except (RecursionError, MemoryError):
            raise Refused("the text is nested too deeply") from None
        except InvalidExpression as error:
            raise Refused(str(error)) from None

    def _value(self, node: ast.expr) -> Any:
        return self.engine.eval("", previously_parsed=node)

    def _named(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Name):
            if node.id not in self.names:
                raise _unknown_name(node.id)
            return self.names[node.id]
        if isinstance(node, ast.Attribute) and self._named(node.value) is math:
            return _from_math(node.attr)
        raise Refused(f"{type(node).__name__} is not available here: {ast.unparse(node):.40}")

    def _call(self, node: ast.Call) -> Any:
        function = self._named(node.func)
        if isinstance(node.func, ast.Name) and not callable(function) and not self.like_eval:
            function = FUNCTIONS.get(node.func.id, function)  # a number may be called `max` too
        if not all(keyword.arg for keyword in node.keywords):
            raise Refused("** is not available in a call")
        args = [self._value(argument) for argument in node.args]
        keywords = {str(keyword.arg): self._value(keyword.value) for keyword in node.keywords}
        return _bounded_call(function, *args, **keywords)


def _operate(function: Callable[..., object], *operands: object) -> object:
    return _bounded_call(function, *map(_number, operands))


def _numeric(step: Callable[[Any], object], node: ast.AST) -> object:
    value = step(node)
    for item in value if isinstance(value, (list, tuple)) else [value]:
        _number(item, node)
    return value


def _number(value: object, node: ast.AST | None = None) -> float:
    if isinstance(value, int) and value.bit_length() <= MAX_BITS:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    shown = ast.unparse(node) if node else f"a {type(value).__name__}"
    raise Refused(f"{shown:.40} is not a real number of ordinary size")
