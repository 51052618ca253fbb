"""The counts that close a report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from execlint.finding import Finding, Result, Severity
from execlint.report.phrases import counted

ACCEPTED_BY = {
    "suppression": "suppressed",
    "baseline": "in the baseline",
    "revision": "already in the base revision",
}
_SKIPPED = {
    "excluded": "excluded",
    "ignored": "ignored by git",
    "environment": "of installed packages",
    "worktree": "of another git worktree",
}
_UNREAD = {
    "missing": "missing",
    "compiled": "compiled, wholly or in part",
    "unparsable": "with files that could not be analysed",
}
_MOST_NAMED = 3


def counts(findings: Sequence[Finding]) -> dict[str, int]:
    """By severity, worst first, with zeros, and how many `--fix` rewrites."""
    found = Counter(finding.severity for finding in findings)
    fixable = sum(bool(finding.remedy and finding.remedy.fixable) for finding in findings)
    return {**{severity: found[severity] for severity in reversed(Severity)}, "fixable": fixable}


def by_severity(findings: Iterable[Finding]) -> str:
    found = Counter(finding.severity for finding in findings)
    return ", ".join(
        counted(count, "note") if severity is Severity.NOTE else f"{count:,} {severity}"
        for severity in reversed(Severity)
        if (count := found[severity])
    )


def totals(result: Result) -> str:
    """What was found. It never says "No findings" of a run that missed a file."""
    files = counted(result.files, "file")
    if result.findings:
        found = counted(len(result.findings), "finding")
        return f"{found} in {files}: {by_severity(result.findings)}."
    if result.problems:
        return f"Checked {files}."
    if any(not entry.is_deselected for entry in result.silenced):
        return f"No findings under the project's own models in {files}."
    if any(found.severity is not Severity.NOTE for found in result.hidden_findings):
        return f"No findings of {result.scope.min_severity} severity or above in {files}."
    which = " of the selected rules" if result.scope.rules_off else ""
    return f"No findings{which} in {files}."


def qualifications(result: Result) -> list[str]:
    """What the totals leave unsaid, so that a narrowed run cannot pass for a whole one."""
    labelled = {
        "Rewritable": rewritable(result),
        "Checked only": paths(result),
        "Rules": rules(result),
        "Not shown": not_shown(result),
        "Accepted": accepted(result),
        "Newly accepted": by_severity(risk.finding for risk in result.newly_accepted),
        "Skipped": skipped(result),
        **packages(result),
    }
    return [f"{label}: {text}." for label, text in labelled.items() if text]


def rewritable(result: Result) -> str:
    replaceable = sum(bool(found.remedy and found.remedy.replaceable) for found in result.findings)
    return _listed(
        (replaceable, "with `execlint replace`"),
        (counts(result.findings)["fixable"], "fixable with `--fix`"),
    )


def paths(result: Result) -> str:
    """Nothing for a whole project."""
    return "" if "." in result.scope.paths else _some(result.scope.paths)


def rules(result: Result) -> str:
    """Nothing if all are on."""
    if not (off := result.scope.rules_off):
        return ""
    from execlint.catalog.rules import rule_codes

    on = [code for code in rule_codes() if code not in off]
    if len(off) < len(on):
        return f"all but {', '.join(off)}"
    return f"only {', '.join(on)}" if on else "none"


def not_shown(result: Result) -> str:
    parts = []
    if result.hidden:
        severities = (finding.severity for finding in result.hidden_findings)
        least = min(severities, key=lambda severity: severity.rank, default=Severity.NOTE)
        which = by_severity(result.hidden_findings) or f"{result.hidden:,} hidden"
        parts.append(f"{which} (`--min-severity {least}`)")
    if by_settings := silenced(result):
        parts.append(by_settings)
    return "; ".join(parts)


def silenced(result: Result) -> str:
    """Return how many findings the settings hid, and the files that hold those settings."""
    parts = []
    if result.deselected:
        deselected = (entry for entry in result.silenced if entry.is_deselected)
        files = sorted({entry.file for entry in deselected if entry.file})
        where = f" in {_some(files)}" if files else ""
        parts.append(f"{counted(result.deselected, 'finding')} of rules that are turned off{where}")
    by_models = [entry for entry in result.silenced if not entry.is_deselected]
    if by_models:
        settings = sorted({entry.setting for entry in by_models})
        parts.append(f"{counted(len(by_models), 'finding')} hidden or lowered by {_some(settings)}")
    return "; ".join(parts)


def accepted(result: Result) -> str:
    by = Counter[str](risk.by for risk in (*result.accepted, *result.hidden_accepted))
    stale = result.stale_baseline_entries
    return _listed(
        *((by[means], words) for means, words in ACCEPTED_BY.items()),
        (stale, f"stale baseline {'entry' if stale == 1 else 'entries'}"),
    )


def skipped(result: Result) -> str:
    parts = []
    for why, words in _SKIPPED.items():
        if left := [entry for entry in result.skipped if entry.why == why]:
            folders = sum(entry.is_folder for entry in left)
            sizes = {"folder": folders, "file": len(left) - folders}
            size = " and ".join(counted(count, kind) for kind, count in sizes.items() if count)
            names = _some([f"{entry.path}/" if entry.is_folder else entry.path for entry in left])
            parts.append(f"{size} {words} ({names})")
    return "; ".join(parts)


def packages(result: Result) -> dict[str, str]:
    """By their labels: those that were read, and those that could not be."""
    if result.packages is None:
        return {}
    read = f"{len(result.packages.read):,} read in {result.packages.environment}"
    if running := [package.name for package in result.packages.read if package.unreached]:
        verb = "runs" if len(running) == 1 else "run"
        read += f"; {len(running):,} {verb} text that the project does not reach"
        read += f" ({_some(running)}; `--verbose` lists where)"
    unread = (
        f"{len(names):,} {words} ({_some(names)})"
        for why, words in _UNREAD.items()
        if (names := [package.name for package in result.packages.unread if package.why == why])
    )
    return {"Packages": read, "Packages not read": "; ".join(unread)}


def _listed(*parts: tuple[int, str]) -> str:
    return ", ".join(f"{count:,} {words}" for count, words in parts if count)


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def incomplete(result: Result) -> str:
    """The warning that files were not analysed, or nothing."""
    if not result.problems:
        return ""
    files = counted(len({problem.path for problem in result.problems}), "file")
    return f"Incomplete: {files} could not be analysed."
