"""The program of a worker process, and the jobs that it can be given."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from execlint.catalog.models import shipped_models
from execlint.syntax.limits import with_deep_stack
from execlint.syntax.tuning import collect_rarely, load_light_libcst

if TYPE_CHECKING:
    from execlint.engine.analyser import Analyser
    from execlint.engine.outcome import Outcome, ScanOptions
    from execlint.engine.survey import Files
    from execlint.flow.index import Index


def analysis(index: Index, files: Files, options: ScanOptions) -> Callable[[str], Outcome]:
    return _load_analyser()(index, files.load, options).outcome


@cache
def _load_analyser() -> type[Analyser]:
    load_light_libcst()
    from execlint.engine.analyser import Analyser

    for folder in ("sinks", "sources"):
        shipped_models(folder)
    collect_rarely()
    return Analyser


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    if sys.argv[1]:
        _load_analyser()
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(messages,), daemon=True).start()
    try:
        with_deep_stack(lambda: _serve(messages))
    finally:
        os._exit(1)


def _serve(messages: SimpleQueue[Any]) -> None:
    while True:
        job, item = messages.get()
        if job:
            work = pickle.loads(job)()
        pickle.dump(work(item), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _listen(messages: SimpleQueue[Any]) -> None:
    """Ends the process when its parent goes, even in the middle of a file."""
    try:
        while True:
            messages.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
