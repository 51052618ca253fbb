"""Patterns that are given on the command line."""

import pytest
from workspace import EVAL


def checked(workspace, *arguments):
    lines = workspace.cli("check", "--format", "concise", *arguments).out.splitlines()
    return sorted(line.partition(":")[0] for line in lines if ".py:" in line)


@pytest.fixture
def tree(workspace):
    workspace.configure("exclude = ['old']")
    workspace.write(dict.fromkeys(("a.py", "old/a.py", "p[1]/gen/a.py", "gen/a.py"), EVAL))
    workspace.write({"p[1]/pyproject.toml": "[tool.execlint]"})
    workspace.git("init", "-q")
    return workspace


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--exclude", "gen"], ["a.py", "old/a.py"]),
        (["--extend-exclude", "gen"], ["a.py"]),
        (["--exclude", "./gen/", "--exclude", "old, /a.py"], ["p[1]/gen/a.py"]),
        (["--extend-exclude", "*/gen/*.py"], ["a.py", "gen/a.py"]),
        (["--extend-exclude", "a.py", "a.py", "gen/a.py"], []),
    ],
)
def test_exclude_on_the_command_line(tree, arguments, expected):
    assert checked(tree, *arguments) == expected


def test_a_typed_pattern_starts_at_the_current_folder(tree, monkeypatch):
    monkeypatch.chdir("p[1]")
    assert checked(tree, "..", "--extend-exclude", "./gen") == ["a.py", "gen/a.py"]
    monkeypatch.chdir(tree.root.parent)
    for pattern in ("project/gen", "gen/a.py", str(tree.root / "gen")):
        assert checked(tree, "project", "--extend-exclude", pattern) == ["a.py", "p[1]/gen/a.py"]
