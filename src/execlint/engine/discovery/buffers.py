"""An editor's unsaved text, as the bytes of a file that can be analysed."""

from __future__ import annotations

import json

from execlint.source.decoding import encoding_of
from execlint.source.text import SourceError

Buffer = str | tuple[str | None, ...]
"""A file's text, or a notebook's cells, with None for each that is not Python."""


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
