"""`--fix` and `--diff`: carries out a plan, and says what each fix narrows."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from execlint.cli.streams import emit, is_terminal, say, utf8
from execlint.engine.discovery.roots import relative
from execlint.engine.editing.fix_plan import FixPlan
from execlint.engine.editing.patching import diff_of
from execlint.engine.interruptions import uninterrupted
from execlint.errors import UsageError
from execlint.finding import Finding
from execlint.report.escaping import printable
from execlint.report.phrases import finding_place


def apply(plan: FixPlan, root: str, contents: dict[str, bytes]) -> bool:
    """Returns whether anything changed. Standard input goes to standard output, fixed or not."""
    piped: Mapping[str, str] = {relative(Path(root), name): name for name in contents}
    changed = False
    with uninterrupted():
        for path, change in plan.changes.items():
            try:
                if path in piped:
                    contents[piped[path]] = change.after
                else:
                    change.write()
            except UsageError as error:
                _say_skipped((finding, str(error)) for finding in change.applied)
            else:
                changed = True
                _say_narrowed("fixed", change.applied)
    _say_skipped(plan.skipped)
    for data in contents.values():
        emit(data)
    return changed


def as_diff(plan: FixPlan, root: str, escaped: bool) -> bytes:
    for change in plan.changes.values():
        _say_narrowed("would fix", change.applied)
    _say_skipped(plan.skipped)
    diff = diff_of(Path(root), plan.changes)
    return for_terminal(diff) if escaped else diff


def for_terminal(diff: bytes) -> bytes:
    """A terminal gets the source's control characters as text."""
    if not is_terminal(sys.stdout):
        return diff
    lines = (line.decode(errors="backslashreplace") for line in diff.splitlines())
    return utf8("".join(f"{printable(line.expandtabs())}\n" for line in lines))


def _say_narrowed(verb: str, findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.remedy and finding.remedy.fix:
            narrows = finding.remedy.fix.narrows
            say(f"{finding_place(finding)}: {verb} {finding.code}, which narrows it: {narrows}")


def _say_skipped(skipped: Iterable[tuple[Finding, str]]) -> None:
    for finding, reason in skipped:
        say(f"{finding_place(finding)}: {finding.code} not fixed: {reason}")
