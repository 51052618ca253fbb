"""Text built from literals and holes, however it is spelt: f-string, `+`, `%` or `format`."""

from __future__ import annotations

import re
from itertools import count
from string import Formatter

import libcst as cst

from execlint.flow.calls import Given, direct
from execlint.flow.questions import Flow
from execlint.flow.selectors import Item
from execlint.syntax import nodes

Template = list[str | Given]
HOLE = "\0"

_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?[-#0 +]*\d*(?:\.\d+)?([a-zA-Z%])")


def template(flow: Flow, node: cst.CSTNode) -> Template | None:
    """None if the expression builds no text, or from a pattern that is not one known literal."""
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Modulo):
        pattern = _only_string(flow, node.left)
        return None if pattern is None else _percent(pattern, node.right)
    if isinstance(node, cst.Call) and nodes.called_name(node) == "format":
        pattern = _only_string(flow, nodes.receiver(node))
        return None if pattern is None else _braces(pattern, node)
    is_sum = isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add)
    if not isinstance(node, cst.BaseExpression) or not (is_sum or isinstance(node, nodes.Text)):
        return None
    return [part if isinstance(part, str) else Given(part) for part in nodes.string_parts(node)]


def shape(parts: Template) -> str:
    """The text with `HOLE` for each hole."""
    return "".join(part.replace(HOLE, " ") if isinstance(part, str) else HOLE for part in parts)


def holes(parts: Template) -> list[Given]:
    return [part for part in parts if isinstance(part, Given)]


def _only_string(flow: Flow, node: cst.BaseExpression | None) -> str | None:
    ends = flow.ends(node, callers=False) if node else []
    return nodes.string_value(ends[0].node) if len(ends) == 1 and not ends[0].path else None


def _percent(pattern: str, values: cst.BaseExpression) -> Template:
    fields = [one for one in _PERCENT_FIELD.finditer(pattern) if one[2] != "%"]
    parts: Template = []
    done = 0
    for position, found in enumerate(fields):
        parts.append(pattern[done : found.start()].replace("%%", "%"))
        done = found.end()
        if found[2] in "difeEgGxXo":
            parts.append("0")
            continue
        is_item = found[1] or len(fields) > 1 or isinstance(values, cst.Tuple)
        hole = Given(values, (Item(found[1] or position),) if is_item else ())
        parts += _converted([hole], found[2])
    return [*parts, pattern[done:].replace("%%", "%")]


def _braces(pattern: str, call: cst.Call) -> Template | None:
    site, positions = direct(call), count()
    parts: Template = []
    try:
        fields = list(Formatter().parse(pattern))
    except ValueError:
        return None
    for literal, name, _, conversion in fields:
        parts.append(literal)
        if name is not None:
            key = re.split(r"[.\[]", name)[0] or str(next(positions))
            given = site.argument(int(key)) if key.isdecimal() else site.argument(None, key)
            parts += _converted(given, conversion)
    return parts


def _converted(given: list[Given], conversion: str | None) -> Template:
    return ["'", *given, "'"] if conversion == "r" else [*given]
