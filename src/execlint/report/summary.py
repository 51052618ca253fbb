"""The counts that close a report."""

from __future__ import annotations

from collections import Counter

from execlint.finding import Result, Severity
from execlint.report.text import counted

ACCEPTED_BY = {
    "suppression": "suppressed",
    "baseline": "in the baseline",
    "revision": "already in the base revision",
}


def severity_counts(result: Result) -> dict[str, int]:
    """Worst first, with zeros."""
    counts = Counter(finding.severity for finding in result.findings)
    return {severity: counts[severity] for severity in reversed(Severity)}


def fixable_count(result: Result) -> int:
    return sum(bool(finding.remedy and finding.remedy.fixable) for finding in result.findings)


def totals(result: Result) -> str:
    """What was found. It never says "No findings" of a run that missed a file."""
    files = counted(result.files, "file")
    if result.findings:
        by_severity = ", ".join(
            counted(count, "note") if severity == Severity.NOTE else f"{count:,} {severity}"
            for severity, count in severity_counts(result).items()
            if count
        )
        return f"{counted(len(result.findings), 'finding')} in {files}: {by_severity}."
    return f"Checked {files}." if result.problems else f"No findings in {files}."


def asides(result: Result) -> str:
    """What the list of findings does not show, or nothing."""
    accepted = Counter[str](one.by for one in result.accepted)
    stale = result.stale_baseline_entries
    counts = [
        (result.hidden, "hidden (`--min-severity note` shows them)"),
        *((accepted[by], words) for by, words in ACCEPTED_BY.items()),
        (stale, f"stale baseline {'entry' if stale == 1 else 'entries'}"),
        (fixable_count(result), "fixable with `--fix`"),
    ]
    parts = [f"{count:,} {words}" for count, words in counts if count]
    return ", ".join(parts) + "." if parts else ""


def incomplete(result: Result) -> str:
    """The warning that files were not analysed, or nothing."""
    if not result.problems:
        return ""
    files = counted(len({problem.path for problem in result.problems}), "file")
    return f"Incomplete: {files} could not be analysed."
