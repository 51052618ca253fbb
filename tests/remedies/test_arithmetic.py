import math

import pytest

NAMES = {"price": 2.5, "count": 4, "label": "text"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 1 + 2 * 3\n", 7),
        ("7 / 2", 3.5),
        ("-7 // 2", -4),
        ("2 ** 10", 1024),
        ("2 ** 1000", 2**1000),
        ("2 ** -1", 0.5),
        ("9 ** 0.5", 3.0),
        ("1.001 ** 10000", 1.001**10000),
        ("5000000 ** 2", 25 * 10**12),
        ("-17 % 5", 3),
        ("price * count", 10.0),
        ("round(pi, 2) + sqrt(16) + max(1, count)", round(math.pi, 2) + 4 + 4),
        ("1 if 0 < count <= 4 and not price == 0 else 2", 1),
    ],
)
def test_ordinary_sums(load, text, expected):
    value = load("arithmetic").calculate(text, NAMES)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("count.real", "Attribute is not available"),
        ("count.bit_length()", "Attribute is not available"),
        ("import math", "invalid syntax"),
        ("__import__(1)", "not defined"),
        ("x = 1", "invalid syntax"),
        ("1; 2", "invalid syntax"),
        ("", "invalid syntax"),
        ("[1, 2][:1]", "not available"),
        ("f'{1:9}'", "not available"),
        ("'a' * 3", "not a real number"),
        ("label", "not a real number"),
        ("sqrt", "not a real number"),
        ("(-1) ** 0.5", "not a real number"),
        ("1e308 * 10", "not a real number"),
        ("1 / 0", "by zero"),
        ("1 in 2", "cannot calculate"),
        ("1 << 2", "does not exist"),
        ("3999999 ** 3999999", "too large"),
        ("pow(9, 9 ** 9)", "too large"),
        ("2 ** 4000 * 2 ** 4000", "ordinary size"),
        ("round(1, -10 ** 9)", "too many digits"),
        pytest.param("-" * 999 + "1", "too deeply", id="deep"),
        pytest.param("1+" * 500 + "1", "longer than", id="long"),
    ],
)
def test_refusals(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load("arithmetic").calculate(text, NAMES)
