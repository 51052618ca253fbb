"""Fill a Jinja template that someone else wrote: variables, `if`, `for` and a few filters.

Needs: pip install jinja2

Jinja's sandbox limits neither time nor memory. So a template here sees only a copy of plain
data, calls nothing, and has none of the syntax with which a value can be grown step by step.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any

from jinja2 import StrictUndefined, TemplateError, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment

from shared.refused import Refused

MAX_LENGTH = 20_000
MAX_OUTPUT = 1_000_000
MAX_SECONDS = 1.0
# Add only those whose result cannot be much larger than their input: center and replace can.
FILTERS = "capitalize default e escape first items last length lower title trim upper"
TESTS = "defined undefined none"

_SYNTAX = (
    nodes.Output, nodes.TemplateData, nodes.Const, nodes.Name, nodes.Getattr, nodes.Getitem,
    nodes.If, nodes.CondExpr, nodes.For, nodes.Compare, nodes.Operand, nodes.And, nodes.Or,
    nodes.Not, nodes.Neg, nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod,
    nodes.Filter, nodes.Test, nodes.Keyword,
)  # fmt: skip
_LOOP_FIELDS = ("index", "index0", "first", "last", "length")


_REMEDY = "template"


def render(
    text: str,
    names: Mapping[str, object] | None = None,
    *,
    html: bool = False,
    like_jinja: bool = False,
) -> str:
    """Return the filled template, or raise ValueError. With `html`, values are escaped.

    With `like_jinja`, the text is that of `Template(text).render(names)`, which drops a last
    newline, and what Jinja would read as an attribute is refused.
    """
    if len(text) > MAX_LENGTH:
        raise Refused(f"the text is longer than {MAX_LENGTH} characters")
    environment = _Environment(html, like_jinja)
    try:
        data = _plain_copy(dict(names or {}))
        template = environment.from_string(_restricted(environment.parse(text)))
        return _join(template.generate(data))
    except (RecursionError, MemoryError):
        raise Refused("the template is nested too deeply") from None
    except (TemplateError, SyntaxError, TypeError, AttributeError, ArithmeticError) as error:
        raise Refused(f"cannot fill the template: {error}") from error


def _plain_copy(value: Any) -> Any:
    """Return an equal value of the same types, so that it is printed the same."""
    if type(value) in (type(None), bool, int, float, str):
        return value
    if type(value) in (list, tuple):
        return type(value)(map(_plain_copy, value))
    if type(value) is dict:
        return {_plain_copy(key): _plain_copy(item) for key, item in value.items()}
    raise TypeError(f"a {type(value).__name__} is not plain data")


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(["+", "-", "*", "/", "//", "%"])

    def __init__(self, html: bool, like_jinja: bool) -> None:
        super().__init__(
            autoescape=html, undefined=StrictUndefined, keep_trailing_newline=not like_jinja
        )
        self.like_jinja = like_jinja
        # Otherwise Jinja works out constant expressions as it compiles, before output is counted.
        self.optimized, self.finalize = False, pass_context(lambda context, value: value)
        self.deadline = time.monotonic() + MAX_SECONDS
        self.globals = {}
        self.tests = {name: self.tests[name] for name in TESTS.split()}
        filters = {name: self.filters[name] for name in FILTERS.split()}
        filters.update(join=_join, round=_round, _timed=self._timed)
        self.filters = {name: self._bounded(function) for name, function in filters.items()}

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, LoopContext) and argument in _LOOP_FIELDS:
            return getattr(obj, argument)
        try:
            return obj[argument]
        except (TypeError, LookupError):
            self._refuse_attribute(obj, argument)
            return self.undefined(obj=obj, name=argument)

    def getattr(self, obj: Any, attribute: str) -> Any:
        self._refuse_attribute(obj, attribute)
        return self.getitem(obj, attribute)  # `a.b` reads a key, never an attribute

    def _refuse_attribute(self, obj: object, name: object) -> None:
        is_offered = isinstance(obj, LoopContext) and name in _LOOP_FIELDS
        if self.like_jinja and name in dir(obj) and not is_offered:
            raise Refused(f"a template cannot read the attribute {name}")

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if not (isinstance(left, (int, float)) and isinstance(right, (int, float))):
            raise Refused(f"{operator} needs two numbers")
        return self._checked(super().call_binop(context, operator, left, right))

    def _timed(self, items: Iterable[object]) -> Iterator[object]:
        return map(self._checked, items)

    def _bounded(self, function: Callable[..., object]) -> Callable[..., object]:
        return wraps(function)(lambda *args, **kwargs: self._checked(function(*args, **kwargs)))

    def _checked(self, value: object) -> object:
        if time.monotonic() > self.deadline:
            raise Refused(f"the template ran for more than {MAX_SECONDS} seconds")
        if isinstance(value, str) and len(value) > MAX_OUTPUT:
            raise Refused(f"a value is longer than {MAX_OUTPUT} characters")
        return value


def _restricted(tree: nodes.Template) -> nodes.Template:
    for node in tree.find_all(nodes.Node):
        if not isinstance(node, _SYNTAX) and not _is_fixed_sequence(node):
            raise Refused(f"line {node.lineno}: a template cannot use {type(node).__name__}")
    for loop in list(tree.find_all(nodes.For)):
        loop.iter = nodes.Filter(loop.iter, "_timed", [], [], None, None, lineno=loop.lineno)
    return tree


def _is_fixed_sequence(node: nodes.Node) -> bool:
    """A list of constants, or the `key, value` of a loop."""
    return isinstance(node, (nodes.List, nodes.Tuple)) and all(
        isinstance(item, nodes.Const) or (isinstance(item, nodes.Name) and item.ctx == "store")
        for item in node.items
    )


def _join(items: Iterable[object], separator: str = "") -> str:
    if type(separator) is not str:  # one that is escaped already would be escaped again
        raise Refused("join needs plain text between the items")
    parts, size = [], -len(separator)
    for part in map(str, items):
        if (size := size + len(separator) + len(part)) > MAX_OUTPUT:
            raise Refused(f"the output is longer than {MAX_OUTPUT} characters")
        parts.append(part)
    return separator.join(parts)


def _round(number: float, precision: int = 0) -> float:
    return round(number, max(precision, -5_000))  # rounding an int computes 10 ** -precision
