"""GitHub Actions annotations. Only ten of each level show, so the worst come first."""

from __future__ import annotations

from execlint.finding import Finding, Problem, Result
from execlint.report import prose
from execlint.report.checkout import Checkout
from execlint.report.escaping import printable
from execlint.report.options import Options
from execlint.report.phrases import problem_line

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(result: Result, options: Options) -> str:
    checkout = options.checkout
    commands = [
        _annotation(finding, _LEVELS[finding.severity], prose.in_full(finding), checkout)
        for finding in result.findings
    ]
    commands += [
        _annotation(accepted.finding, "notice", prose.newly_accepted(accepted), checkout)
        for accepted in result.newly_accepted
    ]
    commands += [_problem(problem, checkout) for problem in result.problems]
    return "".join(commands)


def _annotation(finding: Finding, level: str, message: str, checkout: Checkout) -> str:
    line, column, end_line, end_column = checkout.region(finding)
    # The runner rejects columns on an annotation that spans lines.
    one_line = line == end_line
    return _command(
        level,
        message,
        file=finding.path,
        line=line,
        endLine=end_line,
        col=column if one_line else None,
        endColumn=end_column if one_line else None,
        title=f"{finding.code} {finding.name} ({finding.severity})",
    )


def _problem(problem: Problem, checkout: Checkout) -> str:
    message, line = problem_line(problem), checkout.line_of(problem)
    return _command("error", message, file=problem.path, line=line, title="not analysed")


def _command(level: str, message: str, **properties: str | int | None) -> str:
    listed = ",".join(
        f"{key}={_escape(str(value), _IN_PROPERTY)}" for key, value in properties.items() if value
    )
    return f"::{level} {listed}::{_escape(message, _IN_MESSAGE)}\n"


def _escape(text: str, table: dict[int, str]) -> str:
    # The runner's own escapes come first: it undoes them, and so still finds the file.
    return printable(text.translate(table))
