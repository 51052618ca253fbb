"""What the search from a sink found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import libcst as cst

from execlint.finding import Certainty, Origin
from execlint.flow.callers import Usage
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import search


class Leaf(NamedTuple):
    """Where a search ended."""

    origin: Origin
    step: Ref
    label: str = ""
    is_fetched: bool = False
    """The source is a call that lies on the step's path, and not the step itself."""

    @property
    def is_likely(self) -> bool:
        return Mode.GUESS in self.step.mode


@dataclass
class Trace:
    leaves: list[Leaf] = field(default_factory=list)
    """Worst first."""
    steps: list[Ref] = field(default_factory=list)
    """From the sink outwards."""
    sandboxes: list[tuple[cst.Call, str]] = field(default_factory=list)
    """The calls by which the text enters an in-process sandbox, with its name."""
    edges: dict[Ref | None, list[Ref]] = field(default_factory=dict)
    """What each step is made from. `None` leads to the first steps."""
    usages: dict[cst.CSTNode, Usage] = field(default_factory=dict)
    """Of each function whose callers were asked for the text."""
    loads_file: bool = False
    generates: bool = False

    @property
    def origin(self) -> Origin:
        return self.leaves[0].origin if self.leaves else Origin.UNKNOWN

    def leaves_avoiding(self, cut: set[Ref]) -> list[Leaf]:
        """Those that have some path to the sink through none of these steps."""
        onwards = search(
            self.edges.get(None, []),
            lambda one: [] if one in cut else self.edges.get(one),
            len(self.edges),
        )
        if onwards.ends:
            return self.leaves  # The search was cut short on this side of them.
        reached = {one.node for one in onwards.steps if one not in cut}
        return [one for one in self.leaves if one.step.node in reached]

    @property
    def certainty(self) -> Certainty:
        """Of the worst origin: it is sure if any route of that severity is."""
        worst = [one for one in self.outside if one.origin.severity is self.origin.severity]
        return "likely" if worst and all(one.is_likely for one in worst) else "sure"

    @property
    def outside(self) -> list[Leaf]:
        return [one for one in self.leaves if one.origin not in (Origin.OWN, Origin.UNKNOWN)]
