"""What a sink's finding says."""

from __future__ import annotations

from execlint.checks.exposure import Exposure
from execlint.finding import Origin
from execlint.ir import dotted

_MAX_NAME = 30
TEXT_FROM = {
    Origin.MODEL: "model output",
    Origin.TOOL_ARGUMENT: "an agent tool's argument",
    Origin.HTTP: "request data",
    Origin.NETWORK: "text from the network",
    Origin.CLI: "a command-line argument",
    Origin.STDIN: "standard input",
    Origin.ENVIRONMENT: "text from an environment variable",
    Origin.DATABASE: "text from a database",
    Origin.FILE: "text from a file",
}


def sink_message(exposure: Exposure, origin: Origin) -> str:
    sink = exposure.sink
    why = f", which {sink.model.why}" if sink.model.why else ""
    if sink.model.takes in ("nothing", "tool") and sink.is_unsure:
        return f"{sink.name} may run model output on this host; its setting could not be read"
    if sink.model.takes in ("nothing", "tool"):
        return f"{sink.name} {sink.model.why or 'runs model output on this host'}"
    if not exposure.texts and origin is Origin.UNKNOWN:
        return f"{sink.name} is passed to other code, which can run any text with it"
    runner = f"{sink.name}{why}"
    if sink.model.takes == "command":
        runner = f"an unconfined child Python ({sink.name})"
    return f"{subject_of(exposure, origin)} is run by {runner}"


def subject_of(exposure: Exposure, origin: Origin) -> str:
    if origin in TEXT_FROM:
        return TEXT_FROM[origin]
    if origin is Origin.UNKNOWN:
        text = dotted(exposure.texts[0].value)
        return (
            f"text of unknown origin (`{text}`)"
            if 0 < len(text) < _MAX_NAME
            else "text of unknown origin"
        )
    if exposure.trace.loads_file:
        return "a file loaded as code"
    return "generated code" if exposure.trace.generates else "the program's own text"
