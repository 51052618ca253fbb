"""`--fix` and `--diff`: carries out a plan, and says what each fix narrows."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from execlint.cli.streams import is_terminal, say, utf8
from execlint.engine.diffs import unified_diff
from execlint.engine.fixes import Plan
from execlint.engine.roots import is_outside, relative
from execlint.errors import UsageError
from execlint.finding import Finding
from execlint.report.text import finding_place, printable


def apply(plan: Plan) -> bool:
    """Returns whether any file was written."""
    written = False
    for change in plan.changes.values():
        try:
            change.write()
        except UsageError as error:
            _say_skipped((finding, str(error)) for finding in change.applied)
        else:
            written = True
            _say_narrowed("fixed", change.applied)
    _say_skipped(plan.skipped)
    return written


def as_diff(plan: Plan, root: str, escaped: bool) -> bytes:
    """With `escaped`, a terminal gets the source's control characters as text."""
    diff = b""
    for path, change in plan.changes.items():
        target = relative(Path(root), os.path.realpath(change.file))
        diff += unified_diff(path if is_outside(target) else target, change.before, change.after)
        _say_narrowed("would fix", change.applied)
    _say_skipped(plan.skipped)
    if escaped and is_terminal(sys.stdout):
        lines = (line.decode(errors="backslashreplace") for line in diff.splitlines())
        return utf8("".join(f"{printable(line.expandtabs())}\n" for line in lines))
    return diff


def _say_narrowed(verb: str, findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.remedy and finding.remedy.fix:
            narrows = finding.remedy.fix.narrows
            say(f"{finding_place(finding)}: {verb} {finding.code}, which narrows it: {narrows}")


def _say_skipped(skipped: Iterable[tuple[Finding, str]]) -> None:
    for finding, reason in skipped:
        say(f"{finding_place(finding)}: {finding.code} not fixed: {reason}")
