"""Markdown for a CI job summary."""

from __future__ import annotations

import re
from collections.abc import Iterator

from execlint.finding import Accepted, Finding, Problem, Related, Result
from execlint.report import prose, routes, summary
from execlint.report.escaping import printable
from execlint.report.grouping import Block
from execlint.report.options import Options
from execlint.report.phrases import code_spans, counted, finding_place, place

MOST_BYTES = 900_000
"""GitHub drops a summary over 1 MiB. The rest is room for the headings and counts."""

# Whatever could open markup, a link, a mention or a table cell. An underscore inside a word cannot.
_MARKUP = r"[\\`*\[\]<>&|~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
_FINDING_COLUMNS = ("Severity", "Rule", "Place", "Finding", "What to do")
_ACCEPTED_COLUMNS = ("Severity", "Rule", "Place", "Finding", "Accepted by")


def render(result: Result, options: Options) -> str:
    return "\n\n".join(filter(None, _sections(result))) + "\n"


def _sections(result: Result) -> Iterator[str]:
    yield "## execlint"
    yield " ".join([f"**{summary.totals(result)}**", *map(_prose, summary.qualifications(result))])
    problems = ""
    if result.problems:
        yield f"**{summary.incomplete(result)}**"
        rows = [_problem(problem) for problem in result.problems]
        problems = _table(("Not analysed", "Cause"), rows, MOST_BYTES // 10)
        yield problems
    accepted = ""
    if result.newly_accepted:
        rows = [_newly_accepted(entry) for entry in result.newly_accepted]
        accepted = _table(_ACCEPTED_COLUMNS, rows, MOST_BYTES // 5)
    if result.findings:
        rows = [_finding(finding) for finding in result.findings]
        yield _table(_FINDING_COLUMNS, rows, MOST_BYTES - len((problems + accepted).encode()))
    if accepted:
        yield "### Newly accepted risks"
        yield accepted


def _table(columns: tuple[str, ...], rows: list[str], room: int) -> str:
    lines = [_row(*columns), _row(*["---"] * len(columns))]
    for index, row in enumerate(rows):
        room -= len(row.encode()) + 1
        if room < 0:
            left = counted(len(rows) - index, "more row")
            lines += ["", f"No room for {left}. `--format html` shows them all."]
            break
        lines.append(row)
    return "\n".join(lines)


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _problem(problem: Problem) -> str:
    return _row(_code(place(problem.path, problem.cell, problem.line)), _prose(problem.reason))


def _finding(finding: Finding) -> str:
    details = [_prose(finding.message)]
    if finding.reopened:
        details.append(f"Reported again: {_prose(finding.reopened)}")
    details += _route(finding)
    if finding.still_open:
        details.append(f"Still open: {_prose(finding.still_open)}")
    return _finding_row(finding, details, prose.advice(finding))


def _newly_accepted(accepted: Accepted) -> str:
    details = [_prose(accepted.finding.message), *_route(accepted.finding)]
    return _finding_row(accepted.finding, details, prose.how_accepted(accepted))


def _finding_row(finding: Finding, details: list[str], last_cell: str) -> str:
    rule, where = f"{finding.code} {finding.name}", _code(finding_place(finding))
    return _row(finding.severity, rule, where, "<br>".join(details), _prose(last_cell))


def _route(finding: Finding) -> Iterator[str]:
    def line(role: str, step: Related) -> str:
        where = _code(place(step.path, step.cell, step.line))
        return f"{role.capitalize()}: {where} {_prose(step.label)}"

    if route := routes.route_of(finding):
        yield line(route.start_role, route.start)
        if route.steps:
            yield f"... {counted(len(route.steps), 'step')} ..."
    if others := routes.other_sources(Block((finding,))):
        yield f"And {counted(len(others), 'more source')}"
    if finding.certainty == "likely":
        yield prose.LIKELY.capitalize()
    for step in finding.related:
        if step.role in ("guard", "sink"):
            yield line(step.role, step)
    for step in routes.in_package(finding):
        if step.role != "step":
            yield line(f"{step.role} in the package", step)


def _prose(text: str) -> str:
    pieces = code_spans(printable(text))
    return "".join(_code(piece) if is_code else _escape(piece) for piece, is_code in pieces)


def _code(text: str) -> str:
    """A code span, spelt with entities where a renderer could be led out of a plain one."""
    return f"<code>{_escape(text)}</code>" if re.search(r"[`|<\[\\]", text) else f"`{text}`"


def _escape(text: str) -> str:
    return re.sub(_MARKUP, lambda match: f"&#{ord(match[0])};", text)
