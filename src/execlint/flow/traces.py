"""What the search from a sink found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from execlint import ir
from execlint.finding import Certainty, Origin
from execlint.flow.steps import Mark, Step, search
from execlint.flow.usage import Usage


class Leaf(NamedTuple):
    """Where a search ended."""

    origin: Origin
    step: Step
    label: str = ""
    is_fetched: bool = False
    """The source is a call that lies on the step's path, and not the step itself."""
    handed_at: ir.Instruction | None = None
    """Where a framework is given the function whose parameter it fills."""

    @property
    def is_likely(self) -> bool:
        return bool(self.step.marks & Mark.GUESS)

    @property
    def is_outside(self) -> bool:
        return self.origin not in (Origin.OWN, Origin.UNKNOWN)


@dataclass
class Trace:
    leaves: list[Leaf] = field(default_factory=list)
    """Worst first."""
    steps: list[Step] = field(default_factory=list)
    """From the sink outwards."""
    sandboxes: list[tuple[ir.Call, str]] = field(default_factory=list)
    """The calls by which the text enters an in-process sandbox, with its name."""
    edges: dict[Step | None, list[Step]] = field(default_factory=dict)
    """What each step is made from. `None` leads to the first steps."""
    usages: dict[ir.Function, Usage] = field(default_factory=dict)
    """Of each function whose callers were asked for the text."""
    loads_file: bool = False
    generates: bool = False
    """Some template on the way has a `def`, a `class`, a `lambda` or a line of imports."""

    @property
    def origin(self) -> Origin:
        return self.leaves[0].origin if self.leaves else Origin.UNKNOWN

    @property
    def outside(self) -> list[Leaf]:
        return [leaf for leaf in self.leaves if leaf.is_outside]

    @property
    def certainty(self) -> Certainty:
        """Of the worst origin: it is sure if any route of that severity is."""
        worst = [leaf for leaf in self.outside if leaf.origin.severity is self.origin.severity]
        return "likely" if worst and all(leaf.is_likely for leaf in worst) else "sure"

    def leaves_avoiding(self, cut: set[Step]) -> list[Leaf]:
        """Return those that have some path to the sink through none of these steps."""
        reached = search(
            self.edges.get(None, []),
            lambda step: [] if step in cut else self.edges.get(step),
            len(self.edges),
        )
        if reached.ends:
            return self.leaves  # The search was cut short on this side of them.
        values = {step.value for step in reached.steps if step not in cut}
        return [leaf for leaf in self.leaves if leaf.step.value in values]
