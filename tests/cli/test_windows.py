"""Windows is stood in for: these test what execlint asks of it, not how it answers."""

from types import SimpleNamespace

import pytest
from workspace import EVAL

from execlint.cli import streams, subcommands

WINDOWS = SimpleNamespace(platform="win32", stdout=None)


def test_patterns_among_the_paths_are_expanded(workspace, monkeypatch):
    monkeypatch.setattr(subcommands, "sys", WINDOWS)
    workspace.write(dict.fromkeys(("a.py", "b.py", "[a].py", "pkg/c.py"), EVAL))

    def found(*arguments):
        return workspace.cli("check", "--format", "concise", *arguments).out.count("XEC101")

    assert (found("*.py"), found("**/*.py"), found("[a].py")) == (3, 4, 1)
    assert found("--exclude", "?.py") == 1
    missing = workspace.cli("check", "*.pyx")
    assert (missing.status, "*.pyx" in missing.err) == (2, True)


@pytest.mark.parametrize("obeys", [True, False])
def test_colour_is_on_only_if_the_console_takes_escape_codes(monkeypatch, obeys):
    monkeypatch.setattr(streams, "sys", WINDOWS)
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: not obeys)
    monkeypatch.setattr(streams, "is_terminal", lambda _: True)
    assert streams.wants_colour() is obeys
