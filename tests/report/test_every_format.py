import re
import subprocess
import sys
from dataclasses import replace

import pytest
from report.samples import EVERYTHING, LONG_ROUTE, PROBLEM, quoting, result

from execlint.errors import UsageError
from execlint.report import FORMATS, render

every_format = pytest.mark.parametrize("format", FORMATS)


@every_format
def test_every_finding_is_in_the_report(format):
    report = render(EVERYTHING, format)
    assert all(found.code in report and found.path in report for found in EVERYTHING.findings)
    assert report.endswith("\n")


@every_format
def test_a_run_that_missed_a_file_does_not_look_clean(format):
    report = render(result(problems=(PROBLEM,)), format)
    assert "No findings" not in report
    assert "could not be analysed" in report or PROBLEM.reason in report


@pytest.mark.parametrize(
    ("format", "width"), [*((one, 80) for one in FORMATS), *(("full", n) for n in range(40, 44))]
)
@pytest.mark.parametrize(
    "text",
    [
        "a\x1b[2J\x1b]0;title\x07\x9b\x7f.py",
        "a\n::error::forged\r::warning::forged",
        "::error::forged",
        "wrapped " + "::notice::forged " * 12,
        "a ##[error]forged",
        "a\u202e\u2066\u2028.py",
        "caf\udce9.py",
        "half\ud83d.py",
    ],
    ids=ascii,
)
def test_scanned_text_cannot_command_a_terminal_or_a_ci_log(format, width, text):
    report = render(quoting(text), format, width=width, verbose=bool(width % 2))
    lines = report.split("\n")
    assert all(line.isprintable() for line in lines)
    assert "##[" not in report
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert len(commands) == (3 if format == "github" else 0)


@pytest.mark.parametrize("format", ["json", "sarif", "gitlab", "html"])
def test_files_for_other_programs_survive_any_console_encoding(format):
    assert render(quoting("café/日本語.py"), format).isascii()


@every_format
def test_a_long_route_is_whole_or_has_its_gap_marked_or_is_not_shown(format):
    report = render(result(LONG_ROUTE), format)
    steps = sum(f"hop {number}." in report for number in range(11))
    has_route = format not in ("concise", "github", "gitlab")
    assert ("comes from a model" in report) == has_route
    assert steps == (11 if format in ("json", "sarif", "html") else 0)
    assert ("11 steps" in report) == (format in ("full", "markdown", "html"))


@every_format
def test_a_likely_route_and_a_reopened_finding_say_so(format):
    report = render(result(replace(LONG_ROUTE, certainty="likely", reopened="new source")), format)
    assert "likely" in report.lower()
    assert "new source" in report


def test_an_unknown_format_names_the_nearest():
    with pytest.raises(UsageError, match="sarif"):
        render(result(), "serif")


def test_a_terminal_report_of_findings_imports_no_highlighter(workspace):
    workspace.write({"a.py": "eval(\n    input()\n)\n"})
    done = workspace.run(
        "execlint", "check", env={"PYTHONPROFILEIMPORTTIME": "1", "FORCE_COLOR": "1"}
    )
    assert "\x1b[" in done.out
    assert not re.search(r"\| +(rich|pygments)$", done.err, re.MULTILINE)


def test_a_clean_report_imports_nothing_heavy():
    program = (
        "import sys; from execlint.finding import Result; from execlint.report import render\n"
        "render(Result('.', 1, ()), 'full', colour=True)\n"
        "print(sorted({'rich', 'pygments', 'libcst', 'json', 'tomllib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
