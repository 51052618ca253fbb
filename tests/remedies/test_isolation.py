"""The walls and limits of each sandbox, on its real engine. These check settings, not escapes.

A start is slow, so one program makes many checks.
"""

import json
import os
import select
import socket
import subprocess
import sys

import pytest

from remedies.sandboxes import CONTAINERS, LOCAL, ONE_OF_EACH, on


def attempt(statements):
    """A program that says when it is refused, so a sandbox that does not start cannot pass."""
    return f"try:\n    {statements}\nexcept Exception:\n    print('refused')\n"


def unconfined(program):
    """What the program prints with no sandbox: proof that the check can fail."""
    command = [sys.executable, "-c", program]
    # Only this file's own programs come here.
    return subprocess.check_output(command, text=True)  # execlint: ignore[XEC104] a control


@on(*LOCAL)
def test_the_longest_program_runs(sandbox):
    program = (
        "import json, sys\n"
        "print('aside', file=sys.stderr)\n"
        "print(json.dumps([n * n for n in range(4)]), 'é', len('x' * 10**7)) #"
    ).ljust(sandbox.MAX_LENGTH)
    assert sandbox.run_python(program) == f"[0, 1, 4, 9] é {10**7}\n"
    with pytest.raises(sandbox.SandboxError, match="longer than"):
        sandbox.run_python(program + " ")


@on(*ONE_OF_EACH)
@pytest.mark.parametrize(("program", "cause"), [("1 / 0", "ZeroDivision"), ("def (", "Syntax")])
def test_a_failure_is_raised_with_its_cause(sandbox, program, cause):
    with pytest.raises(sandbox.SandboxError, match=cause):
        sandbox.run_python(program)


@on(*LOCAL)
def test_files_network_and_environment_are_out_of_reach(sandbox, tmp_path, monkeypatch):
    canary = tmp_path / "canary"
    canary.write_text("canary")
    monkeypatch.setenv("CANARY_TOKEN", "token")
    monkeypatch.setenv("ftp_proxy", "proxy")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probes = [
            f"print(open({str(canary)!r}).read())",
            f"print(open({str(canary)!r}, 'w').write('changed'))",
            f"import socket; socket.create_connection({listener.getsockname()}, 2); print('in')",
            "import os; print(os.environ['CANARY_TOKEN'])",
            "import os; print(os.environ['ftp_proxy'].split()[0])",  # Docker's is there, and empty
        ]
        program = "".join(map(attempt, probes))
        assert sandbox.run_program(program).stdout == "refused\n" * len(probes)
        assert canary.read_text() == "canary"
        assert select.select([listener], [], [], 0)[0] == []
        assert unconfined(program).split() == ["canary", "7", "in", "token", "proxy"]


ENDLESS = pytest.mark.parametrize(
    "loop", ["while True: pass", "import time\nwhile True: time.sleep(0.1)"], ids=["busy", "asleep"]
)


@on(*LOCAL)
@ENDLESS
def test_an_endless_loop_is_stopped(sandbox, loop):
    for run in (sandbox.run_python, sandbox.run_program):
        with pytest.raises(sandbox.SandboxError, match=r"ran for more than 0\.2"):
            run(loop, timeout=0.2)


@on(*LOCAL)
def test_a_large_allocation_is_stopped_and_leaves_no_file(sandbox, workspace):
    with pytest.raises(sandbox.SandboxError, match=r"(?i)memory"):
        sandbox.run_python("print(len('x' * 10**9))", timeout=30)
    assert list(workspace.root.iterdir()) == []


@on(*ONE_OF_EACH)
@pytest.mark.parametrize(("stream", "run"), [("stdout", "run_program"), ("stderr", "run_python")])
def test_output_is_capped(sandbox, stream, run):
    program = f"import sys\nfor _ in range(200): print('x' * 10000, file=sys.{stream})"
    with pytest.raises(sandbox.SandboxError, match=f"{sandbox.MAX_OUTPUT} bytes"):
        getattr(sandbox, run)(program)


@on(*ONE_OF_EACH)
def test_an_error_message_is_capped_too(sandbox):
    with pytest.raises(sandbox.SandboxError) as failure:
        sandbox.run_python("raise ValueError('x' * 5_000_000)")
    assert len(str(failure.value)) <= sandbox.MAX_OUTPUT


@on(*CONTAINERS)
def test_a_container_has_no_root_one_writable_folder_and_the_right_kernel(sandbox):
    program = """
import json
import os
def writable(folder):
    try:
        return bool(open(folder + '/scratch', 'w'))
    except OSError:
        return False
folders = {line.split()[1] for line in open('/proc/mounts')} | {'/run', '/var/tmp', '/dev/shm'}
os.getuid(), os.getcwd(), list(filter(writable, folders)), os.uname().release
"""
    *facts, kernel = sandbox.run_program(program).value
    assert facts == [65534, "/tmp", ["/tmp"]]
    if sys.platform == "linux":  # elsewhere containers run in a virtual machine
        assert (kernel == os.uname().release) is sandbox.__name__.startswith("container")


@on("container")
def test_a_missing_image_is_an_error(sandbox, monkeypatch):
    monkeypatch.setattr(sandbox, "IMAGE", "localhost/execlint-no-such-image")
    with pytest.raises(sandbox.SandboxError, match="execlint-no-such-image"):
        sandbox.run_program("print(1)")


@pytest.mark.parametrize("id", CONTAINERS)
def test_with_no_engine_nothing_runs_on_the_host(load, id, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    module, marker = load.__wrapped__(id), tmp_path / "ran"
    for run in (module.run_python, module.run_program, module.run_in_scope):
        with pytest.raises(module.SandboxError, match="cannot start docker"):
            run(f"open({str(marker)!r}, 'w')")
    assert not marker.exists()


@on("wasm")
def test_wasm_can_write_to_no_stream_library_or_folder_of_the_host(sandbox, capfd):
    program = "import csv, os; os.write(1, b'raw'); os.write(2, b'raw'); print(os.sys.platform)\n"
    program += attempt("open(csv.__file__, 'a')") + attempt("open('/replies/new', 'w')")
    assert sandbox.run_program(program).stdout == "wasi\nrefused\nrefused\n"
    assert capfd.readouterr() == ("", "")


@on("wasm")
def test_with_no_worker_wasm_is_an_error(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "PYTHON", str(tmp_path / "python"))
    with pytest.raises(sandbox.SandboxError, match="cannot start"):
        sandbox.run_python("print(1)")


PROXY_NAMES = [f"{scheme}_proxy" for scheme in ("http", "https", "ftp", "all", "no")]
PROXY_NAMES += [name.upper() for name in PROXY_NAMES]


@on(*CONTAINERS)
def test_no_proxy_password_enters_a_container(sandbox, tmp_path, monkeypatch):
    secret = "http://user:secret@proxy.invalid:3128"
    proxies = {f"{scheme}Proxy": secret for scheme in ("http", "https", "ftp", "all", "no")}
    (tmp_path / "config.json").write_text(json.dumps({"proxies": {"default": proxies}}))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    for name in PROXY_NAMES:
        monkeypatch.setenv(name, secret)
    assert "secret" not in sandbox.run_python("import os; print(os.environ)")


@pytest.mark.parametrize("id", CONTAINERS)
def test_docker_is_given_each_proxy_variable_empty(load, id, monkeypatch):
    monkeypatch.setattr(load(id), "ENGINE", "docker")
    command = load(id)._command("name", 1, "/")
    flags = command[: command.index(load(id).IMAGE)]
    assert {f"--env={name}=" for name in PROXY_NAMES} <= set(flags)
