"""For engines that are started as a child process."""

import contextlib
import queue
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from shared.guest import _Channel
from shared.program import _Host


class _Pipes:
    """Reads and writes a child's streams in threads, so that it can never block the host."""

    def __init__(self, child: subprocess.Popen[bytes], host: _Host) -> None:
        self.child, self.host = child, host
        self.chunks = queue.Queue[tuple[str, bytes]](maxsize=16)
        self.open_streams = 2
        self.writer = ThreadPoolExecutor(1)
        self.writing = self.writer.submit(lambda: None)
        for stream, pipe in (("stdout", child.stdout), ("stderr", child.stderr)):
            threading.Thread(target=self._read, args=(stream, pipe), daemon=True).start()

    def send(self, data: bytes, *, last: bool = False) -> None:
        while not self.writing.done():  # replies that are never read must not pile up
            wait([self.writing], self.host.seconds_left())
        self.writing = self.writer.submit(self._write, self.child.stdin, data, last)

    def relay(self, channel: _Channel) -> int:
        """Pass on all output, and return the exit status."""
        while self.open_streams:
            with contextlib.suppress(queue.Empty):
                channel.feed(*self._next(self.host.seconds_left()))
        channel.close()
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return self.child.wait(self.host.seconds_left())

    def close(self, clean_up: Callable[[], None] = lambda: None) -> None:
        self.child.kill()
        self.child.wait()
        try:
            clean_up()
        finally:
            self.writer.submit(self._write, self.child.stdin, b"", True)
            self.writer.shutdown(wait=False)
            with contextlib.suppress(queue.Empty):
                while self.open_streams:
                    self._next(5)

    def _next(self, seconds: float) -> tuple[str, bytes]:
        stream, chunk = self.chunks.get(timeout=seconds)
        self.open_streams -= not chunk
        return stream, chunk

    def _read(self, stream: str, pipe: Any) -> None:
        with pipe:
            while chunk := pipe.read1():
                self.chunks.put((stream, chunk))
        self.chunks.put((stream, b""))

    def _write(self, pipe: Any, data: bytes, last: bool) -> None:
        with pipe if last else contextlib.nullcontext():
            pipe.write(data)
            pipe.flush()
