"""The program of a worker process, and the jobs that it can be given."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from execlint.catalog.models import shipped_models
from execlint.syntax.limits import with_deep_stack
from execlint.syntax.tuning import collect_rarely, load_light_libcst

if TYPE_CHECKING:
    from execlint.engine.discovery.reader import Files
    from execlint.engine.outcome import Outcome, ScanOptions
    from execlint.engine.running.analyser import Analyser
    from execlint.project.index import Index

OUT_OF_MEMORY = 12
"""The exit status of a worker that could not get the memory that it needs."""

Item = TypeVar("Item")
Answer = TypeVar("Answer")


@dataclass
class Last(Generic[Answer]):
    """An answer from a worker that asks to be replaced."""

    answer: Answer


Job = Callable[[], Callable[[Item], Answer | Last[Answer]]]
"""A worker calls it once, to set itself up."""


def analysis(
    index: Index, files: Files, options: ScanOptions
) -> Callable[[str], Outcome | Last[Outcome]]:
    analyser = load_analyser()(index, files.load, options)

    def answer(path: str) -> Outcome | Last[Outcome]:
        outcome = analyser.outcome(path)
        # A new process starts in a fifth of the time that it takes to free so many objects.
        return Last(outcome) if analyser.is_full else outcome

    return answer


@cache
def load_analyser() -> type[Analyser]:
    """This changes the whole process."""
    gc.disable()
    load_light_libcst()
    from execlint.engine.running.analyser import Analyser

    for folder in ("sinks", "sources"):
        shipped_models(folder)
    collect_rarely()
    return Analyser


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.argv[1]:
        load_analyser()
    serve(sys.stdin.fileno(), sys.stdout.fileno())


def serve(items: int, answers: int, job: Job[Item, Answer] | None = None) -> NoReturn:
    """Read items from one descriptor, and write the answer to each to the other.

    Each item comes with a pickled job, where that is new.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    messages: SimpleQueue[Any] = SimpleQueue()

    def answer() -> None:
        work = job() if job else None
        with open(answers, "wb", closefd=False) as output:
            while True:
                new_job, item = messages.get()
                work = pickle.loads(new_job)() if new_job else work
                assert work
                pickle.dump(work(item), output)
                output.flush()

    try:
        threading.Thread(target=_listen, args=(items, messages), daemon=True).start()
        with_deep_stack(answer)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    finally:
        os._exit(1)


def _listen(items: int, messages: SimpleQueue[Any]) -> None:
    """End the process when its parent goes, even in the middle of a file."""
    try:
        with open(items, "rb") as stream:
            while True:
                messages.put(pickle.load(stream))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    finally:
        os._exit(0)
