"""A Databricks notebook saved as `.py`, whose cells with a magic are written as comments."""

from __future__ import annotations

import re
from itertools import pairwise

from execlint.source.cell_syntax import cell_parses, is_code
from execlint.source.magics import assigned_names, python_lines
from execlint.source.text import Source

_SEPARATOR = re.compile(r"# COMMAND -{4,}\s*$")
_MAGIC = re.compile(r"# MAGIC(?: |$)")
_MARGIN = " " * len("# MAGIC ")
_PYTHON = re.compile(r"\s*%python\b")
_OTHER_LANGUAGE = re.compile(r"\s*%(?:md|sql|sh|scala|r|fs|skip)\b")


def load_databricks(path: str, text: str) -> Source:
    """Each line and column stays where it is in the file."""
    written = text.split("\n")
    starts = [at for at, line in enumerate(written) if not at or _SEPARATOR.match(line)]
    lines: list[str] = []
    variables: dict[str, None] = {}
    for start, end in pairwise([*starts, len(written)]):
        opening, *cell = written[start:end]
        if any(map(is_code, cell)):
            python = python_lines(cell, variables)
            lines += [opening, *python]
        elif python := _magic_cell(cell, variables):
            # The comments' margin becomes a block's.
            lines += ["if 1:", *(_MARGIN + line if line else "" for line in python)]
        else:
            lines += [opening, *cell]
        variables |= assigned_names(python)
    return (
        Source(path, text) if lines == written else Source(path, "\n".join(lines), (), (*written,))
    )


def _magic_cell(cell: list[str], variables: dict[str, None]) -> list[str]:
    """Nothing, if it holds no Python."""
    lines = [line[found.end() :] if (found := _MAGIC.match(line)) else line for line in cell]
    first = next((at for at, line in enumerate(lines) if is_code(line)), None)
    if first is None or _OTHER_LANGUAGE.match(lines[first]):
        return []
    if declared := _PYTHON.match(lines[first]):
        rest = lines[first][declared.end() :]
        lines[first] = "%time".ljust(declared.end()) + rest if rest.strip() else "%%python"
    python = python_lines(lines, variables)
    is_empty = all(not is_code(line) or line.strip() == "0" for line in python)
    return [] if is_empty or not (declared or cell_parses(python)) else python
