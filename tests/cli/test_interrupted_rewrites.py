"""Signals and links: `replace` and `--fix` change all of their files or none, and break none."""

import os
import signal
import subprocess
import sys

import pytest
from workspace import posix_only

from execlint.engine.atomic import write_whole

pytestmark = posix_only

PAIR = "def first(text):\n    return eval(text)[0]\n"
SCRIPT = f"{PAIR}print(first(str([7])))\n"
SIGNALLED = """
import os, signal, sys
from execlint.cli import main

function, count, name, *arguments = sys.argv[1:]
number, usual, calls = signal.Signals[name], getattr(os, function), []
signal.signal(number, signal.default_int_handler if name == "SIGINT" else signal.SIG_DFL)

def signalled(*given):
    usual(*given)
    calls.append(given)
    if len(calls) == int(count):
        os.kill(os.getpid(), number)

if __name__ == "__main__":
    setattr(os, function, signalled)
    main([*arguments, "--no-cache"])
"""


@pytest.mark.parametrize("command", [["replace", "."], ["check", "--fix"]], ids=["replace", "fix"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize(("function", "count"), [("fsync", 1), ("replace", 2)])
def test_a_signal_waits_until_all_files_are_written(workspace, command, name, function, count):
    files = {f"{stem}.py": PAIR for stem in "abc"}
    workspace.write(files)
    run = [sys.executable, "-c", SIGNALLED, function, str(count), name, *command]
    done = subprocess.run(run, capture_output=True)
    assert done.returncode in (130, -signal.Signals[name])
    interrupted = workspace.contents()
    for path in interrupted:
        os.unlink(path)
    workspace.write(files)
    workspace.cli(*command)
    assert interrupted == workspace.contents()


def output_of(script):
    return subprocess.run([sys.executable, script], capture_output=True, text=True).stdout


@pytest.mark.parametrize("target", ["../real.py", "tools/real.py"])
def test_a_link_to_another_folder_is_left_and_its_target_is_named(workspace, target):
    workspace.commit({target: SCRIPT})
    os.symlink(target, "link.py")
    done = workspace.cli("replace", "link.py")
    assert (done.status, os.path.realpath(target) in done.out) == (1, True)
    assert (workspace.read(target), output_of("link.py")) == (SCRIPT.encode(), "7\n")


def test_a_link_within_a_folder_stays_a_link_and_runs(workspace):
    workspace.commit({"real.py": SCRIPT})
    os.symlink("real.py", "link.py")
    assert workspace.cli("replace", "link.py").status == 0
    assert (os.path.islink("link.py"), output_of("link.py")) == (True, "7\n")


@pytest.mark.parametrize("command", [["replace", "a.py"], ["check", "--fix", "a.py"]])
def test_a_hard_link_is_kept_and_named_as_the_reason(workspace, command):
    workspace.write({"a.py": SCRIPT})
    os.link("a.py", "../other.py")
    done = workspace.cli(*command)
    assert (done.status, "hard link" in done.out + done.err) == (1, True)
    assert (os.path.samefile("a.py", "../other.py"), output_of("../other.py")) == (True, "7\n")


def test_a_report_is_written_through_a_hard_link(workspace):
    workspace.write({"report": "old"})
    os.link("report", "other")
    write_whole("report", b"new")
    assert workspace.read("other") == b"new"
