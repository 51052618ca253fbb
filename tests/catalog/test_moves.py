"""`rules/flow/` is read on trust, so its form is checked here."""

import re
import tomllib

import pytest

from execlint.catalog.location import RULES
from execlint.catalog.moves import move_model, spelling
from execlint.catalog.patterns import expand

PLACE = r"(?:-?\d+:?|\*\*|[a-z_]+)"
PORT = rf"{PLACE}(?:\|{PLACE})*(?:\[(?:|\*|=|key|\d+|@\d*)\])*"
ARGUMENTS = {"rest", "each", "first", "packed", "none", "later", "fields", "text"}


def read(name):
    return tomllib.loads((RULES / "flow" / f"{name}.toml").read_text(encoding="utf-8"))


every_move = pytest.mark.parametrize(
    "entry", read("moves")["moves"], ids=lambda entry: entry["names"][0]
)


@every_move
def test_a_move_is_well_formed(entry):
    for flow in entry.get("flows", ()):
        assert re.fullmatch(f"{PORT} -> {PORT}", flow)
    for key in {"calls", "returns"} & {*entry}:
        assert re.fullmatch(PORT, entry[key])
    # A signal's handler gets the arguments of each call that sends the signal.
    says_what_is_passed = entry.get("arguments") in ARGUMENTS or "sent-by" in entry
    assert says_what_is_passed == ("calls" in entry)


@every_move
def test_no_name_is_hidden_by_an_earlier_move(entry):
    names = tuple(name for pattern in entry["names"] for name in expand(pattern))
    assert [one for one in names if move_model([one.replace("*", "any")]).names != names] == []


def test_no_spelling_matches_every_name():
    assert [kind for kind in read("spellings") if spelling(kind).search("")] == []
