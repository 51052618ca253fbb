import pytest

NAMES = {"user": {"age": 30, "name": "Åsa"}, "tags": ["a", "b"], "score": 0.5, "host": object()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("user.age >= 18 && 'a' in tags", True),
        ("user.age < 18 || score > 1", False),
        ("user.name.startsWith('Å') && size(tags) == 2", True),
        ("has(user.email)", False),
        ("7 / 2 == 3", True),
    ],
)
def test_ordinary_rules(load, text, expected):
    assert load("condition").holds(text, NAMES) is expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("score.real > 0", "cannot decide"),
        ("host.__class__ != null", "Non-CEL value"),
        ("import math", "Syntax error"),
        ("__import__('math') != null", "undeclared reference"),
        ("user.email == 'x'", "not found"),
        ("1 / 0 == 1", "by zero"),
        ("user.age", "not true or false"),
        ("tags.map(t, t + t) != []", "undeclared reference"),
        ("tags.all(t, t != '')", "undeclared reference"),
        ("", "cannot decide"),
        pytest.param("(" * 900 + "true" + ")" * 900, "recursion", id="deep"),
        pytest.param("true || " * 300 + "true", "longer than", id="long"),
    ],
)
def test_refusals(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load("condition").holds(text, NAMES)
