"""The gate only saves work: it lets through whatever `--exhaustive` reports, and little else."""

import pytest

from execlint import check
from execlint.engine.outcome import ScanOptions
from execlint.engine.running.survey import gate_for, survey_source
from execlint.source.text import Source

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
