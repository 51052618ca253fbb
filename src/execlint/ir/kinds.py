"""The closed list of instructions, by which a type checker finds a `match` that forgets one."""

from __future__ import annotations

from typing import cast

from execlint.ir import instructions as kinds
from execlint.ir.bodies import Instruction
from execlint.ir.scopes import Define

Kind = (
    kinds.Constant
    | kinds.Parameter
    | kinds.Phi
    | kinds.Load
    | kinds.Store
    | kinds.GetAttribute
    | kinds.SetAttribute
    | kinds.GetItem
    | kinds.SetItem
    | kinds.Iterate
    | kinds.Build
    | kinds.Format
    | kinds.Operator
    | kinds.Call
    | Define
    | kinds.Import
    | kinds.Assume
    | kinds.Exit
    | kinds.Opaque
)


def kind_of(instruction: Instruction) -> Kind:
    """Return the same instruction, as one of the kinds that there are."""
    return cast(Kind, instruction)
