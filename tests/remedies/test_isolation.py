"""The remedies that run a program, each on its real engine. These check settings, not escapes."""

import os
import select
import socket
import subprocess
import sys
import uuid

import pytest

from remedies.support import IMAGE, WASM_PYTHON, require_engine

CONTAINERS = ["container", "gvisor"]
every_sandbox = pytest.mark.parametrize("sandbox", [*CONTAINERS, "wasm", "monty"], indirect=True)
containers = pytest.mark.parametrize("sandbox", CONTAINERS, indirect=True)
wasm = pytest.mark.parametrize("sandbox", ["wasm"], indirect=True)


@pytest.fixture
def sandbox(request, load, monkeypatch):
    module = load(request.param)
    module.IMAGE, module.PYTHON = IMAGE, WASM_PYTHON
    if request.param not in CONTAINERS:
        yield module
        return
    require_engine(module.ENGINE, gvisor=request.param == "gvisor")
    # A known name tells this test's containers from any others on the machine.
    known = uuid.uuid4()
    monkeypatch.setattr(uuid, "uuid4", lambda: known)
    yield module
    listing = [module.ENGINE, "ps", "--all", "--quiet", f"--filter=name={known.hex}"]
    assert subprocess.run(listing, capture_output=True, check=True).stdout == b""


def attempt(statements):
    """A program that says when it is refused, so a sandbox that does not start cannot pass."""
    return f"try:\n    {statements}\nexcept Exception:\n    print('refused')"


def unconfined(program):
    """What the program prints with no sandbox: proof that the check can fail."""
    command = [sys.executable, "-c", program]
    # Only this file's own programs come here.
    return subprocess.check_output(command, text=True)  # execlint: ignore[XEC104] a control


@every_sandbox
def test_a_program_runs(sandbox):
    program = (
        "import json, sys\n"
        "print('aside', file=sys.stderr)\n"
        "print(json.dumps([n * n for n in range(4)]), 'é')"
    )
    assert sandbox.run_python(program) == "[0, 1, 4, 9] é\n"


@every_sandbox
@pytest.mark.parametrize(("program", "cause"), [("1 / 0", "ZeroDivision"), ("def (", "Syntax")])
def test_a_failure_is_raised_with_its_cause(sandbox, program, cause):
    with pytest.raises(sandbox.SandboxError, match=cause):
        sandbox.run_python(program)


@every_sandbox
def test_a_host_file_can_be_neither_read_nor_written(sandbox, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("canary")
    read = attempt(f"print(open({str(canary)!r}).read())")
    write = attempt(f"open({str(canary)!r}, 'w').write('changed')")
    assert unconfined(read) == "canary\n"
    assert sandbox.run_python(f"{read}\n{write}") == "refused\nrefused\n"
    assert canary.read_text() == "canary"


@every_sandbox
def test_a_loopback_listener_is_out_of_reach(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        program = attempt(
            f"import socket; socket.create_connection({listener.getsockname()}, 2); print('in')"
        )
        assert sandbox.run_python(program) == "refused\n"
        assert select.select([listener], [], [], 0)[0] == []
        assert unconfined(program) == "in\n"


@every_sandbox
@pytest.mark.parametrize("variable", ["CANARY_TOKEN", "ftp_proxy"])
def test_the_environment_is_out_of_reach(sandbox, monkeypatch, variable):
    monkeypatch.setenv(variable, "canary")
    program = attempt(f"import os; print(os.getenv({variable!r}))")
    assert unconfined(program) == "canary\n"
    assert sandbox.run_python(program) in ("None\n", "refused\n")


@every_sandbox
@pytest.mark.parametrize("program", ["while True: pass", "import time\nwhile True: time.sleep(1)"])
def test_an_endless_loop_is_stopped(sandbox, program):
    with pytest.raises(sandbox.SandboxError, match=r"ran for more than|timed out|TimeoutError"):
        sandbox.run_python(program, timeout=3)


@every_sandbox
def test_a_large_allocation_is_stopped(sandbox):
    allocate = "print(len('x' * {}))".format
    assert sandbox.run_python(allocate(10**7)) == f"{10**7}\n"
    with pytest.raises(sandbox.SandboxError, match=r"(?i)memory"):
        sandbox.run_python(allocate(10**9), timeout=30)


@every_sandbox
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_output_is_capped(sandbox, stream):
    program = f"import sys\nfor _ in range(5000): print('x' * 1000, file=sys.{stream})"
    with pytest.raises(sandbox.SandboxError, match=f"{sandbox.MAX_OUTPUT} bytes"):
        sandbox.run_python(program)


@every_sandbox
def test_an_error_message_is_capped_too(sandbox):
    with pytest.raises(sandbox.SandboxError) as failure:
        sandbox.run_python("raise ValueError('x' * 5_000_000)")
    assert len(str(failure.value)) <= sandbox.MAX_OUTPUT


@every_sandbox
def test_the_length_of_the_program_is_capped(sandbox):
    longest = "print(1) #".ljust(sandbox.MAX_LENGTH)
    assert sandbox.run_python(longest) == "1\n"
    with pytest.raises(sandbox.SandboxError, match="longer than"):
        sandbox.run_python(longest + " ")


@containers
def test_a_container_has_no_root_and_can_write_only_to_scratch(sandbox):
    program = "import os; print(os.getuid(), open('scratch', 'w').write('ok'))\n"
    assert sandbox.run_python(program + attempt("open('/new', 'w')")) == "65534 2\nrefused\n"


@pytest.mark.parametrize(
    ("sandbox", "shared"), [("container", True), ("gvisor", False)], indirect=["sandbox"]
)
def test_only_gvisor_has_a_kernel_of_its_own(sandbox, shared):
    if sys.platform != "linux":
        pytest.skip("containers run in a virtual machine here")
    release = sandbox.run_python("import os; print(os.uname().release)").strip()
    assert (release == os.uname().release) is shared


@containers
def test_a_missing_image_is_an_error(sandbox):
    sandbox.IMAGE = "localhost/execlint-no-such-image"
    with pytest.raises(sandbox.SandboxError, match="execlint-no-such-image"):
        sandbox.run_python("print(1)")


@pytest.mark.parametrize("id", CONTAINERS)
def test_with_no_engine_nothing_runs_on_the_host(load, id, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    module, marker = load(id), tmp_path / "ran"
    with pytest.raises(module.SandboxError, match="cannot start docker"):
        module.run_python(f"open({str(marker)!r}, 'w')")
    assert not marker.exists()


@wasm
def test_wasm_cannot_write_to_the_streams_of_the_host(sandbox, capfd):
    program = "import os; os.write(1, b'raw'); os.write(2, b'raw'); print(os.sys.platform)"
    assert sandbox.run_python(program) == "wasi\n"
    assert capfd.readouterr() == ("", "")


@wasm
def test_wasm_cannot_change_its_standard_library(sandbox):
    program = "import csv\n" + attempt("open(csv.__file__, 'a')")
    assert sandbox.run_python(program) == "refused\n"


@wasm
def test_with_no_worker_wasm_is_an_error(sandbox, tmp_path):
    sandbox.PYTHON = str(tmp_path / "python")
    with pytest.raises(sandbox.SandboxError, match="the worker failed"):
        sandbox.run_python("print(1)")
