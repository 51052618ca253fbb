"""Keeps a cell with a syntax error from hiding the findings of a notebook's other cells."""

from __future__ import annotations

from execlint.engine.discovery.reader import Files
from execlint.finding import Problem
from execlint.source.notebook import code_cells, join_cells, without_cells
from execlint.source.text import SourceError
from execlint.syntax.validity import check_syntax


def set_broken_cells_aside(tree: Files, path: str) -> tuple[bytes, list[Problem]] | None:
    """The notebook without its broken cells, and a problem for each. None if that is no help."""
    problems = []
    try:
        data = tree.read(path)
        for number, text in list(code_cells(data)):
            try:
                check_syntax(join_cells(path, [(number, text)]))
            except SourceError as error:
                problems.append(Problem(path, error.line, error.reason, number))
    except SourceError:
        return None
    if not problems:
        return None
    return without_cells(data, (problem.cell for problem in problems if problem.cell)), problems
