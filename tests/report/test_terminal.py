import re
from dataclasses import replace

from report.samples import (
    EVERYTHING,
    GUARD,
    IN_NOTEBOOK,
    SECOND_SINK,
    SINK,
    finding,
    quoting,
    result,
)

from execlint.finding import Related
from execlint.report import render


def full(*findings, **options):
    return render(result(*findings), "full", **options)


def test_a_sink_and_its_guard_are_one_block():
    assert full(GUARD, SINK).splitlines() == [
        "critical[XEC102] model output is run by exec",
        "  agent/run.py:40:5",
        "   12 | reply = ask(task)     comes from a model",
        "   14 | run(reply.text)       passed to run",
        "   in agent/guard.py",
        "    8 | def validate(code):   checked here",
        "   in agent/run.py",
        "   40 | exec(code, scope)     runs here, with this process's files and keys",
        "  agent/guard.py:8:1  critical[XEC203]",
        "    `validate` screens Import, Call and Attribute, which confines nothing",
        f"    still open: {GUARD.still_open}",
        "  use instead: run it in a container (execlint remedy container)",
        "    The guard can then go.",
        "",
        "2 findings in 812 files: 2 critical.",
    ]


def test_a_guard_with_several_sinks_is_explained_once():
    report = full(GUARD, SINK, SECOND_SINK)
    assert report.count(GUARD.message) == 1
    assert report.count("agent/guard.py:8:1") == 2


def test_a_guard_whose_sink_is_not_reported_stands_alone():
    report = full(GUARD)
    assert report.startswith(f"critical[XEC203] {GUARD.message}\n  agent/guard.py:8:1\n")
    assert "   in agent/run.py\n   40 | exec(code, scope)" in report
    assert "still open: frames" in report


def test_a_guard_on_the_same_line_of_another_cell_is_not_joined():
    assert "\ncritical[XEC203]" in full(SINK, replace(GUARD, cell=3))


def test_open_routes_are_named_even_without_an_explanation():
    assert "still open: frames and tracebacks, format strings\n" in full(
        replace(GUARD, still_open="")
    )


def test_a_line_that_is_source_and_sink_is_quoted_once():
    source = Related("source", "app.py", 3, "typed in", snippet="eval(input())")
    report = full(finding(snippet=source.snippet, related=(source,)))
    assert report.count("eval(input())") == 1
    assert "typed in; runs here" in report


def test_long_lines_are_cut_and_keep_their_labels():
    line = "x = 1; " * 5000 + "eval(text)"
    report = full(finding(snippet=line, column=line.index("eval") + 1), width=60)
    assert max(map(len, report.splitlines())) <= 60
    assert "eval(text)\n     | ^ runs here" in report


def test_the_footer_counts_what_is_not_shown():
    footer = " ".join(render(EVERYTHING, "full").rpartition("\n\n")[2].split())
    assert footer == (
        "7 findings in 812 files: 2 critical, 2 high, 2 medium, 1 note. "
        "4 hidden (`--min-severity note` shows them), 1 suppressed, 1 in the baseline, "
        "1 already in the base revision, 1 stale baseline entry, 1 fixable with `--fix`. "
        "Incomplete: 1 file could not be analysed."
    )


def test_a_clean_run():
    assert render(result(files=1), "full") == "No findings in 1 file.\n"
    assert render(result(), "concise") == ""


def test_colour_adds_only_colour_and_markup_stays_text():
    hostile = quoting("[bold red]a[/] [/nothing] :smile: [link=b]c")
    coloured = render(hostile, "full", colour=True)
    assert "\x1b[1;33mmedium[XEC101]" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == render(hostile, "full")
    assert hostile.findings[0].path in coloured


def test_concise_is_one_line_per_finding():
    assert render(result(SINK), "concise") == (
        "agent/run.py:40:5: XEC102 [critical] model output is run by exec; "
        "use instead: run it in a container (execlint remedy container)\n"
    )
    assert len(render(result(GUARD, SINK), "concise").splitlines()) == 2


def test_a_notebook_is_placed_by_cell():
    for format in ("full", "concise", "markdown", "html"):
        assert "notes/n.ipynb:cell 2:4:1" in render(result(IN_NOTEBOOK), format)
    assert "in notes/n.ipynb:cell 1\n   1 | text = input()" in full(IN_NOTEBOOK)
