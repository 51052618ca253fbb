"""Which steps a search inside a package follows. It takes no guess, since nobody reviews those."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.checks.dependencies.budget import meter_of
from execlint.checks.dependencies.package_calls import is_modelled
from execlint.checks.dependencies.receivers import Receivers
from execlint.flow.calls import Result, has_call
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Method, Type
from execlint.flow.paths import INSTANCE, Field, Item, Path, Selector, Slot
from execlint.flow.questions import Flow
from execlint.flow.steps import LIMIT, NEEDS_CALLERS, UNSEEN, Mark, Step

_REWORKED = Mark.FRAGMENT | Mark.EDITED


class Pruning:
    def __init__(self, flow: Flow, questions: int) -> None:
        self.flow, self.receivers = flow, Receivers(flow)
        self.is_open = False
        """Whether a step was left out that could lead to text which is no constant."""
        self._meter = meter_of(flow)
        self._last_question = self._meter.spent + questions
        self._per_step = min(LIMITS.questions_per_step, questions // 2)
        self._firsts: dict[object, Step] = {}

    def __call__(self, step: Step, edges: Callable[[Step], Iterable[Step]]) -> list[Step]:
        """Return those of the steps before one that are worth following."""
        if self._meter.spent > self._last_question or len(self._firsts) > LIMITS.ranking_steps:
            self._meter.overruns += 1
        else:
            with self._meter.budget(self._per_step):
                if not is_modelled_parameter(self.flow, step):
                    kept = [before for before in edges(step) if self._keeps(step, before)]
                    return [self._first_like(before) for before in kept]
        self.is_open = True
        return []

    def _first_like(self, step: Step) -> Step:
        """How the text was edited makes no other entry point, so one such step is enough."""
        marks = step.marks | _REWORKED if step.marks & _REWORKED else step.marks
        return self._firsts.setdefault((step.value, step.path, step.frame, step.state, marks), step)

    def _keeps(self, step: Step, before: Step) -> bool:
        if before.marks & (Mark.DOUBT | Mark.INERT):
            return False
        is_kept = self._is_sure(step, before) and self.receivers.allows(step, before)
        self.is_open |= not is_kept
        return is_kept

    def _is_sure(self, step: Step, before: Step) -> bool:
        if before.state is LIMIT or before.marks & (Mark.GUESS | Mark.ESCAPED):
            return False
        if before.state is UNSEEN and isinstance(before.value, ir.Parameter | ir.Define):
            return False
        if _is_runaway(before.path) or self._is_dropped_folder(step, before):
            return False
        if not before.marks & Mark.OPAQUE:
            return True
        if not step.marks & Mark.OPAQUE and not _takes_text_out(step):
            return False
        is_part = bool(before.path) and not has_call(before.path[:3])
        return not is_part and not before.marks & Mark.LOCATOR

    def _is_dropped_folder(self, step: Step, before: Step) -> bool:
        """Return whether it is the `folder` of `basename(join(folder, name))`."""
        call = step.value
        if not isinstance(call, ir.Call) or before.value not in call.positional[:-1]:
            return False
        later = (other.value for other in step.trail() if other.path[:1] != (Item(0),))
        is_joined = self._calls(call, "joins-paths")
        return is_joined and any(self._calls(value, "takes-file-name") for value in later)

    def _calls(self, value: ir.Instruction, kind: str) -> bool:
        names = self.flow.names(value.callee) if isinstance(value, ir.Call) else []
        return any(map(spelling(kind).match, names))


def is_modelled_parameter(flow: Flow, step: Step) -> bool:
    """Return whether a step asks for the callers of a function that has a written model."""
    function = step.value.scope
    if step.state is not NEEDS_CALLERS or not isinstance(function, ir.Function):
        return False
    called: Type = function
    if function.owner:
        called = function.owner if function.name in ("__init__", "__new__") else Method(function)
    return is_modelled(flow, flow.typing.names_of(called))


def _takes_text_out(step: Step) -> bool:
    """Return whether an unread call gives back text, or what it parsed from some."""
    if not step.path or (len(step.path) == 1 and has_call(step.path)):
        return True
    sites = [selector.site for selector in step.path[:2] if isinstance(selector, Result)]
    calls = [step.value, *(site.call for site in sites)]
    return any(spelling("parser").match(ir.called_name(call)) for call in calls)


def _is_runaway(path: Path) -> bool:
    """Return whether a path is what a loop or a recursion makes by rebuilding a collection."""
    parts = [selector for selector in path if selector is not INSTANCE]
    if len(parts) > LIMITS.argument_depth or Field("*") in parts:
        return True
    if any(isinstance(part.key, int) and part.key > LIMITS.nesting for part in parts):
        return True
    return sum(map(_is_unnamed, parts)) > LIMITS.argument_depth // 2


def _is_unnamed(selector: Selector) -> bool:
    return isinstance(selector, Item | Slot) and not isinstance(selector.key, str)
