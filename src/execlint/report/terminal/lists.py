"""The short lists after the blocks: tests and examples, what to fix first, and the remedies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from execlint.finding import Finding, Packages
from execlint.report import prose
from execlint.report.fitting import cells, excerpt, shortened_path
from execlint.report.grouping import Block, fix_first
from execlint.report.phrases import counted, place
from execlint.report.terminal import lines
from execlint.report.terminal.lines import Line, gap, padded, paragraph

_HEADINGS = {"example": "In examples", "test": "In tests"}
_SHORTEST_MESSAGE = 28
_MANY = 3


def one_line_each(context: str, every: Sequence[Block], width: int) -> Iterator[Line]:
    count = len({finding for block in every for finding in block.findings})
    heading = f"{_HEADINGS[context]}: {counted(count, 'finding')}"
    yield from paragraph([], f"{heading} (--verbose shows each in full)", lines.BOLD, 2, width)
    entries = [list(_entries(block)) for block in every]
    leads = [lead for some in entries for lead, _ in some]
    start = 2 + max(cells(lines.tag(lead)[0]) for lead in leads) + 1
    column = max(cells(_place(lead)) for lead in leads) + 2
    room = width - start - column
    is_tight = room < _SHORTEST_MESSAGE
    for some in entries:
        for lead, aside in some:
            line = [gap(2), *padded(*lines.tag(lead), start - 2)]
            if is_tight:
                line.append((shortened_path(_place(lead), width - start - len(aside)), lines.BLUE))
            else:
                says = excerpt(prose.first_clause(lead.message), room - len(aside))
                line += [*padded(_place(lead), lines.BLUE, column), (says, "")]
            yield [*line, (aside, lines.DIM)]
        if is_tight and len(some) >= _MANY:  # The paths left no room to say it on each line.
            says = f"these {len(some)}: {prose.first_clause(some[0][0].message)}"
            yield from paragraph([gap(4)], says, lines.DIM, 4, width)


def _entries(block: Block) -> Iterator[tuple[Finding, str]]:
    """Each lead with what its line stands for besides. Many in one file share a line."""
    guards = f" +{counted(len(block.guards), 'guard')}" * bool(block.guards)
    for _, in_file in groupby(block.leads, lambda lead: lead.path):
        first, *rest = in_file
        if len(rest) >= _MANY:
            yield first, f" +{len(rest)} more{guards}"
        else:
            yield from ((lead, guards) for lead in (first, *rest))


def most_urgent(every: Sequence[Block], width: int) -> Iterator[Line]:
    yield [("Fix first", lines.BOLD)]
    for number, block in enumerate(fix_first(every), 1):
        head = [(f"  {number}. ", ""), lines.tag(block.lead), gap(1)]
        yield from paragraph(head, prose.headline(block), "", 5, width)
        yield from lines.long_place([gap(5)], _place(block.lead), width)


def remedy_costs(every: Sequence[Block], width: int) -> Iterator[Line]:
    ids = dict.fromkeys(block.lead.remedy.id for block in every if block.lead.remedy)
    if not ids:
        return
    from execlint.catalog.remedies import remedies

    heading = "What each remedy costs (`execlint remedy ID` prints its module)"
    yield from paragraph([], heading, lines.BOLD, 2, width)
    margin = max(map(len, ids)) + 4
    for id in ids:
        head = padded(f"  {id}", lines.GREEN, margin)
        yield from paragraph(head, remedies()[id].cost, "", margin, width)


def packages(found: Packages, width: int) -> Iterator[Line]:
    if running := [one for one in found.read if one.unreached]:
        heading = "Where packages run text that the project does not reach"
        yield from paragraph([], heading, lines.BOLD, 2, width)
    for package in running:
        yield from paragraph([gap(2)], f"{package.name} {package.version}", "", 4, width)
        for sink in package.unreached:
            head = [gap(4), (place(sink.path, None, sink.line), lines.BLUE), gap(2)]
            yield from paragraph(head, sink.label, lines.DIM, 6, width)
    if found.unread:
        yield from paragraph([], "Packages that were not read in full", lines.BOLD, 2, width)
    for one in found.unread:
        said = f"{f'{one.name} {one.version}'.rstrip()}, {one.why}: {one.detail}"
        yield from paragraph([gap(2)], said, "", 4, width)


def _place(finding: Finding) -> str:
    return place(finding.path, finding.cell, finding.line)
