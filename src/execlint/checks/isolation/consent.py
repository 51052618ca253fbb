"""Whether running on the host has to be asked for."""

from __future__ import annotations

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.flow.questions import Flow
from execlint.ir import Instruction

_CONSENT = Knowledge("isolation/sandboxes", "consent")


def is_opt_in(flow: Flow, passed: ir.Assume, is_near: bool) -> bool:
    """Return whether a test comes out this way only after somebody has switched something on.

    In the function that falls back, a flag whose default cannot be seen is taken to be off.
    """
    flag, other, is_on = ir.compared(passed.test, passed.outcome)
    is_word = other is not None
    if isinstance(other, ir.Constant) and not isinstance(other.value, str):
        is_word = not isinstance(other.value, bool)
        is_on = is_on == bool(other.value)
    ends = flow.far_ends(flag)
    if defaults := {_default(flow, end.value) for end in ends} - {None}:
        return is_on not in defaults
    parts = [part for end in ends for step in end.trail() for part in ir.parts_of(step.value)]
    if any(_CONSENT.lists("settings", flow.names(part)) for part in parts):
        return is_on and not _is_yes_by_default(parts)
    is_flag = all(end.path or isinstance(end.value, ir.Parameter | ir.Constant) for end in ends)
    return is_near and is_on and is_flag and not is_word and _is_only_tested(flag)


def _is_only_tested(flag: Instruction) -> bool:
    """Return False for data that is tested before it is used, as in `if folder: run(folder)`."""
    reads = (read for read in flag.body.named(flag.name) if type(read) is type(flag))
    users = (user for read in reads for user in read.users)
    return all(isinstance(user, ir.Assume | ir.Operator | ir.Phi) for user in users)


def _default(flow: Flow, value: Instruction) -> bool | None:
    """Return the truth of a `True` or `False`, unless it is one that a caller chooses."""
    if not isinstance(value, ir.Constant) or not isinstance(value.value, bool):
        return None
    call = ir.call_given(value)
    return None if call and flow.callees(call.callee) else value.value


def _is_yes_by_default(parts: list[Instruction]) -> bool:
    """Return whether a variable that is not set reads as a yes, as in `getenv("X", "1") == "1"`."""
    defaults = (part.argument(1, "default") for part in parts if isinstance(part, ir.Call))
    return any(_CONSENT.fits("yes", ir.text_of(default) or "") for default in defaults)
