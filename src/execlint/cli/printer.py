"""Sends a result where the flags ask, in the form that they ask for."""

from __future__ import annotations

import os
from collections.abc import Mapping

from execlint.cli import streams
from execlint.errors import UsageError
from execlint.finding import Result
from execlint.report import render, statistics
from execlint.report.options import WIDTH


class Printer:
    def __init__(
        self, format: str, output: str | None, verbose: bool, quiet: bool, counts_only: bool
    ) -> None:
        if verbose and quiet:
            raise UsageError("--verbose and --quiet cannot be used together")
        if counts_only and format not in statistics.FORMATS:
            raise UsageError(f"--statistics has no {format} form; use --format full or json")
        self.format, self.verbose, self.quiet = format, verbose, quiet
        self.counts_only = counts_only
        self.file = None if output == "-" else output

    def report(self, result: Result, contents: Mapping[str, bytes]) -> None:
        is_read_here = self.file is None and self.format in ("full", "concise")
        if self.counts_only:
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
        if self.file is None:
            streams.emit(data)
        else:
            from execlint.engine.atomic import write_whole

            write_whole(self.file, data)
