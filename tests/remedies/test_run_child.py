"""run_child gives what subprocess.run gives."""

import subprocess
import sys

import pytest

from remedies.sandboxes import CPYTHON, LOCAL, on

CAPTURED = {"capture_output": True, "text": True}


def real(command, **options):
    return subprocess.run(command, **options)


def shape(run, arguments, options):
    done = run([sys.executable, *arguments], **options)
    last_error = done.stderr and done.stderr.splitlines()[-1]
    return type(done), done.args, done.returncode, done.stdout, last_error


@on(*LOCAL, "microvm")
def test_a_failure_keeps_its_shape(sandbox):
    call = ["-c", "print('a'); 1 / 0"], CAPTURED
    assert shape(sandbox.run_child, *call) == shape(real, *call)


@on(*CPYTHON)
@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (["-c", "raise SystemExit(3)"], CAPTURED),
        (["-c", "raise SystemExit('no')"], {"capture_output": True}),
        (["-I", "-O", "-c", "import sys; print(sys.argv, __name__, __debug__)", "é"], CAPTURED),
        (["-c", "print(input()[::-1], end='\\r\\n')"], {**CAPTURED, "input": "abé\n"}),
        (["-"], {"stdout": subprocess.PIPE, "input": b"print(1)"}),
        (["-c", "def ("], CAPTURED),
        (
            ["-u", "-c", "import sys; print(1); print(2, file=sys.stderr); print(3)"],
            {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT},
        ),
    ],
)
def test_results(sandbox, arguments, options):
    found = shape(sandbox.run_child, arguments, options)
    assert found == shape(real, arguments, options)


@on("container")
@pytest.mark.parametrize(
    "program",
    [
        "import os; os._exit(4)",
        "print(open(0).read())",
        "import atexit; atexit.register(print, 1); raise SystemExit(200)",
        "import threading; threading.Timer(0.1, print, [1]).start()",
    ],
)
def test_it_ends_as_a_process_does(sandbox, program):
    call = ["-c", program], {**CAPTURED, "input": "in"}
    assert shape(sandbox.run_child, *call) == shape(real, *call)


@on("container")
def test_a_file_is_read_on_the_host(sandbox, tmp_path):
    path = tmp_path / "main.py"
    path.write_bytes(b"# coding: latin-1\nprint('\xe9', __file__)\n")
    assert shape(sandbox.run_child, [path], CAPTURED) == shape(real, [path], CAPTURED)


@on(*LOCAL)
def test_a_timeout_is_the_exception_of_subprocess(sandbox):
    command = [sys.executable, "-c", "print(1, flush=True)\nwhile True: pass"]
    with pytest.raises(subprocess.TimeoutExpired) as raised:
        sandbox.run_child(command, timeout=2, **CAPTURED)
    assert (raised.value.cmd, raised.value.timeout, raised.value.stdout) == (command, 2, b"1\n")


@on("container")
def test_output_that_is_not_captured_is_passed_on(sandbox, capfd):
    with pytest.raises(subprocess.CalledProcessError) as raised:
        sandbox.check_child_output(["python", "-c", "print(1); import pytest"])
    assert (raised.value.returncode, raised.value.output) == (1, b"1\n")
    assert "The container remedy ran this without the host's packages" in capfd.readouterr().err


@on("container")
def test_a_sandbox_that_does_not_start_is_not_the_programs_failure(sandbox, monkeypatch):
    monkeypatch.setattr(sandbox, "IMAGE", "localhost/execlint-no-such-image")
    with pytest.raises(sandbox.SandboxError, match="did not start"):
        sandbox.run_child(["python", "-c", "1"], **CAPTURED)


@pytest.mark.parametrize(
    ("command", "cause"),
    [("python -c 1", "a list"), (["python", "-m", "pip"], "-m"), (["python", "/no/file"], "read")],
)
def test_other_commands_are_refused(load, command, cause):
    with pytest.raises(load("container").SandboxError, match=cause):
        load("container").run_child(command)
