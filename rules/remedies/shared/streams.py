"""What every engine offers: lines go in, and output comes out."""

from __future__ import annotations

import contextlib
import queue


class _Streams:
    """The queues between the host and an engine's threads, so that neither can block the other."""

    def __init__(self) -> None:
        self.input: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # an empty line ends it
        self.output: queue.Queue[tuple[str, bytes]] = queue.Queue(maxsize=64)
        self.status: int | None = None  # set before the last chunk, whose stream is "end"
        self.is_closed = False

    def report(self, stream: str, chunk: bytes) -> None:
        """Pass on a chunk of output. Waits while the host is behind."""
        while not self.is_closed:
            with contextlib.suppress(queue.Full):
                self.output.put((stream, chunk), timeout=0.1)
                return

    def report_end(self, status: int) -> None:
        self.status = status
        self.report("end", b"")

    def close(self, is_busy: bool) -> None:
        """End the sandbox. One that `is_busy` is not given time to end by itself."""
        self.is_closed = True
        self.input.put(b"")
