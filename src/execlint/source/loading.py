"""A file's bytes to a `Source`, by the kind of file."""

from __future__ import annotations

from execlint.source.decoding import decode
from execlint.source.text import Source


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def load_source(path: str, data: bytes) -> Source:
    """Raises `SourceError` for bytes that are no Python text. The syntax is not checked."""
    if is_notebook(path):
        from execlint.source.notebook import load_notebook

        return load_notebook(path, data)
    return Source(path, decode(data))
