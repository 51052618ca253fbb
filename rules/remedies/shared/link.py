"""The host's end of one sandbox: its output, its messages and its time."""

from __future__ import annotations

import contextlib
import gc
import os
import queue
import secrets
import time
import weakref

from remedy import _REMEDY, _Engine

from shared.sandbox_error import SandboxError

MAX_LENGTH = 1_000_000  # characters of a program
MAX_OUTPUT = 1_000_000  # bytes in one run, on each of stdout and stderr
MAX_DATA = 64_000_000  # bytes of one message, in either direction
MAX_SECONDS = 3_600  # that a sandbox may work in all, if it lasts or has no timeout
START_SECONDS = 30  # for the engine to start, before the timeout begins


class _TimedOut(SandboxError):
    pass


_OPEN_LINKS: weakref.WeakSet[_Link] = weakref.WeakSet()
_OPEN_BEFORE_COLLECTING = 4


class _Link:
    """A running sandbox. It ends when it is closed or collected, or when this process exits.

    A message is a line of the standard output: a random token, a letter for its kind, and text.
    The token only tells messages from what the program prints. The program can forge them.
    """

    def __init__(self, script: str, seconds: float, *, keeps_files: bool) -> None:
        if len(_OPEN_LINKS) >= _OPEN_BEFORE_COLLECTING:
            gc.collect()  # a scope and its sandbox refer to each other, so they are freed late
        token = secrets.token_hex(16)
        self.token, self.pending, self.searched = token.encode(), bytearray(), 0
        opening = f"_token, _REMEDY = {token!r}, {_REMEDY!r}\n"
        self.engine = _Engine(opening + script, seconds + START_SECONDS, keeps_files)
        self.owner = os.getpid()
        self.finalizer = weakref.finalize(self, _end, self.engine, self.owner)
        _OPEN_LINKS.add(self)
        self.begin(START_SECONDS)
        try:
            if self.receive() is None:
                raise SandboxError(f"the sandbox did not start: {self.ending()}")
        except BaseException as error:
            self.close(is_busy=True)
            if isinstance(error, _TimedOut):
                raise SandboxError(f"no sandbox started in {START_SECONDS} seconds") from None
            raise

    def is_open(self) -> bool:
        return self.finalizer.alive and self.owner == os.getpid()

    def close(self, *, is_busy: bool = False) -> None:
        _OPEN_LINKS.discard(self)
        if self.finalizer.detach():
            _end(self.engine, self.owner, is_busy)

    def begin(self, timeout: float) -> None:
        """Start the clock and the count of output afresh."""
        self.timeout, self.deadline = timeout, time.monotonic() + timeout
        self.printed: list[tuple[str, bytearray]] = []  # in order, by stream
        self.sizes = {"stdout": 0, "stderr": 0}

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise _TimedOut(f"the program ran for more than {self.timeout} seconds")
        return min(left, 60)

    def send(self, message: str) -> None:
        if len(message) > MAX_DATA:
            raise SandboxError(f"more than {MAX_DATA} bytes of data cannot enter the sandbox")
        if self.engine.input.qsize() > 1:
            raise SandboxError("the program does not read the replies to its calls")
        self.engine.input.put(message.encode() + b"\n")

    def receive(self) -> bytes | None:
        """Collect output until the next message, and return that. None: the sandbox has ended."""
        while True:
            line = self._next_line()
            if line is None:
                if not self._read():
                    return None
            elif line.startswith(b"E"):  # stderr, sent this way to keep its place in the output
                with contextlib.suppress(ValueError):
                    self._print("stderr", bytes.fromhex(line[1:].decode()))
            else:
                return line[1:]

    def output(self, stream: str) -> bytes:
        return b"".join(chunk for name, chunk in self.printed if name == stream)

    def text(self, stream: str) -> str:
        return self.output(stream).decode(errors="replace")

    def ending(self) -> str:
        """Why a sandbox ended that was not meant to."""
        if self.engine.status == 137:
            return "exit status 137: killed, probably for its use of memory"
        return f"exit status {self.engine.status}: {self.text('stderr')[-10_000:]}"

    def _read(self) -> bool:
        """Take one chunk from the engine, if one comes in time. Return whether more may follow."""
        with contextlib.suppress(queue.Empty):
            stream, chunk = self.engine.output.get(timeout=self.seconds_left())
            if stream == "end":
                self._print_pending(len(self.pending.partition(self.token)[0]))
                return False
            if stream == "stdout":
                self.pending += chunk
            else:
                self._print(stream, chunk)
        return True

    def _next_line(self) -> bytes | None:
        """Take the first whole message out of the standard output that has arrived."""
        start = self.pending.find(self.token)
        if start < 0:  # though the last line may end in the start of a token
            last_line = self.pending.rfind(b"\n") + 1
            self._print_pending(max(last_line, len(self.pending) - len(self.token)))
            return None
        self._print_pending(start)
        end = self.pending.find(b"\n", self.searched)
        if (len(self.pending) if end < 0 else end) > MAX_DATA:
            raise SandboxError(f"the program sent more than {MAX_DATA} bytes of data")
        if end < 0:
            self.searched = len(self.pending)
            return None
        line, self.searched = bytes(self.pending[len(self.token) : end]), 0
        del self.pending[: end + 1]
        return line

    def _print_pending(self, end: int) -> None:
        self._print("stdout", bytes(self.pending[:end]))
        del self.pending[:end]

    def _print(self, stream: str, chunk: bytes) -> None:
        self.sizes[stream] += len(chunk)
        if self.sizes[stream] > MAX_OUTPUT:
            raise SandboxError(f"the program printed more than {MAX_OUTPUT} bytes")
        if self.printed and self.printed[-1][0] == stream:
            self.printed[-1][1].extend(chunk)
        elif chunk:
            self.printed.append((stream, bytearray(chunk)))


def _end(engine: _Engine, owner: int, is_busy: bool = False) -> None:
    if owner == os.getpid():  # a forked child must leave its parent's sandbox alone
        engine.close(is_busy)


def _check_limits(code: str | bytes, timeout: float) -> None:
    if len(code) > MAX_LENGTH:
        raise SandboxError(f"the program is longer than {MAX_LENGTH} characters")
    if timeout <= 0:  # which some engines take as no limit
        raise SandboxError("the timeout must be positive")
