"""`execlint replace`: picks the sinks, and carries out the plan."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from execlint import api
from execlint.catalog.remedies import ISOLATING
from execlint.cli import streams
from execlint.cli.fixing import for_terminal
from execlint.cli.progress import progress_bar
from execlint.cli.replace_outcome import outcome_lines
from execlint.engine.discovery.roots import is_within, relative
from execlint.engine.editing.project_needs import uses_tables
from execlint.engine.editing.replacement_plan import plan_replacements
from execlint.engine.editing.verification import Verifier
from execlint.engine.interruptions import uninterrupted
from execlint.errors import UsageError
from execlint.finding import Finding, Result, Severity
from execlint.report.escaping import printable
from execlint.report.grouping import is_guard, with_accepted
from execlint.report.phrases import problem_line

_PLACE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?:?")


def run_replace(places: Sequence[str], diff: bool, verify: str | None, **flags: Any) -> int:
    if verify is not None and not verify.strip():
        raise UsageError("--verify needs a command, such as 'pytest -q'")
    targets = [_target(place) for place in places]
    paths = list(dict.fromkeys(path for path, _ in targets))

    def check(paths: Sequence[str], **more: Any) -> Result:
        with progress_bar() as progress:
            return api.check(paths, min_severity="note", progress=progress, **flags | more)

    result = check(paths)
    for problem in result.problems:
        streams.say(problem_line(problem))
    if result.problems:
        raise UsageError("nothing was replaced, since not every file could be analysed")
    named = [(relative(Path(result.root), path), line) for path, line in targets]
    sinks = dict.fromkeys(sink for path, line in named for sink in _sinks(result, path, line))
    may_isolate = verify or any(sink.remedy and sink.remedy.id in ISOLATING for sink in sinks)
    make_plan = partial(
        plan_replacements,
        result.root,
        named=[path for path, _ in named],
        tables=bool(may_isolate) and uses_tables(Path(result.root)),
    )
    plan, verdicts = make_plan(sinks), None

    @cache
    def with_remedy(remedy: str) -> list[Finding]:
        return list(filter(_is_sink, with_accepted(check(paths, remedy=remedy))))

    if verify:
        wider = None if flags["remedy"] else with_remedy
        plan, verdicts = Verifier(verify, make_plan, wider, streams.say).verify(plan)

    # Only a guard's own finding lists all of its sinks, and it may stand in another file.
    guarding = {
        step.path for sink in plan.replaced for step in sink.related if step.role == "guard"
    }
    if not all(any(is_within(file, path) for path, _ in named) for file in guarding):
        result = check([os.path.join(result.root, file) for file in guarding], root=result.root)
    lines = list(outcome_lines(plan, verdicts, with_accepted(result), is_trial=diff))
    if diff:
        streams.emit(for_terminal(plan.diff()))
        for line in lines:
            streams.say(line)
    else:
        with uninterrupted():
            plan.write()
            streams.show("".join(f"{printable(line)}\n" for line in lines))
    return int(bool(plan.left))


def _target(place: str) -> tuple[str, int | None]:
    found = None if os.path.exists(place) else _PLACE.fullmatch(place)
    if place == "-":
        raise UsageError(
            "replace writes a module beside the file, so it cannot read standard input"
        )
    return (found[1], int(found[2])) if found else (place, None)


def _is_sink(finding: Finding) -> bool:
    remedy = finding.remedy
    is_own_guard = is_guard(finding) and all(step.role != "sink" for step in finding.related)
    return is_own_guard or bool(remedy and (remedy.replaceable or remedy.obstacle))


def _sinks(result: Result, path: str, line: int | None) -> list[Finding]:
    """A path stands for what a check reports. A line may also name a note or an accepted risk."""
    if line is None:
        reported = (sink for sink in result.findings if sink.severity is not Severity.NOTE)
        return [sink for sink in reported if _is_sink(sink) and is_within(sink.path, path)]
    sinks = [sink for sink in with_accepted(result) if _is_sink(sink) and sink.path == path]
    here = [sink for sink in sinks if sink.line == line]
    if here := here or [sink for sink in sinks if sink.line <= line <= sink.end_line]:
        return here
    others = ", ".join(map(str, sorted({sink.line for sink in sinks})))
    hint = f"; in that file, lines that do are {others}" if others else ""
    raise UsageError(f"{path or '.'}:{line} runs no text as code{hint}")
