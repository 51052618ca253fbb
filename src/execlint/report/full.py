"""The terminal report: a labelled excerpt for each finding, then the counts."""

from __future__ import annotations

from collections.abc import Iterator

from execlint.finding import Finding, Result
from execlint.report import prose, summary
from execlint.report.blocks import Block, blocks, focus, one_per_line, route
from execlint.report.text import excerpt, finding_place, place, printable, wrap

Span = tuple[str, str]
"""Printable text and its rich style."""
Line = list[Span]

_SEVERITY_STYLES = {
    "critical": "bold magenta",
    "high": "bold red",
    "medium": "bold yellow",
    "note": "bold blue",
}
_ROLE_STYLES = {"source": "cyan", "step": "dim", "guard": "yellow", "sink": "red"}
_NARROWEST = 40
_LABEL_GAP = 3


def render(result: Result, *, colour: bool, width: int) -> str:
    width = max(width, _NARROWEST)
    lines: list[Line] = []
    explained: set[Finding] = set()
    for block in blocks(result.findings):
        lines += [*_block(block, explained, width), []]
        explained.update(block.guards)
    lines += _footer(result, width)
    # A clean run does not pay for importing rich.
    paint = _coloured if colour and (result.findings or result.problems) else _plain
    return "".join(paint(line) + "\n" for line in lines)


def _plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def _coloured(line: Line) -> str:
    from rich.style import Style

    return "".join(Style.parse(style).render(text) for text, style in line)


def _block(block: Block, explained: set[Finding], width: int) -> Iterator[Line]:
    lead = block.lead
    yield [_tag(lead), (" " + printable(lead.message), "bold")]
    yield [("  ", ""), (finding_place(lead), "blue")]
    yield from _excerpt(lead, width)
    yield from _still_open(lead, 2, width)
    for guard in block.guards:
        heading: Line = [("  ", ""), (finding_place(guard), "blue"), ("  ", ""), _tag(guard)]
        if guard in explained:
            yield [*heading, (" explained above", "dim")]
        else:
            yield heading
            yield from _paragraph("", "", guard.message, 4, width)
            yield from _still_open(guard, 4, width)
    yield from _advice(block, width)


def _tag(finding: Finding) -> Span:
    return f"{finding.severity}[{finding.code}]", _SEVERITY_STYLES[finding.severity]


def _excerpt(finding: Finding, width: int) -> Iterator[Line]:
    steps = one_per_line(route(finding))
    gutter = max(len(str(step.line)) for step in steps) + 3
    room = width - gutter - len(" | ")
    codes = [excerpt(step.snippet, room, focus(step, finding)) for step in steps]
    labels = [printable(step.label) for step in steps]
    label_column = _label_column(codes, labels, room)
    shown = finding.path, finding.cell
    for step, code, label in zip(steps, codes, labels, strict=True):
        if shown != (step.path, step.cell):
            shown = step.path, step.cell
            yield [(f"{'in':>{gutter}} ", "dim"), (place(*shown), "blue")]
        style = _ROLE_STYLES[step.role]
        quoted: Line = [(f"{step.line:>{gutter}} | ", "dim"), (code, "")]
        if label and len(code) + _LABEL_GAP <= label_column <= room - len(label):
            yield [*quoted, (" " * (label_column - len(code)), ""), (label, style)]
            continue
        yield quoted
        for index, piece in enumerate(wrap(label, room - 2) if label else ()):
            yield [(f"{'':{gutter}} | {' ' if index else '^'} ", "dim"), (piece, style)]


def _label_column(codes: list[str], labels: list[str], room: int) -> int:
    """The column at which most labels fit beside their code. The others go under it."""
    spans = [
        (len(code) + _LABEL_GAP, room - len(label))
        for code, label in zip(codes, labels, strict=True)
    ]
    starts = sorted(first for first, _ in spans)
    return max(starts, key=lambda column: sum(first <= column <= last for first, last in spans))


def _still_open(finding: Finding, margin: int, width: int) -> Iterator[Line]:
    if text := prose.still_open(finding):
        yield from _paragraph("still open:", "yellow", text, margin, width)


def _advice(block: Block, width: int) -> Iterator[Line]:
    lead = block.lead
    yield from _paragraph(f"{prose.advice_label(lead)}:", "green", prose.advice(lead), 2, width)
    if block.guards:
        yield [("    " + prose.guards_can_go(len(block.guards)), "")]
    if lead.remedy and lead.remedy.fix:
        yield from _paragraph("fixable with --fix:", "green", lead.remedy.fix.narrows, 2, width)


def _paragraph(label: str, style: str, text: str, margin: int, width: int) -> Iterator[Line]:
    hanging = 2 if label else 0
    first, *rest = wrap(f"{label} {text}", width - margin, hanging)
    head = label if first.startswith(label) else ""
    yield [(" " * margin, ""), (head, style), (first.removeprefix(head), "")]
    for line in rest:
        yield [(" " * (margin + hanging) + line, "")]


def _footer(result: Result, width: int) -> Iterator[Line]:
    yield [(summary.totals(result), "bold")]
    if asides := summary.asides(result):
        yield from ([(line, "")] for line in wrap(asides, width))
    if incomplete := summary.incomplete(result):
        yield [(incomplete, "bold red")]
