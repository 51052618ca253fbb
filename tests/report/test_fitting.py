from hypothesis import given, settings
from hypothesis import strategies as st

from execlint.report.escaping import printable
from execlint.report.fitting import excerpt, wrap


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
