"""What a result says of the files and rules that its run left out."""

import pytest
from workspace import CLEAN, EVAL, EXEC, HIGH, places

from execlint import Scope, Setting, Skipped, check
from execlint.report import FORMATS

PACKAGE = ".venv/lib/python3.13/site-packages"


def test_a_plain_run_is_not_narrowed(workspace):
    workspace.write({"a.py": EVAL, "__pycache__/b.py": EVAL})
    result = check()
    assert (result.scope, result.skipped, result.warnings) == (Scope(), (), ())


def test_the_scope_names_paths_rules_and_settings_with_their_files(workspace):
    workspace.configure("select = ['XEC']\nper-path-ignores = {'pkg/b.py' = ['eval']}")
    workspace.commit({"pkg/a.py": EXEC, "pkg/b.py": EVAL})
    result = check(["pkg/a.py", "pkg/b.py"], select="eval", min_severity="note")
    assert result.scope.paths == ("pkg/a.py", "pkg/b.py")
    assert ("XEC101" in result.scope.rules_off, "XEC102" in result.scope.rules_off) == (False, True)
    assert result.scope.settings == (
        Setting("select", "XEC101"),
        Setting("min-severity", "note"),
        Setting("per-path-ignores", "pkg/b.py (XEC101)", "pyproject.toml"),
    )
    assert (result.findings, result.deselected) == ((), 2)


@pytest.mark.parametrize(
    "command",
    [["status"], ["pack-refs", "--all"], ["checkout", "--detach"], ["worktree", "add", "../tree"]],
)
def test_the_scope_names_the_commit_without_starting_git(workspace, monkeypatch, command):
    workspace.commit({"a.py": CLEAN})
    workspace.git("branch", "older")
    workspace.commit()
    workspace.git(*command)
    head = workspace.git("rev-parse", "HEAD").decode().strip()
    monkeypatch.setenv("PATH", "")
    assert check("../tree" if "worktree" in command else ".").scope.commit == head


def test_an_empty_git_folder_names_no_commit(workspace):
    workspace.commit({"inner/a.py": CLEAN})
    (workspace.root / "inner/.git").mkdir()
    assert check("inner").scope.commit is None


def test_what_is_below_the_minimum_severity_is_kept_apart(workspace):
    workspace.write({"a.py": EVAL, "b.py": HIGH.rstrip() + "  # noqa: XEC101\n"})
    result = check(min_severity="critical")
    assert (result.findings, result.accepted) == ((), ())
    assert [one.path for one in result.hidden_findings] == ["a.py"]
    assert [one.finding.path for one in result.hidden_accepted] == ["b.py"]


def test_what_was_skipped_is_listed_if_it_could_be_python(workspace):
    workspace.configure("exclude = ['old', '*_pb2.py', 'images']")
    python = (
        "old/a.py",
        "x_pb2.py",
        "build/deep/a.py",
        "local.py",
        "env/a.py",
        "node_modules/a.py",
    )
    workspace.write(dict.fromkeys(python, EVAL))
    workspace.write(dict.fromkeys(("images/a.png", "logs/a.log", "notes", "env/pyvenv.cfg"), ""))
    workspace.write({".gitignore": "build\nlocal.py\nlogs\nnotes"})
    assert check().skipped == (
        Skipped("build", "ignored", True),
        Skipped("env", "environment", True),
        Skipped("local.py", "ignored"),
        Skipped("node_modules", "environment", True),
        Skipped("old", "excluded", True),
        Skipped("x_pb2.py", "excluded"),
    )
    assert check(["x_pb2.py", "local.py"]).skipped == (Skipped("x_pb2.py", "excluded"),)
    assert Skipped("local.py", "ignored") not in check([".", "local.py"]).skipped


@pytest.mark.parametrize("named", [".venv", ".venv/lib"])
def test_naming_an_environment_says_how_to_check_its_packages(workspace, named):
    workspace.write({"app.py": CLEAN, ".venv/pyvenv.cfg": "", f"{PACKAGE}/lib.py": EVAL})
    said = workspace.cli("check", "app.py", named).err
    assert "--dependencies" in said
    assert PACKAGE in said
    assert check().warnings == ()
    assert places(check(["app.py", PACKAGE])) == [(f"{PACKAGE}/lib.py", 2, "XEC101")]


def test_without_git_ignored_files_are_skipped_with_a_warning(workspace, monkeypatch):
    workspace.commit({"lib/a.py": CLEAN})
    workspace.write({".gitignore": "lib"})
    assert check().files == 1
    monkeypatch.setenv("PATH", "")
    result = check()
    assert result.skipped == (Skipped("lib", "ignored", True),)
    assert "git is not on PATH" in result.warnings[0]
    assert "--since needs git" in workspace.cli("check", "--since", "HEAD").err


def test_a_packages_threshold_that_is_not_used_is_named(workspace):
    workspace.commit({"pkg/pyproject.toml": "[tool.execlint]\nfail-on = 'high'", "pkg/a.py": EVAL})
    assert "fail-on in pkg/pyproject.toml was not used" in check().warnings[0]
    assert check("pkg").warnings == check(fail_on="note").warnings == ()


@pytest.mark.parametrize(
    ("model", "code"),
    [
        ("runners = [{names = ['*.run']}]", HIGH),
        ("passes = [{names = ['x.f'], effect = 'closes'}]", "import x\neval(x.f(input()))\n"),
        ("sources = [{names = ['x.f()'], origin = 'own'}]", "import x\neval(x.f())\n"),
    ],
)
def test_what_a_projects_own_models_hide_is_counted(workspace, model, code):
    key = model.split()[0]
    workspace.commit({"vendor/pyproject.toml": f"[tool.execlint]\n{model}", "vendor/a.py": code})
    result = check()
    assert (result.exit_status, result.deselected) == (0, 0)
    assert [(entry.finding.path, entry.key, entry.file) for entry in result.silenced] == [
        ("vendor/a.py", key, "vendor/pyproject.toml")
    ]
    for format in FORMATS:
        done = workspace.cli("check", "--format", format)
        said = " ".join((done.out + done.err).split())
        counted = '"silenced": 1' if format == "json" else f"1 finding hidden or lowered by {key}"
        assert counted in said, format
        assert "vendor/pyproject.toml" in said, format


def test_a_model_that_hides_nothing_is_not_mentioned(workspace):
    workspace.configure("runners = [{names = ['other.run']}]")
    workspace.write({"a.py": HIGH})
    assert check().silenced == ()


def test_the_file_that_turns_a_rule_off_is_named(workspace):
    workspace.commit({"pkg/pyproject.toml": "[tool.execlint]\nignore = ['eval']", "pkg/a.py": EVAL})
    assert (
        "1 finding of rules that are turned off in pkg/pyproject.toml" in workspace.cli("check").out
    )
