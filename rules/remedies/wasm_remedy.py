"""Run untrusted Python on CPython in WebAssembly, with no files, network or environment.

Needs: pip install pyeryx (its wheels need Python 3.12 or later). No C extensions.

Eryx lets a program write straight to the standard streams of the process that hosts it, and has
no cap on output. So this file starts itself as a worker, which hosts the sandbox and is then gone.
Its callbacks must be awaited, so the host's messages go to a folder that the program can only read.
"""

from __future__ import annotations

import itertools
import json
import os
import sys
import threading
from pathlib import Path
from typing import IO, NoReturn

from shared.process import _Process

PYTHON = sys.executable  # or any other interpreter that has pyeryx
MAX_MEMORY = 256 * 2**20


_REMEDY = "wasm"
_FOLDER_GUEST = """
import os, sys, time
_stdout, _numbers = sys.stdout, iter(range(10**9))

def _write(text):
    _stdout.write(text)
    _stdout.reset()  # or Eryx keeps all of it in the sandbox's memory

def _read():
    path, start = f"/replies/{next(_numbers)}", time.monotonic()
    while not os.path.exists(path):
        time.sleep(min(0.001 + (time.monotonic() - start) / 10, 0.05))
    with open(path) as reply:
        return reply.read()
"""


class _Engine(_Process):
    def __init__(self, script: str, seconds: float, keeps_files: bool) -> None:
        command = [PYTHON, "-P", os.path.abspath(__file__), str(MAX_MEMORY)]
        super().__init__(command, _FOLDER_GUEST + script)


def _host_the_sandbox(memory: int) -> NoReturn:
    import eryx

    script = json.loads(sys.stdin.buffer.readline())
    stdout, stderr = (os.fdopen(os.dup(stream), "wb") for stream in (1, 2))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    def relay(pipe: IO[bytes], chunk: bytes) -> None:
        try:
            pipe.write(chunk)
            pipe.flush()
        except OSError:
            os._exit(125)  # an exception in a callback would not stop the program

    threading.Thread(target=_pass_messages_in, daemon=True).start()
    limits = eryx.ResourceLimits(max_memory_bytes=memory)
    limits.execution_timeout_ms = None  # the host keeps the time, and the worker ends with the host
    try:
        eryx.Sandbox(
            resource_limits=limits,
            volumes=[(os.getcwd(), "/replies", True)],
            on_stdout=lambda chunk: relay(stdout, chunk),
            on_stderr=lambda chunk: relay(stderr, chunk),
        ).execute(script)
    except Exception as error:
        relay(stderr, str(error).encode(errors="replace")[-10_000:])
        os._exit(125)
    os._exit(0)


def _pass_messages_in() -> NoReturn:
    for number in itertools.count():
        line = sys.stdin.buffer.readline()
        Path(str(number - 1)).unlink(missing_ok=True)
        if not line:
            break
        Path("next").write_bytes(line)
        Path("next").rename(str(number))
    os._exit(0)


if __name__ == "__main__":
    _host_the_sandbox(int(sys.argv[1]))
