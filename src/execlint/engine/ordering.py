"""The order of findings."""

from __future__ import annotations

from execlint.finding import Finding
from execlint.source.kinds import is_test


def report_order(finding: Finding) -> tuple[object, ...]:
    """Worst first, production code before tests, then by place."""
    in_tests = is_test(finding.path)
    return -finding.severity.rank, in_tests, *place_order(finding)


def place_order(finding: Finding) -> tuple[str, int, int, int, str, str]:
    place = finding.path, finding.cell or 0, finding.line, finding.column
    return *place, finding.code, finding.message
