"""A self-contained audit page. Its policy lets only its own style and script load or run."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from pathlib import Path, PurePath

from execlint.catalog.rules import rule
from execlint.finding import Accepted, Finding, Origin, Related, Result, Severity
from execlint.report import prose, summary
from execlint.report.blocks import Block, blocks, focus, one_per_line, route
from execlint.report.text import code_spans, excerpt, finding_place, place, printable
from execlint.version import VERSION

_LONGEST_LINE = 240


class _Markup(str):
    """HTML made here. Any other string is escaped on its way into an element."""


def _element(tag: str, *children: str, **attributes: str) -> _Markup:
    """`class_` and `data_rule` stand for `class` and `data-rule`."""
    listed = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for name, value in attributes.items()
    )
    content = "".join(
        child if isinstance(child, _Markup) else escape(printable(child)) for child in children
    )
    return _Markup(f"<{tag}{listed}>{content}</{tag}>")


def render(result: Result) -> str:
    style, script = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("page.css", "page.js")
    )
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    project = PurePath(result.root).name or result.root
    sections = [_problems(result), _findings(result), _accepted(result), _rules(result)]
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _element("title", f"execlint audit of {project}"),
        f"<style>{style}</style>\n</head>\n<body>",
        _header(result, project),
        _element("main", *sections),
        f"<script>{script}</script>\n</body>\n</html>\n",
    ]
    # Character references keep the page right whatever encoding it is printed in.
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode("ascii")


def _allowed(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"


def _header(result: Result, project: str) -> _Markup:
    counts = {**summary.severity_counts(result), "accepted": len(result.accepted)}
    if result.problems:
        counts["not analysed"] = len({problem.path for problem in result.problems})
    tiles = (
        _element(
            "li",
            _element("strong", f"{count:,}"),
            f" {name}",
            class_=name.replace(" ", "-") if count else "none",
        )
        for name, count in counts.items()
    )
    return _element(
        "header",
        _element("p", f"execlint {VERSION} audit", class_="eyebrow"),
        _element("h1", project),
        _paragraph(summary.totals(result)),
        _paragraph(summary.asides(result)),
        _element("ul", *tiles, class_="totals"),
    )


def _problems(result: Result) -> str:
    if not result.problems:
        return ""
    rows = (
        [_place(place(problem.path, problem.cell, problem.line)), problem.reason]
        for problem in result.problems
    )
    return _element(
        "section",
        _element("h2", summary.incomplete(result)),
        _table(["Not analysed", "Cause"], rows),
        id="problems",
    )


def _findings(result: Result) -> str:
    if not result.findings:
        return ""
    numbers = {finding: str(number) for number, finding in enumerate(result.findings)}
    return _element(
        "section",
        _element("h2", "Findings"),
        _filters(result.findings),
        *(_Markup("\n" + _card(block, numbers)) for block in blocks(result.findings)),
        id="findings",
    )


def _filters(findings: tuple[Finding, ...]) -> _Markup:
    severities = Counter(finding.severity for finding in findings)
    origins = Counter(finding.origin for finding in findings)
    codes = Counter(finding.code for finding in findings)
    return _element(
        "div",
        _filter("severity", [(one, one, severities[one]) for one in reversed(Severity)]),
        _filter("rule", [(one, f"{one} {rule(one).name}", codes[one]) for one in sorted(codes)]),
        _filter("origin", [(one, one, origins[one]) for one in Origin]),
        _element("label", "Search", _Markup('<input id="search" type="search">')),
        _element("output", id="shown"),
        id="filters",
        hidden="",  # The script shows them, as they do nothing without it.
    )


def _filter(name: str, choices: list[tuple[str, str, int]]) -> _Markup:
    options = (
        _element("option", f"{label} ({count:,})", value=value)
        for value, label, count in choices
        if count
    )
    select = _element("select", _element("option", "all", value=""), *options, id=name)
    return _element("label", name.capitalize(), select)


def _card(block: Block, numbers: dict[Finding, str]) -> _Markup:
    lead = block.lead
    steps = (_step(step, lead) for step in one_per_line(route(lead)))
    return _element(
        "article",
        _finding(lead, numbers[lead], "h3"),
        _element("ol", *steps, class_="route"),
        *(_finding(guard, numbers[guard], "h4") for guard in block.guards),
        _remedy(block),
        class_=lead.severity,
    )


def _finding(finding: Finding, number: str, heading: str) -> _Markup:
    still_open = prose.still_open(finding)
    facts = _element(
        "p",
        _badge(finding.severity),
        _rule_link(finding),
        _place(finding_place(finding)),
        _element("span", f"origin: {finding.origin}", class_="origin"),
        class_="facts",
    )
    return _element(
        "div",
        facts,
        _element(heading, *_prose(finding.message)),
        _paragraph(still_open, "Still open") if still_open else "",
        class_="finding",
        data_number=number,
        data_severity=finding.severity,
        data_rule=finding.code,
        data_origin=finding.origin,
    )


def _step(step: Related, lead: Finding) -> _Markup:
    return _element(
        "li",
        _element("span", step.role if lead.remedy else "line", class_="role"),
        _element("p", _place(place(step.path, step.cell, step.line)), " ", *_prose(step.label)),
        _element("pre", excerpt(step.snippet, _LONGEST_LINE, focus(step, lead))),
        class_=step.role,
    )


def _remedy(block: Block) -> _Markup:
    lead = block.lead
    paragraphs = [_paragraph(prose.advice(lead), prose.advice_label(lead).capitalize())]
    if block.guards:
        paragraphs.append(_paragraph(prose.guards_can_go(len(block.guards))))
    if lead.remedy and lead.remedy.fix:
        paragraphs.append(_paragraph(lead.remedy.fix.narrows, "Fixable with --fix"))
    return _element("div", *paragraphs, class_="remedy")


def _accepted(result: Result) -> str:
    if not result.accepted:
        return ""
    columns = ["Severity", "Rule", "Finding", "Status", "Reason"]
    table = _table(columns, map(_accepted_row, result.accepted))
    return _element("section", _element("h2", "Accepted risks"), table, id="accepted")


def _accepted_row(accepted: Accepted) -> list[str]:
    finding = accepted.finding
    return [
        _badge(finding.severity),
        _rule_link(finding),
        _element("div", _place(finding_place(finding)), _paragraph(finding.message)),
        summary.ACCEPTED_BY[accepted.by],
        accepted.reason or _element("em", "none given"),
    ]


def _rules(result: Result) -> str:
    findings = [*result.findings, *(accepted.finding for accepted in result.accepted)]
    entries = [
        _element(
            "details",
            _element("summary", _element("strong", f"{one.code} {one.name}"), f" {one.summary}"),
            # A link to something inside a closed <details> opens it.
            _element("div", *map(_paragraph, one.paragraphs), id=one.code),
        )
        for one in map(rule, sorted({finding.code for finding in findings}))
    ]
    return _element("section", _element("h2", "Rules"), *entries, id="rules") if entries else ""


def _table(columns: list[str], rows: Iterable[list[str]]) -> _Markup:
    head = _element("thead", _element("tr", *(_element("th", column) for column in columns)))
    body = (_element("tr", *(_element("td", cell) for cell in row)) for row in rows)
    return _element("div", _element("table", head, _element("tbody", *body)), class_="table")


def _badge(severity: Severity) -> _Markup:
    return _element("span", severity, class_=f"badge {severity}")


def _rule_link(finding: Finding) -> _Markup:
    return _element("a", f"{finding.code} {finding.name}", href=f"#{finding.code}")


def _place(text: str) -> _Markup:
    return _element("span", text, class_="place")


def _paragraph(text: str, label: str = "") -> _Markup:
    return _element("p", _element("strong", f"{label}: ") if label else "", *_prose(text))


def _prose(text: str) -> list[str]:
    return [_element("code", piece) if is_code else piece for piece, is_code in code_spans(text)]
