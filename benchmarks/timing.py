"""Runs commands, and prints their times as the rows of a Markdown table."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

RUFF = ["ruff", "check", "--no-cache", "--select", "S102,S307"]
BANDIT = ["bandit", "--quiet", "--recursive", "--tests", "B102,B307", "."]
LLMSAFE = ["llmsafe", "."]
CHECK = ["execlint", "check"]
COLD = [*CHECK, "--no-cache"]

Timed = Callable[[], float]


@dataclass(frozen=True)
class Stopwatch:
    runs: int
    cpu: bool
    """CPU time of a command and its children, in place of wall time."""

    def time(self, command: Sequence[str], folder: Path, must_analyse_all: bool = False) -> float:
        """A command that gave up would look fast, so that ends the benchmark."""
        start = self._now()
        done = subprocess.run(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        elapsed = self._now() - start
        gave_up = "execlint failed" in done.stderr or "was stopped" in done.stderr
        gave_up |= must_analyse_all and "not analysed" in done.stderr
        if gave_up or done.returncode < 0 or (command[0] == "ruff" and done.returncode == 2):
            raise click.ClickException(f"`{' '.join(command)}` in {folder}:\n{done.stderr}")
        return elapsed

    def of(self, command: Sequence[str], folder: Path) -> Timed:
        return lambda: self.time(command, folder)

    def compare(self, label: str, ours: Timed, theirs: Timed) -> tuple[float, float]:
        """Takes turns, so that a busy machine slows both alike. Returns the two medians."""
        pairs = [(ours(), theirs()) for _ in range(self.runs)]
        mine, other = (statistics.median(times) for times in zip(*pairs, strict=True))
        row(label, mine, other)
        return mine, other

    def _now(self) -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime if self.cpu else time.perf_counter()


def heading() -> None:
    click.echo("| Work / yardstick | execlint | Yardstick | Ratio |\n| --- | --: | --: | --: |")


def row(label: str, mine: float, other: float, form: str = "{:.3f} s") -> None:
    click.echo(f"| {label} | {form.format(mine)} | {form.format(other)} | {mine / other:.2f} |")


def remark(label: str, value: str) -> None:
    click.echo(f"| {label} | {value} | | |")


def largest_megabytes(command: Sequence[str], folder: Path) -> float:
    """Return the peak memory of the largest of a command's processes, however brief it is."""
    # A child's peak starts at its parent's size, so a small process has to start the command.
    starter = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL); "
    starter += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    measured = [sys.executable, "-P", "-c", starter, *command]
    peak = int(subprocess.run(measured, cwd=folder, capture_output=True).stdout)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _summed(process: int, measure: Callable[[psutil.Process], float]) -> float:
    """Over a process and all its descendants."""
    total = 0.0
    with suppress(psutil.NoSuchProcess):
        top = psutil.Process(process)
        for one in (top, *top.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += measure(one)
    return total


def megabytes(process: int) -> float:
    return _summed(process, lambda one: one.memory_info().rss / 2**20)


def processor_seconds(process: int) -> float:
    return _summed(process, lambda one: one.cpu_times().user + one.cpu_times().system)


def peak_megabytes(command: Sequence[str], folder: Path) -> float:
    with open(os.devnull, "wb") as quiet:
        process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    peak = 0.0
    while process.poll() is None:
        peak = max(peak, megabytes(process.pid))
        time.sleep(0.2)
    return peak
