"""A file's bytes to a `Source`, by the kind of file."""

from __future__ import annotations

from execlint.source.decoding import decode
from execlint.source.text import Source

_DATABRICKS = "# Databricks notebook source"


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def is_databricks(data: bytes) -> bool:
    return data.startswith((_DATABRICKS.encode(), _DATABRICKS.encode("utf-8-sig")))


def load_source(path: str, data: bytes) -> Source:
    """Raises `SourceError` for bytes that are no Python text. The syntax is not checked."""
    if is_notebook(path):
        from execlint.source.notebook import load_notebook

        return load_notebook(path, data)
    return source_of_text(path, decode(data))


def source_of_text(path: str, text: str) -> Source:
    if text.startswith(_DATABRICKS):
        from execlint.source.databricks import load_databricks

        return load_databricks(path, text)
    return Source(path, text)
