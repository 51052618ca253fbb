import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from execlint.finding import Problem
from execlint.report.escaping import printable
from execlint.report.fitting import excerpt, wrap
from execlint.report.phrases import problem_line


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("café 日本語\u3000[bold] a::b #[x]", "café 日本語\u3000[bold] a::b #[x]"),
        ("\x1b[2J\x07\x7f\x9b", r"\x1b[2J\x07\x7f\x9b"),
        ("a\nb\rc\u2028", r"a\nb\rc\u2028"),
        ("a\u202eb\u2066\u200b", r"a\u202eb\u2066\u200b"),
        ("caf\udce9.py", r"caf\udce9.py"),
        ("x ##[group] ###[a] ##vso[task]", r"x ##\x5bgroup] ###\x5ba] ##vso\x5btask]"),
        ("  ::error::x", r"  \x3a:error::x"),
    ],
)
def test_printable(text, shown):
    assert printable(text) == shown


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(st.sampled_from(":#[ `\t\n\x1b\xa0a\udc80")), st.integers(8, 30), st.integers(1, 40))
def test_cutting_and_wrapping_keep_text_printable(text, width, column):
    cut = excerpt(text, width, column)
    assert len(cut) <= width
    assert all(printable(line) == line for line in [printable(text), cut, *wrap(text, width)])


def test_a_long_line_is_cut_around_the_finding():
    line = "    " + "x = 1; " * 1000 + "eval(text); " + "y = 2; " * 1000
    cut = excerpt(line, 60, line.index("eval") + 1)
    assert (cut[:3], cut[-3:], len(cut)) == ("...", "...", 60)
    assert "eval(text)" in cut


def test_wrapping_keeps_code_and_commands_whole():
    lines = wrap("call `holds(rule, names)` here (execlint remedy condition)", 12)
    assert lines == ["call", "`holds(rule, names)`", "here", "(execlint remedy condition)"]


@pytest.mark.parametrize(
    ("problem", "line"),
    [
        (Problem("old.py", 3, "Python 2"), "old.py:3: not analysed: Python 2"),
        (Problem("a\n.py", None, "\x1b"), r"a\n.py: not analysed: \x1b"),
        (Problem("n.ipynb", 4, "bad", cell=2), "n.ipynb:cell 2:4: not analysed: bad"),
    ],
)
def test_problem_line(problem, line):
    assert problem_line(problem) == line
