import io
import json
import os
import signal
import subprocess
import sys

import pytest
from workspace import BROKEN, CLEAN, EVAL, HIGH, NOTE, places, posix_only

import execlint
from execlint.report import FORMATS

COMMAND = [sys.executable, "-m", "execlint", "check"]


@pytest.mark.parametrize("format", FORMATS)
def test_the_status_is_the_same_in_every_format(workspace, format):
    for status, files in enumerate([{"a.py": NOTE}, {"b.py": EVAL}, {"c.py": BROKEN}]):
        workspace.write(files)
        done = workspace.cli("check", "--format", format)
        assert (done.status, "b.py" in done.out) == (status, status > 0)
    assert done.err.startswith("c.py:2: not analysed")


def test_worst_first_then_production_code(workspace):
    workspace.write({"a_test.py": EVAL, "b.py": EVAL, "tests/c.py": HIGH, "z.py": HIGH})
    order = [found.path for found in execlint.check().findings]
    assert order == ["z.py", "tests/c.py", "b.py", "a_test.py"]


def test_a_missing_path_is_named_and_the_rest_reported(workspace):
    workspace.write({"pkg/a.py": EVAL})
    done = workspace.cli("check", "--format", "concise", "absent.py", "pkg")
    assert (done.status, "absent.py" in done.err, done.out[:7]) == (2, True, "a.py:2:")


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(f"type Name = str\n{EVAL}".encode(), id="newer syntax"),
        pytest.param(f"# coding: latin-1 é\n{EVAL}".encode("latin-1"), id="Latin-1"),
        pytest.param(f"# {'x' * 2_000_000}\n{EVAL}".encode(), id="large"),
        pytest.param(f"\n{EVAL}".replace("\n", "\r").encode(), id="lone CR"),
    ],
)
def test_unusual_files_are_analysed(workspace, data):
    workspace.write({"dé jà/a.py": data})
    assert places(execlint.check()) == [("dé jà/a.py", 3, "XEC101")]


@pytest.mark.parametrize(("encoding", "cause"), [("utf-16", "UTF-16"), ("latin-1", "0xe9")])
def test_an_undecodable_file_is_named(workspace, encoding, cause):
    workspace.write({"a.py": f"{EVAL}# é".encode(encoding)})
    done = workspace.cli("check")
    assert (done.status, done.err[:5], cause in done.err) == (2, "a.py:", True)


def test_a_checkout_below_an_excluded_name_is_checked(workspace):
    settings = "[tool.execlint]\nexclude = ['build']"
    workspace.write({"build/app/pyproject.toml": settings, "build/app/a.py": EVAL})
    workspace.write({"build/app/build/b.py": EVAL})
    app = workspace.root / "build/app"
    for paths in (app, [app / "a.py", app / "build/b.py"]):
        assert places(execlint.check(paths)) == [("a.py", 2, "XEC101")]


def test_standard_input_stands_in_for_its_file(workspace, monkeypatch):
    workspace.configure("exclude = ['old']")
    workspace.write({"pkg/a.py": CLEAN, "main.py": "from pkg.a import run\nrun(input())\n"})

    def piped(name):
        arguments = ("check", "-", "--format", "json", "--stdin-filename", name)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(EVAL.encode())))
        report = json.loads(workspace.cli(*arguments).out)
        return [(found["path"], found["severity"]) for found in report["findings"]]

    assert piped("pkg/a.py") == [("pkg/a.py", "high")]
    assert piped("new/b.py") == [("new/b.py", "medium")]
    assert piped("old/c.py") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "--select", "XEC1O1"], "did you mean 'XEC101'"),
        (["check", "--format", "xml"], "'xml'"),
        (["check", "--jobs", "0"], "above 0"),
        (["check", "--root", "absent"], "absent is not a folder"),
        (["check", "--isolated", "--config", "x"], "together"),
        (["check", "--since", "HEAD", "--write-baseline", "x"], "cannot go with"),
        (["check", "--fix", "--write-baseline", "x"], "cannot go with"),
        (["check", "--stdin-filename", "a.py", "."], '"-"'),
        (["check", "--output", "absent/report"], "cannot write absent/report"),
        (["check", ""], "empty"),
        (["explain", "evl"], "did you mean 'eval'"),
        (["remedy", "contaner"], "did you mean 'container'"),
    ],
)
def test_wrong_usage(workspace, arguments, message):
    done = workspace.cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["rules"], "XEC203"),
        (["explain", "exec"], "XEC102"),
        (["remedy"], "gvisor"),
        (["remedy", "json"], "import json"),
        (["--version"], execlint.__version__),
    ],
)
def test_the_other_commands(workspace, arguments, expected):
    done = workspace.cli(*arguments)
    assert (done.status, expected in done.out) == (0, True)


def test_the_format_can_be_a_setting(workspace):
    workspace.configure("format = 'json'")
    assert json.loads(workspace.cli("check").out)["files"] == 0
    workspace.configure("format = 'jsno'")
    assert "did you mean 'json'" in workspace.cli("check").err


def test_a_pass_by_omission_is_remarked_on(workspace):
    assert "no Python files" in workspace.cli("check").err
    workspace.write({"a.py": EVAL})
    done = workspace.cli("check", "--min-severity", "high")
    assert (done.status, done.err) == (0, "1 hidden finding did not count towards the status\n")


def test_a_report_file_is_whole_or_untouched(workspace):
    workspace.write({"a.py": EVAL, "report": "earlier"})
    for name in ("report", "fresh"):
        assert workspace.cli("check", "--output", name, "--baseline", "absent").status == 2
    assert (workspace.read("report"), os.path.exists("fresh")) == (b"earlier", False)
    assert workspace.cli("check", "--output", "report", "--format", "json")[:2] == (1, b"")
    assert len(json.loads(workspace.read("report"))["findings"]) == 1


def test_a_file_named_like_a_flag_is_a_file(workspace):
    workspace.write({"--output=a.py": EVAL})
    assert workspace.cli("check", "--output=a.py").status == 1
    assert not os.path.exists("a.py")


def test_a_narrow_console_and_locale(workspace):
    workspace.configure("# 設定")
    workspace.write({"a.py": EVAL.replace("text", "日本")})
    narrow = {"PYTHONIOENCODING": "cp437", "PYTHONUTF8": "0", "LC_ALL": "C"}
    done = workspace.run("execlint", "check", env=narrow)
    assert (done.status, done.stderr, b"\\u65e5" in done.stdout) == (1, b"", True)
    done = workspace.run("execlint", "check", "--format", "markdown", env=narrow)
    assert "日本" in done.out


def test_the_scanned_folder_shadows_no_dependency(workspace):
    workspace.write({"a.py": EVAL, "click.py": "raise SystemExit(7)", "libcst.py": "1 / 0"})
    assert workspace.run("execlint", "check")[::2] == (1, b"")


def test_a_closed_pipe_changes_no_status(workspace):
    workspace.write({"a.py": EVAL})
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(COMMAND, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@posix_only
def test_ctrl_c(workspace):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "-", "--output", "report"], **pipes) as process:
        process.stdin.write(b"#" * 1_000_000)  # Returns once the command is reading.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == b""
    assert (process.returncode, os.listdir()) == (130, [])


def on_terminal(**environment):
    import pty

    ours, theirs = pty.openpty()
    impatient = "from execlint.cli import main, progress; progress._PATIENCE_SECONDS = 0; main()"
    command = [sys.executable, "-c", impatient, "check", "--no-cache"]
    environment = {**os.environ, "TERM": "xterm", **environment}
    subprocess.run(command, stdout=theirs, stderr=theirs, env=environment, timeout=60)
    os.write(theirs, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    return shown.decode()


@posix_only
def test_colour_and_progress_are_for_terminals(workspace):
    workspace.write({"a.py": EVAL})
    bar, _, report = on_terminal().partition("medium")
    assert "checking" in bar
    assert "\x1b[" in report
    assert "\x1b[" not in on_terminal(NO_COLOR="1").partition("medium")[2]
    piped = workspace.cli("check")
    assert ("\x1b" in piped.out, piped.err) == (False, "")


def test_a_clean_run_imports_nothing_heavy(workspace):
    workspace.configure("exclude = ['old']")
    workspace.write({"a.py": CLEAN})
    done = workspace.run("execlint", "check", "a.py", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.err.splitlines()}
    assert "click" in imported
    assert not imported & {"libcst", "rich", "multiprocessing"}
