"""Run untrusted Python on CPython in WebAssembly, with no files, network or environment.

Needs: pip install pyeryx (its wheels need Python 3.12 or later). No C extensions.

Eryx lets a program write straight to the standard streams of the process that hosts it, and has
no cap on output. So this file starts itself as a worker, which hosts the sandbox and is then gone.
Its callbacks must be awaited, so host functions reply in a folder that the program can only read.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, NoReturn

from shared.guest import _GUEST, _Channel
from shared.process import _Pipes
from shared.program import MAX_OUTPUT, SandboxError, _Host

PYTHON = sys.executable  # or any other interpreter that has pyeryx
MAX_MEMORY = 256 * 2**20
START_SECONDS = 10


_FOLDER_GUEST = """
import os, sys, time
_write, _numbers = sys.stdout.write, iter(range(10**9))

def _read():
    path = f"/replies/{next(_numbers)}"
    while not os.path.exists(path):
        time.sleep(0.001)
    with open(path) as reply:
        return reply.read()
"""


def _run(host: _Host) -> None:
    host.deadline += START_SECONDS  # Eryx keeps the time once it has started
    with tempfile.TemporaryDirectory() as folder:

        def reply(line: bytes) -> None:
            Path(folder, str(host.calls - 1)).unlink(missing_ok=True)
            Path(folder, "next").write_bytes(line)
            Path(folder, "next").rename(Path(folder, str(host.calls)))

        channel = _Channel(host, reply)
        job = [host.code, host.timeout, None]
        if host.request:
            reply(channel.request())
            job = [_FOLDER_GUEST + _GUEST, host.timeout, folder]
        pipes = _Pipes(_start(), host)
        try:
            pipes.send(json.dumps(job).encode(), last=True)
            status = pipes.relay(channel)
        finally:
            pipes.close()
    if status != 0:
        cause = host.text("stderr")[-MAX_OUTPUT:]
        raise SandboxError(cause or f"the worker ended with status {status}")


def _start() -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen([PYTHON, "-P", __file__], stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as error:
        raise SandboxError(f"the worker failed: {error}") from error


def _serve(code: str, timeout: float, replies: str | None) -> NoReturn:
    import eryx

    stdout, stderr = (os.fdopen(os.dup(stream), "wb") for stream in (1, 2))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    def relay(pipe: IO[bytes], chunk: bytes) -> None:
        try:
            pipe.write(chunk)
            pipe.flush()
        except OSError:
            os._exit(1)  # an exception in a callback would not stop the program

    try:
        eryx.Sandbox(
            resource_limits=eryx.ResourceLimits(
                execution_timeout_ms=max(1, int(timeout * 1000)), max_memory_bytes=MAX_MEMORY
            ),
            volumes=[(replies, "/replies", True)] if replies else None,
            on_stdout=lambda chunk: relay(stdout, chunk),
            on_stderr=lambda chunk: relay(stderr, chunk),
        ).execute(code)
    except Exception as error:
        relay(stderr, str(error).encode(errors="replace")[: MAX_OUTPUT // 2])
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    _serve(*json.load(sys.stdin))
