"""The short lists after the blocks: tests and examples, what to fix first, and the remedies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from execlint.finding import Accepted, Finding, Packages
from execlint.report import prose
from execlint.report.fitting import cells, excerpt, shortened_path
from execlint.report.grouping import Block, fix_first
from execlint.report.phrases import counted, place
from execlint.report.terminal import lines
from execlint.report.terminal.lines import Line, gap, padded, paragraph

_HEADINGS = {"example": "In examples", "test": "In tests"}
_SHORTEST_MESSAGE = 28
_MANY = 3

_Entry = tuple[Finding, str]
"""A lead, and what its line stands for besides."""


def one_line_each(context: str, every: Sequence[Block], width: int) -> Iterator[Line]:
    count = len({finding for block in every for finding in block.findings})
    heading = f"{_HEADINGS[context]}: {counted(count, 'finding')}"
    yield from paragraph([], f"{heading} (--verbose shows each in full)", lines.BOLD, 2, width)
    entries = [entry for block in every for entry in _entries(block)]
    start = 2 + max(cells(lines.tag(lead)[0]) for lead, _ in entries) + 1
    column = max(cells(_place(lead)) for lead, _ in entries) + 2
    room = width - start - column
    if room < _SHORTEST_MESSAGE:
        yield from _below_their_messages(entries, width)
        return
    for lead, aside in entries:
        says = excerpt(prose.first_clause(lead.message), room - len(aside))
        where = padded(_place(lead), lines.BLUE, column)
        yield [gap(2), *padded(*lines.tag(lead), start - 2), *where, (says, ""), (aside, lines.DIM)]


def _below_their_messages(entries: Sequence[_Entry], width: int) -> Iterator[Line]:
    """For paths that leave no room for a message beside them."""
    alike: dict[tuple[lines.Span, str], list[_Entry]] = defaultdict(list)
    for lead, aside in entries:
        alike[lines.tag(lead), prose.first_clause(lead.message)].append((lead, aside))
    for (tag, says), some in alike.items():
        yield from paragraph([gap(2), tag, gap(1)], says, "", 6, width)
        for lead, aside in some:
            where = shortened_path(_place(lead), width - 4 - len(aside))
            yield [gap(4), (where, lines.BLUE), (aside, lines.DIM)]


def _entries(block: Block) -> Iterator[_Entry]:
    """Many in one file share a line."""
    guards = f" +{counted(len(block.guards), 'guard')}" if block.guards else ""
    for _, in_file in groupby(block.leads, lambda lead: lead.path):
        first, *rest = in_file
        if len(rest) >= _MANY:
            yield first, f" +{len(rest)} more{guards}"
        else:
            yield from ((lead, guards) for lead in (first, *rest))


def newly_accepted(risks: Sequence[Accepted], width: int) -> Iterator[Line]:
    if risks:
        heading = "Newly accepted since the revision (these fail nothing)"
        yield from paragraph([], heading, lines.BOLD, 2, width)
    for accepted in risks:
        finding = accepted.finding
        head = [gap(2), lines.tag(finding), gap(1)]
        yield from paragraph(head, prose.first_clause(finding.message), "", 4, width)
        yield from lines.long_place([gap(4)], _place(finding), width)
        yield from paragraph([gap(4)], f"by {prose.how_accepted(accepted)}", "", 6, width)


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
    if running := [package for package in found.read if package.unreached]:
        heading = "Where packages run text that the project does not reach"
        yield from paragraph([], heading, lines.BOLD, 2, width)
    for package in running:
        yield from paragraph([gap(2)], f"{package.name} {package.version}", "", 4, width)
        for sink in package.unreached:
            head = [gap(4), (place(sink.path, None, sink.line), lines.BLUE), gap(2)]
            yield from paragraph(head, sink.label, lines.DIM, 6, width)
    if found.unread:
        yield from paragraph([], "Packages that were not read in full", lines.BOLD, 2, width)
    for unread in found.unread:
        said = f"{f'{unread.name} {unread.version}'.rstrip()}, {unread.why}: {unread.detail}"
        yield from paragraph([gap(2)], said, "", 4, width)


def _place(finding: Finding) -> str:
    return place(finding.path, finding.cell, finding.line)
