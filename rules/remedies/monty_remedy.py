"""Run untrusted Python in Monty, a separate interpreter with no files, network or environment.

Needs: pip install pydantic-monty

Monty runs a subset of Python and no third-party packages. Its limits are off unless they are set.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import signal
import threading

from pydantic_monty import (
    Monty,
    MontyRuntimeError,
    MontySession,
    MontySyntaxError,
    ResourceLimits,
)

from shared.streams import _Streams

MAX_MEMORY = 256 * 2**20


_REMEDY = "monty"


class _Engine(_Streams):
    """Monty calls back into the thread that feeds it, so it gets one of its own."""

    def __init__(self, script: str, seconds: float, keeps_files: bool) -> None:
        super().__init__()
        self.worker: int | None = None
        self.code = ""  # the program that is running, for its traceback
        self.thread = threading.Thread(target=self._run, args=[script, seconds], daemon=True)
        self.thread.start()

    def close(self, is_busy: bool) -> None:
        super().close(is_busy)
        if self.worker:
            with contextlib.suppress(OSError):
                os.kill(self.worker, signal.SIGTERM)
        if threading.current_thread() is not self.thread:
            self.thread.join(2)

    def _run(self, script: str, seconds: float) -> None:
        # The host keeps the time. These limits end the worker if the host dies.
        limits = ResourceLimits(
            max_turn_duration_secs=seconds,
            max_total_sleep_secs=seconds,
            max_memory=MAX_MEMORY,
            max_suspensions=10**9,
        )
        try:
            with Monty() as pool:
                checkout = pool.checkout(limits=limits, assert_message_annotations=False)
                with checkout as session:
                    self.worker = session.worker_pid
                    try:
                        self._feed(session, script)
                    finally:
                        self.worker = None
        except Exception as error:
            self.report("stderr", f"{type(error).__name__}: {error}".encode()[-10_000:])
            self.report_end(125)
        else:
            self.report_end(0)

    def _feed(self, session: MontySession, script: str) -> None:
        functions = {"_read": self._read, "_write": self._write, "_remember": self._remember}
        while not self.is_closed:
            try:
                # The last expression's value is copied to the host, whatever its size.
                session.feed_run(
                    script + "\nNone",
                    external_lookup=functions,
                    print_callback=lambda stream, text: self.report(stream, text.encode()),
                )
                return
            except (MontyRuntimeError, MontySyntaxError) as failure:
                error = failure.exception()
                if isinstance(error, MemoryError) or not self.code:
                    raise
                kind, message = type(error).__name__, str(error)[:50_000]
                args = tuple(str(argument)[:50_000] for argument in error.args[:1])
                trace = f"{self._frames(failure)}{kind}: {message}\n"
                script = f"_failed({kind!r}, {message!r}, {args!r}, {trace!r})"

    def _frames(self, failure: MontyRuntimeError | MontySyntaxError) -> str:
        """Return the traceback's part in the program, with its lines as they were given."""
        source = re.split(r"\r\n?|\n", self.code)
        lines = [
            f'  File "<program>", line {frame.line}, in {frame.function_name or "<module>"}\n'
            f"    {''.join(source[frame.line - 1 : frame.line]).strip():.200}\n"
            for frame in failure.traceback()[-50:]
            if frame.filename == "<string>"
        ]
        return "".join(["Traceback (most recent call last):\n", *lines])

    def _read(self) -> str:
        line = b"" if self.is_closed else self.input.get()
        if not line:
            raise SystemExit
        if b"\\ud" in line:  # Monty would replace half of a surrogate pair in silence
            json.dumps(json.loads(line), ensure_ascii=False).encode()
        return line.decode()

    def _write(self, text: str) -> None:
        self.report("stdout", text.encode())

    def _remember(self, code: str) -> None:
        self.code = f"{code}\n"
