"""Starts a worker: as a child interpreter, or where that is safe as a copy of this process."""

from __future__ import annotations

import os
import signal
import sys
import threading
from typing import IO, Protocol

from execlint.engine.running import worker

# -P keeps the current folder, which is the scanned tree, off the import path.
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from execlint.engine.running.worker import main; main()"
)


class Process(Protocol):
    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    def kill(self) -> None: ...
    def wait(self) -> int: ...


def spawned(ahead: bool = False) -> Process:
    """Start an interpreter. With `ahead`, it loads the analysis while it waits.

    Not by `multiprocessing`, which would run the caller's main module again in the child, and
    import from the current folder.
    """
    from subprocess import DEVNULL, PIPE, Popen

    mode = "ahead" if ahead else ""
    command = [sys.executable, "-P", "-c", _START, mode, *filter(None, sys.path)]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def can_fork() -> bool:
    """macOS has `fork` too, but its system libraries do not survive one."""
    return sys.platform == "linux" and threading.active_count() == 1


class Forked:
    """A worker that starts with the job and all that this process has loaded."""

    def __init__(self, job: worker.Job[worker.Item, worker.Answer]) -> None:
        import multiprocessing

        # If the command was started with SIGCHLD ignored, no worker would have an exit status.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        (items, to_child), (from_child, answers) = os.pipe(), os.pipe()

        def serve() -> None:
            os.close(to_child)  # Left open, it would hide the end of the parent.
            if sys.stderr:  # libcst prints its panics, which the parent reports as problems.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
            worker.serve(items, answers, job)

        self._process = multiprocessing.get_context("fork").Process(target=serve, daemon=True)
        self._process.start()
        os.close(items)
        os.close(answers)
        self.stdin, self.stdout = os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")

    def kill(self) -> None:
        self._process.kill()

    def wait(self) -> int:
        self._process.join()
        return self._process.exitcode or 0
