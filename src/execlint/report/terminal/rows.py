"""What a block's table says: one row for each source, guard and sink."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from execlint.finding import Finding, OutsideSource, Related
from execlint.report import prose, routes
from execlint.report.grouping import Block, place_of, role_of
from execlint.report.options import Options
from execlint.report.phrases import counted


class Row(NamedTuple):
    role: str
    at: Finding | Related | OutsideSource | None
    """None for a remark, which has only a label."""
    label: str = ""
    code: str = ""
    column: int = 1
    """The part of the code that must stay in view."""
    rule: str = ""
    """A sink's code, where the heading has another. Unlike a label, it takes little room."""


def rows(block: Block, options: Options) -> list[Row]:
    found = [*_sources(block, options.verbose), *_guards(block, options.verbose)]
    for lead in block.leads:
        found.append(_lead(lead, block, options))
        found += [_row("sink", step, step.label) for step in routes.sinks_of(lead)]
        found += _in_package(lead, options.verbose)
    return _quoted_once(found)


def _row(role: str, at: Related | OutsideSource, label: str) -> Row:
    return Row(role, at, label, at.snippet)


def _in_package(lead: Finding, verbose: bool) -> Iterator[Row]:
    if lead.dependency is None:
        return
    way = routes.in_package(lead)
    shown = [step for step in way if verbose or step.role != "step"]
    said = f"inside {lead.dependency.name} {lead.dependency.version}".rstrip()
    if folded := len(way) - len(shown):
        them = "them" if folded > 1 else "it"
        said += f", after {counted(folded, 'step')} (--verbose shows {them})"
    yield Row("", None, f"{said}:")
    for step in shown:
        label = step.label if verbose or step.role != "guard" else prose.first_clause(step.label)
        yield _row(step.role, step, label)


def _sources(block: Block, verbose: bool) -> Iterator[Row]:
    others = routes.other_sources(block)
    shown = routes.routes(block)
    evidence = routes.evidence(block.lead)
    for route in shown:
        yield _row(route.start_role, route.start, route.start.label)
        steps = [step for step in route.steps if step != evidence]
        if verbose:
            yield from (_row("step", step, step.label) for step in steps)
            continue
        folded = [counted(len(steps), "step")] if steps else []
        if others and route is shown[-1]:
            folded.append(counted(len(others), "more source"))
        if folded:
            them = "it" if len(folded) == 1 and folded[0].startswith("1 ") else "them"
            yield Row("", None, f"{' and '.join(folded)} (--verbose shows {them})")
    if evidence:
        yield _row("step", evidence, evidence.label)
    if verbose or not shown:
        yield from (_row("source", source, routes.source_label(source)) for source in others)
    if block.lead.certainty == "likely":
        yield Row("", None, prose.LIKELY)


def _guards(block: Block, verbose: bool) -> Iterator[Row]:
    for guard in block.every_guard:
        if isinstance(guard, Related):
            yield _row("guard", guard, guard.label)
        else:
            says = guard.message if verbose else prose.guard_does(guard)
            yield Row("guard", guard, f"{guard.code} {says}", guard.snippet, guard.column)


def _lead(lead: Finding, block: Block, options: Options) -> Row:
    role = role_of(lead)
    rule = lead.code if lead.code != block.lead.code else ""
    has_own_message = options.verbose and lead.message != block.lead.message
    label = f"{lead.code} {lead.message}" if has_own_message else ""
    lines = options.checkout.lines(lead) if lead.end_line > lead.line else ()
    number = routes.argument_line(lead, lines)
    if number == lead.line:
        rest = "...)" if lines and lead.snippet.endswith("(") else ""
        return Row(role, lead, label, lead.snippet + rest, lead.column, rule)
    opening = lead.snippet[lead.column - 1 :].rstrip()
    between = "" if number == lead.line + 1 and opening.endswith("(") else " ... "
    after = " ...)" if number < lead.end_line else ""
    return Row(role, lead, label, f"{opening}{between}{lines[number - 1].strip()}{after}", 1, rule)


def _quoted_once(found: list[Row]) -> list[Row]:
    """Of neighbouring rows on one line of code, only the last quotes it."""
    for index, (row, following) in enumerate(pairwise(found)):
        if row.at and following.at and row.label and place_of(row.at) == place_of(following.at):
            found[index] = row._replace(code="(the line below)")
    return found
