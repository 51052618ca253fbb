import pytest
from workspace import BROKEN, EVAL, EXEC, HIGH, NOTE

from execlint import check
from execlint.catalog.remedies import remedies
from execlint.flake8_plugin import Plugin

GUARDED = "def run(text):\n    if 'import' in text:\n        raise ValueError\n    exec(text)\n"


@pytest.fixture(autouse=True)
def default_options(monkeypatch):
    """flake8 leaves its options on the class."""
    monkeypatch.setattr(Plugin, "_checker", None)


def flake8(workspace, *arguments, stdin=""):
    form = "--format=%(path)s %(row)d %(col)d %(code)s"
    if stdin or "-j2" in arguments:
        done = workspace.run("flake8", "--select=XEC,E9", form, *arguments, stdin=stdin.encode())
    else:
        done = workspace.flake8("--select=XEC,E9", form, *arguments)
    assert done.err == ""
    rows = [line.split() for line in done.out.splitlines()]
    assert done.status == bool(rows)
    return sorted((path.lstrip("./\\"), int(row), int(col), code) for path, row, col, code in rows)


def codes(rows):
    return [row[3] for row in rows]


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_the_findings_are_the_commands(workspace, jobs):
    accented = "# coding: latin-1\r\né = eval(input())\r\n".encode("latin-1")
    workspace.write({"a.py": EVAL, "b.py": GUARDED, "c.py": accented, "d.py": NOTE})
    expected = sorted((one.path, one.line, one.column, one.code) for one in check().findings)
    assert len(expected) == 4
    assert flake8(workspace, jobs) == expected


CORE = 'def _run(t):\n    return eval(t)\n\n\n_run("1")\n'
WEB = "from flask import request\nfrom lib.core import _run\n_run(request.args['q'])\n"


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
@pytest.mark.parametrize("in_git", [False, True])
def test_a_source_in_another_file_counts(workspace, jobs, in_git):
    (workspace.commit if in_git else workspace.write)({"lib/core.py": CORE, "app/web.py": WEB})
    assert flake8(workspace, jobs) == [("lib/core.py", 2, 12, "XEC101")]


def test_a_finding_in_a_file_that_was_not_given_is_shown_at_its_source(workspace):
    workspace.commit({"lib/core.py": CORE, "web.py": WEB})
    assert "web.py:3:1: XEC101 [critical] at lib/core.py:2" in workspace.flake8("web.py").out
    assert flake8(workspace, "lib") == [("lib/core.py", 2, 12, "XEC101")]
    workspace.write({"lib/core.py": CORE.replace("eval(t)", "eval(t)  # noqa: XEC101")})
    assert flake8(workspace, "web.py") == []


def test_unsaved_text_is_traced_through_the_project(workspace):
    workspace.commit({"lib/core.py": CORE, "web.py": ""})
    rows = flake8(workspace, "--stdin-display-name=web.py", "-", stdin=WEB)
    assert rows == [("web.py", 3, 1, "XEC101")]


def test_a_guard_is_shown_though_its_sink_is_in_another_file(workspace):
    guard = "def screen(text):\n    if 'import' in text:\n        raise ValueError\n"
    sink = "from guard import screen\ndef run(text):\n    screen(text)\n    exec(text)\n"
    workspace.commit({"guard.py": guard, "sink.py": sink})
    assert flake8(workspace) == [("guard.py", 1, 1, "XEC205"), ("sink.py", 4, 5, "XEC102")]


def test_a_loose_script_does_not_make_the_home_folder_a_project(workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace.root))
    workspace.write({"a.py": EVAL, "other/pyproject.toml": "[tool.execlint]\nexlude = []"})
    assert codes(flake8(workspace, "a.py")) == ["XEC101"]
    assert codes(flake8(workspace)) == ["XEC900"]


def test_only_what_the_command_skips_is_skipped(workspace):
    workspace.commit({".gitignore": "build", "build/a.py": EVAL, "b.pyx": EVAL})
    assert flake8(workspace) == []
    assert codes(flake8(workspace, "build/a.py")) == ["XEC101"]
    assert flake8(workspace, "--filename=*.pyx") == [("b.pyx", 2, 12, "XEC101")]


def test_standard_input_is_read_instead_of_the_file(workspace):
    workspace.write({"a.py": EXEC})
    crlf = EVAL.replace("\n", "\r\n")
    rows = flake8(workspace, "--stdin-display-name=a.py", "-", stdin=crlf)
    assert rows == [("a.py", 2, 12, "XEC101")]


def test_notes_have_an_option_of_their_own(workspace):
    workspace.write({"a.py": NOTE})
    assert flake8(workspace, "--ignore=E501") == []
    workspace.write({".flake8": "[flake8]\nexeclint-notes = true\n"})
    assert codes(flake8(workspace)) == ["XEC101"]


def test_suppressions(workspace):
    lines = [
        "eval(a)  # execlint: ignore[XEC101] ours",
        "eval(a)  # noqa: XEC101",
        "eval(",
        "    a)  # noqa: XEC101",
        "a  # execlint: ignore[XEC102]",
        "a  # execlint: ignore",
    ]
    workspace.write({"a.py": "\n".join(lines) + "\n"})
    assert codes(flake8(workspace)) == ["XEC902", "XEC901"]
    assert [row[1] for row in flake8(workspace, "--disable-noqa")] == [2, 3, 5, 6]


def test_a_cap_and_a_comment_above_hold_there_too(workspace):
    above = "# execlint: ignore[eval@medium] ours\n"
    text = f"{above}eval(a)\n{above}eval(input())\n"
    reports = Plugin(None, text.splitlines(True), "a.py").run()
    assert [(line, said[:6]) for line, _, said, _ in reports] == [(4, "XEC101")]


def test_settings_and_the_baseline_hold_from_any_folder(workspace, monkeypatch):
    workspace.configure("exclude = ['old.py']\nignore = ['exec']\nbaseline = 'known.json'")
    workspace.write({"pkg/known.py": EVAL})
    check(write_baseline="known.json")
    workspace.write({"pkg/old.py": EVAL, "pkg/ignored.py": EXEC, "pkg/new.py": HIGH})
    monkeypatch.chdir("pkg")
    assert flake8(workspace) == [("new.py", 2, 12, "XEC101")]


def test_a_wrong_setting_is_reported_and_flake8_goes_on(workspace):
    workspace.configure("exlude = []")
    workspace.write({"a.py": EVAL, "b.py": BROKEN})
    done = workspace.run("flake8", "-j2")
    assert (done.status, done.err) == (1, "")
    assert "XEC900" in done.out
    assert "did you mean 'exclude'" in done.out
    assert "E999" in done.out


def test_a_failure_inside_execlint_does_not_reach_flake8(monkeypatch):
    monkeypatch.setattr("execlint.engine.file_by_file.FileByFile.check", lambda *_, **__: 1 / 0)
    ((line, _, text, _),) = Plugin(None, [EVAL], "a.py").run()
    assert (line, text[:6], "ZeroDivisionError" in text) == (1, "XEC900", True)


def test_a_message_has_severity_and_advice(workspace):
    workspace.write({"a.py": HIGH})
    (found,) = check().findings
    out = workspace.flake8("--select=XEC").out
    assert "XEC101 [high]" in out
    assert remedies()[found.remedy.id].title in out.partition("use instead")[2]


def test_a_message_fits_a_screen(workspace):
    name = "check_" + "very_" * 30 + "hard"
    text = (
        "import subprocess, sys\n"
        f"def {name}(code):\n    if 'import' in code:\n        raise ValueError\n"
        f"def run(code):\n    {name}(code)\n    subprocess.run([sys.executable, '-c', code])\n"
    )
    messages = [one[2] for one in Plugin(None, text.splitlines(True), "a.py").run()]
    assert sorted(one[:6] for one in messages) == ["XEC104", "XEC205"]
    assert all(len(one) <= 120 and "; use instead: run it in" in one for one in messages)


def test_a_message_names_the_teams_own_evaluator(workspace):
    workspace.configure("evaluator = 'app.evaluate'")
    [(_, _, message, _)] = Plugin(None, ["print(eval(input()) + 1)\n"], "a.py").run()
    assert "app.evaluate" in message
