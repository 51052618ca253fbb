"""What the marks in fixtures cannot say about guards: their links and wording."""

import pytest
from marked import FIXTURES, analysed, files_of

from execlint.checks.guards.word_lists import is_dangerous


def findings(name, **options):
    return analysed(files_of(FIXTURES / name), **options)


def guards(found):
    return [one for one in found if one.code.startswith("XEC2")]


def places(finding, role):
    return {(one.path, one.line) for one in finding.related if one.role == role}


def test_guards_and_their_sink_name_each_other():
    found = findings("projects/guard_two_calls_away")
    [sink] = [one for one in found if one.code == "XEC102"]
    assert places(sink, "guard") == {(one.path, one.line) for one in guards(found)}
    assert [places(one, "sink") for one in guards(found)] == [{(sink.path, sink.line)}] * 3


def test_a_guard_of_two_sinks_is_one_finding_that_names_both():
    [guard] = [one for one in findings("guards/allowlists.py") if "by_type" in one.message]
    assert len(places(guard, "sink")) == 2


def test_a_closed_check_says_what_is_left():
    closed = [one for one in findings("guards/closed_checks.py") if one.severity.value == "medium"]
    assert {one.code for one in closed if "huge numbers" not in one.message} == {"XEC204"}


def test_a_builtin_that_is_mapped_to_none_is_not_said_to_be_open():
    code = b"def f(c):\n    exec(c, {'__builtins__': {'open': None, 'eval': None, 'vars': vars}})\n"
    sink, guard = sorted(analysed({"a.py": code}), key=lambda one: one.code)
    assert "builtins (vars)" in guard.still_open
    assert sink.still_open == guard.still_open


def test_a_check_that_can_be_avoided_says_so_and_blocks_nothing():
    found = [
        one for one in guards(findings("guards/ways_round.py")) if "only digits" in one.message
    ]
    assert found
    assert all("without passing it" in one.message and len(one.leaves_open) == 6 for one in found)


def test_a_guard_with_no_sink_is_medium_in_test_code():
    kit = (FIXTURES / "guards/sandbox_kit.py").read_bytes()
    assert {one.severity.value for one in guards(analysed({"test_kit.py": kit}))} == {"medium"}


def test_each_guard_says_that_a_longer_list_is_no_cure():
    found = guards(findings("guards/denylists.py"))
    assert found
    assert all("A longer list" in one.still_open for one in found)


def test_an_interpreter_of_expressions_is_pointed_to_the_teams_evaluator():
    [found] = findings("guards/table_interpreter.py", evaluator="rules.calculate")
    assert "rules.calculate(text)" in found.remedy.advice


@pytest.mark.parametrize("word", ["import", "import os", "__", "Import", "eval(", "os.system"])
def test_words_that_sandboxes_screen_for(word):
    assert is_dangerous(word)


@pytest.mark.parametrize(
    "word", ["import pandas", "from typing import ", "__UNSET__", "__main__", "cost", "```python"]
)
def test_words_that_tools_tidy_away(word):
    assert not is_dangerous(word)
