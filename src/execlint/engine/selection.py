"""Which severities are shown and fail, and the order of findings."""

from __future__ import annotations

from execlint.config import Settings
from execlint.finding import Finding, Severity
from execlint.source.kinds import is_test


def thresholds(settings: Settings) -> tuple[Severity, Severity]:
    """The least severity shown and the least that fails. Nothing hidden ever fails."""
    shown = settings.min_severity or Severity.MEDIUM
    if settings.fail_on:
        return min(shown, settings.fail_on, key=_rank), settings.fail_on
    return shown, max(shown, Severity.MEDIUM, key=_rank)


def report_order(finding: Finding) -> tuple[object, ...]:
    """Worst first, production code before tests, then by place."""
    in_tests = is_test(finding.path)
    return -finding.severity.rank, in_tests, *place_order(finding)


def place_order(finding: Finding) -> tuple[str, int, int, int, str, str]:
    place = finding.path, finding.cell or 0, finding.line, finding.column
    return *place, finding.code, finding.message


def _rank(severity: Severity) -> int:
    return severity.rank
