"""Which class an object must have, for a route through its `self` to be taken."""

from __future__ import annotations

from execlint import ir
from execlint.checks.dependencies.public_names import class_of
from execlint.flow.questions import Flow
from execlint.flow.steps import NEEDS_CALLERS, Step
from execlint.ir import Class


class Receivers:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._classes = flow, flow.classes
        self._needed: dict[Step, Class | None] = {}

    def class_at(self, step: Step) -> Class | None:
        """Return the most general class that `self` can have, at a step in a method or class."""
        scope = step.value.scope
        owner = defined_class(step) or (scope.owner if isinstance(scope, ir.Function) else None)
        needed = self._needed.get(step)
        return needed if needed and owner in self._classes.lineage(needed) else owner

    def allows(self, step: Step, before: Step) -> bool:
        """Return whether one object can take both steps, and note what that needs of it."""
        needed = self._needed.get(step)
        is_parameter = isinstance(step.value, ir.Parameter)
        if defined_class(step) or (is_parameter and not step.frame):
            needed = self.class_at(step)
        is_passed = is_parameter and step.state is NEEDS_CALLERS and before.value is not step.value
        if needed and is_passed and (call := ir.call_given(before.value)):
            if not self._may_be_on(call, needed):
                return False
            if not self._is_on_self(call):
                needed = None
        self._needed.setdefault(before, needed)
        return True

    def _is_on_self(self, call: ir.Call) -> bool:
        holder = call.receiver or call.callee
        is_base = call.called_name == "__init__" or ir.called_name(holder) == "super"
        return is_base or self._classes.self_class(holder) is not None

    def _may_be_on(self, call: ir.Call, needed: Class) -> bool:
        """An object that is only known to be of a base class is not taken for this subclass."""
        lineage = self._classes.lineage
        if self._is_on_self(call):
            owner = next((cls for cls in call.scope.outwards() if isinstance(cls, Class)), None)
            return owner is None or owner in lineage(needed) or needed in lineage(owner)
        kinds = [*self._flow.types(call.callee), *self._flow.types(call.receiver)]
        classes = [cls for cls in map(class_of, kinds) if cls]
        return not classes or any(needed in lineage(cls) for cls in classes)


def defined_class(step: Step) -> Class | None:
    """Return the class, if a step stands at its definition."""
    value = step.value
    if isinstance(value, ir.Define) and isinstance(value.defined, Class):
        return value.defined
    return None
