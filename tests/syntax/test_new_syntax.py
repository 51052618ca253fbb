"""Syntax newer than the host's is read, or else it is named."""

import libcst as cst
import pytest
from marked import analysed

from execlint.engine.outcome import ScanOptions
from execlint.engine.running.analyser import Analyser
from execlint.project.index import Index
from execlint.source.text import Source
from execlint.syntax import layout
from execlint.syntax.limits import with_deep_stack
from execlint.syntax.repairs import with_plain_imports
from execlint.syntax.words import imports


def scan_source(source, options):
    analyser = Analyser(Index({source.path: imports(source.text)}), lambda _: source, options)
    return with_deep_stack(lambda: analyser.outcome(source.path))


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "lazy import sympy\nsympy.sympify(input())\n",
        "lazy from sympy import sympify as read\nread(input())\n",
        "a = 1; lazy \t from sympy import (\n    sympify)\nsympify(input())\n",
        "if a: lazy import sympy as s\ns.sympify(input())\n",
        "lazy \\\n  import sympy\nsympy.sympify(input())\n",
    ],
)
def test_a_lazy_import_binds_its_names(text, exhaustive):
    scanned = scan_source(Source("a.py", text), ScanOptions(exhaustive=exhaustive))
    assert scanned.problems == []
    assert [(one.line, one.origin.value) for one in scanned.findings] == [
        (text.count("\n"), "stdin")
    ]


def test_text_is_traced_through_a_lazy_import():
    files = {
        "a.py": b"lazy from b import ask\neval(ask())\n",
        "b.py": b"def ask(): return input()\n",
    }
    assert [one.origin.value for one in analysed(files)] == ["stdin"]


@pytest.mark.parametrize(
    "text",
    [
        "from lazy import a\n",
        "from \\\n  lazy import a\n",
        "raise lazy from a\n",
        "a = '''\nlazy import b'''\n",
    ],
)
def test_lazy_is_a_name_like_any_other_elsewhere(text):
    assert with_plain_imports(text) == text


@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_kind_of_node_that_the_analysis_does_not_know_is_a_problem(monkeypatch, exhaustive):
    monkeypatch.delitem(layout._FIELDS, "SetComp")
    monkeypatch.delitem(layout._PLANS, cst.SetComp, raising=False)
    text = "t = '1'\n\n{(t := a) for a in input()}\neval(t)\n"
    [problem] = scan_source(Source("a.py", text), ScanOptions(exhaustive=exhaustive)).problems
    assert (problem.line, problem.reason) == (3, "execlint does not know this syntax (SetComp)")
