"""XEC301 to XEC303: sandboxes that are open, passed over or never entered."""

from __future__ import annotations

from collections.abc import Iterator

from execlint.checks.exposure import Exposure
from execlint.checks.isolation.capsule_tasks import is_in_sandbox, never_entered
from execlint.checks.isolation.containers import open_containers
from execlint.checks.isolation.fallback import host_fallback
from execlint.checks.isolation.wasm import open_wasm
from execlint.checks.sinks import Sink
from execlint.finding import Finding
from execlint.flow.semantics import Semantics

__all__ = ["SANDBOX_RULES", "is_in_sandbox", "missed_sandboxes", "open_sandboxes"]

SANDBOX_RULES = ("XEC301", "XEC303")
"""A model with one of these rules sets up a sandbox, and is no sink on the host."""


def open_sandboxes(semantics: Semantics, sink: Sink) -> Iterator[Finding]:
    """The findings on a call that may start a sandbox."""
    if sink.call and sink.model.rule == "XEC303":
        yield from open_wasm(semantics, sink.call)
    elif sink.call and (sink.model.rule == "XEC301" or sink.model.takes == "command"):
        yield from open_containers(semantics, sink, sink.call)


def missed_sandboxes(semantics: Semantics, exposure: Exposure) -> Iterator[Finding]:
    """The findings on a host sink whose text was meant for a sandbox."""
    yield from host_fallback(semantics, exposure)
    yield from never_entered(semantics, exposure)
