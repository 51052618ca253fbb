import pytest

from execlint.finding import Problem
from execlint.report.phrases import problem_line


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
