"""Routes, and the bounds of the search. Origins are marked in `fixtures/`."""

import pytest
from marked import FIXTURES, analysed, files_of

from execlint.flow.limits import LIMITS


def only_finding(**texts):
    (finding,) = analysed({f"{name}.py": text.encode() for name, text in texts.items()})
    return finding


def route(finding):
    return [(one.role, one.path, one.line, one.label) for one in finding.related]


def chain_of_callers(length, text):
    calls = (f"def _f{n + 1}(code):\n    _f{n}(code)\n" for n in range(length))
    return f"def _f0(code):\n    exec(code)\n{''.join(calls)}_f{length}({text})\n"


def chain_of_results(length, text):
    calls = (f"def _f{n + 1}():\n    return _f{n}()\n" for n in range(length))
    return f"def _f0():\n    return {text}\n{''.join(calls)}exec(_f{length}())\n"


def chain_of_variables(length, text):
    copies = (f"v{n + 1} = v{n}\n" for n in range(length))
    return f"v0 = {text}\n{''.join(copies)}exec(v{length})\n"


def nested_lists(length, text):
    return f"box = {'[' * length}{text}{']' * length}\nexec(box{'[0]' * length})\n"


@pytest.fixture
def short_proofs(monkeypatch):
    """A program that reaches the real limit takes seconds."""
    monkeypatch.setattr(LIMITS, "proof_steps", 100)


@pytest.mark.parametrize(
    ("program", "length"),
    [(chain_of_callers, 80), (chain_of_variables, 200), (nested_lists, LIMITS.path - 1)],
)
@pytest.mark.parametrize(("text", "wanted"), [("'pass'", "own"), ("input()", "stdin")])
def test_text_is_traced_within_a_limit(program, length, text, wanted):
    assert only_finding(app=program(length, text)).origin == wanted


@pytest.mark.usefixtures("short_proofs")
@pytest.mark.parametrize(
    ("program", "length"),
    [(chain_of_callers, 100), (chain_of_variables, 100), (nested_lists, LIMITS.path + 1)],
)
def test_past_a_limit_even_a_constant_is_unknown(program, length):
    finding = only_finding(app=program(length, "'pass'"))
    assert (finding.origin, finding.severity) == ("unknown", "medium")


@pytest.mark.parametrize(("text", "wanted"), [("'pass'", "own"), ("input()", "stdin")])
def test_calls_deeper_than_the_stack_are_still_followed(text, wanted):
    assert only_finding(app=chain_of_results(LIMITS.stack + 3, text)).origin == wanted


@pytest.mark.parametrize(("more", "wanted"), [(-3, "own"), (1, "unknown")])
def test_callers_in_other_files_are_bounded(more, wanted):
    sink = "def _run(code):\n    exec(code)\n"
    calls = "".join(f"def user{n}():\n    _run('')\n" for n in range(LIMITS.users + more))
    assert only_finding(app=sink, users=f"from app import _run\n{calls}").origin == wanted


@pytest.mark.parametrize(
    "user",
    [
        "def user{n}(job: Job) -> Job:\n    return job\n",
        "def user{n}(\n    jobs: dict[str, Job | None],\n):\n    pass\n",
        "def user{n}():\n    job: Job = make()\n",
    ],
)
@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_annotations_do_not_use_up_the_bounds(user, is_elsewhere):
    sink = "class Job:\n    def __init__(self, code):\n        exec(code)\n"
    users = "".join(user.format(n=n) for n in range(LIMITS.users + 1))
    users += "def main():\n    start(Job, input())\ndef start(kind, text):\n    kind(text)\n"
    texts = {"app": sink, "users": f"from app import Job\n{users}"}
    assert only_finding(**texts if is_elsewhere else {"app": sink + users}).origin == "stdin"


@pytest.mark.parametrize(
    "user",
    [
        "def user(value: Annotated[str, Job(input())]): pass",
        "def user(make=lambda a, b: Job): make(1, 2)(input())",
        "def user(kinds={1: Job}): kinds[1](input())",
        "kinds = {  # def user(\n    key: Job,\n}\nkinds[key](input())",
        "def user(a: int): kind = Job; kind(input())",
    ],
)
def test_what_only_looks_like_an_annotation_is_followed(user):
    sink = "class Job:\n    def __init__(self, code):\n        exec(code)\n"
    assert only_finding(app=sink, users=f"from app import Job\n{user}\n").origin == "stdin"


def test_a_lambda_sees_what_is_written_after_it_is_made():
    program = "def f():\n box = ['1']\n later = lambda: eval(box[0])\n box[0] = input()\n later()\n"
    assert only_finding(app=program).origin == "stdin"


def test_a_check_holds_after_a_with_that_swallows_nothing():
    program = "x = input()\nwith open('log'):\n if x not in ('1', '2'):\n  raise E\neval(x)\n"
    assert only_finding(app=program).origin == "own"


def wide_fork(width):
    """Each caller of `run` has callers of its own to be looked up."""
    users = (f"def user{n}(code):\n    run(code)\n" for n in range(width))
    return f"def run(code):\n    either(code)\n{''.join(users)}"


def test_a_wide_fork_does_not_hide_the_source_of_a_long_chain():
    chain = "".join(f"def _f{n + 1}(code):\n    _f{n}(code)\n" for n in range(5))
    ways = f"def either(code):\n    exec(code)\ndef _f0(code):\n    either(code)\n{chain}"
    program = f"{wide_fork(40)}{ways}_f5(input())\n"
    assert only_finding(app=program).origin == "stdin"


def test_the_last_of_many_callers_is_still_looked_at():
    program = f"def either(code):\n    exec(code)\n{wide_fork(50)}run(input())\n"
    assert only_finding(app=program).origin == "stdin"


@pytest.mark.usefixtures("short_proofs")
def test_the_route_says_that_a_limit_was_hit():
    finding = only_finding(app=chain_of_callers(LIMITS.proof_steps, "'pass'"))
    assert finding.related[0].label == "the search stopped here, at one of its limits"


@pytest.mark.usefixtures("short_proofs")
def test_a_loaded_file_is_no_note_when_its_path_is_cut_off():
    program = chain_of_callers(LIMITS.proof_steps, "'settings.py'")
    assert only_finding(app=program.replace("exec(code)", "exec(open(code).read())")).origin == (
        "unknown"
    )


def test_a_written_file_is_no_note_when_the_search_for_its_writers_is_cut_off():
    length = LIMITS.functions * 3
    helpers = "".join(f"def _f{n + 1}(path):\n    _f{n}(path)\n" for n in range(length))
    program = (
        "import tempfile\n"
        "def _f0(path):\n    open(path, 'w').write(input())\n"
        f"{helpers}"
        "def main():\n"
        "    path = tempfile.mktemp()\n"
        "    open(path, 'w').write('pass')\n"
        f"    _f{length}(path)\n"
        "    exec(open(path).read())\n"
    )
    assert only_finding(app=program).origin == "unknown"


@pytest.mark.parametrize(("count", "is_note"), [(2, True), (LIMITS.users + 1, False)])
def test_an_option_is_no_number_when_not_every_subcommand_is_read(count, is_note):
    main = (
        "import argparse\n"
        "def main():\n"
        "    parser = argparse.ArgumentParser()\n"
        "    parser.add_subparsers()\n"
        "    parser.add_argument('--size', type=int)\n"
        "    options = parser.parse_args()\n"
        "    eval(f'{options.size}')\n"
    )
    subcommand = "def add(parser):\n    parser.add_argument('--other')\n"
    subcommands = {f"command{n}": subcommand for n in range(count)}
    assert (only_finding(app=main, **subcommands).origin == "own") is is_note


def test_the_route_runs_from_the_source_across_files():
    findings = analysed(files_of(FIXTURES / "projects" / "trace_src_layout"))
    assert route(next(one for one in findings if one.origin == "http")) == [
        ("source", "web/views.py", 6, "comes from a Flask request"),
        ("step", "web/views.py", 7, "passed to price()"),
        ("step", "src/shop/engine/core.py", 5, "received as `formula`"),
    ]


def test_the_route_is_that_of_the_worst_source():
    program = "import os, requests\na = os.getenv('A')\nb = requests.get(a).text\nexec(a + b)\n"
    finding = only_finding(app=program)
    assert finding.origin == "network"
    assert [(role, line) for role, _, line, _ in route(finding)] == [("source", 3)]


def test_the_route_tells_a_path_from_content():
    program = "import flask\nname = flask.request.args['n']\nexec(open(name).read())\n"
    assert only_finding(app=program).related[0].label.startswith("names the file, from")


def test_an_unknown_route_starts_where_the_trail_ends():
    assert route(only_finding(app="def run(code):\n    exec(code)\n")) == [
        ("step", "app.py", 1, "a parameter; not all callers were found")
    ]


def test_a_route_keeps_every_step_unless_it_is_very_long():
    def lines(length):
        return [one.line for one in only_finding(app=chain_of_variables(length, "input()")).related]

    assert lines(29) == list(range(1, 31))
    assert lines(99) == [*range(1, 16), *range(86, 101)]


def test_a_note_has_no_route():
    assert only_finding(app=chain_of_variables(3, "'pass'")).related == ()


def test_one_file_alone_loses_the_source_but_not_the_sink():
    files = files_of(FIXTURES / "projects" / "trace_src_layout")
    path = "src/shop/engine/core.py"
    alone = analysed({path: files[path]})
    assert {one.line for one in alone} == {one.line for one in analysed(files)}
    assert {one.origin.value for one in alone} == {"unknown"}


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ("Steps to prove a note", [LIMITS.proof_steps]),
        ("Steps to find a source", [LIMITS.ranking_steps]),
        ("Functions whose callers are looked up", [LIMITS.ranking_callers]),
        ("Steps to find more", [LIMITS.further_steps]),
        ("Nested keys, attributes and calls", [LIMITS.path]),
    ],
)
def test_the_manual_gives_the_bounds(row, values):
    manual = (FIXTURES.parent / "docs" / "tracing.md").read_text(encoding="utf-8")
    (line,) = [one for one in manual.splitlines() if one.startswith(f"| {row}")]
    assert [cell.strip() for cell in line.split("|")[2:-1]] == [f"{one:,}" for one in values]
