"""A progress bar, for a terminal and for work that takes time."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from execlint.cli.streams import is_terminal

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.2


class _Bar:
    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._display: Progress | None = None

    def update(self, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        if self._display is None:
            self._display = _new_display()
            self._display.add_task("checking")
            self._display.start()
        self._display.update(self._display.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()


def _new_display() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    return Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
    )


@contextmanager
def progress_bar(quiet: bool = False) -> Iterator[Callable[[int, int], None] | None]:
    bar = _Bar()
    try:
        yield bar.update if is_terminal(sys.stderr) and not quiet else None
    finally:
        bar.close()
