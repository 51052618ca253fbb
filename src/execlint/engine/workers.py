"""Worker processes, so that a file which kills or stalls the parser costs only that file.

They are plain child interpreters: nothing is forked, and the caller's `__main__` is not imported.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from types import TracebackType
from typing import Any, NamedTuple, TypeVar

SECONDS_PER_FILE = 120.0
_ITEMS_PER_WORKER = 6

# -P keeps the current folder, which is the scanned tree, off the import path.
_START = "import sys; sys.path[:] = sys.argv[2:]; from execlint.engine.worker import main; main()"


Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Lost(NamedTuple):
    """Why a worker is no more."""

    reason: str


class _Worker:
    def __init__(self, ahead: bool = False) -> None:
        """`ahead`: it loads the analysis while it waits."""
        arguments = ["ahead" * ahead, *(entry for entry in sys.path if entry)]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._job, self._timed_out = b"", False

    def ask(self, job: bytes, item: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        timer = threading.Timer(SECONDS_PER_FILE, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            message = (None if job is self._job else job, item)
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()
            self._job = job
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            if self._timed_out:
                return Lost(f"its analysis took over {SECONDS_PER_FILE:g} seconds and was stopped")
            return Lost(f"the process that analysed it died (status {self._process.returncode})")
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self._timed_out = True
        self._process.kill()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()


class Pool:
    def __init__(self, jobs: int | None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or min(cores or 1, 8)
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Pool:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers:
            worker.stop()

    def expect(self, items: int, ahead: bool = False) -> None:
        """Start the workers that this many items pay for."""
        while len(self._workers) < min(self.jobs, 1 + items // _ITEMS_PER_WORKER):
            self._workers.append(_Worker(ahead))

    def answers(
        self, job: Callable[[], Callable[[Item], Answer]], items: Sequence[Item]
    ) -> Iterator[tuple[Item, Answer | Lost]]:
        """In the order in which they finish. Each worker calls `job` once, to set itself up."""
        self.expect(len(items))
        waiting: SimpleQueue[Item] = SimpleQueue()
        done: SimpleQueue[tuple[Item, Answer | Lost]] = SimpleQueue()
        for item in items:
            waiting.put(item)
        message = pickle.dumps(job)
        for slot in range(len(self._workers)):
            arguments = (slot, message, waiting, done)
            threading.Thread(target=self._serve, args=arguments, daemon=True).start()
        for _ in items:
            yield done.get()

    def _serve(
        self, slot: int, job: bytes, waiting: SimpleQueue[Item], done: SimpleQueue[tuple[Item, Any]]
    ) -> None:
        with suppress(Empty):
            while not self._closed:
                item = waiting.get_nowait()
                answer = self._workers[slot].ask(job, item)
                if isinstance(answer, Lost):
                    # If no new worker starts, the dead one goes on to answer for each item left.
                    with self._lock, suppress(OSError):
                        if not self._closed:
                            self._workers[slot] = _Worker()
                done.put((item, answer))
