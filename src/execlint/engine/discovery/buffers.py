"""An editor's unsaved text, as the bytes of a file that can be analysed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from execlint.finding import Problem
from execlint.source.decoding import encoding_of, with_lf
from execlint.source.loading import source_of_text
from execlint.source.notebook import join_cells
from execlint.source.text import SourceError
from execlint.syntax.recovery import recover

Buffer = str | tuple[str | None, ...]
"""A file's text, or a notebook's cells, with None for each that is not Python."""

_UNREADABLE = "this statement cannot be read, so the file was checked without it"


class Readable(NamedTuple):
    data: bytes
    faults: list[Problem]
    """The statements that were left out of `data`."""


def as_saved(buffer: Buffer) -> bytes:
    """What the file would hold: text in the encoding that it declares, or a notebook."""
    if not isinstance(buffer, str):
        cells = [
            {"cell_type": "raw" if text is None else "code", "source": text or ""}
            for text in buffer
        ]
        return json.dumps({"cells": cells}).encode()
    data = buffer.encode(errors="replace")
    try:
        return data if data.isascii() else buffer.removeprefix("\ufeff").encode(encoding_of(data))
    except UnicodeEncodeError:
        # It cannot be saved as declared. With the declaration spoilt, it is read as typed.
        first, *later = data.split(b"\n", 2)
        head = [line.replace(b"coding", b"CODING") for line in (first, *later[:1])]
        return b"\n".join(head + later[1:])
    except (SourceError, LookupError, ValueError):
        return data  # Loading it gives the error that the saved file would.


def readable(path: str, buffer: Buffer) -> Readable:
    if not isinstance(buffer, str):
        return _readable_cells(path, buffer)
    typed = with_lf(buffer.removeprefix("\ufeff"))
    source = source_of_text(path, typed)
    # A Databricks notebook's magics are no faults.
    text, lines = recover(source.text)
    if lines and source.written:
        text, lines = recover(typed)
    faults = [Problem(path, line, _UNREADABLE) for line in lines]
    return Readable(as_saved(text if faults else buffer), faults)


def _readable_cells(path: str, cells: Sequence[str | None]) -> Readable:
    mended, faults = list(cells), []
    for number, cell in enumerate(cells, 1):
        # What a cell leaves open is closed on its last line, so it gets one that can be dropped.
        source = join_cells(path, [(number, with_lf(cell or "") + "\n")])
        text, lines = recover(source.text.rsplit("\n", 2)[0])
        if lines:
            added = source.cells[0][0] - 1
            mended[number - 1] = "\n".join(text.split("\n")[added:])
            faults += [Problem(path, max(line - added, 1), _UNREADABLE, number) for line in lines]
    return Readable(as_saved(tuple(mended)), faults)
