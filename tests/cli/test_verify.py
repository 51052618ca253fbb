"""`execlint replace --verify`, with commands that are small Python programs."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pytest
from workspace import posix_only

pytestmark = posix_only

PYTHON = shlex.quote(sys.executable)
FIRST = "def first(text):\n    return eval(text)[0]\n"
LAST = "def last(text):\n    return eval(text)[-1]\n"
UNUSED = "def unused(text):\n    return eval(text)[1]\n"


def command(workspace, checks):
    """Write a test script that counts its runs outside the project, and return its command."""
    count = "with open('../runs', 'a') as runs:\n    runs.write('.')\n"
    workspace.write({"../checks.py": f"import sys\nsys.path.insert(0, '.')\n{count}{checks}\n"})
    return f"{PYTHON} ../checks.py"


def verify(workspace, checks, *flags):
    return workspace.cli("replace", ".", "--verify", command(workspace, checks), *flags)


def test_where_all_is_well_two_runs_tell_reached_from_unreached(workspace):
    workspace.write({"a.py": FIRST + UNUSED, "b.py": LAST})
    done = verify(workspace, "import a, b\nassert a.first('[1]') == b.last('[1]') == 1")
    assert (done.status, workspace.read("../runs")) == (0, b"..")
    assert "a.py:2: replaced with the literal remedy, verified" in done.out
    assert "a.py:4: replaced with the literal remedy, but never reached" in done.out
    assert "2 verified, 1 never reached, 0 left, in 2 runs" in done.out
    assert "run 2: " in done.err


def test_the_files_are_those_that_a_plain_replace_writes(workspace):
    files = {"a.py": FIRST + UNUSED}
    workspace.write(files)
    verify(workspace, "import a\na.first('[1]')")
    verified = workspace.contents()
    os.unlink("literal_remedy.py")
    workspace.write(files)
    assert "Nothing was run." in workspace.cli("replace", ".").out
    assert workspace.contents() == verified


def test_a_command_that_fails_at_first_stops_it(workspace):
    workspace.write({"a.py": FIRST})
    done = verify(workspace, "print('no database'); sys.exit(3)")
    assert (done.status, workspace.contents()) == (2, {"a.py": FIRST.encode()})
    assert "no database" in done.err
    assert "fails as it is, with status 3" in done.err


def test_a_wider_remedy_is_tried(workspace):
    workspace.write({"a.py": FIRST, "b.py": LAST})
    done = verify(workspace, "import a, b\nassert a.first('[1 + 1]') == b.last('[2]')")
    assert done.status == 0
    assert "a.py:2: replaced with the rule remedy, verified" in done.out
    assert "the command failed with literal" in done.out
    assert "b.py:2: replaced with the literal remedy, verified" in done.out


def test_a_named_remedy_is_not_widened(workspace):
    workspace.write({"a.py": FIRST})
    done = verify(workspace, "import a\na.first('[1 + 1]')", "--remedy", "literal")
    assert (done.status, workspace.contents()) == (1, {"a.py": FIRST.encode()})


def test_what_fails_with_every_remedy_is_restored_and_shown(workspace):
    original = f"# coding: latin-1\n{FIRST}# é".replace("\n", "\r\n").encode("latin-1")
    workspace.write({"a.py": original, "b.py": LAST})
    checks = "import b\nb.last('[1]')\nassert b'eval(' in open('a.py', 'rb').read(), 'it is gone'"
    done = verify(workspace, checks)
    assert (done.status, workspace.read("a.py")) == (1, original)
    assert sorted(workspace.contents()) == ["a.py", "b.py", "literal_remedy.py"]
    assert "a.py:3: left as it is: the command fails with literal and with rule" in done.out
    assert "  | AssertionError: it is gone" in done.out
    assert "b.py:2: replaced with the literal remedy, verified" in done.out


def test_one_bad_call_among_many_is_found_by_halving(workspace):
    workspace.write({f"m{number:02}.py": FIRST for number in range(16)})
    done = verify(workspace, "import m05\nm05.first('[1 + 1]')")
    assert "1 verified, 15 never reached, 0 left" in done.out
    assert len(workspace.read("../runs")) <= 12


def test_a_linter_that_minds_the_probes_loses_no_replacement(workspace):
    workspace.write({"a.py": FIRST})
    done = verify(workspace, "assert max(map(len, open('a.py'))) < 80\nimport a\na.first('[1]')")
    assert (done.status, b"parse_literal" in workspace.read("a.py")) == (0, True)
    assert "not seen to be reached" in done.out
    assert "never reached" not in done.out


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('return f"{eval(text)[0]}"', "[1]"),
        ("return list(map(eval, text.split(',')))", "1,2"),
        ("formula, scope = text, {}\n    exec(f'y = {formula}', scope)", "1 + 1"),
        ("return eval('math.' + text + '(4)')", "sqrt"),
    ],
)
def test_a_probe_fits_wherever_a_call_stands(workspace, body, text):
    workspace.write({"a.py": f"import math\ndef use(text):\n    {body}\n"})
    assert "1 verified" in verify(workspace, f"import a\na.use({text!r})").out


def test_a_function_that_is_handed_on_and_never_called_is_not_verified(workspace):
    workspace.write({"a.py": "def use(text):\n    return list(map(eval, text.split(',')[1:]))\n"})
    done = verify(workspace, "import a\na.use('1')", "--remedy", "literal")
    assert "0 verified, 1 never reached" in done.out


def test_with_diff_it_prints_what_passed_and_changes_nothing(workspace):
    workspace.write({"a.py": FIRST})
    done = verify(workspace, "import a\na.first('[1 + 1]')", "--diff")
    assert ("evaluate_rule(" in done.out, workspace.contents()) == (True, {"a.py": FIRST.encode()})


def test_an_edit_made_during_a_run_is_set_aside(workspace):
    workspace.write({"a.py": FIRST})
    checks = "if 'remedy' in open('a.py').read():\n    open('a.py', 'a').write('mine = 1')"
    done = verify(workspace, checks)
    [copy] = workspace.contents().keys() - {"a.py"}
    assert (done.status, workspace.read("a.py"), copy in done.err) == (2, FIRST.encode(), True)
    assert workspace.read(copy).endswith(b"mine = 1")


def test_no_setting_supplies_the_command(workspace):
    workspace.write({"a.py": FIRST})
    workspace.configure(f"verify = {command(workspace, '')!r}")
    assert workspace.cli("replace", ".").status == 2
    assert not os.path.exists("../runs")


def test_an_empty_command_verifies_nothing(workspace):
    workspace.write({"a.py": FIRST})
    assert "needs a command" in workspace.cli("replace", ".", "--verify", " ").err


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_command_and_restores_every_file(workspace, name):
    workspace.write({"a.py": FIRST, "b.py": LAST})
    before = workspace.contents()
    checks = (
        "import os, time\nif os.path.exists('literal_remedy.py'):\n"
        "    open('../pid.part', 'w').write(str(os.getpid()))\n"
        "    os.rename('../pid.part', '../pid')\n    time.sleep(600)"
    )
    verified = f"exec {command(workspace, checks)}"
    process = subprocess.Popen(
        [sys.executable, "-m", "execlint", "replace", ".", "--verify", verified],
        preexec_fn=lambda: signal.signal(signal.Signals[name], signal.SIG_DFL),
    )
    while not os.path.exists("../pid") and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.Signals[name])
    assert process.wait(60) in (130, -signal.Signals[name])
    assert workspace.contents() == before
    with pytest.raises(ProcessLookupError):
        os.kill(int(workspace.read("../pid")), 0)


def test_a_call_of_unclear_purpose_is_replaced_only_if_the_command_reaches_it(workspace):
    unclear = "def use(text, names):\n    return eval(text, names)\n"
    workspace.write({"a.py": unclear, "b.py": unclear})
    done = verify(workspace, "import a\nassert a.use('x + 1', {'x': 1}) == 2")
    assert "a.py:2: replaced with the rule remedy, verified" in done.out
    assert "b.py:2: left as it is: the code does not show" in done.out
    assert workspace.read("b.py") == unclear.encode()


def test_a_repl_that_is_made_and_never_run_is_not_verified(workspace):
    source = (
        "from langchain_experimental.utilities import PythonREPL\nrepl = PythonREPL()\n"
        "def use(code):\n    return repl.run(code)\n"
    )
    library = {"../langchain_experimental/utilities.py": "class PythonREPL: ..."}
    workspace.write({"a.py": source, **library})
    assert "0 verified, 1 never reached" in verify(workspace, "import a").out
