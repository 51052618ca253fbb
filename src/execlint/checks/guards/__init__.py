"""Guards: checks that are recognised by what they do to the text on its way to a sink."""

from __future__ import annotations

from execlint.checks.exposure import Exposure
from execlint.checks.guards.guard import Guard
from execlint.flow.semantics import Semantics


def guards_of(semantics: Semantics, exposure: Exposure) -> list[Guard]:
    return []
