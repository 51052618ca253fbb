"""The edges into and out of displays and comprehensions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import libcst as cst

from execlint.flow.ref import Ref
from execlint.flow.selectors import EACH, Field, Item, Selector, Slot, picks, unplaced
from execlint.syntax import nodes

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

Literal = nodes.Display | cst.Dict | nodes.Comprehension
Part = tuple[cst.BaseExpression, Selector | None]
"""An expression in a display and where it is kept; nowhere for one that is unpacked into it."""


def parts(flow: Flow, node: cst.CSTNode) -> dict[cst.BaseExpression, Selector | None]:
    return flow.store.query(_parts, (flow.near, node), {})


def _parts(flow: Flow, node: cst.CSTNode) -> dict[cst.BaseExpression, Selector | None]:
    return dict(_each_part(flow, node))


def _each_part(flow: Flow, node: cst.CSTNode) -> Iterator[Part]:
    if isinstance(node, cst.DictComp):
        yield from ((node.key, EACH), (node.value, Item(None)))
    elif isinstance(node, cst.BaseSimpleComp):
        yield node.elt, Slot(None)
    elif isinstance(node, cst.Dict):
        for entry in node.elements:
            if isinstance(entry, cst.DictElement):
                yield from ((entry.key, EACH), (entry.value, Item(flow.key(entry.key))))
            else:
                yield entry.value, None
    elif isinstance(node, nodes.Display):
        is_placed = True
        for position, element in enumerate(node.elements):
            is_placed &= isinstance(element, cst.Element)
            slot = Slot(position if is_placed else None)
            yield element.value, slot if isinstance(element, cst.Element) else None


def sources(flow: Flow, ref: Ref) -> list[Ref]:
    """What a display holds at the start of a path."""
    first, rest, found = ref.path[0], ref.path[1:], []
    for part, place in parts(flow, ref.node).items():
        if place is None:
            is_mapping = isinstance(ref.node, cst.Dict)
            found.append(ref.to(part, ref.path if is_mapping else (EACH, *rest)))
        elif picks(first, place):
            found.append(ref.to(part, rest))
    return found


def kept_in(flow: Flow, ref: Ref, display: cst.CSTNode) -> list[Ref]:
    """The display that a value is written in, with the path to it."""
    place = parts(flow, display).get(ref.node)  # type: ignore[call-overload]
    if place is not None:
        return [ref.to(display, (place, *ref.path))]
    return [ref.to(display, unplaced(ref.path))] if ref.path else []


def operands(ref: Ref, node: cst.BinaryOperation) -> list[Ref] | None:
    """The containers that a sum, union or product has its items from."""
    if not ref.path or isinstance(ref.path[0], Field):
        return None
    if isinstance(node.operator, (cst.Subtract, cst.BitAnd)):
        return [ref.to(node.left)]
    if isinstance(node.operator, (cst.Add, cst.BitOr, cst.Multiply)):
        return [ref.to(one, unplaced(ref.path)) for one in (node.left, node.right)]
    return None
