"""A sink that is kept as a value, where other code can call it with any text."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.models import SinkModel
from execlint.flow.calls import Site
from execlint.flow.questions import Flow
from execlint.flow.steps import Step, search
from execlint.flow.usage import Usage
from execlint.ir import Instruction

_WRAPPERS = ("partial", "staticmethod", "setattr")
"""Where these lead to a call that is seen, that call is the sink."""
_ONLY_LOOK = ("type", "id", "repr", "print")


def keeper_of(usage: Usage, site: Site) -> Instruction | None:
    """Return where the sink is put in a table, or handed to a function, on its way to a call."""
    arrival = usage.routes.get(site.call)
    route = reversed([*arrival.trail()][1:]) if arrival else ()
    for value in (step.value for step in route if not step.path):
        for user in value.users:
            if isinstance(user, ir.Call) and user.callee is not value:
                return None if user.called_name in _WRAPPERS else value
            is_entry = (
                isinstance(user, ir.Build) and user.kind == "dict" and not user.is_comprehension
            )
            is_returned = isinstance(user, ir.Exit) and user.kind == "return" and user.scope.name
            if is_entry or is_returned or isinstance(user, ir.SetItem):
                return value
            if site.doubt and isinstance(user, ir.Store | ir.SetAttribute):
                return value
    return None


def resting_places(flow: Flow, value: Instruction) -> Iterator[Instruction]:
    """Yield where a value ends up in its own module, through plain copies."""

    def copies(step: Step) -> list[Step] | None:
        is_variable = isinstance(step.value, ir.Store | ir.Phi)
        is_stored = any(
            isinstance(user, ir.Store | ir.Phi | ir.SetAttribute) for user in step.value.users
        )
        following = flow.successors(step) if is_variable or is_stored else []
        kinds = ir.Load | ir.Store | ir.Phi | ir.GetAttribute
        same = (
            one
            for one in following
            if one.is_whole and not one.marks and isinstance(one.value, kinds)
        )
        return [one for one in same if one.value.path == value.path] or None

    for end in search([Step(value)], copies).ends:
        # A variable that is never read is reported by the value that it is given.
        place = next(
            (step.value for step in end.trail() if not isinstance(step.value, ir.Store)), None
        )
        yield place or end.value


def is_kept(flow: Flow, value: Instruction, model: SinkModel) -> bool:
    """Return whether something else may call it, as a denylist or a test of identity does not."""
    return any(_keeps(flow, user, value, model) for user in value.users)


def _keeps(flow: Flow, user: Instruction, value: Instruction, model: SinkModel) -> bool:
    if isinstance(user, ir.Call) and flow.builtin_name(user.callee) == "setattr":
        is_put_back = ir.text_of(user.argument(1)) == value.name
        return model.is_builtin and user.argument(2) is value and not is_put_back
    if isinstance(user, ir.Call):
        is_class = value.name[:1].isupper() or isinstance(value, ir.Call)
        library = flow.library_call(user)
        only_reads = library and not library.model.flows and not library.model.calls
        only_looks = only_reads or flow.builtin_name(user.callee) in _ONLY_LOOK
        return (
            user.callee is not value and (model.takes == "tool" or not is_class) and not only_looks
        )
    if not model.is_builtin and model.takes != "tool":
        return False
    if isinstance(user, ir.Build):
        return _is_in_table(flow, user, value)
    if isinstance(user, ir.Store):
        return not isinstance(user.owner, ir.Function)
    if isinstance(user, ir.SetAttribute):
        # `builtins.eval = eval` puts it back.
        return user.value is value and user.name != value.name
    if isinstance(user, ir.SetItem):
        return user.value is value
    if isinstance(user, ir.Operator):
        return user.symbol in ("matches", "isinstance") and user.inputs[0] is value
    return isinstance(user, ir.Exit | ir.Opaque) and getattr(user, "kind", "") != "assert"


def _is_in_table(flow: Flow, table: ir.Build, value: Instruction) -> bool:
    if table.kind == "dict":
        return any(entry.value is value for entry in table.entries)
    users = [user for alias in flow.aliases(table) for user in alias.users]
    is_tested = any(
        isinstance(user, ir.Operator) and user.symbol in ("in", "not in") for user in users
    )
    is_returned = any(isinstance(user, ir.Exit) for user in table.users)
    is_denylist = {"eval", "exec"} <= {
        entry.value.name for entry in table.entries
    } and not is_returned
    return not is_tested and not is_denylist
