import pytest
from snippets import Snippet

from execlint.flow.calls import Given
from execlint.flow.strings import literals, texts
from execlint.flow.templates import HOLE


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("x = ' a '\nprobe(x.strip())", "a"),
        ("x = '/a/'\nprobe(x.rstrip('/'))", "/a"),
        ("x = ' a-b '.lstrip()\nprobe(x.replace('-', '_'))", "a_b "),
    ],
)
def test_a_literal_is_followed_through_strip_and_replace(program, text):
    code = Snippet(program)
    assert texts(code.flow, Given(code.probed)) == [text]
    assert [*literals(code.flow, Given(code.probed))] == [text]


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
    code = Snippet(program)
    assert texts(code.flow, Given(code.probed)) == [HOLE]
    assert not [*literals(code.flow, Given(code.probed))]


def test_the_known_parts_of_a_built_text_are_edited():
    code = Snippet("probe(f' a-{input()}'.strip().replace('-', '/'))")
    assert texts(code.flow, Given(code.probed)) == [f"a/{HOLE}"]


def test_a_word_can_be_left_unreplaced():
    code = Snippet("probe('[true; 1]'.replace('true', 'True').replace(';', ','))")
    assert [*literals(code.flow, Given(code.probed), unreplaced={"true"})] == ["[true, 1]"]
