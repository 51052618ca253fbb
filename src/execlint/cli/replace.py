"""`execlint replace`: picks the sinks, carries out the plan, and says what is left to do."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from execlint import api
from execlint.catalog.remedies import remedies
from execlint.catalog.rules import rule
from execlint.cli import streams
from execlint.cli.fixing import for_terminal
from execlint.cli.progress import progress_bar
from execlint.engine.discovery.roots import is_within, relative
from execlint.engine.editing.replacement_plan import (
    ReplacementPlan,
    plan_replacements,
    replacement_of,
)
from execlint.errors import UsageError
from execlint.finding import Finding, Result, Severity
from execlint.report.escaping import printable
from execlint.report.grouping import is_guard, with_accepted
from execlint.report.phrases import counted, problem_line

_PLACE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?:?")


def run_replace(places: Sequence[str], diff: bool, **flags: Any) -> int:
    targets = [_target(place) for place in places]

    def check(paths: Sequence[str], **more: Any) -> Result:
        with progress_bar() as progress:
            return api.check(paths, min_severity="note", progress=progress, **flags | more)

    result = check(list(dict.fromkeys(path for path, _ in targets)))
    for problem in result.problems:
        streams.say(problem_line(problem))
    if result.problems:
        raise UsageError("nothing was replaced, since not every file could be analysed")
    named = [(relative(Path(result.root), path), line) for path, line in targets]
    sinks = dict.fromkeys(one for path, line in named for one in _sinks(result, path, line))
    plan = plan_replacements(result.root, sinks, named=[path for path, _ in named])

    # Only a guard's own finding lists all of its sinks, and it may stand in another file.
    guarding = {one.path for sink in plan.replaced for one in sink.related if one.role == "guard"}
    if not all(any(is_within(one, path) for path, _ in named) for one in guarding):
        result = check([os.path.join(result.root, one) for one in guarding], root=result.root)
    lines = [*_outcome(plan, diff), *_guards(plan, with_accepted(result))]
    if diff:
        streams.emit(for_terminal(plan.diff()))
        for line in lines:
            streams.say(line)
    else:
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
    is_own_guard = is_guard(finding) and all(one.role != "sink" for one in finding.related)
    return is_own_guard or bool(remedy and (remedy.replaceable or remedy.obstacle))


def _sinks(result: Result, path: str, line: int | None) -> list[Finding]:
    """A path stands for what a check reports. A line may also name a note or an accepted risk."""
    if line is None:
        reported = (one for one in result.findings if one.severity is not Severity.NOTE)
        return [one for one in reported if _is_sink(one) and is_within(one.path, path)]
    sinks = [one for one in with_accepted(result) if _is_sink(one) and one.path == path]
    here = [one for one in sinks if one.line == line]
    if here := here or [one for one in sinks if one.line <= line <= one.end_line]:
        return here
    others = ", ".join(map(str, sorted({one.line for one in sinks})))
    hint = f"; in that file, lines that do are {others}" if others else ""
    raise UsageError(f"{path or '.'}:{line} runs no text as code{hint}")


def _outcome(plan: ReplacementPlan, is_trial: bool) -> Iterator[str]:
    if not plan.replaced and not plan.left:
        yield "Nothing to replace."
    for finding in plan.replaced:
        way = f" with the {finding.remedy.id} remedy" if finding.remedy else ""
        yield f"{finding.path}:{finding.line}: {'would be ' * is_trial}replaced{way}"
        yield f"  {replacement_of(finding).narrows}"
    for finding, reason in plan.left:
        yield f"{finding.path}:{finding.line}: left as it is: {reason}"
        if finding.remedy:
            yield f"  see `execlint remedy {finding.remedy.id}`"
    for path, change in plan.changes.items():
        if change.before is None:
            yield f"{'would write' if is_trial else 'wrote'} {path}"
    if plan.requires:
        yield f"add to your dependencies: pip install {shlex.join(plan.requires)}"
    for remedy in (remedies()[id] for id in plan.used):
        if remedy.call.startswith("run_"):
            yield f"the {remedy.id} remedy {remedy.cost}"


def _guards(plan: ReplacementPlan, findings: Sequence[Finding]) -> Iterator[str]:
    edits = [(one.path, edit) for one in plan.replaced for edit in replacement_of(one).edits]
    replaced = {(one.path, one.line) for one in plan.replaced}
    replaced -= {(one.path, one.line) for one, _ in plan.left}
    for guard in findings:
        sinks = {(one.path, one.line) for one in guard.related if one.role == "sink"}
        is_gone = any(
            path == guard.path
            and (edit.line, edit.column) <= (guard.line, guard.column)
            and (guard.end_line, guard.end_column) <= (edit.end_line, edit.end_column)
            for path, edit in edits
        )
        if rule(guard.code).role != "guard" or is_gone or not sinks & replaced:
            continue
        place = f"{guard.path}:{guard.line}"
        if rest := sorted(sinks - replaced):
            others = ", ".join(f"{path}:{line}" for path, line in rest)
            yield f"{place}: keep this guard, which has {counted(len(rest), 'more sink')}: {others}"
        elif guard.remedy and guard.remedy.id in ("lookup", "call"):
            yield f"{place}: this guard can go, unless it limits which names are chosen"
        else:
            yield f"{place}: this guard now protects nothing, and can go"
