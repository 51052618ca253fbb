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
MISSED_MOVES = {
    "text.printed_list",
    "text.renamed_function",
}
MISSED_SEEDS = {45}
"""A change to moves.toml gives each seed another program."""


def test_each_piece_delivers_the_marker():
    assert [name for name, one in PLAIN.items() if not marker_arrives(files_of(one))] == []


def test_a_constant_is_not_taken_for_the_marker():
    assert not marker_arrives({"app.py": "text = input()\ntext = '1'\neval(text)\n"})


def test_shrinking_keeps_only_what_a_failure_needs():
    chance = random.Random(1)
    programs = iter(lambda: random_program(chance), None)
    large = next(one for one in programs if "carry.sent" in features(one)[4:])
    assert features(shrunk(large, lambda one: "carry.sent" in features(one))) == ["carry.sent"]


def cases(every, missed):
    still_missed = pytest.mark.xfail(reason="the tracer does not follow this yet")
    return [pytest.param(one, marks=[still_missed] * (one in missed)) for one in every]


@pytest.mark.parametrize("name", cases(PLAIN, MISSED_MOVES))
def test_each_move_is_followed_or_doubted(name):
    assert not fault(PLAIN[name]), listing(PLAIN[name])


@pytest.mark.parametrize("seed", cases(range(100), MISSED_SEEDS))
def test_moves_that_are_put_together_are_followed_or_doubted(seed):
    program = random_program(random.Random(seed))
    assert not fault(program), listing(program if seed in MISSED_SEEDS else shrunk(program, fault))
