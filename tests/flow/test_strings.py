import pytest
from snippets import Snippet

from execlint.flow.calls import Given
from execlint.flow.strings import literals, texts
from execlint.flow.templates import HOLE


def probed(program):
    """The flow of a program, and the value that it gives to `probe`."""
    code = Snippet(program)
    return code.flow, Given(code.probed)


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("x = ' a '\nprobe(x.strip())", "a"),
        ("x = '/a/'\nprobe(x.rstrip('/'))", "/a"),
        ("x = ' a-b '.lstrip()\nprobe(x.replace('-', '_'))", "a_b "),
    ],
)
def test_a_literal_is_followed_through_strip_and_replace(program, text):
    flow, given = probed(program)
    assert texts(flow, given) == [text]
    assert [*literals(flow, given)] == [text]


@pytest.mark.parametrize(
    "program",
    [
        "probe(input().strip())",
        "probe('a'.strip(input()))",
        "probe('a'.replace('a', input()))",
        "probe('aa'.replace('a', 'b', 1))",
        "probe('a'" + f".replace('a', '{'a' * 200}')" * 2 + ")",
    ],
    ids=["text", "characters", "replacement", "count", "huge"],
)
def test_an_edit_that_cannot_be_worked_out_is_a_hole(program):
    flow, given = probed(program)
    assert texts(flow, given) == [HOLE]
    assert not [*literals(flow, given)]


def test_the_known_parts_of_a_built_text_are_edited():
    flow, given = probed("probe(f' a-{input()}'.strip().replace('-', '/'))")
    assert texts(flow, given) == [f"a/{HOLE}"]


def test_a_word_can_be_left_unreplaced():
    flow, given = probed("probe('[true; 1]'.replace('true', 'True').replace(';', ','))")
    assert [*literals(flow, given, unreplaced={"true"})] == ["[true, 1]"]


@pytest.mark.parametrize(
    "program",
    ["import textwrap\nprobe(textwrap.dedent('  a\\n  b'))", "probe('\\n'.join(['a', 'b']))"],
)
def test_lines_are_dedented_and_joined(program):
    assert texts(*probed(program)) == ["a\nb"]
