"""One line per finding, for editors and grep."""

from __future__ import annotations

from execlint.finding import Finding, Result
from execlint.report import prose, summary
from execlint.report.escaping import printable
from execlint.report.options import Options
from execlint.report.phrases import finding_place


def render(result: Result, options: Options) -> str:
    lines = [*map(_line, result.findings), "" if options.quiet else summary.incomplete(result)]
    return "".join(f"{line}\n" for line in lines if line)


def _line(finding: Finding) -> str:
    heading = f"{finding_place(finding)}: {finding.code} [{finding.severity}]"
    likely = " (likely)" * (finding.certainty == "likely")
    again = f"; reported again: {finding.reopened}" * bool(finding.reopened)
    advice = prose.labelled_advice(finding)
    return printable(f"{heading} {finding.message.removesuffix('.')}{likely}{again}; {advice}")
