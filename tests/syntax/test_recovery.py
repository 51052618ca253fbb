import ast
import random

import pytest
from marked import SINGLE_FILES
from syntax.programs import host_tree

from execlint.syntax.recovery import recover

DEEP = """\
class Runner:
    @staticmethod
    def run(text):
        HERE
        value = eval(text)
        return value

    def other(self):
        \"\"\"
        Prose.
        \"\"\"
        exec(self.text)
"""
HALF_TYPED = [
    *("x = foo(", "x = [1, \\", "x.", "x = 'ab", 'f"{a', '"""', ")", "print 'a'", "return ("),
    *("if x", "if x:", "for a in", "while x ==", "with open(", "match x:", "case 1:"),
    *("try:", "else:", "elif x: y", "except", "except E: pass", "finally:"),
    *("def", "def f(a,", "def f():", "class", "class A(", "@", "@route", "@route("),
]


def sinks(text):
    """Each with its place and the definitions round it."""

    def within(node, names):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Name) and child.id in ("eval", "exec"):
                yield child.lineno, child.col_offset, names
            is_definition = isinstance(child, ast.FunctionDef | ast.ClassDef)
            yield from within(child, (*names, child.name) if is_definition else names)

    return list(within(host_tree(text), ()))


@pytest.mark.parametrize("typed", HALF_TYPED)
def test_the_statements_round_a_half_typed_one_stay_where_they_are(typed):
    text, faults = recover(DEEP.replace("HERE", typed))
    assert faults == [4]
    assert sinks(text) == sinks(DEEP.replace("HERE", "pass"))


def test_a_word_at_the_margin_does_not_end_a_block():
    text, _ = recover(DEEP.replace("        HERE", "x"))
    assert sinks(text) == sinks(DEEP.replace("HERE", "pass"))


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("def run(self, a: int, b=\n    eval(a)", "def run(self, a, b):\n    eval(a)"),
        (
            "async def run(\n    a,,\n    b,\n):\n    eval(a)",
            "\n\n\nasync def run(a, b):\n    eval(a)",
        ),
        ("if x ==\n    eval(a)\nelse:\n    b", "if _:\n    eval(a)\nelse:\n    b"),
        ("try:\n    eval(a)\nb", "if _:\n    eval(a)\nb"),
        ("try: eval(a)", "if _:eval(a)"),
        ("if x:  # why\neval(a)", "if x: pass  # why\neval(a)"),
        ("a = '1'\na = input(\neval(a)", "a = '1'\na = _unreadable_\neval(a)"),
        ("f(\n    1 2,\n)\neval(a)", "\n\npass\neval(a)"),
        ("a = 1\n    eval(a)", "a = 1\n0;  eval(a)"),
    ],
)
def test_what_stands_in_for_a_fault(typed, mended):
    assert recover(typed).text == mended


@pytest.mark.parametrize(
    "text",
    [
        "eval(a)\n",
        "type A[T] = list[T]\ndef f[T](a: T):\n    return f'{a['b']}'\n",
        "print a\n" * 200,
    ],
    ids=["whole", "newer syntax", "past help"],
)
def test_text_that_is_left_alone(text):
    assert recover(text) == (text, [])


def test_any_line_cut_short_gives_text_that_parses():
    chance = random.Random(0)
    mended = 0
    for file in chance.sample(SINGLE_FILES, 40):
        whole = file.read_text(encoding="utf-8", errors="replace")
        try:
            host_tree(whole)
        except SyntaxError:
            continue
        for _ in range(5):
            lines = whole.split("\n")
            at = chance.choice([number for number, line in enumerate(lines) if line.strip()])
            lines[at] = lines[at][: chance.randrange(len(lines[at]))]
            text, faults = recover("\n".join(lines))
            host_tree(text)
            assert text.count("\n") == whole.count("\n")
            mended += bool(faults)
    assert mended > 50
