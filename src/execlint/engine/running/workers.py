"""Worker processes, so that a file which kills or stalls the parser costs only that file."""

from __future__ import annotations

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from queue import SimpleQueue
from types import TracebackType
from typing import Any, Generic, NamedTuple

from execlint.engine.running.processes import Forked, Process, can_fork, spawned
from execlint.engine.running.worker import OUT_OF_MEMORY, Answer, Item, Job, Last, load_analyser
from execlint.ownership import owns_process

SECONDS_PER_FILE = 120.0
_ITEMS_PER_WORKER = 6
"""So many repay starting another interpreter. One repays a fork."""
_KILLED_OR_ABORTED = (-9, -6)

_Pickled = Callable[[], bytes]


class Lost(NamedTuple):
    """Why a worker is no more."""

    reason: str


def _cause_of_death(status: int) -> str:
    if status == OUT_OF_MEMORY:
        return "the process that analysed it ran out of memory; raise its limit, such as ulimit -v"
    died = f"the process that analysed it died (status {status})"
    # The kernel kills a process that takes too much, and libcst aborts if it is refused any.
    if status in _KILLED_OR_ABORTED:
        return f"{died}, perhaps for want of memory"
    return died


def _start(thread: threading.Thread) -> None:
    try:
        thread.start()
    except RuntimeError as error:
        raise MemoryError("no room for another thread") from error


class _Worker:
    def __init__(self, process: Process, job: _Pickled | None = None) -> None:
        self._process, self._job, self._timed_out = process, job, False

    def ask(self, job: _Pickled, item: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        timer = threading.Timer(SECONDS_PER_FILE, self._time_out)
        timer.daemon = True
        _start(timer)
        try:
            self._process.stdin.write(pickle.dumps((None if job is self._job else job(), item)))
            self._process.stdin.flush()
            self._job = job
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            status = self.stop()
            if self._timed_out:
                return Lost(f"its analysis took over {SECONDS_PER_FILE:g} seconds and was stopped")
            return Lost(_cause_of_death(status))
        finally:
            timer.cancel()
            timer.join()

    def _time_out(self) -> None:
        self._timed_out = True
        self.kill()

    def kill(self) -> None:
        self._process.kill()

    def stop(self) -> int:
        self.kill()
        status = self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
        return status


class _Shares(Generic[Item]):
    """A run of neighbouring items for each worker, since neighbouring files share most answers."""

    def __init__(self, items: Sequence[Item], workers: int) -> None:
        cuts = [len(items) * n // max(workers, 1) for n in range(workers + 1)]
        self._shares = [deque(items[start:end]) for start, end in pairwise(cuts)]
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return any(self._shares)

    def take(self, slot: int) -> Item:
        """From the end of the longest share, once its own is done. Raises IndexError at last."""
        with self._lock:
            own = self._shares[slot]
            return own.popleft() if own else max(self._shares, key=len).pop()


class Pool:
    def __init__(self, jobs: int | None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or min(cores or 1, 8)
        self.forks = owns_process() and can_fork()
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
        self._stop()

    def _stop(self) -> None:
        # Each takes a while to give its memory back, so none is waited for before all are told.
        for worker in self._workers:
            worker.kill()
        for worker in self._workers:
            worker.stop()

    def expect_analysis(self) -> None:
        """Load it once for all the workers to be forked, or else have a worker start loading."""
        if self.forks:
            load_analyser()
        elif not self._workers:
            self._workers.append(_Worker(spawned(ahead=True)))

    def answers(
        self, job: Job[Item, Answer], items: Sequence[Item]
    ) -> Iterator[tuple[Item, Answer | Lost]]:
        """In the order in which they finish."""
        pickled = cache(lambda: pickle.dumps(job))
        if forks := self.forks and can_fork():
            self._stop()
            self._workers.clear()
        useful = len(items) if forks else 1 + len(items) // _ITEMS_PER_WORKER
        while len(self._workers) < min(self.jobs, useful):
            self._workers.append(_Worker(Forked(job), pickled) if forks else _Worker(spawned()))
        waiting = _Shares(items, len(self._workers))
        done: SimpleQueue[tuple[Item, Answer | Lost] | MemoryError] = SimpleQueue()
        threads = [
            threading.Thread(target=self._serve, args=(slot, pickled, waiting, done), daemon=True)
            for slot in range(len(self._workers))
        ]
        for thread in threads:
            _start(thread)
        for _ in items:
            result = done.get()
            if isinstance(result, MemoryError):
                raise result
            yield result
        for thread in threads:
            thread.join()

    def _serve(
        self,
        slot: int,
        job: _Pickled,
        waiting: _Shares[Item],
        done: SimpleQueue[tuple[Item, Any] | MemoryError],
    ) -> None:
        with suppress(IndexError):
            while not self._closed:
                item = waiting.take(slot)
                try:
                    answer = self._workers[slot].ask(job, item)
                except MemoryError as error:
                    done.put(error)  # Or the caller would wait for ever.
                    return
                done.put((item, answer.answer if isinstance(answer, Last) else answer))
                if isinstance(answer, Lost) or (isinstance(answer, Last) and waiting):
                    self._replace(slot)

    def _replace(self, slot: int) -> None:
        """If no new worker starts, the old one goes on to answer for each item, alive or not."""
        with self._lock, suppress(OSError):
            if not self._closed:
                old, self._workers[slot] = self._workers[slot], _Worker(spawned())
                old.stop()
