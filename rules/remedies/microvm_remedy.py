"""Run untrusted Python in a Firecracker microVM hosted by E2B, with no internet access.

Needs: pip install e2b, and an account's key in E2B_API_KEY. The code and data are sent to E2B.

This module is type-checked against the SDK and has not been run against the service.
"""

from __future__ import annotations

import json
import math
import threading

import e2b

from shared.link import MAX_SECONDS
from shared.sandbox_error import SandboxError
from shared.standard_streams import _STREAM_GUEST
from shared.streams import _Streams

TEMPLATE = "base"  # sets the VM's packages, CPUs and memory


_REMEDY = "microvm"


class _Engine(_Streams):
    def __init__(self, script: str, seconds: float, keeps_files: bool) -> None:
        super().__init__()
        try:
            self.vm = e2b.Sandbox.create(
                TEMPLATE,
                timeout=math.ceil(min(seconds, MAX_SECONDS)),  # ends the VM if this process dies
                allow_internet_access=False,
                network={"allow_public_traffic": False},
            )
        except Exception as error:  # the SDK's errors share no base class
            raise SandboxError(f"cannot start a VM: {error}") from error
        self.input.put(json.dumps(script).encode() + b"\n")
        folder = "/tmp" if keeps_files else "/"
        threading.Thread(target=self._run, args=[folder], daemon=True).start()

    def close(self, is_busy: bool) -> None:
        super().close(is_busy)
        try:
            self.vm.kill()
        except Exception as error:
            raise SandboxError(f"E2B did not end the VM: {error}") from error

    def _run(self, folder: str) -> None:
        try:
            self.vm.files.write("/tmp/main.py", _STREAM_GUEST)
            command = self.vm.commands.run(
                "python3 -I /tmp/main.py", background=True, stdin=True, cwd=folder, timeout=0
            )
            threading.Thread(target=self._write, args=[command], daemon=True).start()
            command.wait(
                on_stdout=lambda text: self.report("stdout", text.encode()),
                on_stderr=lambda text: self.report("stderr", text.encode()),
            )
            self.report_end(0)
        except e2b.CommandExitException as error:
            self.report_end(error.exit_code)
        except Exception as error:
            self._fail(error)

    def _write(self, command: e2b.CommandHandle[str]) -> None:
        try:
            while line := self.input.get():
                for start in range(0, len(line), 2**20):
                    command.send_stdin(line[start : start + 2**20])
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self.report("stderr", str(error).encode(errors="replace")[-10_000:])
        self.report_end(125)
