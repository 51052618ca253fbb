"""Starts a worker: as a child interpreter, or where that is safe as a copy of this process."""

from __future__ import annotations

import os
import signal
import sys
import threading
from contextlib import suppress
from typing import IO, Protocol

from execlint.engine.running import worker

# -P keeps the current folder, which is the scanned tree, off the import path.
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from execlint.engine.running.worker import main; main()"
)
_DESCRIPTORS = 1024


class Process(Protocol):
    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    def kill(self) -> None: ...
    def wait(self) -> int: ...


def spawned(ahead: bool = False) -> Process:
    """`ahead`: it loads the analysis while it waits."""
    from subprocess import DEVNULL, PIPE, Popen

    command = [sys.executable, "-P", "-c", _START, "ahead" * ahead, *filter(None, sys.path)]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def can_fork() -> bool:
    """macOS has `fork` too, but its system libraries do not survive one."""
    return sys.platform == "linux" and threading.active_count() == 1


class Forked:
    """It has all that this process has loaded, and the job, at no cost."""

    def __init__(self, job: worker.Job[worker.Item, worker.Answer]) -> None:
        (items, to_child), (from_child, answers) = os.pipe(), os.pipe()
        self._status: int | None = None
        self._pid = os.fork()
        if not self._pid:
            try:
                _keep_only(items, answers)
                worker.serve(job)
            finally:
                os._exit(1)
        os.close(items)
        os.close(answers)
        self.stdin, self.stdout = os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")
        self._waiting = threading.Lock()

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def wait(self) -> int:
        with self._waiting:
            if self._status is None:
                self._status = 0
                # Where the caller ignores SIGCHLD, there is no status to be had.
                with suppress(ChildProcessError):
                    self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            return self._status


def _keep_only(items: int, answers: int) -> None:
    """A sibling's pipe, if left open here, would hide the end of the parent from it."""
    import fcntl

    # A pipe has a low number if the command was started with a standard stream closed.
    kept = (items, answers, os.open(os.devnull, os.O_WRONLY))
    for number, copy in enumerate([fcntl.fcntl(one, fcntl.F_DUPFD, 3) for one in kept]):
        os.dup2(copy, number)
    os.closerange(3, max(_DESCRIPTORS, *kept) + 4)
