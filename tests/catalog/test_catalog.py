import re
import subprocess
import sys
from pathlib import Path

import pytest

from execlint.catalog.location import EXAMPLES
from execlint.catalog.remedies import remedies
from execlint.catalog.rules import find_rule, rule, rule_codes, rules
from execlint.errors import UsageError
from execlint.report import rule_text

ROOT = Path(__file__).parents[2]
WEAKNESSES = [code for code in rule_codes() if not code.startswith("XEC9")]


def write_reference(*arguments):
    command = [sys.executable, ROOT / "scripts" / "rule_reference.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_rules_docs_and_examples_list_the_same_codes():
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert tuple(re.findall(r"(?m)^## (XEC\d+)", page)) == rule_codes()
    assert {file.name for file in EXAMPLES.glob("*.py")} == {
        f"{code}_{kind}.py" for code in WEAKNESSES for kind in ("reported", "quiet")
    }


def test_the_rule_reference_is_current():
    checked = write_reference("--check")
    assert checked.returncode == 0, checked.stderr


def test_a_stale_reference_fails_the_check_until_it_is_written(tmp_path):
    page = tmp_path / "rules.md"
    page.write_text("old")
    assert "stale" in write_reference("--check", page).stderr
    assert page.read_text() == "old"
    write_reference(page)
    assert write_reference("--check", page).returncode == 0


@pytest.mark.parametrize("code", WEAKNESSES)
def test_a_weakness_has_remedies_a_cwe_and_examples_that_test_it(code):
    assert set() < set(rule(code).remedies) <= set(remedies())
    assert rule(code).cwe
    assert re.search(f"# expect: .*{code}", (EXAMPLES / f"{code}_reported.py").read_text("utf-8"))
    assert code not in (EXAMPLES / f"{code}_quiet.py").read_text("utf-8")


@pytest.mark.parametrize("code", rule_codes())
def test_an_explanation_shows_both_examples_without_their_marks(code):
    text = rule_text.explanation(rule(code))
    assert text.startswith(f"{code} {rule(code).name}\n")
    assert "expect:" not in text
    for kind in ("reported", "quiet"):
        assert all(line in text for line in rule(code).example(kind).splitlines())
    assert bool(rule(code).advice) != bool(rule(code).remedies)


def test_names_are_unique():
    assert len({one.name for one in rules()}) == len(rules())


@pytest.mark.parametrize("given", ["XEC203", "xec203", " Xec203 ", "Import-Call-Attribute"])
def test_a_rule_is_found_by_code_or_name_in_any_case(given):
    assert find_rule(given).code == "XEC203"


@pytest.mark.parametrize(
    ("given", "hint"),
    [("XC104", "XEC104"), ("text-fitler", "text-filter"), ("../pyproject", "unknown rule")],
)
def test_an_unknown_rule_names_the_nearest(given, hint):
    with pytest.raises(UsageError, match=hint):
        find_rule(given)


def test_the_lists_name_every_rule_and_remedy():
    assert tuple(re.findall(r"(?m)^XEC\d+", rule_text.rule_list())) == rule_codes()
    assert re.findall(r"(?m)^\w+", rule_text.remedy_list()) == list(remedies())
