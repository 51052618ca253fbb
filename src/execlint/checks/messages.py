"""What a sink's finding says."""

from __future__ import annotations

from execlint.checks.exposure import Exposure
from execlint.checks.places import quoted
from execlint.finding import Origin
from execlint.syntax.tree import Tree

_TEXT_FROM = {
    Origin.MODEL: "model output",
    Origin.TOOL_ARGUMENT: "an agent tool's argument",
    Origin.HTTP: "request data",
    Origin.NETWORK: "text from the network",
    Origin.CLI: "a command-line argument",
    Origin.STDIN: "standard input",
    Origin.ENVIRONMENT: "an environment variable",
    Origin.DATABASE: "a database value",
    Origin.FILE: "a file's content",
}


def sink_message(tree: Tree, exposure: Exposure, origin: Origin) -> str:
    sink = exposure.sink
    why = f", which {sink.model.why}" if sink.model.why else ""
    if sink.model.takes == "nothing":
        return f"{sink.name} {sink.model.why or 'runs model output on this host'}"
    if not exposure.texts and origin is Origin.UNKNOWN:
        return f"{sink.name} is handed on as a value, and runs whatever text it is then given"
    runner = f"{sink.name}{why}"
    if sink.model.takes == "command":
        runner = f"a child Python ({sink.name}) with nothing confining it"
    return f"{_subject(tree, exposure, origin)} is run by {runner}"


def _subject(tree: Tree, exposure: Exposure, origin: Origin) -> str:
    if origin in _TEXT_FROM:
        return _TEXT_FROM[origin]
    if origin is Origin.UNKNOWN:
        text = quoted(tree, exposure.texts[0].node, "")
        return f"text of unknown origin ({text})" if text else "text of unknown origin"
    if exposure.trace.loads_file:
        return "a file loaded as code"
    return "generated code" if exposure.trace.generates else "the program's own text"
