"""Which sandboxes a test runs on."""

import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

CONTAINERS = ("container", "gvisor")
LOCAL = (*CONTAINERS, "wasm", "monty")
ONE_OF_EACH = ("container", "wasm", "monty")
"""For what the host's side decides, which gvisor shares with container line for line."""


CPYTHON = ("container", "wasm")


def on(*ids):
    return pytest.mark.parametrize("sandbox", ids, indirect=True)


class LocalVM:
    """Stands in for E2B's service, to check the remedy's side of the exchange. No isolation."""

    @classmethod
    def create(cls, template, *, timeout, allow_internet_access, network):
        assert (allow_internet_access, network) == (False, {"allow_public_traffic": False})
        vm = cls()
        vm.folder = tempfile.TemporaryDirectory()
        vm.script = Path(vm.folder.name, "main.py")
        vm.files = SimpleNamespace(write=lambda path, text: vm.script.write_text(text))
        vm.commands = vm
        return vm

    def run(self, command, *, background, stdin, cwd, timeout):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        # execlint: ignore[XEC104] a stand-in for the machine, which runs the tests' programs
        self.child = subprocess.Popen([sys.executable, self.script], cwd=self.folder.name, **pipes)
        return self

    def send_stdin(self, data):
        self.child.stdin.write(data)
        self.child.stdin.flush()

    def wait(self, on_stdout, on_stderr):
        with self.child:
            for line in self.child.stdout:
                on_stdout(line.decode())
            on_stderr(self.child.stderr.read().decode())

    def kill(self):
        self.child.kill()
        self.folder.cleanup()
