"""`execlint check`: runs the API, and writes what it returns."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

from execlint import api
from execlint.cli import streams
from execlint.cli.printer import Printer
from execlint.cli.progress import progress_bar
from execlint.engine.archives.names import is_archive
from execlint.engine.discovery.project_settings import ProjectSettings, locate
from execlint.engine.focus import Focus
from execlint.errors import UsageError, unknown
from execlint.finding import Result, Severity
from execlint.report import FORMATS, summary
from execlint.report.phrases import counted, problem_line
from execlint.source.scripts import is_python_file

_WITH_SUMMARY = ("full", "json", "markdown", "html")


def run_check(
    paths: Sequence[str],
    format: str | None,
    output: str | None,
    fix: bool,
    diff: bool,
    stdin_filename: str | None,
    verbose: bool,
    quiet: bool,
    statistics: bool,
    exit_zero: bool,
    python_only: bool,
    **flags: Any,
) -> int:
    if (fix or diff) and flags["write_baseline"]:
        raise UsageError("--write-baseline cannot go with --fix or --diff; fix first")
    if python_only and paths:
        paths = [path for path in paths if not os.path.isfile(path) or is_python_file(path)]
        if not paths:
            return 0
    paths, contents = _inputs(paths, stdin_filename)
    archives = [path for path in paths if is_archive(path, contents)]
    if archives and (fix or diff):
        raise UsageError(f"{archives[0]} is an archive, and cannot be fixed; unpack it first")
    if len(archives) == len(paths) and flags["config"] is None:
        flags["isolated"] = True
    format = format or _format_setting(paths, contents, flags)
    printer = Printer(format, output, verbose, quiet, statistics)

    def check(contents: Mapping[str, bytes]) -> Result:
        with progress_bar(quiet) as progress:
            return api.check(paths, contents=contents, progress=progress, **flags)

    result = check(contents)
    if fix or diff:
        from execlint.cli import fixing
        from execlint.engine.editing.fix_plan import FixPlan

        def recheck(fixed: Mapping[str, bytes]) -> Result:
            return _in_named_files(check(fixed))

        plan = FixPlan(_in_named_files(result), paths, contents, recheck)
        if diff:
            printer.deliver(fixing.as_diff(plan, result.root, escaped=not output))
        elif fixing.apply(plan, result.root, contents):
            result = check(contents)
    if not diff:
        # With `--fix -`, standard output has the source.
        with redirect_stdout(sys.stderr if fix and contents else sys.stdout):
            printer.report(result, contents)
    _remark(result, flags, quiet, has_summary=format in _WITH_SUMMARY)
    return 0 if exit_zero and not result.problems else result.exit_status


def _in_named_files(result: Result) -> Result:
    """Leave out the findings that are reported only for their source or guard.

    A fix changes no file that was not named.
    """
    focus = Focus("" if path == "." else path for path in result.scope.paths)
    findings = tuple(finding for finding in result.findings if focus.has_file(finding.path))
    return replace(result, findings=findings)


def _inputs(paths: Sequence[str], stdin_filename: str | None) -> tuple[list[str], dict[str, bytes]]:
    paths = paths or ["-" if stdin_filename else "."]
    if "-" not in paths:
        if stdin_filename:
            raise UsageError('--stdin-filename names standard input; give "-" as the path')
        return list(paths), {}
    name = stdin_filename or "<stdin>"
    return [name if path == "-" else path for path in paths], {name: streams.read_input()}


def _format_setting(
    paths: Sequence[str], contents: Mapping[str, bytes], flags: Mapping[str, Any]
) -> str:
    root, folder = locate(paths, flags["root"], contents)
    project = ProjectSettings(root, config=flags["config"], isolated=flags["isolated"])
    format = project.settings_in(folder).format
    if format not in FORMATS:
        raise unknown("format in the settings", format, FORMATS)
    return format


def _remark(result: Result, flags: Mapping[str, Any], quiet: bool, has_summary: bool) -> None:
    """What the user should know whatever the format, on standard error."""
    for problem in result.problems:
        streams.say(problem_line(problem))
    if quiet:
        return
    for warning in result.warnings:
        streams.say(f"warning: {warning}")
    if not has_summary and any(entry.file for entry in result.silenced):
        streams.say(f"not shown: {summary.silenced(result)}")
    if flags["write_baseline"]:
        streams.say(f"wrote the baseline {flags['write_baseline']}")
    if not result.files and not result.problems:
        streams.say("warning: no Python files to check; the paths are empty, excluded or ignored")
    if result.hidden and result.fail_on.rank > Severity.MEDIUM.rank and not flags["fail_on"]:
        streams.say(f"{counted(result.hidden, 'hidden finding')} did not count towards the status")
