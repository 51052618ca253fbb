"""Evaluate a rule in Python's own syntax, such as `qty / 2 > 1 and name.lower() in allowed`.

The answer is Python's, or the rule is refused. A rule sees only plain data. Functions and methods
are called by their listed names and are never values, so no expression leads to another object.
"""

from __future__ import annotations

import ast
import contextlib
import datetime
import math
import operator
import re
import time
from collections import ChainMap, Counter, OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal
from typing import Any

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

MAX_LENGTH = 2_000
MAX_WORK = 2_000_000  # items and characters handled in all, which bounds memory
MAX_SECONDS = 2.0  # of processor time
MAX_SET = 10_000  # items made into a set in one step, which is quadratic if their hashes collide
# Add only functions that are quick for any data. The same holds for those in `names`.
FUNCTIONS: dict[str, Callable[..., object]] = {
    function.__name__: function
    for function in (
        abs, all, any, bool, dict, divmod, float, int, isinstance, len, list, max, min, pow, range,
        round, set, sorted, str, sum, tuple,
    )
}  # fmt: skip
# Add none that changes its object, or whose result can be huge. str.format reads attributes.
METHODS: dict[type, str] = {
    str: """capitalize casefold count endswith find index isalnum isalpha isascii isdecimal isdigit
        islower isnumeric isspace istitle isupper join lower lstrip partition removeprefix
        removesuffix replace rfind rpartition rsplit rstrip split splitlines startswith strip
        swapcase title upper""",
    list: "count index",
    tuple: "count index",
    dict: "get items keys values",
    set: "difference intersection isdisjoint issubset issuperset union",
    float: "is_integer",
    datetime.date: "date isoformat isoweekday time weekday",
    datetime.timedelta: "total_seconds",
}
FIELDS = "year month day hour minute second days seconds"  # of dates and times


_REMEDY = "rule"
_TIMES = (datetime.date, datetime.datetime, datetime.time, datetime.timedelta)
_SCALARS = {type(None), bool, int, float, str, bytes, Decimal, *_TIMES}
_DICTS = {dict, OrderedDict, defaultdict, Counter}
_VIEWS = {type(view) for d in ({0: 0}, OrderedDict()) for view in (d.keys(), d.values(), d.items())}
_PLAIN = {*_SCALARS, *_DICTS, *_VIEWS, list, tuple, set, frozenset, range}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    **OPERATORS, **_BITWISE, ast.Is: operator.is_, ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items, ast.NotIn: lambda item, items: item not in items,
}  # fmt: skip
_SYNTAX = (
    ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Call, ast.IfExp,
    ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.JoinedStr, ast.FormattedValue,
    ast.List, ast.Tuple, ast.Set, ast.Dict,
    ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp,
)  # fmt: skip
_CONSUMERS = (all, any, list, max, min, set, sorted, sum, tuple, math.fsum, math.prod)
_QUADRATIC = ("join", "replace", "strip", "lstrip", "rstrip", "rfind", "rpartition", "rsplit")
_CONVERSIONS: dict[int, Callable[[object], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_UNSET = object()
_Scope = ChainMap[str, Any]


def evaluate_rule(
    text: str | bytes,
    names: Mapping[str, Any] | None = None,
    *,
    only: str | None = None,
    functions: Collection[str] | None = None,
) -> Any:
    """Return what eval would, or raise what it would, or raise Refused.

    `names` holds plain data, dates, decimals and functions that the rule may call.
    `only="builtins"` withholds `math`, and `only="names"` the builtins too.
    `functions` lists the only keys of `names` that may be called, besides math's functions.
    """
    tree = _parse(text, MAX_LENGTH)
    given: Any = {} if names is None else names
    withheld = _Withheld(given, functions, FUNCTIONS.values())
    own = _on_offer({"math": math, **FUNCTIONS}, only)
    try:
        for node in ast.walk(tree):
            _check_syntax(node)
        return _Rule().operand(tree, ChainMap(withheld, given, own))
    except (RecursionError, MemoryError):
        raise Refused("the rule is nested too deeply") from None


def _check_syntax(node: ast.AST) -> None:
    if isinstance(node, (ast.Attribute, ast.Subscript)):
        is_allowed = not isinstance(node.ctx, ast.Store)
    elif isinstance(node, ast.keyword):
        is_allowed = node.arg not in (None, "__debug__")
    elif isinstance(node, ast.Name):
        is_allowed = node.id != "__debug__"
    elif isinstance(node, ast.comprehension):
        is_allowed = not node.is_async
    elif isinstance(node, ast.Dict):
        is_allowed = None not in node.keys
    else:
        is_allowed = isinstance(node, _SYNTAX) or not isinstance(node, (ast.expr, ast.MatMult))
    if not is_allowed:
        raise Refused(f"a rule cannot hold {ast.unparse(node)[:40] or type(node).__name__!r}")


class _Rule:
    def __init__(self) -> None:
        self.work, self.deadline = 0, time.thread_time() + MAX_SECONDS

    def value(self, node: ast.expr, scope: _Scope) -> Any:
        """The value of `node`. What it holds is not looked at until it becomes an operand."""
        self._spend(1)
        return _plain(self._step(node, scope))

    def operand(self, node: ast.expr, scope: _Scope) -> Any:
        return self._weighed(self.value(node, scope))

    def _step(self, node: ast.expr, scope: _Scope) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, (ast.Name, ast.Attribute)):
            return self._named(node, scope)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
            items = self.operand(node.value, scope)
            bounds = (node.slice.lower, node.slice.upper, node.slice.step)
            return items[slice(*(bound and self.value(bound, scope) for bound in bounds))]
        if isinstance(node, ast.Subscript):
            return self.value(node.value, scope)[self.operand(node.slice, scope)]
        if isinstance(node, ast.Call):
            return self._call(node, scope)
        if isinstance(node, ast.IfExp):
            return self.value(node.body if self.value(node.test, scope) else node.orelse, scope)
        if isinstance(node, ast.BoolOp):
            for part in node.values[:-1]:
                if bool(found := self.value(part, scope)) is isinstance(node.op, ast.Or):
                    return found
            return self.value(node.values[-1], scope)
        if isinstance(node, ast.UnaryOp):
            return _OPERATORS[type(node.op)](self.value(node.operand, scope))
        if isinstance(node, ast.BinOp):
            left, right = self.operand(node.left, scope), self.operand(node.right, scope)
            return self._operate(node.op, left, right)
        if isinstance(node, ast.Compare):
            return self._compare(node, scope)
        return self._build(node, scope)

    def _build(self, node: ast.expr, scope: _Scope) -> Any:
        """The value of a display, a comprehension or an f-string."""
        if isinstance(node, ast.List):
            return [self.value(part, scope) for part in node.elts]
        if isinstance(node, ast.Tuple):
            return tuple([self.value(part, scope) for part in node.elts])
        if isinstance(node, ast.Set):
            found = [self.operand(part, scope) for part in node.elts]
            return set(found)
        if isinstance(node, ast.Dict):
            pairs = zip(filter(None, node.keys), node.values)
            found = [(self.operand(key, scope), self.value(item, scope)) for key, item in pairs]
            return dict(found)
        if isinstance(node, ast.ListComp):
            return list(self._generate(node.elt, node.generators, scope))
        if isinstance(node, ast.SetComp):
            return set(self._generate(node.elt, node.generators, scope))
        if isinstance(node, ast.DictComp):
            return dict(self._generate(ast.Tuple([node.key, node.value]), node.generators, scope))
        if isinstance(node, ast.JoinedStr):
            return "".join([self.operand(part, scope) for part in node.values])
        if isinstance(node, ast.FormattedValue):
            shown = self.operand(node.value, scope)
            spec = self.value(node.format_spec, scope) if node.format_spec else ""
            if len(spec) > 40 or re.search(r"\d{4}", spec):
                raise Refused("the format is too wide")
            return format(_CONVERSIONS.get(node.conversion, _plain)(shown), spec)
        raise Refused(f"a rule cannot hold {ast.unparse(node)[:40]!r} here")

    def _named(self, node: ast.expr, scope: _Scope, *, called: bool = False) -> Any:
        """What a name or an attribute stands for, which need not be plain data."""
        if isinstance(node, ast.Name):
            return _look_up(node.id, scope)
        if not isinstance(node, ast.Attribute):
            raise Refused("a rule can call only listed functions and methods")
        if isinstance(node.value, ast.Name) and self._named(node.value, scope) is math:
            return _from_math(node.attr)
        owner = self.value(node.value, scope)
        if called:
            offered = " ".join(METHODS[kind] for kind in METHODS if isinstance(owner, kind))
            if not isinstance(owner, dict):  # a lookup costs the same in a dict of any size
                self._weighed(owner)
        else:
            offered = FIELDS if isinstance(owner, _TIMES) else ""
        for name in offered.split():
            if name == node.attr:
                return getattr(owner, name)
        if node.attr in dir(owner):
            raise Refused(f"a rule cannot use {type(owner).__name__}.{node.attr}")
        raise AttributeError(f"{type(owner).__name__!r} object has no attribute {node.attr!r}")

    def _call(self, node: ast.Call, scope: _Scope) -> Any:
        function = self._named(node.func, scope, called=True)
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        args: list[Any] = []
        for part in node.args:
            if isinstance(part, ast.GeneratorExp) and (function in _CONSUMERS or method == "join"):
                items = self._generate(part.elt, part.generators, scope)
                args.append(list(items) if method == "join" and len(node.args) == 1 else items)
            elif function is isinstance and args:
                kinds = part.elts if isinstance(part, ast.Tuple) else [part]
                args.append(tuple(self._named(kind, scope) for kind in kinds))
            else:
                args.append((self.value if function is len else self.operand)(part, scope))
        keywords = {str(k.arg): self._keyword(function, k, scope) for k in node.keywords}
        self._check_cost(function, method, [*args, *keywords.values()])
        return self._weighed(_bounded_call(function, *args, **keywords))

    def _keyword(self, function: object, keyword: ast.keyword, scope: _Scope) -> Any:
        if keyword.arg == "key" and function in (min, max, sorted):
            key = self._named(keyword.value, scope)
            return key if key in (abs, len, int, float, str) else _plain(key)
        return self.operand(keyword.value, scope)

    def _check_cost(self, function: Any, method: str, args: list[Any]) -> None:
        owner = getattr(function, "__self__", None)
        sizes = [operator.length_hint(argument) for argument in args]
        if isinstance(owner, str) and method in _QUADRATIC:
            self._spend(len(owner) * max(sizes, default=0))
        if (function in (set, dict) or isinstance(owner, set)) and sum(sizes) > MAX_SET:
            raise Refused(f"a set or dict cannot be made of more than {MAX_SET} items")
        if function is str and len(args) > 1:  # it would import the codec that the rule names
            raise Refused("str cannot decode")
        if function is sum and any(isinstance(start, (list, tuple)) for start in args[1:]):
            raise Refused("sum needs numbers")

    def _operate(self, op: ast.operator, left: Any, right: Any) -> Any:
        if isinstance(op, ast.Mod) and isinstance(left, (str, bytes)):
            raise Refused("a rule cannot format with %; use an f-string")
        if {type(left), type(right)} & _VIEWS:
            raise Refused("make the keys or items of a dict into a set first")
        for items, count in ((left, right), (right, left)):
            if isinstance(op, ast.Mult) and isinstance(count, int):
                self._spend(operator.length_hint(items) * max(count, 0))
        return _bounded_call(_OPERATORS[type(op)], left, right)

    def _compare(self, node: ast.Compare, scope: _Scope) -> Any:
        left = self.value(node.left, scope)
        for op, part in zip(node.ops, node.comparators):
            right = self.value(part, scope)
            if isinstance(op, (ast.Is, ast.IsNot)):
                if not any(side is None or isinstance(side, bool) for side in (left, right)):
                    raise Refused("`is` compares only with None, True and False")
            elif isinstance(op, (ast.In, ast.NotIn)) and isinstance(right, (dict, set, frozenset)):
                self._weighed(left)
            else:
                self._weighed([left, right])
            if not _OPERATORS[type(op)](left, right):
                return False
            left = right
        return True

    def _generate(self, item: ast.expr, loops: list[ast.comprehension], outer: _Scope) -> Any:
        targets = [node for loop in loops for node in ast.walk(loop.target)]
        scope = outer.new_child({t.id: _UNSET for t in targets if isinstance(t, ast.Name)})

        def run(depth: int, items: Iterator[object]) -> Iterator[object]:
            for each in items:
                self._assign(loops[depth].target, each, scope)
                if not all(self.value(test, scope) for test in loops[depth].ifs):
                    continue
                if depth + 1 == len(loops):
                    yield self.operand(item, scope)
                else:
                    yield from run(depth + 1, iter(self.value(loops[depth + 1].iter, scope)))

        return run(0, iter(self.value(loops[0].iter, outer)))

    def _assign(self, target: ast.expr, item: Any, scope: _Scope) -> None:
        self._spend(1)
        _plain(item)  # or a function inside the data would get a name, and could be called
        if isinstance(target, ast.Name):
            scope[target.id] = item
        elif isinstance(target, ast.Tuple) and operator.length_hint(item, -1) == len(target.elts):
            for part, inner in zip(target.elts, item):
                self._assign(part, inner, scope)
        else:
            raise Refused(f"cannot unpack a {type(item).__name__} into {ast.unparse(target):.40}")

    def _weighed(self, value: Any) -> Any:
        """Return `value`, after checking and paying for all that it holds."""
        pending = [value]
        while pending:
            item = _plain(pending.pop())
            if type(item) is range:
                bits = max(item.start.bit_length(), item.stop.bit_length())
                self._spend(len(item[: MAX_WORK + 1]) * (1 + bits // 8))
            elif type(item) is int:
                self.work += item.bit_length() // 8
            elif size := operator.length_hint(item):
                self._spend(size)
                if type(item) not in _SCALARS:
                    pending += [*item, *item.values()] if type(item) in _DICTS else item
        self._spend(1)
        return value

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK or time.thread_time() > self.deadline:
            raise Refused("the rule takes too much time or memory")


def _look_up(name: str, scope: _Scope) -> Any:
    with contextlib.suppress(KeyError):
        if scope[name] is _UNSET:
            raise Refused(f"{name} is used before its loop")
        if name != "__builtins__":
            return scope[name]
    raise _unknown_name(name)


def _plain(value: Any) -> Any:
    if type(value) not in _PLAIN:
        raise Refused(f"a rule cannot use an object of type {type(value).__name__}")
    if (type(value) is int and value.bit_length() > MAX_BITS) or (
        type(value) is Decimal and abs(value.adjusted()) > MAX_BITS
    ):
        raise Refused("a number is too large")
    return value
