"""With like_eval, a narrow remedy gives what eval gives, or an error that names the remedy."""

import math
import traceback

import pytest

TEXTS = [
    "1", "0", "3", "007", "-0.0", "1_0", " 1\n", "\n 1", "\xa01", "\uff11", "1e999", "nan", "0x1f",
    "True", "true", "yes", "null", "[true]", "1,", "1 + 1", "1j", "'a'", r'"\/"', r'"\ud83d\ude00"',
    '{"a": [1, 2.0]}', "{[]: 1}", "hex(3)", "len", "pi", "sqrt(4)", "math.pi", "abs(-1)", "",
    "x", "x # note", "_hidden", "f(2)", "f(x)", "f(len)", b"1", b"\xef\xbb\xbf1", None,
]  # fmt: skip
NAMES = {"x": 2, "f": abs, "_hidden": 1}
CALLS = {
    "json": ({}, lambda remedy, text: remedy.parse_json(text, like_eval=True, words=False)),
    "literal": ({}, lambda remedy, text: remedy.parse_literal(text, like_eval=True)),
    "cast number": ({}, lambda remedy, text: remedy.to_number(text, like_eval=True)),
    "cast flag": ({}, lambda remedy, text: remedy.to_bool(text, like_eval=True)),
    "lookup": (NAMES, lambda remedy, text: remedy.look_up(text, NAMES, like_eval=True)),
    "call": (NAMES, lambda remedy, text: remedy.call_listed(text, NAMES, NAMES)),
    "rule": (NAMES, lambda remedy, text: remedy.evaluate_rule(text, NAMES, only="builtins")),
    "arithmetic": (
        NAMES,
        lambda remedy, text: remedy.calculate(text, NAMES, like_eval=True, only="builtins"),
    ),
}


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except Exception as error:
        return type(error).__name__, str(error)


def real(text, names):
    return eval(text, dict(names))  # execlint: ignore[XEC101] the control, on this file's texts


@pytest.mark.filterwarnings("ignore:.*invalid escape")
@pytest.mark.parametrize("name", CALLS)
def test_nothing_changes_in_silence(load, name):
    id, (names, call) = name.split()[0], CALLS[name]
    values = 0
    for text in TEXTS:
        found = outcome(call, load(id), text)
        values += isinstance(found, str)
        if found != outcome(real, text, names):
            assert f"the {id} remedy" in found[1], text
    assert values


def test_the_words_of_json_are_known_unless_withheld(load):
    assert load("json").parse_json("[true, null]", like_eval=True) == [True, None]
    with pytest.raises(NameError, match="'true'"):
        load("json").parse_json("[null, true]", like_eval=True, words=["null"])


def test_only_names_withholds_the_builtins(load):
    for evaluate in (load("rule").evaluate_rule, load("arithmetic").calculate):
        with pytest.raises((NameError, ValueError), match="'abs' is not defined"):
            evaluate("abs(1)", only="names")


def test_a_traceback_shows_which_remedy_refused(load):
    with pytest.raises(ValueError, match="remedy") as raised:
        load("symbolic").parse_formula("x.y")
    shown = "".join(traceback.format_exception_only(raised.type, raised.value))
    assert shown.count("(refused by the symbolic remedy)") == 1


def test_a_template_prints_data_as_jinja_does(load):
    names = {"pair": (1, 2), "table": {1: "a"}}
    assert load("template").render("{{ pair }} {{ table[1] }}", names) == "(1, 2) a"


@pytest.mark.parametrize(
    "text", ["{{ n | round }}\n", "{{ d.k }}", "{% for k in d %}{{ loop.index }}{% endfor %}"]
)
def test_like_jinja_the_text_is_jinjas(load, text):
    names = {"n": 5, "d": {"k": (1,), "items": 2}}
    render = load("template").render
    expected = pytest.importorskip("jinja2").Template(text).render(names)
    assert render(text, names, like_jinja=True) == expected
    with pytest.raises(ValueError, match="the attribute items"):
        render("{{ d.items }}", names, like_jinja=True)


def test_functions_closes_the_set_of_what_may_be_called(load):
    names = {"double": lambda n: 2 * n, "other": lambda n: n, "root": math.sqrt}
    for evaluate in (load("rule").evaluate_rule, load("arithmetic").calculate):
        assert evaluate("double(root(4))", names, functions=["double"]) == 4
        with pytest.raises(ValueError, match="other is not among"):
            evaluate("other(1)", names, functions=["double"])


def test_a_closed_table_may_have_dotted_and_private_keys(load):
    call, table = load("call").call_listed, {"self.arm._move": abs, "_stop": abs}
    assert (call("self.arm._move(-1)", table), call("_stop(-1)", table, private=True)) == (1, 1)
    assert load("lookup").look_up("_stop", table, private=True) is abs
    for text in ("self.other(1)", "_stop(1)"):
        with pytest.raises(ValueError, match="the call remedy"):
            call(text, table)
