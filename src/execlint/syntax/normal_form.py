"""The form of an expression that fingerprints are made of. Baselines store it: never change it."""

from __future__ import annotations

import libcst as cst

from execlint.syntax import nodes
from execlint.syntax.tree import walk


def normal_form(node: cst.CSTNode) -> str:
    """Return the code without its layout, quotes, parentheses and spelling of numbers."""
    words: list[str] = []
    text = ""
    for part in walk(node):
        if isinstance(part, cst.SimpleString | cst.FormattedStringText):
            is_plain = isinstance(part, cst.SimpleString)
            literal = nodes.string_value(part) if is_plain else part.value
            text += (literal or "").replace("\\", "").replace("'", '"')
        elif isinstance(part, cst.Name | cst.Integer | cst.Float):
            words += [text, _spelling(part)]
            text = ""
        elif isinstance(part, cst.Call | cst.Subscript | cst.Attribute | cst.BinaryOperation):
            words.append(type(getattr(part, "operator", part)).__name__)
    return " ".join(filter(None, [*words, text]))


def _spelling(leaf: cst.Name | cst.Integer | cst.Float) -> str:
    if isinstance(leaf, cst.Float):
        return repr(float(leaf.value))
    return leaf.value if isinstance(leaf, cst.Name) else leaf.value.lower().replace("_", "")
