"""The terminal report: a block for each cause, and at the end what to do about them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import groupby

from execlint.finding import Result
from execlint.report import summary
from execlint.report.grouping import Block, blocks
from execlint.report.options import Options
from execlint.report.terminal import block, lists
from execlint.report.terminal.lines import BOLD, DIM, RED, Line, painted, paragraph

_NARROWEST = 40
_FEW = 3
_LEGEND = (
    "A source is where the text enters, a guard is a check trusted to make it safe, and a sink is "
    "where it runs. `execlint explain CODE` describes a rule."
)


def render(result: Result, options: Options) -> str:
    options = options._replace(width=max(options.width, _NARROWEST))
    every = blocks(result.findings)
    sections = list(_findings(every, options))
    sections.append(lists.newly_accepted(result.newly_accepted, options.width))
    listed = result.packages if options.verbose else None
    if not options.quiet:
        sections += [
            lists.most_urgent(every, options.width) if len(every) > 1 else iter(()),
            lists.remedy_costs(every, options.width),
            lists.packages(listed, options.width) if listed else iter(()),
            _totals(result, options),
        ]
    return "\n".join(filter(None, (painted(section, options.colour) for section in sections)))


def _findings(every: Sequence[Block], options: Options) -> Iterator[Iterator[Line]]:
    # Whoever checks one example alone wants all of it.
    is_all_there_is = len(every) <= _FEW and all(found.context != "production" for found in every)
    shows_all = options.verbose or is_all_there_is
    in_full = [found for found in every if shows_all or found.context == "production"]
    yield from block.sections(in_full, options)
    for context, group in groupby(every[len(in_full) :], lambda found: found.context):
        yield lists.one_line_each(context, list(group), options.width)
    if len(in_full) > _FEW and not options.quiet:
        yield paragraph([], _LEGEND, DIM, 0, options.width)


def _totals(result: Result, options: Options) -> Iterator[Line]:
    is_elsewhere = options.folder and os.path.realpath(options.folder) != result.root
    where = f"Paths and commands start from {result.root}"
    sentences = [
        (summary.totals(result), BOLD),
        *((sentence, "") for sentence in summary.qualifications(result)),
        (where if is_elsewhere and result.findings else "", ""),
        (summary.incomplete(result), f"{BOLD};{RED}"),
    ]
    for sentence, style in sentences:
        if sentence:
            yield from paragraph([], sentence, style, 2, options.width)
