import re
import shlex
import subprocess
from dataclasses import replace

import pytest
from report.samples import (
    CHECKED,
    EVERYTHING,
    GUARD,
    IN_NOTEBOOK,
    IN_PACKAGE,
    LONG_ROUTE,
    REPLACEABLE,
    SECOND_SINK,
    SINK,
    finding,
    flat,
    quoting,
    result,
)
from workspace import posix_only

from execlint.finding import Origin, Related, Remedy, Severity
from execlint.report import render
from execlint.report.fitting import cells

DEEP = "src/some-long-package-name/some_long_package_name/features/workflows/runner.py"
BUILTINS = Related("guard", "agent/run.py", 31, "checked here", snippet='"__builtins__": SAFE,')
SECOND_GUARD = replace(
    GUARD,
    code="XEC204",
    path=BUILTINS.path,
    line=BUILTINS.line,
    snippet=BUILTINS.snippet,
    message="__builtins__ is cut down, but every object leads back",
    leaves_open=("object-graph", "frames"),
    still_open="the object graph (__class__), frames and tracebacks (tb_frame, gi_frame).",
)
TWICE_GUARDED = replace(SINK, related=(*SINK.related, BUILTINS))


def full(*findings, **options):
    return render(result(*findings), "full", **options)


def test_a_sink_and_its_guard_are_one_block_in_columns():
    assert full(GUARD, replace(SINK, remedy=REPLACEABLE)).splitlines() == [
        "critical[XEC102] model output is run by exec",
        "  source  agent/run.py:12   reply = ask(task)    comes from a model",
        "          1 step (--verbose shows it)",
        "  guard   agent/guard.py:8  def validate(code):  XEC203 screens Import, Call and",
        "                                                 Attribute",
        "  sink    agent/run.py:40   exec(code, scope)",
        "  open past the guard: frames and tracebacks, format strings",
        "  fix: run it in a container: execlint replace agent/run.py:40",
        "",
        "What each remedy costs (`execlint remedy ID` prints its module)",
        "  container  needs Docker or podman and an image; shares the host's kernel",
        "",
        "2 findings in 812 files: 2 critical.",
        "Rewritable: 1 with `execlint replace`.",
    ]


def test_labels_stand_in_one_column_down_the_report():
    report = full(GUARD, SINK, IN_NOTEBOOK)
    starts = re.findall(r"(?m)^(.*)(?:comes from a|XEC203 screens|typed by)", report)
    assert (len(starts), len(set(map(len, starts)))) == (3, 1)


def test_long_paths_get_rows_of_their_own():
    path = DEEP.removeprefix("src/some-long-package-name/")
    report = full(replace(SINK, path=path))
    assert f"\n  in      {path}:40\n  sink    40  exec(code, scope)\n" in report


@pytest.mark.parametrize("verbose", [False, True])
@pytest.mark.parametrize("width", [40, 60, 80, 120])
@pytest.mark.parametrize(
    "text", [DEEP, f"tests/{DEEP * 2}", "x" * 300, "日本語/" * 40, "a b " * 50]
)
def test_it_fits_its_width(text, width, verbose):
    checked = quoting(text)
    checked = replace(checked, findings=checked.findings + EVERYTHING.findings)
    report = render(checked, "full", width=width, verbose=verbose, folder=".")
    assert max(map(cells, report.splitlines())) <= width


@posix_only
@pytest.mark.parametrize("path", ["a b's.py", DEEP[9:], DEEP * 2, "my files/" * 20 + "a.py"])
def test_a_command_can_be_pasted_however_it_is_broken(path):
    report = full(finding(path=path, remedy=REPLACEABLE), quiet=True)
    command = report[report.index("execlint replace") :]
    echoed = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {command}"], text=True)
    assert echoed.splitlines() == ["execlint", "replace", f"{path}:3"]


def test_a_sink_that_cannot_be_replaced_says_why():
    stuck = finding(remedy=Remedy("container", "run it elsewhere", obstacle="`db` is live"))
    assert "fix: run it elsewhere, by hand; see execlint remedy container\n" in full(stuck)
    assert "cannot be rewritten for you: `db` is live." in flat(full(stuck, verbose=True))


def test_a_sink_that_should_stay_is_not_to_be_changed_by_hand():
    kept = finding(remedy=Remedy("trusted", "keep it", obstacle="it is a console"))
    assert "fix: keep it; see execlint remedy trusted\n" in full(kept)


def test_a_guards_label_drops_its_reason_and_keeps_a_further_fact():
    guard = replace(GUARD, message="validate admits digits; so what. Some text gets round it")
    assert "XEC203 admits digits. Some text gets round it\n" in full(guard, SINK, width=120)


def test_only_what_all_guards_leave_open_is_said_and_only_once():
    first = replace(GUARD, still_open="frames and tracebacks (gi_frame), format strings (format).")
    report = full(first, SECOND_GUARD, TWICE_GUARDED)
    assert report.count("open past") == 1
    assert "  open past both guards: frames and tracebacks (gi_frame)\n" in report


def test_a_sinks_own_verdict_on_what_is_open_wins():
    report = full(GUARD, SECOND_GUARD, replace(TWICE_GUARDED, leaves_open=("imports",)))
    assert "open past both guards: imports\n" in report


def test_guards_that_close_every_known_way_are_not_called_sound():
    sink = replace(SINK, leaves_open=("resources",))
    assert "time and memory, and any way out that nobody listed\n" in full(GUARD, sink)
    assert "time and memory\n" in full(GUARD, replace(sink, severity=Severity.MEDIUM))


def test_nothing_is_called_open_past_a_guard_that_is_not_reported():
    report = full(GUARD, TWICE_GUARDED)
    assert "agent/run.py:31" in report
    assert "open past" not in report


def test_steps_and_other_sources_are_counted_until_verbose():
    assert "11 steps and 2 more sources (--verbose shows them)" in full(LONG_ROUTE)
    report = full(LONG_ROUTE, verbose=True)
    assert re.findall(r"hop (\d+)", report) == [str(number) for number in range(11)]
    assert re.findall(r"source  (\S+)", report) == ["agent/run.py:12", "web.py:5", "main.py:7"]


def test_verbose_has_whole_messages_and_says_when_a_guard_can_go():
    assert "which confines nothing" in flat(full(GUARD, SINK, verbose=True))
    assert "The guard can then go." in flat(full(GUARD, SINK, verbose=True))
    shared = replace(GUARD, related=(*GUARD.related, Related("sink", "b.py", 1, "runs here")))
    assert "must stay until 1 other sink is replaced" in flat(full(shared, SINK, verbose=True))


@pytest.mark.parametrize("related", [SINK.related, SINK.related[:1], (CHECKED,), ()])
def test_sinks_with_one_cause_share_a_block(related):
    first = replace(SINK, related=related, remedy=REPLACEABLE)
    report = full(GUARD, first, replace(first, line=44), quiet=True)
    assert report.count("critical[XEC102]") == 1
    words = shlex.split(re.search("execlint replace.*", report)[0])
    assert words[2:] == ["agent/run.py:40", "agent/run.py:44"]


@pytest.mark.parametrize(
    "change",
    [
        {"severity": Severity.HIGH},
        {"remedy": Remedy("literal", "parse it")},
        {"related": TWICE_GUARDED.related},
        {"certainty": "likely"},
    ],
)
def test_sinks_that_differ_do_not(change):
    assert full(SINK, replace(SINK, line=44, **change), quiet=True).count("[XEC102]") == 2


def test_a_guard_whose_sink_is_not_reported_stands_alone():
    report = full(GUARD)
    assert flat(report).startswith(f"critical[XEC203] {GUARD.message} guard agent/guard.py:8")
    assert "  sink    agent/run.py:40   exec(code, scope)" in report
    assert "open past the guard: frames" in report


def test_a_guard_on_the_same_line_of_another_cell_is_not_joined():
    assert "critical[XEC203]" in full(SINK, replace(GUARD, cell=3))


def test_a_line_that_is_source_and_sink_is_quoted_once():
    source = Related("source", "app.py", 3, "typed in", snippet="eval(input())")
    report = full(finding(snippet=source.snippet, column=1, related=(source,)))
    assert (report.count("eval(input())"), "typed in" in report) == (1, True)


def test_a_long_line_keeps_the_call_in_view():
    line = "x = 1; " * 5000 + "eval(text)"
    assert "eval(text)\n" in full(finding(snippet=line, column=line.index("eval") + 1))


def test_a_dependency_is_named():
    assert "inside calc 1.2:" in full(IN_PACKAGE)


IN_TEST = replace(SINK, path="tests/test_a.py", context="test", related=())
IN_EXAMPLE = replace(SINK, path="examples/a.py", context="example", related=())


def test_examples_and_tests_come_last_on_a_line_each():
    report = full(IN_TEST, IN_EXAMPLE, finding(), quiet=True)
    assert report.startswith("medium[XEC101]")
    assert report.splitlines()[-5:] == [
        "In examples: 1 finding (--verbose shows each in full)",
        "  critical[XEC102] examples/a.py:40  model output is run by exec",
        "",
        "In tests: 1 finding (--verbose shows each in full)",
        "  critical[XEC102] tests/test_a.py:40  model output is run by exec",
    ]


def test_long_paths_of_tests_stand_below_what_is_said_of_them():
    folder = "packages/some-long-package-name/tests/unit"
    first, second = (finding(path=f"{folder}/test_{name}.py") for name in "ac")
    other = finding("XEC102", f"{folder}/test_b.py", message="text is run by exec")
    assert full(finding(), first, other, second, quiet=True).splitlines()[-6:] == [
        "In tests: 3 findings (--verbose shows each in full)",
        "  medium[XEC101] text of unknown origin is run by eval",
        f"    {folder}/test_a.py:3",
        f"    {folder}/test_c.py:3",
        "  medium[XEC102] text is run by exec",
        f"    {folder}/test_b.py:3",
    ]


def test_a_test_is_shown_in_full_when_verbose_or_alone():
    assert "exec(code, scope)" in full(IN_TEST, finding(), verbose=True)
    assert "exec(code, scope)" in full(IN_TEST)


def test_a_production_guard_is_not_folded_away_with_a_test():
    report = full(GUARD, replace(IN_TEST, related=(CHECKED,)), finding())
    assert "def validate(code):" in report


def test_it_ends_with_what_to_fix_first_the_costs_and_what_was_left_out():
    report = full(IN_TEST, IN_EXAMPLE, SINK, GUARD, SECOND_SINK, finding())
    first, costs, _ = report.split("\n\n")[-3:]
    places = re.findall(r"(?m)^ {5}(\S+)$", first)
    assert places == ["agent/run.py:40", "agent/run.py:52", "examples/a.py:40"]
    assert [line.split()[0] for line in costs.splitlines()[1:]] == ["container", "literal"]
    assert report.count("needs Docker") == 1
    assert flat(render(EVERYTHING, "full").rpartition("\n\n")[2]) == (
        "7 findings in 812 files: 2 critical, 2 high, 2 medium, 1 note. "
        "Rewritable: 1 fixable with `--fix`. Not shown: 4 hidden (`--min-severity note`). "
        "Accepted: 1 suppressed, 1 in the baseline, 1 already in the base revision, "
        "1 stale baseline entry. Skipped: 1 folder excluded (build/). "
        "Incomplete: 1 file could not be analysed."
    )


def test_a_clean_run():
    assert render(result(files=1), "full") == "No findings in 1 file.\n"
    assert render(result(), "concise") == ""


def test_colour_adds_only_colour_and_markup_stays_text():
    hostile = quoting("[bold red]a[/] :smile:")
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
        assert "n.ipynb:cell 2:4" in render(result(IN_NOTEBOOK), format)
    assert "notes/n.ipynb:cell 1:1\n  source  1  text = input()" in full(IN_NOTEBOOK)


def executor(path, line):
    source = Related("source", path, line, "comes from the agent's model")
    facts = {"origin": Origin.MODEL, "message": "Executor runs model output", "related": (source,)}
    return finding("XEC105", path, line, "Executor()", column=1, **facts)


def test_one_kind_of_executor_is_one_cause_wherever_it_is_built():
    report = full(executor("a.py", 1), executor("b.py", 2), finding())
    assert report.splitlines()[:3] == [
        "medium[XEC105] Executor runs model output",
        "  sink    a.py:1    Executor()",
        "  sink    b.py:2    Executor()",
    ]
    assert "1. medium[XEC105] Executor runs model output, in 2 places" in report


def test_many_of_one_cause_in_one_test_file_share_a_line():
    tests = [executor("tests/a.py", line) for line in range(1, 9)]
    report = full(finding(), *tests, quiet=True)
    assert report.endswith("\n  medium[XEC105] tests/a.py:1  Executor runs model output +7 more\n")


def test_an_interpreter_and_its_checks_share_a_block():
    interpreter = replace(GUARD, code="XEC207", related=SINK.related[:2], message="walks a tree")
    named = Related("step", GUARD.path, GUARD.line, "the interpreter")
    check = replace(interpreter, line=90, related=(named,), message="refuses some modules")
    report = full(interpreter, check, quiet=True)
    assert report.count("critical[") == 1
    assert "XEC207 refuses some modules" in report
    assert "open past both guards" in report


def test_verbose_does_not_cut_a_steps_code():
    code = "result = some_function(first_argument, second_argument, third_argument)"
    step = Related("step", "app.py", 2, "passed on", snippet=code)
    report = full(finding(related=(SINK.related[0], step)), verbose=True)
    assert code.replace(" ", "") in "".join(report.replace("passed on", "").split())
