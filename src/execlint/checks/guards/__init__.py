"""Guards: checks that are recognised by what they do to the text on its way to a sink."""

from __future__ import annotations

from execlint.checks.exposure import Exposure
from execlint.checks.guards.bytecode import bytecode_guards
from execlint.checks.guards.embedded import embedded_guards
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.inspection import looks
from execlint.checks.guards.libraries import library_guards
from execlint.checks.guards.namespaces import namespace_guards
from execlint.checks.guards.patches import patch_guards
from execlint.checks.guards.text_filters import text_guards
from execlint.checks.guards.tree_checks import tree_guards
from execlint.checks.guards.verdicts import Verdicts
from execlint.flow.semantics import Semantics


def guards_of(semantics: Semantics, exposure: Exposure) -> list[Guard]:
    seen = looks(semantics, exposure)
    verdicts = Verdicts(semantics, exposure, seen)
    found: dict[object, Guard] = {}
    for guard in (
        *tree_guards(verdicts, seen),
        *text_guards(verdicts, seen),
        *bytecode_guards(verdicts, seen),
        *library_guards(exposure),
        *namespace_guards(semantics, exposure),
        *patch_guards(semantics, exposure),
        *embedded_guards(semantics, exposure, guards_of),
    ):
        found.setdefault((guard.code, guard.node), guard)
    return list(found.values())
