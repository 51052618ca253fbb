"""Bytes to text, as Python reads them."""

from __future__ import annotations

from importlib.util import decode_source

from execlint.source.text import Source, SourceError


def load_source(path: str, data: bytes) -> Source:
    try:
        return Source(path, decode_source(data))
    except (SyntaxError, UnicodeError) as error:
        raise SourceError(str(error)) from error
