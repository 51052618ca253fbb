"""What `execlint replace` says: what became of each call, and what is left to do."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from execlint.catalog.remedies import ISOLATING, remedies
from execlint.catalog.rules import rule
from execlint.engine.editing.project_needs import distribution, oldest_python
from execlint.engine.editing.replacement_plan import ReplacementPlan, replacement_of
from execlint.engine.editing.verification import Verdicts, place_of
from execlint.finding import Finding
from execlint.report.phrases import counted


def outcome_lines(
    plan: ReplacementPlan, verdicts: Verdicts | None, findings: Sequence[Finding], *, is_trial: bool
) -> Iterator[str]:
    """`findings` holds the guards of the plan's calls. `is_trial`: no file is changed."""
    if not plan.replaced and not plan.left:
        yield "Nothing to replace."
    yield from _replaced(plan, verdicts, is_trial)
    yield from _left(plan, verdicts)
    for path, change in plan.changes.items():
        if change.before is None:
            yield f"{'would write' if is_trial else 'wrote'} {path}"
        elif path in plan.modules:
            yield f"{'would renew' if is_trial else 'renewed'} {path}, keeping its settings"
    yield from _needs(plan)
    yield from _guards(plan, findings)
    if verdicts:
        verified = len(verdicts.reached.intersection(plan.replaced))
        unverified = "never reached" if verdicts.is_reach_known else "not seen to be reached"
        yield (
            f"{verified} verified, {len(plan.replaced) - verified} {unverified}, "
            f"{len(plan.left)} left, in {counted(verdicts.runs, 'run')} of the command."
        )
    elif plan.replaced:
        yield "Nothing was run. `--verify COMMAND` keeps only what passes your tests."


def _lines(finding: Finding) -> list[int]:
    """Return the lines of the calls that its replacement rewrites."""
    return [finding.line, *replacement_of(finding).partners]


def _replaced(plan: ReplacementPlan, verdicts: Verdicts | None, is_trial: bool) -> Iterator[str]:
    verb = "would be replaced" if is_trial else "replaced"
    said = {(finding.path, finding.line) for finding in plan.replaced}
    for finding in plan.replaced:
        way = f" with the {finding.remedy.id} remedy" if finding.remedy else ""
        verdict = f", {_verdict(finding, verdicts)}" if verdicts else ""
        yield f"{finding.path}:{finding.line}: {verb}{way}{verdict}"
        yield f"  {replacement_of(finding).narrows}"
        if verdicts and (failed := verdicts.failures.get(place_of(finding))):
            yield f"  the command failed with {' and with '.join(failed)}"
        for line in _lines(finding):
            if (finding.path, line) not in said:
                said.add((finding.path, line))
                yield f"{finding.path}:{line}: {verb} too, since it shares that call's namespace"


def _verdict(finding: Finding, verdicts: Verdicts) -> str:
    if finding in verdicts.reached:
        return "verified"
    if verdicts.is_reach_known:
        return "but never reached by the command"
    return "but not seen to be reached: the command passes, and fails with probes in the code"


def _left(plan: ReplacementPlan, verdicts: Verdicts | None) -> Iterator[str]:
    for finding, reason in plan.left:
        yield f"{finding.path}:{finding.line}: left as it is: {reason}"
        failed = verdicts.failures.get(place_of(finding), {}) if verdicts else {}
        for remedy, run in failed.items():
            yield f"  with {remedy}, status {run.status}:"
            yield from (f"  | {line}" for line in run.tail)
        if finding.remedy:
            yield f"  see `execlint remedy {finding.remedy.id}`"


def _needs(plan: ReplacementPlan) -> Iterator[str]:
    if plan.requires:
        yield f"add to your dependencies: pip install {shlex.join(plan.requires)}"
    for remedy in (remedies()[id] for id in plan.used):
        if remedy.id in ISOLATING:
            yield f"the {remedy.id} remedy {remedy.cost}"
    for path, needed in plan.modules.items():
        oldest, python = oldest_python(plan.root, plan.root / path), remedies()[needed.id].python
        if oldest and oldest < python:
            yield (
                f"{path} needs Python {'.'.join(map(str, python))} or later, "
                f"and the project allows {oldest[0]}.{oldest[1]}: raise its requires-python"
            )
    yield from _image(plan)


def _image(plan: ReplacementPlan) -> Iterator[str]:
    modules = {module for finding in plan.replaced for module in replacement_of(finding).packages}
    packages = " ".join(sorted(map(distribution, modules)))
    for id in plan.used if packages else ():
        if id in ("container", "gvisor"):
            yield f"the image needs {packages}, and any others that the programs import"
            yield f"  `execlint remedy {id} --containerfile {packages}` prints its recipe"
            yield "  build that, and set IMAGE in the module to its name"
        elif id in ISOLATING:
            yield f"the sandbox needs {packages}, and any others that the programs import"


def _guards(plan: ReplacementPlan, findings: Sequence[Finding]) -> Iterator[str]:
    edits = [(sink.path, edit) for sink in plan.replaced for edit in replacement_of(sink).edits]
    replaced = {(sink.path, line) for sink in plan.replaced for line in _lines(sink)}
    replaced -= {(sink.path, sink.line) for sink, _ in plan.left}
    for guard in findings:
        sinks = {(step.path, step.line) for step in guard.related if step.role == "sink"}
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
