"""The program of a worker process: a path comes in, its outcome goes out."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import Any

from execlint.catalog.models import shipped_models
from execlint.syntax.limits import with_deep_stack
from execlint.syntax.tuning import collect_rarely, load_light_libcst


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    load_light_libcst()
    from execlint.engine.analyser import Analyser

    for folder in ("sinks", "sources"):
        shipped_models(folder)  # While the parent is still busy.
    collect_rarely()
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(messages,), daemon=True).start()

    def serve() -> None:
        index, files, options = messages.get()
        analyser = Analyser(index, files.load, options)
        while True:
            pickle.dump(analyser.outcome(messages.get()), sys.stdout.buffer)
            sys.stdout.buffer.flush()

    try:
        with_deep_stack(serve)
    finally:
        os._exit(1)


def _listen(messages: SimpleQueue[Any]) -> None:
    """Ends the process when its parent goes, even in the middle of a file."""
    try:
        while True:
            messages.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
