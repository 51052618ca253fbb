"""A child Python's program that runs what it is sent, such as `exec(sys.stdin.read())`.

The program is a string in the scanned code. It is analysed as a project of one file.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from execlint import ir
from execlint.catalog.models import Models
from execlint.checks.gate import Gate
from execlint.checks.sinks import find_sinks
from execlint.finding import Origin
from execlint.flow.calls import Given
from execlint.flow.origins import trace
from execlint.flow.paths import Item, Path
from execlint.flow.questions import Flow
from execlint.flow.steps import Mark, Step
from execlint.flow.templates import HOLE, holes, template
from execlint.flow.traces import Leaf
from execlint.project.files import project_of_text

_PATH = "runner.py"


class Feed(NamedTuple):
    """A way by which a program gets text that it runs."""

    origin: Origin
    key: str | int | None
    """The position in `sys.argv`, or the name of an environment variable."""
    field: Path
    """The part that is run, if the text is parsed first."""
    names_file: bool


def feeds(flow: Flow, program: str) -> list[Feed]:
    """Return the ways by which a program, with `HOLE` for what is not known, gets text to run."""
    return [] if program == HOLE else flow.remembered(_feeds, program)


def _feeds(outer: Flow, written: str) -> list[Feed]:
    # What fills a hole is traced in the scanned code. Here, any name will do for it.
    flow = Flow(project_of_text(_PATH, written.replace(HOLE, "_")), outer.own_models)
    module = flow.project.scope_at(_PATH)
    if module is None:
        return []
    taken = flow.project.index.files[_PATH]
    watched = _gate(flow.models).watched_alone(module.file.searchable, taken)
    sinks = (
        sink for sink in find_sinks(flow, module, watched) if sink.model.takes in ("text", "path")
    )
    traces = (
        trace(flow, sink.texts, what="path" if sink.model.takes == "path" else "text")
        for sink in sinks
        if sink.model.kind != "sandbox"
    )
    return list(dict.fromkeys(_feed(leaf) for traced in traces for leaf in traced.outside))


@cache
def _gate(models: Models) -> Gate:
    return Gate([], models.sinks, [])


def _feed(leaf: Leaf) -> Feed:
    step = leaf.step
    key = step.path[0].key if step.path else None
    if isinstance(step.value, ir.Call):
        key = ir.key_of(step.value.argument(0))
    parsed = (later.path for later in step.trail() if not later.marks & Mark.PARSED)
    path = next(parsed, ()) if step.marks & Mark.PARSED else ()
    field = path[:1] if path and isinstance(path[0], Item) else ()
    return Feed(leaf.origin, key, field, bool(step.marks & Mark.LOCATOR))


def field_of(flow: Flow, sent: Given, field: Path) -> list[Given]:
    """Return one field of what is sent as `json.dumps(...)` or the like, or else all of it."""
    dumped: list[Given] = []

    def unwrapped(step: Step) -> list[Step] | None:
        value = step.value
        if step.path:
            return None
        if isinstance(value, ir.Call) and value.called_name == "dumps" and value.positional:
            dumped.append(Given(value.positional[0], field))
            return []
        if isinstance(value, ir.Call) and value.called_name == "encode" and value.receiver:
            return [step.to(value.receiver)]
        parts = template(flow, value)
        return None if parts is None else [step.to(*hole.given) for hole in holes(parts)]

    others = flow.nearby.origins(Step(*sent), through=unwrapped) if field else []
    return dumped if dumped and not others else [sent]
