"""A check that is trusted to make running text safe."""

from __future__ import annotations

from dataclasses import dataclass, field

import libcst as cst


@dataclass(frozen=True)
class Guard:
    code: str
    node: cst.CSTNode
    """Where it is reported."""
    message: str
    open_routes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The route families that it does not block, each with a few of the names concerned."""
    is_closed: bool = False
    """It provably admits no name, attribute, call or subscript."""
    label: str = "checked here"
    call: cst.CSTNode | None = None
    """Where it is applied to the text, if that is elsewhere."""
