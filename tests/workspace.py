"""A project in a temporary folder, and ways to run execlint on it."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest

from execlint.cli import main

EVAL = "def run(text):\n    return eval(text)\n"
"""One medium XEC101, at line 2."""
EXEC = "def run(text):\n    exec(text)\n"
HIGH = "def run():\n    return eval(input())\n"
NOTE = 'def run():\n    return eval("1 + 1")\n'
LOOKUP = "import math\n\n\ndef find(name):\n    return eval('math.' + name)\n"
"""One that `--fix` rewrites, at line 5."""
CLEAN = "def add(a, b):\n    return a + b\n"
BROKEN = "def run(text):\n    return eval(text\n"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def err(self):
        return self.stderr.decode()


def notebook(*cells, language="python"):
    """A cell is its code, or a pair of its type and text."""
    pairs = [cell if isinstance(cell, tuple) else ("code", cell) for cell in cells]
    document = {
        "cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in pairs],
        "metadata": {"kernelspec": {"language": language}},
        "nbformat": 4,
    }
    return json.dumps(document, indent=1, ensure_ascii=False)


def places(result):
    return [(found.path, found.line, found.code) for found in result.findings]


def codes(result):
    return sorted(found.code for found in result.findings)


class Workspace:
    def __init__(self, root, capture):
        self.root = root
        self._capture = capture

    def write(self, files):
        for name, content in files.items():
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_bytes()

    def contents(self):
        """Every file but git's own: bytes by path."""
        found = (one for one in self.root.rglob("*") if one.is_file() and ".git" not in one.parts)
        return {one.relative_to(self.root).as_posix(): one.read_bytes() for one in found}

    def configure(self, settings):
        self.write({"pyproject.toml": f"[tool.execlint]\n{settings}\n"})

    def cli(self, *arguments):
        """Run the command in this process."""
        self._capture.readouterr()
        with pytest.raises(SystemExit) as leaving:
            main(arguments)
        return Outcome(leaving.value.code, *self._capture.readouterr())

    def flake8(self, *arguments):
        """Run flake8 in this process, with no workers."""
        from flake8.main.cli import main

        self._capture.readouterr()
        return Outcome(main(["-j1", *arguments]), *self._capture.readouterr())

    def run(self, module, *arguments, stdin=b"", env=()):
        """Run `python -m module` in a process of its own."""
        done = subprocess.run(
            [sys.executable, "-m", module, *arguments],
            input=stdin,
            capture_output=True,
            env={**os.environ, **dict(env)},
            timeout=600,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def git(self, *arguments, stdin=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(command, input=stdin, check=True, capture_output=True).stdout

    def commit(self, files=(), repository="."):
        self.write(dict(files))
        for command in ("init -q", "add -A", "commit -q --allow-empty -m change"):
            self.git("-C", repository, *command.split())
