"""Small questions about a single node."""

from __future__ import annotations

import warnings
from ast import literal_eval
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter

import libcst as cst

from execlint.syntax.lazy import first_lines, last_lines, lines_with
from execlint.syntax.tree import Function, returns

Display = cst.List | cst.Tuple | cst.Set
Comprehension = cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp
Interpolated = cst.FormattedString | cst.TemplatedString
Text = cst.SimpleString | cst.ConcatenatedString | Interpolated
Field = cst.FormattedStringExpression | cst.TemplatedStringExpression
Part = str | cst.BaseExpression
"""A run of literal text, or an expression that is put between two runs."""

_JOINED = cst.ConcatenatedString | Interpolated | cst.BinaryOperation
_EXITS = {"exit", "_exit", "abort", "quit"}
_EXITERS = {"", "sys", "os", "builtins", "flask", "bottle", "quart", "parser", "ctx", "context"}
"""Any other `exit` is a method that may well return."""


def last_name(node: cst.CSTNode | None) -> str:
    """`c` for `c` and for `a.b.c`."""
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else ""


def dotted(node: cst.CSTNode | None) -> str:
    """`a.b.c` as it is written, or nothing if it is not a plain chain of names."""
    parts = []
    while isinstance(node, cst.Attribute):
        parts.append(node.attr.value)
        node = node.value
    return ".".join([node.value, *reversed(parts)]) if isinstance(node, cst.Name) else ""


def root_name(node: cst.CSTNode) -> cst.Name | None:
    """The `a` of `a.b["c"]`, where each key is a literal."""
    while isinstance(node, (cst.Attribute, cst.Subscript)):
        if isinstance(node, cst.Subscript) and key_value(index(node)) is None:
            return None
        node = node.value
    return node if isinstance(node, cst.Name) else None


def called_name(node: cst.CSTNode | None) -> str:
    return last_name(node.func) if isinstance(node, cst.Call) else ""


def receiver(call: cst.Call) -> cst.BaseExpression | None:
    return call.func.value if isinstance(call.func, cst.Attribute) else None


def keyword(call: cst.Call, *names: str) -> cst.BaseExpression | None:
    return next((arg.value for arg in call.args if last_name(arg.keyword) in names), None)


def positional(call: cst.Call) -> list[cst.BaseExpression]:
    return [arg.value for arg in call.args if not arg.keyword and arg.star != "**"]


def argument(call: cst.Call, position: int, *names: str) -> cst.BaseExpression | None:
    given = positional(call)
    return given[position] if 0 <= position < len(given) else keyword(call, *names)


def index(node: cst.Subscript) -> cst.BaseExpression | None:
    """The `i` of `x[i]`; nothing for a slice."""
    first = node.slice[0].slice
    return first.value if isinstance(first, cst.Index) and len(node.slice) == 1 else None


def parameters(function: Function) -> list[cst.Param]:
    declared = function.params
    starred = [
        one for one in (declared.star_arg, declared.star_kwarg) if isinstance(one, cst.Param)
    ]
    return [*declared.posonly_params, *declared.params, *declared.kwonly_params, *starred]


def decorator_names(definition: cst.CSTNode) -> list[str]:
    if not isinstance(definition, (cst.FunctionDef, cst.ClassDef)):
        return []
    return [last_name(one.decorator) or called_name(one.decorator) for one in definition.decorators]


def is_constant(node: cst.CSTNode | None, *words: str) -> bool:
    """Whether it is one of `words`, by default `None`, `True` or `False`."""
    return isinstance(node, cst.Name) and node.value in (words or ("None", "True", "False"))


def _unescape(prefix: str, quote: str, body: str) -> str:
    if "\\" not in body or "r" in prefix:
        return body
    with warnings.catch_warnings(action="ignore"):
        try:
            return str(literal_eval(f"{quote}{body} {quote}"))[:-1]
        except (SyntaxError, ValueError):
            return body


@lru_cache(maxsize=4096)
def _literal(written: str) -> str:
    node = cst.SimpleString(written)
    return _unescape(node.prefix, node.quote, node.raw_value)


def string_parts(node: cst.BaseExpression) -> list[Part]:
    """Flatten literals, f-strings and `+` into runs of text and the expressions between them."""
    parts: list[Part] = []
    work: list[Part] = [node]
    while work:
        part = work.pop()
        if isinstance(part, cst.SimpleString):
            work.append(_literal(part.value))
        elif isinstance(part, cst.ConcatenatedString) or (
            isinstance(part, cst.BinaryOperation) and isinstance(part.operator, cst.Add)
        ):
            work += (part.right, part.left)
        elif isinstance(part, Interpolated):
            for inner in reversed(part.parts):
                if isinstance(inner, (cst.FormattedStringText, cst.TemplatedStringText)):
                    body = inner.value.replace("{{", "{").replace("}}", "}")
                    work.append(_unescape(part.prefix, part.quote, body))
                else:
                    work.append(inner.expression)  # type: ignore[attr-defined]
        elif isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    return parts


def text_and_fields(node: cst.BaseString) -> Iterator[str | Field]:
    """Yield the runs of text in adjacent strings and f-strings, and the fields between them."""
    work: list[cst.BaseString] = [node]
    while work:
        string = work.pop()
        if isinstance(string, cst.ConcatenatedString):
            work += (string.right, string.left)
        elif isinstance(string, cst.SimpleString):
            yield _literal(string.value)
        elif isinstance(string, Interpolated):
            for part in string.parts:
                if isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
                    body = part.value.replace("{{", "{").replace("}}", "}")
                    yield _unescape(string.prefix, string.quote, body)
                elif isinstance(part, Field):
                    yield part


def number_value(node: cst.Integer | cst.Float | cst.Imaginary) -> int | float | complex:
    """Return a number's value. One with more digits than Python will convert is infinite."""
    if isinstance(node, cst.Imaginary):
        return complex(node.value)
    if isinstance(node, cst.Float):
        return float(node.value)
    try:
        return int(node.value, 0)
    except ValueError:
        return float("inf")


def bound_names(target: cst.BaseExpression) -> list[str]:
    """Return the variables that an assignment to a target binds."""
    if isinstance(target, cst.Tuple | cst.List):
        return [name for element in target.elements for name in bound_names(element.value)]
    return [target.value] if isinstance(target, cst.Name) else []


def string_value(node: cst.CSTNode | None) -> str | None:
    """The text of a literal, or of literals joined by `+`."""
    if isinstance(node, cst.SimpleString):
        return _literal(node.value)
    if not isinstance(node, _JOINED):
        return None
    parts = string_parts(node)
    if not parts:
        return ""
    return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else None


def key_value(node: cst.CSTNode | None) -> str | int | None:
    """A literal that can pick an item."""
    return node.evaluated_value if isinstance(node, cst.Integer) else string_value(node)


def statements(
    block: cst.CSTNode | None,
    lines: Callable[[cst.BaseSuite], Sequence[cst.CSTNode]] = attrgetter("body"),
) -> list[cst.CSTNode]:
    """The statements of a suite or an `else`, with lines unpacked. An `elif` is one `if`."""
    if isinstance(block, (cst.Else, cst.Finally)):
        block = block.body
    if not isinstance(block, cst.BaseSuite):
        return [block] if block else []
    found: list[cst.CSTNode] = []
    for line in lines(block):
        found += line.body if isinstance(line, cst.SimpleStatementLine) else [line]
    return found


def lines_without_definitions(block: cst.BaseSuite) -> Sequence[cst.CSTNode]:
    return lines_with(block, lambda code: not code.lstrip().startswith(("def ", "async ", "@")))


def first_statement(block: cst.CSTNode | None) -> cst.CSTNode | None:
    return next(iter(statements(block, first_lines)), None)


def last_statement(block: cst.CSTNode | None) -> cst.CSTNode | None:
    return next(reversed(statements(block, last_lines)), None)


def aborts(statement: cst.CSTNode | None) -> bool:
    """Whether it raises or ends the process."""
    if isinstance(statement, cst.Expr):
        call = statement.value
        is_exit = isinstance(call, cst.Call) and called_name(call) in _EXITS
        return is_exit and last_name(receiver(cst.ensure_type(call, cst.Call))) in _EXITERS
    return isinstance(statement, cst.Raise)


def leaves(block: cst.CSTNode | None) -> bool:
    """Whether control never reaches the end of a block."""
    last = last_statement(block)
    if isinstance(last, cst.If):
        return leaves(last.body) and leaves(last.orelse)
    return aborts(last) or isinstance(last, (cst.Return, cst.Continue, cst.Break))


def may_swallow(statement: cst.With) -> bool:
    """Whether control can go on after it when its block raises. A file never hides an error."""
    return any(called_name(one.item) != "open" for one in statement.items)


def truth(node: cst.CSTNode | None) -> bool | None:
    """What a test makes of a literal."""
    if isinstance(node, cst.Integer):
        return bool(node.evaluated_value)
    if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
        inner = truth(node.expression)
        return None if inner is None else not inner
    return is_constant(node, "True") if is_constant(node) else None


def is_property(function: cst.CSTNode) -> bool:
    return any(name.endswith("property") for name in decorator_names(function))


def alternatives(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """The operands that an expression can evaluate to unchanged."""
    if isinstance(node, cst.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, cst.BooleanOperation):
        return [node.right] if isinstance(node.operator, cst.And) else [node.left, node.right]
    if isinstance(node, cst.Await):
        return [node.expression]
    return [node.value] if isinstance(node, cst.NamedExpr) else []


def targets(parent: cst.CSTNode, value: cst.CSTNode) -> list[cst.BaseExpression]:
    """What a value is bound to, whole, by the node that holds it."""
    if isinstance(parent, cst.Assign) and parent.value is value:
        return [one.target for one in parent.targets]
    if isinstance(parent, (cst.AnnAssign, cst.NamedExpr)) and parent.value is value:
        return [parent.target]
    if isinstance(parent, cst.Param) and parent.default is value:
        return [parent.name]
    return [parent.asname.name] if isinstance(parent, cst.WithItem) and parent.asname else []


def first_target(statement: cst.CSTNode) -> cst.BaseExpression | None:
    """Of a plain assignment."""
    return statement.targets[0].target if isinstance(statement, cst.Assign) else None


def results(function: Function) -> list[cst.BaseExpression]:
    """What a function returns."""
    if isinstance(function, cst.Lambda):
        return [function.body]
    return [one.value for one in returns(function) if one.value]


def items(display: Display | cst.Dict, key: str | int | None) -> list[cst.BaseExpression]:
    """The items written in a display that `key` can pick; with no key, all of them."""
    if isinstance(display, cst.Dict):
        entries = [one for one in display.elements if isinstance(one, cst.DictElement)]
        return [one.value for one in entries if key is None or key_value(one.key) in (key, None)]
    plain = [one.value for one in display.elements if isinstance(one, cst.Element)]
    return (
        plain[key : key + 1]
        if isinstance(key, int) and len(plain) == len(display.elements)
        else plain
    )
