"""Which sandboxes a test runs on."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

CONTAINERS = ("container", "gvisor")
LOCAL = (*CONTAINERS, "wasm", "monty")
ONE_OF_EACH = ("container", "wasm", "monty")
"""For what the host's side decides, which gvisor shares with container line for line."""


def on(*ids):
    return pytest.mark.parametrize("sandbox", ids, indirect=True)


class LocalVM(ExitStack):
    """Stands in for E2B's service, to check the remedy's side of the exchange. No isolation."""

    @classmethod
    def create(cls, template, *, timeout, allow_internet_access, network):
        assert (allow_internet_access, network) == (False, {"allow_public_traffic": False})
        vm = cls()
        vm.script = Path(vm.enter_context(tempfile.TemporaryDirectory()), "main.py")
        vm.files = SimpleNamespace(write=lambda path, text: vm.script.write_text(text))
        vm.commands = vm
        return vm

    def run(self, command, *, background, stdin, timeout):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        # execlint: ignore[XEC104] a stand-in for the machine, which runs the tests' programs
        self.child = self.enter_context(subprocess.Popen([sys.executable, self.script], **pipes))
        self.callback(self.child.kill)
        return self

    def send_stdin(self, data):
        self.child.stdin.write(data)
        self.child.stdin.flush()

    def wait(self, on_stdout, on_stderr):
        for line in self.child.stdout:
            on_stdout(line.decode())
        on_stderr(self.child.stderr.read().decode())
