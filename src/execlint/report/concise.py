"""One line per finding, for editors and grep."""

from __future__ import annotations

from execlint.finding import Accepted, Finding, Result
from execlint.report import prose, summary
from execlint.report.escaping import printable
from execlint.report.options import Options
from execlint.report.phrases import finding_place


def render(result: Result, options: Options) -> str:
    lines = [
        *map(_line, result.findings),
        *map(_newly_accepted, result.newly_accepted),
        "" if options.quiet else summary.incomplete(result),
    ]
    return "".join(f"{line}\n" for line in lines if line)


def _newly_accepted(accepted: Accepted) -> str:
    finding = accepted.finding
    heading = f"{finding_place(finding)}: {finding.code} [{finding.severity}]"
    how = f"newly accepted by {prose.how_accepted(accepted)}"
    return printable(f"{heading} {finding.message.removesuffix('.')}; {how}")


def _line(finding: Finding) -> str:
    heading = f"{finding_place(finding)}: {finding.code} [{finding.severity}]"
    likely = " (likely)" * (finding.certainty == "likely")
    again = f"; reported again: {finding.reopened}" * bool(finding.reopened)
    advice = prose.labelled_advice(finding)
    return printable(f"{heading} {finding.message.removesuffix('.')}{likely}{again}; {advice}")
