"""Generated programs, really run: where the marker arrives, the finding is never a note."""

import random

import pytest
from marker.programs import (
    features,
    files_of,
    marker_arrives,
    plain_programs,
    random_program,
    shrunk,
)
from marker.verdict import fault, listing

PLAIN = dict(plain_programs())


def test_each_piece_delivers_the_marker():
    assert [name for name, one in PLAIN.items() if not marker_arrives(files_of(one))] == []


def test_a_constant_is_not_taken_for_the_marker():
    assert not marker_arrives({"app.py": "text = input()\ntext = '1'\neval(text)\n"})


@pytest.mark.parametrize(
    ("argument", "is_code"),
    [
        ("text", True),
        ("f'\"{text}\"'", True),
        ("f\"'{text}'\"", True),
        ("f\"'{text!r}'\"", True),
        ("repr(text)", False),
        ("str(['1', text])", False),
        ("f'len({text!r}) + {repr(text)!r}'", False),
    ],
)
def test_the_marker_arrives_only_as_code(argument, is_code):
    assert marker_arrives({"app.py": f"text = input()\neval({argument})\n"}) is is_code


def test_shrinking_keeps_only_what_a_failure_needs():
    chance = random.Random(1)
    programs = iter(lambda: random_program(chance), None)
    large = next(one for one in programs if "carry.sent" in features(one)[4:])
    assert features(shrunk(large, lambda one: "carry.sent" in features(one))) == ["carry.sent"]


@pytest.mark.parametrize("name", PLAIN)
def test_each_move_is_followed_or_doubted(name):
    assert not fault(PLAIN[name]), listing(PLAIN[name])


@pytest.mark.parametrize("seed", range(100))
def test_moves_that_are_put_together_are_followed_or_doubted(seed):
    program = random_program(random.Random(seed))
    assert not fault(program), listing(shrunk(program, fault))
