"""Hands worker processes on from one check to the next, since starting one is most of a test."""

import sys
from contextlib import contextmanager
from subprocess import Popen

import pytest

from execlint.engine.running import workers


class WarmWorkers:
    def __init__(self):
        self.enabled = True
        self._idle = []
        self._spawn, self._exit = workers.spawned, workers.Pool.__exit__
        self._python = sys.executable

    @contextmanager
    def installed(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(workers, "spawned", self._take)
            patch.setattr(workers.Pool, "__exit__", lambda *given: self._give_back(*given))
            yield self
        for process in self._idle:
            process.kill()
            process.communicate()

    def _take(self, *arguments, **keywords):
        # A test that swaps the interpreter means to see whether a worker is started.
        if self.enabled and self._idle and sys.executable == self._python:
            return self._idle.pop()
        return self._spawn(*arguments, **keywords)

    def _give_back(self, pool, kind, error, traceback):
        """After an exception a worker may be in the middle of an answer, so it is not kept."""
        if self.enabled and kind is None:
            for worker in list(pool._workers):
                if isinstance(worker._process, Popen) and worker._process.poll() is None:
                    pool._workers.remove(worker)
                    self._idle.append(worker._process)
        return self._exit(pool, kind, error, traceback)
