"""The gate only saves work: it lets through whatever `--exhaustive` reports, and little else."""

import re

import pytest

from execlint import check
from execlint.catalog.models import shipped_models
from execlint.checks.gate.lookup_words import lookup_offsets
from execlint.engine.cache.facts import candidates, lent_members
from execlint.engine.outcome import ScanOptions
from execlint.engine.running.survey import gate_for, survey_source
from execlint.engine.session import Session
from execlint.source.text import Source
from execlint.syntax.words import imports

HELPERS = """\
import sys

from flask import render_template_string

PY = sys.executable
OPTIONS = {"allow_code_execution": True, "code_execution_mode": "unsafe"}


def command(code):
    return [sys.executable, "-c", code]


class Base:
    exe = sys.executable
"""
REPORTED = {
    "number with a dot": "LIMIT = 1_000.\nexec(input())\n",
    "raise from": "raise ValueError() \\\n    from eval(input())\n",
    "yield from": "def f():\n    return (yield\n        from eval(input()))\n",
    "command assigned later in a loop": """\
import subprocess
def f(many):
    words = ["ls"]
    for _ in many:
        subprocess.run(words)
        words = ["python3", "-c", input()]
""",
    "command assigned after an inner function": """\
import subprocess
def f():
    words = ["ls"]
words = ["python3", "-c", input()]
subprocess.run(words)
""",
    "comment after a keyword": """\
import subprocess
with open("t.py", "w") as out:
    print(input(), file=out  # here
    )
subprocess.run(["python3", "t.py"])
""",
    "imported interpreter": """\
import subprocess
from helpers import PY
subprocess.run([PY, "-c", input()])
""",
    "imported interpreter with input": """\
import subprocess, helpers
exe = helpers.PY
subprocess.run([exe], input=input())
""",
    "inherited interpreter": """\
import subprocess
from helpers import Base
class Runner(Base):
    def go(self):
        subprocess.run([self.exe], input=input())
""",
    "imported command": """\
import subprocess
from helpers import command
subprocess.run(command(input()))
""",
    "wrapper": 'import subprocess\nsubprocess.run(["unshare", "-n", "python3", "-c", input()])\n',
    "runner": 'import subprocess\nsubprocess.run(["python", "-c", "exec(input())"], input=x)\n',
    "re-exported sink": "from helpers import render_template_string as r\nr(input())\n",
    "library in brackets": 'import subprocess\n(subprocess).run(["python3", "-c", input()])\n',
    "switch from another file": """\
from crewai import Agent
from helpers import OPTIONS
Agent(role=str(1), **OPTIONS)
""",
    "builtins under another name": f"""\
import builtins
table = builtins  # all of them
{"# a long way off" * 20}
getattr(table, "eval")(input())
""",
}
PASSED_OVER = [
    "model.eval()\n",
    "# eval(text)\nprint('exec(text)')\n",
    'import subprocess, sys\nsubprocess.run(["git", "-c", option])\n',
    'import subprocess, sys\nsubprocess.run([sys.executable, "-m", "pip", name], input=text)\n',
    "import subprocess\ndef start(words):\n    subprocess.run(words)\n",
    "import builtins\nbuiltins.print(getattr(a, b))\n",
    "from crewai import Agent\nAgent(role=role)\nother(**options)\n",
]


@pytest.mark.parametrize("text", REPORTED.values(), ids=REPORTED)
def test_the_gate_lets_through_what_is_reported_without_it(workspace, text):
    workspace.write({"a.py": text, "helpers.py": HELPERS})
    gated, exhaustive = (check(exhaustive=one, no_cache=True).findings for one in (False, True))
    assert gated
    assert gated == exhaustive


@pytest.mark.parametrize("text", PASSED_OVER)
def test_a_look_alike_is_not_parsed_unless_the_run_is_exhaustive(text):
    def is_candidate(exhaustive):
        gate = gate_for(ScanOptions(exhaustive=exhaustive))
        return survey_source(gate, Source("a.py", text)).is_candidate

    assert (is_candidate(False), is_candidate(True)) == (False, True)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_file_that_does_not_decode_still_counts_as_a_caller(workspace, encoding):
    caller = "from a import _run\n_run(input())  # é\n".encode(encoding)
    workspace.write({"a.py": 'def _run(text):\n    eval(text)\n_run("1")\n', "b.py": caller})
    [found] = check(no_cache=True).findings
    assert "b.py could not be read" in [one.label for one in found.related]


REPL = "from langchain_experimental.utilities import PythonREPL\n"
LENT = {
    "an object, through a second file": {
        "made.py": REPL + "repl = PythonREPL()\n",
        "between.py": "from made import repl as shell\n",
        "used.py": "from between import shell\nshell.run(input())\n",
    },
    "an object, beside a command of the same name": {
        "made.py": REPL + "repl = PythonREPL()\n",
        "used.py": "import subprocess, made\nsubprocess.run(['ls'])\n"
        "(made.repl.\n  run(input()))\n",
    },
    "an inherited attribute": {
        "made.py": "import code\nclass Base:\n    def __init__(self):\n"
        "        self.console = code.InteractiveConsole()\n",
        "used.py": "from made import Base\nclass A(Base):\n    def f(self):\n"
        "        self.console.push(input())\n",
    },
    "a returned frame": {
        "made.py": "import pandas\ndef load():\n    return pandas.read_csv('a.csv')\n",
        "used.py": "from made import load\nload().query(input())\n",
    },
    "a module under another name": {
        "made.py": "import numexpr as ne\n",
        "used.py": "from made import ne\nne.evaluate(input())\n",
    },
    "a standard module under another name": {
        "made.py": "import subprocess as sp\n",
        "used.py": "from made import sp\nsp.run(['python3', '-c', input()])\n",
    },
    "a function of a common name": {
        "made.py": "from numexpr import evaluate\n",
        "used.py": "from made import *\nevaluate(input())\n",
    },
    "a class with a switch": {
        "made.py": "from langroid.agent.special import TableChatAgentConfig\n"
        "ON = {'full_eval': True}\n",
        "used.py": "from made import ON, TableChatAgentConfig\nTableChatAgentConfig(**ON)\n",
    },
}


@pytest.mark.parametrize("files", LENT.values(), ids=LENT)
def test_a_sink_is_found_in_a_file_that_does_not_import_its_library(workspace, files):
    workspace.write(files)
    gated, exhaustive = (check(exhaustive=one, no_cache=True).findings for one in (False, True))
    assert [finding.path for finding in gated] == ["used.py"]
    assert gated == exhaustive


def lending_projects(name):
    """Yield the text of a file that makes part of a dotted name, and of one that uses the rest."""
    library = name.partition(".")[0]
    holder, _, member = name.rpartition(".")
    yield f"import {library}\nheld = {holder}\n", f"from made import held\nheld.{member}(input())\n"
    yield f"import {library}\nheld = {name}\n", "from made import held\nheld(input())\n"
    rest = name.removeprefix(library)
    yield f"import {library} as held\n", f"import made\nmade.held{rest}(input())\n"


def test_the_gate_hides_no_modelled_sink_that_another_file_lends(workspace):
    """Each sink is tried alone, so that no other can open the gate for it."""
    first_names = {model.names[0] for model in shipped_models("sinks").sinks}
    names = sorted(name.replace(".*.", ".inner.") for name in first_names)
    found, missed = 0, []
    for name in (name for name in names if re.fullmatch(r"[\w.()]+", name)):
        for made, used in lending_projects(name):
            workspace.write({"made.py": made, "used.py": used})
            gated, exhaustive = (check(exhaustive=one, no_cache=True) for one in (False, True))
            if gated.findings != exhaustive.findings:
                missed.append(made + used)
            found += bool(gated.findings)
    assert missed == []
    assert found > 100


def test_the_cache_and_the_editor_see_a_file_that_starts_to_lend(workspace):
    files = LENT["an object, through a second file"]
    workspace.write(
        {**files, "made.py": "repl = None\n", "used.py": files["used.py"] + "eval('1')"}
    )
    session = Session(workspace.root)
    session.set_text("used.py", workspace.read("used.py").decode())
    assert (check().findings, session.check()["used.py"].findings) == ((), [])
    workspace.write({"made.py": files["made.py"]})
    session.expect_changes_on_disk()
    assert [*check().findings] == session.check()["used.py"].findings != []


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "import subprocess\nsubprocess.run(['ls'])\n", "b.py": "app.run(port)\n"},
        {"a.py": "import langchain_experimental.text_splitter\n", "b.py": "chain.run(text)\n"},
        {"a.py": REPL, "b.py": "import asyncio\nasyncio.run(main())\n"},
        {"a.py": "import concurrent.futures\n", "b.py": "dialog.exec()\n"},
        {"a.py": "import os\n# the os of the host\nkey = 'os'\n", "b.py": "host.system(a)\n"},
    ],
)
def test_a_common_name_that_cannot_be_a_sink_is_not_parsed(files):
    gate = gate_for(ScanOptions())
    facts = {path: survey_source(gate, Source(path, text)) for path, text in files.items()}
    assert "b.py" not in candidates(facts, lent_members(facts))


@pytest.mark.parametrize(
    ("text", "is_lookup"),
    [
        ("globals()[name]()", True),
        ("names = globals()\n", True),
        ("import os\ngetattr(os, name)()", True),
        ("import numpy as np\nvars(np.linalg).get(name)", True),
        ("module = import_module(path)\ngetattr(module, name)", True),
        ("getattr(sys.modules[__name__], name)", True),
        ("import os\ngetattr (  # why\n    os . path, name)()", True),
        ("import os\n(getattr)((os), (name))()", True),
        ("globals \\\n( ) . get (name)()", True),
        ("import os\n(os) . __dict__ [name]()", True),
        ("globals()[name] = value", False),
        ("globals()['main']()", False),
        ("import os\ngetattr(os, 'getuid', None)", False),
        ("getattr(self, name)()", False),
        ("from shop import Basket\ngetattr(Basket, name)()", False),
        ("row = fetch()\nrow.__dict__[name]", False),
    ],
)
def test_only_a_computed_name_in_a_namespace_triggers_the_lookup_rule(text, is_lookup):
    assert bool(list(lookup_offsets(text, imports(text)))) is is_lookup
