"""Windows is stood in for: these test what execlint asks of it, not how it answers."""

import ctypes
from unittest.mock import Mock

import pytest
from workspace import EVAL

from execlint.cli import streams, windows


@pytest.fixture(autouse=True)
def on_windows(monkeypatch):
    monkeypatch.setattr(windows, "IS_WINDOWS", True)


def test_patterns_among_the_paths_are_expanded(workspace):
    workspace.write(dict.fromkeys(("a.py", "b.py", "[a].py", "pkg/c.py"), EVAL))

    def found(*arguments):
        return workspace.cli("check", "--format", "concise", *arguments).out.count("XEC101")

    assert (found("*.py"), found("**/*.py"), found("[a].py")) == (3, 4, 1)
    assert found("--exclude", "?.py") == 1
    missing = workspace.cli("check", "*.pyx")
    assert (missing.status, "*.pyx" in missing.err) == (2, True)


@pytest.mark.parametrize("obeys", [True, False])
def test_colour_is_on_only_if_the_console_takes_escape_codes(monkeypatch, obeys):
    kernel32 = Mock(**{"GetStdHandle.return_value": 7, "SetConsoleMode.return_value": obeys})
    monkeypatch.setattr(ctypes, "WinDLL", lambda _: kernel32, raising=False)
    monkeypatch.setattr(streams, "is_terminal", lambda _: True)
    assert streams.wants_colour() is obeys
    assert kernel32.SetConsoleMode.call_args.args[1] == 4
