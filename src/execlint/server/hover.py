"""What hovering over a finding shows: its route, its advice and its rule."""

from __future__ import annotations

from lsprotocol import types

from execlint.catalog.rules import rule
from execlint.finding import Finding
from execlint.report import prose
from execlint.report.escaping import printable
from execlint.report.fitting import wrap
from execlint.report.phrases import place
from execlint.report.rule_markdown import explanation
from execlint.server.checker import Snapshot
from execlint.server.diagnostics import shown_in

_WIDTH = 80


def hover(snapshot: Snapshot, params: types.HoverParams) -> types.Hover | None:
    shown = shown_in(snapshot, params.text_document.uri)
    under = [one for one in shown if one.range.start <= params.position <= one.range.end]
    if not under:
        return None
    text = "\n---\n\n".join(_section(one.finding) for one in under)
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), under[0].range)


def _section(finding: Finding) -> str:
    facts = [
        finding.message,
        *(
            f"{one.role} {place(one.path, one.cell, one.line)}: {one.label}"
            for one in finding.related
        ),
        finding.still_open and f"still open: {finding.still_open}",
        prose.labelled_advice(finding),
    ]
    # These quote the scanned code, which must not be taken for Markdown's links or images.
    quoted = "\n".join(line for fact in facts if fact for line in wrap(printable(fact), _WIDTH, 2))
    fence = "```"
    while fence in quoted:
        fence += "`"
    heading = f"**{finding.code} {finding.name}** ({finding.severity})"
    return f"{heading}\n\n{fence}text\n{quoted}\n{fence}\n\n{explanation(rule(finding.code))}"
