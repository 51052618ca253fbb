"""Results to report on, built without the engine."""

from dataclasses import replace

from execlint.catalog.rules import rule
from execlint.finding import (
    Accepted,
    Dependency,
    Edit,
    Finding,
    Fix,
    Origin,
    OutsideSource,
    Problem,
    Related,
    Remedy,
    Replacement,
    Result,
    Scope,
    Setting,
    Severity,
    Skipped,
)
from execlint.source.kinds import context_of


def finding(code="XEC101", path="app.py", line=3, snippet="    return eval(text)", **changes):
    made = Finding(
        code=code,
        name=rule(code).name,
        severity=Severity.MEDIUM,
        origin=Origin.UNKNOWN,
        path=path,
        line=line,
        column=12,
        end_line=line,
        end_column=22,
        message="text of unknown origin is run by eval",
        fingerprint=f"{code.lower()}0123abcd",
        remedy=Remedy("literal", "parse it as a literal: `parse_literal(text)`"),
        snippet=snippet,
    )
    return replace(made, **{"context": context_of(path)} | changes)


def result(*findings, **changes):
    return replace(Result("/home/dev/shop", 812, findings), **changes)


CONTAINER = Remedy("container", "run it in a container")
CHECKED = Related("guard", "agent/guard.py", 8, "checked here", snippet="def validate(code):")
SINK = finding(
    "XEC102",
    "agent/run.py",
    40,
    "    exec(code, scope)",
    column=5,
    severity=Severity.CRITICAL,
    origin=Origin.MODEL,
    message="model output is run by exec",
    remedy=CONTAINER,
    related=(
        Related("source", "agent/run.py", 12, "comes from a model", None, "    reply = ask(task)"),
        Related("step", "agent/run.py", 14, "passed to run", None, "    run(reply.text)"),
        CHECKED,
    ),
)
GUARD = finding(
    "XEC203",
    "agent/guard.py",
    8,
    CHECKED.snippet,
    column=1,
    severity=Severity.CRITICAL,
    origin=Origin.MODEL,
    message="`validate` screens Import, Call and Attribute, which confines nothing",
    remedy=CONTAINER,
    related=(Related("sink", SINK.path, SINK.line, "runs here", snippet=SINK.snippet),),
    leaves_open=("frames", "format-strings"),
    still_open="frames and tracebacks, format strings. A longer list will not close them all.",
)
SECOND_SINK = finding(
    path="agent/run.py", line=52, severity=Severity.HIGH, remedy=CONTAINER, related=(CHECKED,)
)
IN_NOTEBOOK = finding(
    path="notes/n.ipynb",
    line=4,
    snippet="eval(text)",
    cell=2,
    column=1,
    severity=Severity.HIGH,
    origin=Origin.STDIN,
    message="typed input is run by eval",
    fingerprint="notebook",
    related=(Related("source", "notes/n.ipynb", 1, "typed by the user", 1, "text = input()"),),
)
FIXABLE = finding(
    fingerprint="fixable",
    remedy=Remedy(
        "cast", "convert it with int", Fix((Edit(3, 12, 3, 16, "int"),), "accepts digits")
    ),
)
UNUSED = finding(
    "XEC902",
    line=9,
    snippet="load(text)  # noqa: XEC101",
    message="this suppression silences nothing",
    remedy=None,
)
NOTE = finding(line=20, severity=Severity.NOTE, origin=Origin.OWN, fingerprint="note")
PROBLEM = Problem("old.py", 3, "Python 2 syntax")

EVERYTHING = result(
    *(GUARD, SINK, SECOND_SINK, IN_NOTEBOOK, FIXABLE, UNUSED, NOTE),
    problems=(PROBLEM,),
    accepted=(
        Accepted(finding(path="console.py", fingerprint="a"), "suppression", "local console only"),
        Accepted(finding(path="legacy.py", fingerprint="b"), "baseline"),
        Accepted(finding(path="tool.py", fingerprint="c"), "revision"),
    ),
    hidden=4,
    stale_baseline_entries=1,
    scope=Scope(settings=(Setting("exclude", "build", "pyproject.toml"),), commit="0123abcd" * 5),
    skipped=(Skipped("build", "excluded", True),),
)
REPLACEABLE = replace(CONTAINER, replacement=Replacement((), "it cannot reach this process"))
LONG_ROUTE = replace(
    SINK,
    remedy=REPLACEABLE,
    related=(
        SINK.related[0],
        *(Related("step", "agent/run.py", 20 + n, f"hop {n}.", snippet="a = b") for n in range(11)),
    ),
    sources=(
        OutsideSource(Origin.MODEL, "agent/run.py", 12),
        OutsideSource(Origin.HTTP, "web.py", 5, None, "a request", "code = request.data"),
        OutsideSource(Origin.CLI, "main.py", 7, None, "the command line", "run(sys.argv[1])"),
    ),
)
IN_PACKAGE = finding(certainty="likely", dependency=Dependency("calc", "1.2", "calc/core.py", 9))


def quoting(text):
    """A result with `text` wherever a scanned tree can put its own words."""
    steps = tuple(
        Related(role, text, line, text, snippet=text)
        for line, role in enumerate(["source", "step", "guard"], 10)
    )
    remedy = Remedy("literal", text, Fix((), text), Replacement((), text), text)
    sink = finding(path=text, snippet=text, column=1, message=text, related=steps, remedy=remedy)
    guard = finding("XEC205", text, 12, text, message=text, still_open=text, remedy=remedy)
    return result(
        sink,
        guard,
        root=text,
        scope=Scope((text,), settings=(Setting("exclude", text, text),)),
        skipped=(Skipped(text, "excluded"),),
        problems=(Problem(text, 1, text),),
        accepted=(Accepted(sink, "suppression", text),),
    )


def flat(text):
    """On one line, whatever its wrapping."""
    return " ".join(text.split())
