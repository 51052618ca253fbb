"""Generated programs, really run: where the marker arrives, the finding is never a note."""

import random

from marker.programs import (
    features,
    files_of,
    marker_arrives,
    plain_programs,
    random_program,
    shrunk,
)

PLAIN = dict(plain_programs())


def test_each_piece_delivers_the_marker():
    assert [name for name, one in PLAIN.items() if not marker_arrives(files_of(one))] == []


def test_a_constant_is_not_taken_for_the_marker():
    assert not marker_arrives({"app.py": "text = input()\ntext = '1'\neval(text)\n"})


def test_shrinking_keeps_only_what_a_failure_needs():
    chance = random.Random(1)
    programs = iter(lambda: random_program(chance), None)
    large = next(one for one in programs if "carry.sent" in features(one)[4:])
    assert features(shrunk(large, lambda one: "carry.sent" in features(one))) == ["carry.sent"]
