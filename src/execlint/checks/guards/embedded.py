"""Guards that exist only inside a template of the program that is run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from textwrap import dedent

from execlint import ir
from execlint.checks.exposure import Exposure, expose
from execlint.checks.gate import Watched
from execlint.checks.guards.guard import Guard
from execlint.checks.sinks import find_sinks
from execlint.flow.questions import Flow
from execlint.flow.templates import Hole, shape, template
from execlint.source.text import Source

_SINKS = ("eval", "exec")


def embedded_guards(
    flow: Flow, exposure: Exposure, guards_of: Callable[[Exposure], list[Guard]]
) -> Iterator[Guard]:
    """They are reported at the function that holds the template, where a comment can stand."""
    if not exposure.sink.value.path:
        return
    for step in exposure.trace.steps:
        parts = template(flow, step.value) or []
        text = shape(parts)
        if "\n" not in text or not any(f"{word}(" in text for word in _SINKS):
            continue
        filled = (part if isinstance(part, str) else _filling(flow, part) for part in parts)
        script = ir.lower_module(flow.project.tree.add(Source("", dedent("".join(filled)))))
        named = (scope for scope in step.value.scope.outwards() if scope.name)
        function = next((scope for scope in named if isinstance(scope, ir.Function)), None)
        place = function or ir.spot(step.value).statement
        for sink in find_sinks(flow, script, Watched(bare=set(_SINKS))):
            inner = expose(flow, sink)
            for guard in guards_of(inner) if inner else ():
                what = guard.message.replace("this check", "a check")
                message = f"in the script that is built here, {what}"
                yield replace(guard, place=place, message=message, checks=(), call=None)


def _filling(flow: Flow, hole: Hole) -> str:
    """A list of names that is pasted in, or else an unknown variable."""
    members = [] if hole.path else flow.items(hole.value)
    words = [word for word in map(ir.text_of, members) if word and word.isidentifier()]
    return repr(words) if len(words) > 3 else "_filled_in_"
