"""One line per finding, for editors and grep."""

from __future__ import annotations

from execlint.finding import Accepted, Finding, Result
from execlint.report import prose, summary
from execlint.report.escaping import printable
from execlint.report.options import Options
from execlint.report.phrases import finding_place


def render(result: Result, options: Options) -> str:
    lines = [
        *map(_finding, result.findings),
        *map(_newly_accepted, result.newly_accepted),
        "" if options.quiet else summary.incomplete(result),
    ]
    return "".join(f"{line}\n" for line in lines if line)


def _finding(finding: Finding) -> str:
    likely = " (likely)" if finding.certainty == "likely" else ""
    again = f"; reported again: {finding.reopened}" if finding.reopened else ""
    return _line(finding, f"{likely}{again}; {prose.labelled_advice(finding)}")


def _newly_accepted(accepted: Accepted) -> str:
    return _line(accepted.finding, f"; newly accepted by {prose.how_accepted(accepted)}")


def _line(finding: Finding, closing: str) -> str:
    heading = f"{finding_place(finding)}: {finding.code} [{finding.severity}]"
    return printable(f"{heading} {finding.message.removesuffix('.')}{closing}")
