"""Run untrusted Python on CPython in WebAssembly, with no files, network or environment.

Needs: pip install pyeryx (its wheels need Python 3.12 or later). No C extensions.

Eryx lets a program write straight to the standard streams of the process that hosts it, and has
no cap on output. So this file starts itself as a worker, which hosts the sandbox and is then gone.
"""

import json
import os
import subprocess
import sys
from typing import NoReturn

PYTHON = sys.executable  # or any other interpreter that has pyeryx
MAX_LENGTH = 1_000_000
MAX_MEMORY = 256 * 2**20
MAX_OUTPUT = 1_000_000  # bytes, on stdout and stderr together
START_SECONDS = 10


class SandboxError(Exception):
    """The program failed, hit a limit, or could not be started. It never runs on the host."""


def run_python(code: str, *, timeout: float = 10) -> str:
    """Return what `code` prints, or raise SandboxError."""
    if len(code) > MAX_LENGTH:
        raise SandboxError(f"the program is longer than {MAX_LENGTH} characters")
    try:
        worker = subprocess.run(
            [PYTHON, "-P", __file__],
            input=json.dumps([code, timeout]).encode(),
            capture_output=True,
            timeout=timeout + START_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SandboxError(f"the worker failed: {error}") from error
    reply = worker.stdout.decode(errors="replace")
    if worker.returncode != 0:
        cause = reply or worker.stderr.decode(errors="replace")
        raise SandboxError(cause or f"the worker ended with status {worker.returncode}")
    return reply


def _serve(code: str, timeout: float) -> NoReturn:
    import eryx

    channel = os.fdopen(os.dup(1), "wb")
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    printed = 0

    def finish(status: int, reply: bytes) -> NoReturn:
        channel.write(reply[:MAX_OUTPUT])
        channel.flush()
        os._exit(status)  # an exception in a callback would not stop the program

    def count(chunk: bytes) -> None:
        nonlocal printed
        if (printed := printed + len(chunk)) > MAX_OUTPUT:
            finish(1, f"the program printed more than {MAX_OUTPUT} bytes".encode())

    try:
        limits = eryx.ResourceLimits(
            execution_timeout_ms=max(1, int(timeout * 1000)), max_memory_bytes=MAX_MEMORY
        )
        sandbox = eryx.Sandbox(resource_limits=limits, on_stdout=count, on_stderr=count)
        finish(0, sandbox.execute(code).stdout)
    except Exception as error:
        finish(1, str(error).encode(errors="replace"))


if __name__ == "__main__":
    _serve(*json.load(sys.stdin))
