import math

import pytest


class Page:
    title = "home"

    def fill(self, target, text="", submit=False):
        return target, text, submit

    def _close(self):
        pytest.fail("a private method was called")

    @property
    def cookies(self):
        pytest.fail("a property was read")


TABLE = {"click": lambda n: n, "page": Page(), "math": math, "label": "{0.real}", "_own": print}


@pytest.mark.parametrize(
    ("text", "table", "expected"),
    [
        ("fill(4, 'a, b', submit=True)", Page(), (4, "a, b", True)),
        (" click([-1, {'a': None}])\n", TABLE, [-1, {"a": None}]),
        ("page.fill(row)", TABLE, (7, "", False)),
        (b"floor(2.5)", math, 2),
    ],
)
def test_ordinary_calls(load, text, table, expected):
    assert load("call").call_listed(text, table, {"row": 7}) == expected


def test_a_call_can_be_read_without_making_it(load):
    assert load("call").parse_call("page.fill(1, text='a')") == ("page.fill", [1], {"text": "a"})


@pytest.mark.parametrize(
    "text",
    [
        *("click", "click(1) + 1", "click(1)(2)", "click(click(1))", "click(1 + 1)", "_own()"),
        *("click(*[1])", "click(**{'n': 1})", "click(n=1, n=2)", "page._close()", "page.cookies()"),
        *("page.title.upper()", "click.__call__(1)", "label.format(1)", "click(page.title)"),
        pytest.param("click(" + "1," * 60_000 + ")", id="long"),
    ],
)
def test_refusals(load, text):
    remedy = load("call")
    with pytest.raises(remedy.Refused):
        remedy.call_listed(text, TABLE)


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("scroll(1)", NameError, "name 'scroll' is not defined"),
        ("click(target)", NameError, "name 'target' is not defined"),
        ("page.scroll(1)", AttributeError, "'Page' object has no attribute 'scroll'"),
        ("page.fill()", TypeError, "missing 1 required"),
        ("click(1); click(2)", SyntaxError, "invalid syntax"),
    ],
)
def test_errors_are_those_of_eval(load, text, kind, message):
    with pytest.raises(kind, match=message) as raised:
        load("call").call_listed(text, TABLE)
    assert raised.type is kind
