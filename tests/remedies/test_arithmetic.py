import math

import pytest

NAMES = {"price": 2.5, "count": 4, "label": "text", "sizes": [1, 2, 3], "m": math}
NAMES |= {"half": lambda x: x / 2, "factorial": math.factorial, "raise_to": pow, "sum": sum}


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
        ("math.sqrt(2) * m.pi", math.sqrt(2) * math.pi),
        ("sum([1, 2, 3]) / len(sizes) + sizes[-1]", 5.0),
        ("half(count) + factorial(5)", 122.0),
        ("round(2.567, ndigits=1)", 2.6),
        (b"1 + 1", 2),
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
        ("", "invalid syntax|unexpected EOF"),
        ("[1, 2][:1]", "not available"),
        ("f'{1:9}'", "not available"),
        ("'a' * 3", "not a real number"),
        ("label", "not a real number"),
        ("sqrt", "not a real number"),
        ("(-1) ** 0.5", "not a real number"),
        ("1e308 * 10", "not a real number"),
        ("1, 2", "not a real number"),
        ("[1] * 10 ** 9", "not a real number"),
        ("[[1]]", "not a real number"),
        ("math", "not a real number"),
        ("math.__loader__", "not available"),
        ("math.pi.real", "not available"),
        ("factorial(10 ** 9)", "too large"),
        ("math.comb(10 ** 9, 10 ** 8)", "too large"),
        ("raise_to(9, 9 ** 9)", "too large"),
        ("pow(exp=9 ** 9, base=9)", "too large"),
        ("pow(3, 2 ** 4000, 2 ** 4000 + 1)", "too large"),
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


def test_a_number_may_have_the_name_of_a_function(load):
    assert load("arithmetic").calculate("max(max, 2)", {"max": 5}) == 5


def test_like_eval_it_has_bit_operators_and_lists(load):
    remedy = load("arithmetic")
    assert remedy.calculate("2 ^ 3, 1 << 4", like_eval=True) == (1, 16)
    with pytest.raises(remedy.Refused, match="too large"):
        remedy.calculate("1 << 10 ** 12", like_eval=True)
