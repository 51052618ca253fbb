"""One block: its heading, its table, what is open past its guards, and the fix."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

from execlint.report import prose
from execlint.report.escaping import printable
from execlint.report.fitting import cells, cut_to, excerpt, wrap
from execlint.report.grouping import Block
from execlint.report.options import Options
from execlint.report.phrases import place
from execlint.report.terminal import lines
from execlint.report.terminal.lines import Line, gap, padded, paragraph
from execlint.report.terminal.rows import Row, rows

_ROLE_STYLES = {"source": lines.CYAN, "from": lines.CYAN, "guard": lines.YELLOW, "sink": lines.RED}
_ROLE = len("  source  ")
_GAP = 2
_TIGHTER = _ROLE - len("  in ")
"""What a file's row can give up to keep its path whole."""
_MOST_CODE_LINES = 4
_NARROWEST_LABEL = 24


class _Columns(NamedTuple):
    has_paths: bool
    """Otherwise the places are too long for a column, and each file has a row of its own."""
    code: int
    label: int


def sections(every: Sequence[Block], options: Options) -> list[Iterator[Line]]:
    """The blocks share their columns, so that the eye can run down one."""
    tables = [rows(block, options) for block in every]
    if not tables:
        return []
    columns = _columns([row for table in tables for row in table], options.width)
    return [_block(*pair, columns, options) for pair in zip(every, tables, strict=True)]


def _block(block: Block, table: list[Row], columns: _Columns, options: Options) -> Iterator[Line]:
    width = options.width
    yield from paragraph([lines.tag(block.lead), gap(1)], block.lead.message, lines.BOLD, 4, width)
    for reason in prose.reopened(block):
        yield from _labelled("reported again", lines.YELLOW, reason, width)
    yield from _table(table, block, columns, options)
    label, ways = prose.open_past_guards(block)
    if ways:
        yield from _labelled(label, lines.YELLOW, ways, width)
    yield from _fix(block, options)


def _table(table: list[Row], block: Block, columns: _Columns, options: Options) -> Iterator[Line]:
    width, shown = options.width, None
    for index, row in enumerate(table):
        if row.at is None:
            yield from paragraph([gap(_ROLE)], row.label, lines.DIM, _ROLE, width)
            continue
        if not columns.has_paths and shown != (row.at.path, row.at.cell):
            shown = row.at.path, row.at.cell
            yield from _file_row(table[index:], block, width)
        yield from _row_lines(row, columns, options)


def _columns(table: list[Row], width: int) -> _Columns:
    longest = max(cells(_place(row, True)) for row in table)
    has_paths = longest <= (width - _ROLE) * 0.3
    start = _ROLE + max(cells(_place(row, has_paths)) for row in table) + _GAP
    room = width - start - _GAP
    labelled = [row for row in table if row.at and row.label]
    code = max((cells(row.code.strip()) for row in labelled), default=0)
    label = max((cells(row.label) for row in labelled), default=0)
    for_labels = min(label, max(_NARROWEST_LABEL, room // 2), room * 2 // 3)
    for_code = min(code, room - for_labels) + (_GAP if code else 0)
    return _Columns(has_paths, start, start + for_code)


def _place(row: Row, with_path: bool) -> str:
    if row.at is None:
        return ""
    return place(row.at.path, row.at.cell, row.at.line) if with_path else str(row.at.line)


def _file_row(rest: list[Row], block: Block, width: int) -> Iterator[Line]:
    """It links to the line that matters most among the rows below it."""
    places = [row.at for row in rest if row.at]
    first = places[0]
    below = takewhile(lambda other: (other.path, other.cell) == (first.path, first.cell), places)
    at = next((other for other in below if other in block.leads), first)
    where = place(at.path, at.cell, at.line)
    excess = _ROLE + cells(where) - width
    head = padded("  in", lines.DIM, _ROLE - _TIGHTER if 0 < excess <= _TIGHTER else _ROLE)
    return lines.long_place(head, where, width)


def _row_lines(row: Row, columns: _Columns, options: Options) -> Iterator[Line]:
    style = _ROLE_STYLES.get(row.role, lines.DIM)
    where = _place(row, columns.has_paths)
    room = columns.code - _ROLE
    head = padded(f"  {row.role}", style, _ROLE)
    head += padded(where if columns.has_paths else where.rjust(room - _GAP), lines.BLUE, room)
    room, whole = columns.label - columns.code, options.width - columns.code
    if not row.label:
        aside = [gap(_GAP), (row.rule, style)] if row.rule else []
        code = excerpt(row.code, whole - lines.width_of(aside), row.column)
        yield [*head, *padded(code, "", room - _GAP if aside else 0), *aside]
        return
    labels = wrap(row.label, options.width - columns.label, split=True)
    height = max(len(labels), _MOST_CODE_LINES if options.verbose else 1)
    for code, label in zip_longest(_code_lines(row, room - _GAP, height), labels, fillvalue=""):
        yield [*head, *padded(code, "", room if label else 0), (label, style)]
        head = [gap(columns.code)]


def _code_lines(row: Row, room: int, height: int) -> list[str]:
    """Code that is too long for its column goes on below, as far as the row is high."""
    rest = excerpt(row.code, room * height, row.column) if row.code else ""
    found: list[str] = []
    while cells(rest) > room and len(found) < height - 1:
        fitting = cut_to(rest, room)
        end = max(map(fitting.rfind, " ([")) + 1
        end = end if end > len(fitting) // 2 else len(fitting)
        found.append(printable(rest[:end].rstrip()))
        rest = "  " + rest[end:].lstrip()
    margin = "  " if found else ""
    return [*found, margin + excerpt(rest, room - len(margin))] if rest else found


def _fix(block: Block, options: Options) -> Iterator[Line]:
    lead, width = block.lead, options.width
    advice, obstacle = prose.plain_advice(lead).removesuffix("."), prose.obstacle(block)
    words = prose.command(list(block.leads))
    replaces = "replace" in words[:2]
    if lead.remedy and not options.verbose:
        by_hand = ", partly by hand" if replaces else ", by hand"
        advice = prose.first_sentence(advice) + (by_hand if obstacle else "")
    if words and not replaces:
        advice += f"; see {shlex.join(words)}"
    if options.verbose:
        advice += f". {obstacle} {prose.when_guards_can_go(block)}"
    *above, last = _labelled("fix", lines.GREEN, advice, width)
    yield from above
    beside = [*last, (": ", ""), (printable(shlex.join(words)), lines.CYAN)]
    if replaces and not options.verbose and lines.width_of(beside) <= width:
        yield beside
    else:
        yield last
        yield from lines.command(words, 4, width) if replaces else ()
    for narrows in prose.narrowed_by_fix(block):
        yield from _labelled("fixable with --fix", lines.GREEN, narrows, width)


def _labelled(label: str, style: str, text: str, width: int) -> Iterator[Line]:
    return paragraph([gap(2), (f"{label}:", style), gap(1)], text, "", 4, width)
