"""Runs rewritten programs in this process, so that pandas and SymPy are loaded once."""

import contextlib
import io
import runpy
import sys

import pytest


def forget_remedies():
    """Drop the copies of remedies that a program has imported, so that the next gets its own."""
    for name in [name for name in sys.modules if name.endswith("_remedy")]:
        del sys.modules[name]
    sys.path_importer_cache.pop(".", None)


def output_of(script):
    printed = io.StringIO()
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(printed):
        patch.syspath_prepend(".")
        try:
            # execlint: ignore[XEC103] the programs that the tests write and rewrite
            runpy.run_path(script, run_name="__main__")
        finally:
            forget_remedies()
    return printed.getvalue()
