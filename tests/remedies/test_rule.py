"""Ordinary rules and refusals. test_against_python.py compares generated ones with eval."""

import datetime
import math
from decimal import Decimal

import pytest


class Host:
    """Fails the test if a rule so much as looks at it."""

    def _touched(self, *args):
        pytest.fail("a rule reached a host object")

    __eq__ = __bool__ = __repr__ = __getitem__ = __iter__ = __len__ = __hash__ = _touched


NAMES = {
    "qty": 3,
    "name": "Ada",
    "items": [1, 2],
    "gift": None,
    "price": Decimal("2.50"),
    "customer": {"tier": "gold"},
    "day": datetime.date(2024, 2, 29),
    "double": lambda n: 2 * n,
    "host": Host(),
    "mixed": {"n": 1, "host": Host()},
    "tools": [len],
    "make": Host,
    "m": math,
    "__builtins__": {},
    "big": dict.fromkeys(range(50_000)),
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("qty / 2 > 1", True),
        (" name.lower().startswith(('a', 'b')) and gift is None\n", True),
        ("len(items) > 2 or customer['tier']", "gold"),
        ("1 < qty <= 2", False),
        ("any(n > qty - 2 for n in items)", True),
        ("{k.upper(): v for k, v in customer.items()}", {"TIER": "gold"}),
        ("f'{name!r}: {price * qty:>6.1f}'", "'Ada':    7.5"),
        ("isinstance(qty, (int, float)) and double(m.floor(2.5))", 4),
        ("max(name.split('d') + ['xy'], key=len)", "xy"),
        ("day.year == 2024 and day.weekday() == 3", True),
        ("mixed['n'] + mixed.get('n') + len(mixed)", 4),
        ("all(n in big for n in range(1000))", True),
        (b"qty", 3),
    ],
)
def test_ordinary_rules(load, text, expected):
    value = load("rule").evaluate_rule(text, NAMES)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    "text",
    [
        *("host", "not host", "mixed['host']", "mixed.get('host')", "mixed", "str(mixed)"),
        *("1 in mixed.values()", "f'{mixed}'", "make()", "[f for f in tools]", "tools[0](name)"),
        *("[f(name) for f in tools]", "sorted(items, key=double)", "double", "m", "name.upper"),
        *("name.__class__", "qty.real", "m.__loader__", "name.format(1)", "items.append(1)"),
        *("customer.clear()", "(lambda: 1)()", "(x := 1)", "(n for n in items)", "[*items]"),
        *("{**customer}", "double(**customer)", "[1 for items[0] in items]", "qty is 3"),
        "[1 for a in items if qty for qty in items]",
    ],
)
def test_nothing_leads_beyond_plain_data(load, text):
    remedy = load("rule")
    with pytest.raises(remedy.Refused):
        remedy.evaluate_rule(text, NAMES)
    assert NAMES["items"] == [1, 2]


@pytest.mark.parametrize("name", ["open", "getattr", "type", "__import__", "__builtins__"])
def test_other_builtins_do_not_exist(load, name):
    with pytest.raises(NameError, match=f"name '{name}' is not defined"):
        load("rule").evaluate_rule(f"{name}('x')", NAMES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9 ** 9 ** 9", "too large"),
        ("1 << 10 ** 12", "too large"),
        ("int(price ** 900000)", "too large"),
        ("m.factorial(10 ** 7)", "too large"),
        ("m.prod(['a', 10 ** 9])", "needs numbers"),
        ("'a' * 10 ** 10", "too much"),
        ("str([['a' * 9999] * 99] * 99)", "too much"),
        ("sum(range(10 ** 30))", "too much"),
        ("list(range(2 ** 4000, 2 ** 4000 + 10 ** 6))", "too much"),
        ("('a' * 9999).replace('a', 'b' * 9999)", "too much"),
        ("('a' * 9999).join('b' for n in range(9999))", "too much"),
        ("'%1000000000d' % 1", "f-string"),
        ("f'{1:{10 ** 9}}'", "too wide"),
        ("sum([items], [])", "needs numbers"),
        ("str(b'a', 'punycode')", "cannot decode"),
        ("set(range(20000))", "more than"),
        pytest.param("-" * 1990 + "1", "too deeply", id="deep"),
        pytest.param("qty or " * 300 + "qty", "longer than", id="long"),
    ],
)
def test_costly_rules_are_refused(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load("rule").evaluate_rule(text, NAMES)


def test_a_long_loop_is_stopped(load, monkeypatch):
    remedy = load("rule")
    monkeypatch.setattr(remedy, "MAX_SECONDS", 0.02)
    monkeypatch.setattr(remedy, "MAX_WORK", 10**12)
    with pytest.raises(remedy.Refused, match="too much time"):
        remedy.evaluate_rule("[1 for a in big for b in big if False]", NAMES)
