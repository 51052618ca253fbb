"""A self-contained audit page. Its policy lets only its own style and script load or run."""

from __future__ import annotations

from base64 import b64encode
from hashlib import sha256
from pathlib import Path, PurePath

from execlint.engine.archives.names import has_archive_name
from execlint.finding import Result
from execlint.report import summary
from execlint.report.grouping import blocks, with_accepted
from execlint.report.options import Options
from execlint.report.page import filters, overview, reference
from execlint.report.page.cards import Cards
from execlint.report.page.markup import Markup, element, paragraph, section
from execlint.version import VERSION

_ASSETS = Path(__file__).with_name("page")


def render(result: Result, options: Options) -> str:
    style, script = ((_ASSETS / name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    project = PurePath(result.root).name or result.root
    if all(map(has_archive_name, result.scope.paths)):
        project = ", ".join(result.scope.paths)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        element("title", f"execlint audit of {project}"),
        f"<style>{style}</style>\n</head>\n<body>",
        _missing_notice(result),
        _header(result, project),
        _main(result, Cards(result, options.checkout)),
        f"<script>{script}</script>\n</body>\n</html>\n",
    ]
    # Character references keep the page right whatever encoding it is printed in.
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode("ascii")


def _allowed(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"


def _missing_notice(result: Result) -> Markup:
    """The script fills it in when the address names a finding that is not on the page."""
    return element(
        "p",
        id="missing",
        role="alert",
        hidden="",
        data_below=" ".join(finding.fingerprint for finding in result.hidden_findings),
        data_accepted=" ".join(risk.finding.fingerprint for risk in result.hidden_accepted),
    )


def _header(result: Result, project: str) -> Markup:
    every = with_accepted(result)
    parts = {
        "findings": ("Findings", result.findings),
        "accepted": ("Accepted risks", result.accepted),
        "remedies": ("Remedies", [finding for finding in every if finding.remedy]),
        "rules": ("Rules", every),
    }
    links = (element("a", name, href=f"#{id}") for id, (name, held) in parts.items() if held)
    return element(
        "header",
        element("p", f"execlint {VERSION} audit", class_="eyebrow"),
        element("div", element("h1", project), element("nav", *links), class_="title"),
        paragraph(summary.totals(result)),
        overview.totals(result),
        id="top",
    )


def _main(result: Result, cards: Cards) -> Markup:
    in_order = blocks(result.findings)
    every = with_accepted(result)
    lists = [
        section("findings", "Findings", *map(cards.card, in_order)) if in_order else "",
        section("accepted", "Accepted risks", *cards.accepted(result.accepted))
        if result.accepted
        else "",
    ]
    return element(
        "main",
        overview.most_urgent(in_order, cards),
        overview.newly_accepted(result),
        overview.problems(result),
        overview.scope(result),
        overview.reach(in_order),
        element("div", filters.bar(result), filters.no_match(), *lists, id="list") if every else "",
        reference.remedy_section(every),
        reference.rule_section(every),
    )
