"""Sends a result where the flags ask, in the form that they ask for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass

from execlint.cli import streams
from execlint.errors import UsageError
from execlint.finding import Result
from execlint.report import render, statistics
from execlint.report.options import WIDTH


@dataclass(frozen=True)
class Printer:
    format: str
    output: str | None
    verbose: bool
    quiet: bool
    statistics: bool

    def __post_init__(self) -> None:
        if self.verbose and self.quiet:
            raise UsageError("--verbose and --quiet cannot be used together")
        if self.statistics and self.format not in statistics.FORMATS:
            raise UsageError(f"--statistics has no {self.format} form; use --format full or json")

    def report(self, result: Result, contents: Mapping[str, bytes]) -> None:
        is_read_here = self.output in (None, "-") and self.format in ("full", "concise")
        if self.statistics:
            text = statistics.render(result, self.format, self.quiet)
        else:
            text = render(
                result,
                self.format,
                colour=is_read_here and streams.wants_colour(),
                width=streams.width() if is_read_here else WIDTH,
                verbose=self.verbose,
                quiet=self.quiet,
                folder=os.curdir,
                contents=contents,
            )
        if is_read_here:
            streams.show(text)
        else:
            self.deliver(streams.utf8(text))

    def deliver(self, data: bytes) -> None:
        if self.output is None or self.output == "-":
            streams.emit(data)
        else:
            from execlint.engine.atomic import write_whole

            write_whole(self.output, data)
