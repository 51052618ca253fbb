"""The remedies that need only the standard library."""

import math
import os
import sys
from types import SimpleNamespace

import pytest

PARSERS = {"json": "parse_json", "literal": "parse_literal", "cast": "to_number"}
CODE = ["(1).real", "'a'.upper()", "import math", "__import__('math')", "name", "1 + 1", "", "\0"]


@pytest.mark.parametrize(
    ("id", "text", "expected"),
    [
        ("json", '{"a": [1, 2.5, null, true], "é": "x"}', {"a": [1, 2.5, None, True], "é": "x"}),
        ("json", b"[1]", [1]),
        ("literal", "\n {'a': (1, -2.5), 'b': {None}}\n", {"a": (1, -2.5), "b": {None}}),
        ("literal", "b'x'", b"x"),
        ("cast", " 42\n", 42),
        ("cast", "007", 7),
        ("cast", "-0x1f", -31),
        ("cast", "1_000", 1000),
        ("cast", "2.5e3", 2500.0),
    ],
)
def test_ordinary_input(load, id, text, expected):
    value = getattr(load(id), PARSERS[id])(text)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize("id", PARSERS)
@pytest.mark.parametrize("text", CODE)
def test_code_is_refused(load, id, text):
    with pytest.raises(ValueError, match=r"not (JSON|a Python literal|a finite number)"):
        getattr(load(id), PARSERS[id])(text)


@pytest.mark.parametrize(("id", "function"), [*PARSERS.items(), ("parse", "syntax_error")])
def test_the_length_is_capped(load, id, function):
    module = load(id)
    longest = "1".ljust(module.MAX_LENGTH)
    assert getattr(module, function)(longest) == (None if id == "parse" else 1)
    with pytest.raises(ValueError, match="longer than"):
        getattr(module, function)(longest + " ")


@pytest.mark.parametrize(
    ("id", "text", "cause"),
    [
        ("json", "[" * 400_000, "too deeply"),
        ("json", "[NaN]", "finite"),
        ("json", "1e999", "finite"),
        ("json", "9" * 10_000, "digits"),
        ("literal", "[" * 10_000, "not a Python literal"),
        ("literal", "-" * 90_000 + "1", "too deeply"),
        ("literal", "1+" * 40_000 + "1", "too deeply|not a Python literal"),
        ("literal", "{[]: 1}", "not a Python literal"),
        ("cast", "nan", "finite"),
        ("cast", "1e999", "finite"),
    ],
    ids=lambda value: value[:12],
)
def test_extreme_input_is_refused(load, id, text, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(load(id), PARSERS[id])(text)


def test_flags(load):
    to_bool = load("cast").to_bool
    assert [to_bool(text) for text in ("True", " no\n", "1", "OFF")] == [True, False, True, False]
    for text in [*CODE, "maybe", "true" + " " * 1000]:
        with pytest.raises(ValueError, match="not a flag"):
            to_bool(text)


def test_a_name_is_found_in_a_table_or_an_object(load):
    look_up = load("lookup").look_up
    assert look_up("square root", {"square root": math.sqrt}) is math.sqrt
    assert look_up("floor", math) is math.floor


@pytest.mark.parametrize(
    "name",
    [*CODE, "run.real", "_private", "__class__", "os", "x" * 10**6],
    ids=lambda name: ascii(name[:20]),
)
@pytest.mark.parametrize("shape", [dict, SimpleNamespace])
def test_other_names_are_refused(load, shape, name):
    with pytest.raises(ValueError, match="unknown name") as refusal:
        load("lookup").look_up(name, shape(run=1, _private=2, os=os))
    assert len(str(refusal.value)) < 100


def test_an_object_offers_only_its_all(load):
    look_up, plugins = load("lookup").look_up, SimpleNamespace(__all__=["a"], a=1, b=2)
    assert look_up("a", plugins) == 1
    with pytest.raises(ValueError, match="unknown name"):
        look_up("b", plugins)


def test_only_listed_modules_are_imported(load):
    import_listed = load("lookup").import_listed
    assert import_listed("math", ["math"]) is math
    for allowed in (["math"], "this.that"):
        with pytest.raises(ValueError, match="unknown module"):
            import_listed("this", allowed)
    assert "this" not in sys.modules


def test_syntax_is_checked_and_nothing_runs(load, tmp_path):
    syntax_error, marker = load("parse").syntax_error, tmp_path / "ran"
    assert syntax_error(f"import pathlib\npathlib.Path({str(marker)!r}).touch()") is None
    assert not marker.exists()
    assert syntax_error("x = 1\ndef f(:") == "line 2: invalid syntax"
    assert "null bytes" in syntax_error("\0")
    with pytest.raises(ValueError, match="too deeply"):
        syntax_error("-" * 100_000 + "1")


@pytest.mark.parametrize("id", PARSERS)
@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("word", NameError, "name 'word' is not defined"),
        ("two words here", SyntaxError, "invalid syntax (<string>, line 1)"),
        (b"1]", SyntaxError, "unmatched ']' (<string>, line 1)"),
    ],
)
def test_like_eval_errors_are_those_of_eval(load, id, text, kind, message):
    with pytest.raises(kind) as raised:
        getattr(load(id), PARSERS[id])(text, like_eval=True)
    assert (raised.type, str(raised.value)) == (kind, message)


@pytest.mark.parametrize("id", PARSERS)
@pytest.mark.parametrize("handler", [ValueError, SyntaxError])
def test_like_eval_a_refusal_is_caught_as_bad_input(load, id, handler):
    with pytest.raises(handler):
        getattr(load(id), PARSERS[id])("2 * 3", like_eval=True)


def test_like_eval_an_unknown_name_is_the_error_of_eval(load):
    look_up = load("lookup").look_up
    assert look_up("floor\n", math, like_eval=True) is math.floor
    with pytest.raises(NameError, match="name 'b' is not defined"):
        look_up("b", {"a": 1}, like_eval=True)
    for table in (math, int, object()):
        with pytest.raises(AttributeError) as expected:
            _ = table.nothing
        with pytest.raises(AttributeError) as raised:
            look_up("nothing", table, like_eval=True)
        assert str(raised.value) == str(expected.value)
