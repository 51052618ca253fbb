"""The flake8 plugin."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

from execlint.errors import UsageError, internal_failure
from execlint.report.escaping import printable
from execlint.report.fitting import excerpt
from execlint.report.phrases import place

if TYPE_CHECKING:
    from argparse import Namespace

    from execlint.engine.file_by_file import FileByFile, Placed
    from execlint.finding import Finding

_LONGEST = 120


class Plugin:
    _checker: ClassVar[FileByFile | None] = None

    def __init__(self, tree: object, lines: list[str], filename: str) -> None:
        # flake8 calls a plugin once for each file only if it takes `tree`.
        self._lines, self._filename = lines, filename

    @staticmethod
    def add_options(parser: Any) -> None:
        parser.add_option(
            "--execlint-notes",
            action="store_true",
            parse_from_config=True,
            help="Also report execlint's notes: code that runs the program's own text.",
        )

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        from execlint.engine.file_by_file import FileByFile

        paths = [path for path in options.filenames or ["."] if path != "-"]
        cls._checker = FileByFile(
            paths, notes=options.execlint_notes, noqa=not options.disable_noqa
        )
        # An exception here would abort flake8. Each file meets it again, and reports it.
        with suppress(Exception):
            cls._checker.prepare()

    def run(self) -> Iterator[tuple[int, int, str, type[Plugin]]]:
        for line, column, text in self._reports():
            yield line, column - 1, printable(text), Plugin

    def _reports(self) -> list[tuple[int, int, str]]:
        # An exception here would abort all of flake8's run.
        try:
            from execlint.engine.file_by_file import FileByFile

            checker = self._checker or FileByFile([])
            findings, problems = checker.check(self._filename, "".join(self._lines))
        except UsageError as error:
            return [_not_analysed(1, str(error))]
        except Exception as error:
            return [_not_analysed(1, internal_failure(error))]
        return [
            *map(_report, findings),
            *(_not_analysed(one.line or 1, one.reason) for one in problems),
        ]


def _report(placed: Placed) -> tuple[int, int, str]:
    finding = placed.finding
    if placed.is_elsewhere:
        where = place(finding.path, finding.cell, finding.line)
        return placed.line, 1, _describe(finding, f"at {where}, ")
    return placed.line, finding.column, _describe(finding)


def _describe(finding: Finding, where: str = "") -> str:
    """One short line. `execlint check` has the route and the whole advice."""
    from execlint.catalog.remedies import remedies
    from execlint.report import prose

    heading = f"{finding.code} [{finding.severity}] {where}"
    if finding.remedy is None:
        return excerpt(heading + finding.message, _LONGEST)
    title, whole = remedies()[finding.remedy.id].title, prose.plain_advice(finding)
    way = title if whole.startswith(title) else prose.first_clause(prose.first_sentence(whole))
    advice = excerpt(f"; use instead: {way}", _LONGEST * 3 // 5)
    return excerpt(heading + prose.first_clause(finding.message), _LONGEST - len(advice)) + advice


def _not_analysed(line: int, reason: str) -> tuple[int, int, str]:
    return line, 1, f"XEC900 not analysed: {reason}"
