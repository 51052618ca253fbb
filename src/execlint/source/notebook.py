"""A Jupyter notebook's code cells, as one Python text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from execlint.source.cell_syntax import margin_of
from execlint.source.decoding import with_lf
from execlint.source.magics import assigned_names, python_lines
from execlint.source.text import Source, SourceError

_PYTHON = re.compile(r"python|pypy|pyspark|pyodide|sage", re.IGNORECASE)
_GAINS_NAMES = re.compile(r"\$|>>>|In \[|[%!](?:[^\n{]|(?<=\\)\n){0,500}+\{")
"""A variable put into a magic stands for a call, and a prompt hides an import."""


def load_notebook(path: str, data: bytes) -> Source:
    return join_cells(path, code_cells(data))


def rough_python(data: bytes) -> str:
    """Quicker to make than the notebook's Python, and with all of its names."""
    cells = [cell for _, cell in code_cells(data)]
    rewritten = [python_lines(cell.split("\n")) for cell in cells if _GAINS_NAMES.search(cell)]
    return "\n".join([*cells, *chain.from_iterable(rewritten)])


def join_cells(path: str, cells: Iterable[tuple[int, str]]) -> Source:
    lines: list[str] = []
    written: list[str] = []
    starts = []
    variables: dict[str, None] = {}
    for number, cell in cells:
        own = cell.split("\n")
        python = python_lines(own, variables)
        variables |= assigned_names(python)
        if margin_of(python):
            # IPython strips a cell's margin. Giving it a block keeps the columns.
            lines.append("if 1:")
            written.append("")
        starts.append((len(lines) + 1, number))
        lines += python
        written += own
    return Source(path, "".join(f"{line}\n" for line in lines), tuple(starts), tuple(written))


def code_cells(data: bytes) -> Iterator[tuple[int, str]]:
    """The number and text of each Python cell. The numbers count every kind of cell."""
    if not data.strip():
        return
    notebook = _parse(data)
    language = (
        _text_at(notebook, "metadata", "kernelspec", "language")
        or _text_at(notebook, "metadata", "language_info", "name")
        or "python"
    )
    if not _PYTHON.search(language):
        return
    for number, cell in enumerate(all_cells(notebook), 1):
        if not _text_at(cell, "cell_type"):
            raise SourceError("is not a notebook: a cell has no cell_type", None, number)
        language = _text_at(cell, "metadata", "vscode", "languageId") or "python"
        if cell["cell_type"] == "code" and _PYTHON.search(language):
            yield number, _cell_text(cell, number)


def without_cells(data: bytes, numbers: Iterable[int]) -> bytes:
    """The same notebook with these cells emptied."""
    notebook = _parse(data)
    cells = all_cells(notebook)
    for number in numbers:
        cells[number - 1]["source"] = ""
    return json.dumps(notebook).encode()


def _parse(data: bytes) -> object:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise SourceError(f"is not a notebook: invalid JSON ({error.msg})", error.lineno) from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SourceError("cannot be decoded as UTF-8, a notebook's encoding", line) from error
    except (RecursionError, ValueError) as error:
        raise SourceError("is not a notebook: its JSON is too deep or too large") from error


def all_cells(notebook: object) -> list[Any]:
    match notebook:
        case {"cells": list(cells)}:
            return cells
        case {"worksheets": list(sheets)}:  # nbformat 3
            return [cell for sheet in sheets for cell in all_cells(sheet)]
    raise SourceError("is not a notebook: it has no list of cells")


def _text_at(value: object, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _cell_text(cell: dict[str, object], number: int) -> str:
    source = cell.get("source", cell.get("input", ""))
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str):
        raise SourceError("is not a notebook: a cell's source is not text", None, number)
    text = re.sub("[\ud800-\udfff]", "\ufffd", with_lf(source).removeprefix("\ufeff"))
    if "\0" in text:
        raise SourceError("contains a NUL byte", text.count("\n", 0, text.index("\0")) + 1, number)
    return text
