"""Small questions about a single node."""

from __future__ import annotations

import warnings
from ast import literal_eval
from collections.abc import Iterator
from functools import lru_cache

import libcst as cst

Comprehension = cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp
Interpolated = cst.FormattedString | cst.TemplatedString
Field = cst.FormattedStringExpression | cst.TemplatedStringExpression
Part = str | cst.BaseExpression
"""A run of literal text, or an expression that is put between two runs."""

_JOINED = cst.ConcatenatedString | Interpolated | cst.BinaryOperation


def dotted(node: cst.CSTNode | None) -> str:
    """Return `a.b.c` as it is written, or "" if it is not a plain chain of names."""
    parts = []
    while isinstance(node, cst.Attribute):
        parts.append(node.attr.value)
        node = node.value
    return ".".join([node.value, *reversed(parts)]) if isinstance(node, cst.Name) else ""


def root_name(node: cst.CSTNode) -> cst.Name | None:
    """Return the `a` of `a.b.c`."""
    while isinstance(node, cst.Attribute):
        node = node.value
    return node if isinstance(node, cst.Name) else None


def parameters(function: cst.FunctionDef | cst.Lambda) -> list[cst.Param]:
    """Return a function's parameters, with `*args` and `**kwargs` last."""
    declared = function.params
    stars = (declared.star_arg, declared.star_kwarg)
    starred = [star for star in stars if isinstance(star, cst.Param)]
    return [*declared.posonly_params, *declared.params, *declared.kwonly_params, *starred]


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


def _string_parts(node: cst.BaseExpression) -> list[Part]:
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
    """Return the text of a literal, or of literals joined by `+`."""
    if isinstance(node, cst.SimpleString):
        return _literal(node.value)
    if not isinstance(node, _JOINED):
        return None
    parts = _string_parts(node)
    if not parts:
        return ""
    return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else None


def last_statement(block: cst.BaseSuite | None) -> cst.CSTNode | None:
    """Return the statement that a block ends with. Of `a; b`, that is `b`."""
    last = block.body[-1] if block and block.body else None
    return last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last
