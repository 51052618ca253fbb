"""For engines that are started as a child process."""

from __future__ import annotations

import contextlib
import json
import shutil
import subprocess
import tempfile
import threading
from typing import Any

from shared.sandbox_error import SandboxError
from shared.streams import _Streams


class _Process(_Streams):
    """A child that reads its script from the first line of its input, and ends with that input."""

    def __init__(self, command: list[str], script: str) -> None:
        super().__init__()
        self.folder = tempfile.mkdtemp()  # podman, for one, leaves files in its working folder
        pipe = subprocess.PIPE
        try:
            # A session of its own keeps a terminal's Ctrl-C from ending an idle sandbox.
            self.child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=self.folder,
                start_new_session=True,
            )  # fmt: skip
        except OSError as error:
            shutil.rmtree(self.folder)
            raise SandboxError(f"cannot start {command[0]}: {error}") from error
        self.input.put(json.dumps(script).encode() + b"\n")
        threading.Thread(target=self._write, args=[self.child.stdin], daemon=True).start()
        threading.Thread(target=self._relay, daemon=True).start()

    def close(self, is_busy: bool) -> None:
        super().close(is_busy)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(0 if is_busy else 5)
        self.child.kill()
        self.child.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _write(self, pipe: Any) -> None:
        with contextlib.suppress(OSError), pipe:
            while line := self.input.get():
                pipe.write(line)
                pipe.flush()

    def _relay(self) -> None:
        stderr = self.child.stderr
        errors = threading.Thread(target=self._read, args=["stderr", stderr], daemon=True)
        errors.start()
        self._read("stdout", self.child.stdout)
        errors.join()
        self.report_end(self.child.wait())

    def _read(self, stream: str, pipe: Any) -> None:
        with pipe:
            while chunk := pipe.read1(2**16):
                self.report(stream, chunk)
