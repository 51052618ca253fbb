"""Worker processes, so that a file which kills or stalls the parser costs only that file.

They are plain child interpreters: nothing is forked, and the caller's `__main__` is not imported.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from types import TracebackType

from execlint.engine.outcome import Outcome
from execlint.finding import Problem

SECONDS_PER_FILE = 120.0

# -P keeps the current folder, which is the scanned tree, off the import path.
_START = "import sys; sys.path[:] = sys.argv[1:]; from execlint.engine.worker import main; main()"


class _Worker:
    def __init__(self) -> None:
        search_path = [entry for entry in sys.path if entry]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *search_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._is_set_up = self._timed_out = False

    def analyse(self, setup: bytes, path: str) -> Outcome | str:
        """The outcome, or why the worker is no more."""
        assert self._process.stdin
        assert self._process.stdout
        timer = threading.Timer(SECONDS_PER_FILE, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            self._process.stdin.write((b"" if self._is_set_up else setup) + pickle.dumps(path))
            self._process.stdin.flush()
            self._is_set_up = True
            outcome: Outcome = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            if self._timed_out:
                return f"its analysis took over {SECONDS_PER_FILE:g} seconds and was stopped"
            return f"the process that analysed it died (status {self._process.returncode})"
        finally:
            timer.cancel()
        return outcome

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
        self._jobs = jobs or min(cores or 1, 8)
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

    def expect(self, files: int) -> None:
        """Start the workers that this many files pay for; they import libcst meanwhile."""
        while len(self._workers) < min(self._jobs, 1 + files // 6):
            self._workers.append(_Worker())

    def outcomes(self, setup: object, paths: Sequence[str]) -> Iterator[tuple[str, Outcome]]:
        """In the order in which they finish."""
        self.expect(len(paths))
        waiting: SimpleQueue[str] = SimpleQueue()
        done: SimpleQueue[tuple[str, Outcome]] = SimpleQueue()
        for path in paths:
            waiting.put(path)
        message = pickle.dumps(setup)
        for slot in range(len(self._workers)):
            arguments = (slot, message, waiting, done)
            threading.Thread(target=self._serve, args=arguments, daemon=True).start()
        for _ in paths:
            yield done.get()

    def _serve(
        self,
        slot: int,
        setup: bytes,
        waiting: SimpleQueue[str],
        done: SimpleQueue[tuple[str, Outcome]],
    ) -> None:
        with suppress(Empty):
            while not self._closed:
                path = waiting.get_nowait()
                outcome = self._workers[slot].analyse(setup, path)
                if isinstance(outcome, str):
                    outcome = Outcome(problems=[Problem(path, None, outcome)])
                    # If no new worker starts, the dead one goes on to name each file left.
                    with self._lock, suppress(OSError):
                        if not self._closed:
                            self._workers[slot] = _Worker()
                done.put((path, outcome))
