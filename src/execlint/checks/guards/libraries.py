"""XEC209: a library's in-process sandbox as the only boundary."""

from __future__ import annotations

from collections.abc import Iterator

from execlint.checks.exposure import Exposure
from execlint.checks.guards import routes
from execlint.checks.guards.guard import Guard


def library_guards(exposure: Exposure) -> Iterator[Guard]:
    sink = exposure.sink
    entered = [(sink.node, sink.name.partition(".")[0])] * (sink.model.rule == "XEC209")
    for node, library in (*entered, *exposure.trace.sandboxes):
        why = f"; it {sink.model.why}" if node is sink.node and sink.model.why else ""
        message = f"{library} is the only boundary, and the code still runs in this process{why}"
        open_routes = {"object-graph": (), **routes.ONLY_RESOURCES}
        yield Guard("XEC209", node, message, open_routes)
