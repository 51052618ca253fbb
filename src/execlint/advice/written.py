"""How a value is written: its source text, and the syntax round it that a rewrite has to fit."""

from __future__ import annotations

from typing import TypeVar

import libcst as cst

from execlint import ir
from execlint.ir import Instruction

N = TypeVar("N", bound=cst.CSTNode)


def spot_of(value: Instruction) -> ir.Spot:
    """Return the whole expression of a value. That of `x := y` is more than its target."""
    spot = ir.spot(value)
    if isinstance(value, ir.Store) and isinstance(spot.parent.node, cst.NamedExpr):
        return spot.parent
    return spot


def code_of(value: Instruction) -> str:
    """Return a value's source, with the brackets that it needs as an argument."""
    spot = spot_of(value)
    is_loose = isinstance(spot.node, cst.Tuple | cst.NamedExpr | cst.GeneratorExp | cst.Yield)
    return f"({spot.text})" if is_loose else spot.text


def operand_of(value: Instruction) -> str:
    """Return a value's source, with the brackets that it needs in front of a dot."""
    spot = spot_of(value)
    is_atom = isinstance(spot.node, cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.Dict)
    return spot.text if is_atom else f"({spot.text})"


def start_of(placed: ir.Placed) -> int:
    return ir.spot(placed).span[0]


def line_of(placed: ir.Placed) -> int:
    spot = ir.spot(placed)
    return spot.file.source.position(spot.span[0]).line


def contains(outer: ir.Placed, inner: ir.Placed) -> bool:
    return ir.spot(outer).contains(ir.spot(inner))


def enclosing(placed: ir.Placed, *kinds: type[N]) -> N | None:
    """Return the nearest node of one of these kinds round it."""
    file, parent = ir.spot(placed).parent
    return next((node for node in file.outwards_from(parent) if isinstance(node, kinds)), None)
