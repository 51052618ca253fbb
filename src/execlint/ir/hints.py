"""Type annotations as plain data. They are promises, which nothing enforces."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from execlint.syntax import nodes

_LONGEST_QUOTED = 200


class Hint(NamedTuple):
    """`Optional[list[a.B]]` is `Hint("Optional", (Hint("list", (Hint("a.B"),)),))`."""

    name: str
    """Dotted, as it is written. `A | B` is a `Union`; what is no type has no name."""
    arguments: tuple[Hint, ...] = ()

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]

    def mentions(self, last_name: str) -> bool:
        """Return whether it, or a type in it, has this name."""
        return self.last_name == last_name or any(one.mentions(last_name) for one in self.arguments)


def hint_of(node: cst.BaseExpression) -> Hint:
    """Return what an annotation says, also if it stands in quotes."""
    if isinstance(node, cst.BinaryOperation):
        return Hint("Union", (hint_of(node.left), hint_of(node.right)))
    if isinstance(node, cst.Subscript):
        name = nodes.dotted(node.value)
        indexes = [element.slice for element in node.slice if isinstance(element.slice, cst.Index)]
        if name.endswith("Literal"):
            return Hint(name)
        if name.endswith("Annotated"):
            indexes = indexes[:1]
        return Hint(name, tuple(hint_of(index.value) for index in indexes))
    if isinstance(node, cst.Ellipsis):
        return Hint("...")
    quoted = nodes.string_value(node)
    return Hint(nodes.dotted(node)) if quoted is None else _unquoted(quoted.strip())


def _unquoted(text: str) -> Hint:
    if all(word.isidentifier() for word in text.split(".")):
        return Hint(text)
    if len(text) > _LONGEST_QUOTED:
        return Hint("")
    try:
        return hint_of(cst.parse_expression(text))
    except Exception:
        # Any string may stand in an annotation, and libcst has several errors for the others.
        return Hint("")
