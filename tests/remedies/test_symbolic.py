import pytest


@pytest.fixture
def remedy(load):
    return load("symbolic")


@pytest.mark.parametrize(
    "text",
    [
        *("x**3 + 2*x*y", "sin(x) * exp(-x)", "sqrt(8) / 3", " 2*x^2 + 1.50\n", "1/3", "x - y - 2"),
        *("0.1234567890123456789012", "1e-3*x", "f(x) + abs(x)", "E**x + I*pi", "log(8, 2)"),
        *("x > 1", "x == 1", "Eq(x, 2)", "(x > 1) & (y < 2)", "Piecewise((x, x > 0), (0, True))"),
        *("factorial(5)", "max(x, 1)", "x % 2", "exp(-50000/T)", "[x, 1]", 3, 2.5),
    ],
)
def test_it_builds_what_sympify_builds(remedy, text):
    sympy = remedy.sympy
    expected = sympy.sympify(text)
    assert sympy.srepr(remedy.parse_formula(text)) == sympy.srepr(expected)


def test_options(remedy):
    sympy, parse = remedy.sympy, remedy.parse_formula
    gamma = sympy.Symbol("gamma", positive=True)
    assert parse("sqrt(gamma**2) * n", {"gamma": gamma, "n": 2}) == 2 * gamma
    assert str(parse("diff(x**2, x)", {"diff": sympy.diff})) == "2*x"
    assert str(parse("x + x + 2*3*y", evaluate=False)) == "x + x + 2*3*y"
    assert isinstance(parse("x == 1", evaluate=False), sympy.Eq)
    assert isinstance(parse("a ^ b", convert_xor=False), sympy.Xor)
    assert parse(gamma) is gamma


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x.func", "cannot hold"),
        ("sin('x')", "cannot hold"),
        ("lambda: 1", "cannot hold"),
        ("sympify(x)", "not available"),
        ("open(x)", "not available"),
        ("S", "not available"),
        ("x +", "invalid syntax|unexpected EOF"),
        ("9**9**9", "too large"),
        ("root(2, 1/10**9)", "too large"),
        ("exp(10**9 * log(2))", "too large"),
        ("2.0**2.0**2.0**100", "too large"),
        ("factorial(10**9)", "too large"),
        ("1e999999999", "too large"),
        ("[x] * 10**9", "not a number"),
        (None, "neither text nor a number"),
        pytest.param("x+" * 500 + "x", "longer than", id="long"),
    ],
)
def test_refusals_are_caught_by_the_handlers_of_sympify(remedy, text, cause):
    with pytest.raises(remedy.sympy.SympifyError, match=cause) as raised:
        remedy.parse_formula(text)
    assert isinstance(raised.value, SyntaxError)
