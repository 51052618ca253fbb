"""How every report spells a place and a count, and tells code from words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from execlint.report.escaping import printable

if TYPE_CHECKING:
    from execlint.finding import Finding, Problem


def place(
    path: str, cell: int | None = None, line: int | None = None, column: int | None = None
) -> str:
    """`a.py:4:1`, or `n.ipynb:cell 2:4:1`."""
    parts = [path, cell and f"cell {cell}", line, column]
    return printable(":".join(str(part) for part in parts if part))


def finding_place(finding: Finding) -> str:
    return place(finding.path, finding.cell, finding.line, finding.column)


def problem_line(problem: Problem) -> str:
    where = place(problem.path, problem.cell, problem.line)
    return printable(f"{where}: not analysed: {problem.reason}")


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def code_spans(prose: str) -> list[tuple[str, bool]]:
    """The pieces of a text, each with whether it is code: in backticks, or a `_name`."""
    pieces = re.split(r"`([^`]+)`|\b(_\w+)", prose)
    return [(piece, bool(index % 3)) for index, piece in enumerate(pieces) if piece]
