"""Generated programs, run before and after each kind of rewrite.

For every text, the rewritten program must do what it did, or raise an error that names the remedy.
"""

import ast
import contextlib
import importlib
import io
import random
import sys
import traceback
from textwrap import dedent, indent
from typing import NamedTuple

import pytest
from advice.programs import forget_remedies
from remedies.support import require_libraries

PROGRAMS_PER_KIND = 5
TEXTS_PER_PROGRAM = 60

ATOMS = [
    *("0", "1", "3", "-2", "2.5", "1e3", "1e999", "007", "0x10", "1_0", "٣", "1j", "nan", "inf"),
    *("True", "False", "None", "true", "false", "null", "yes", "NaN"),
    *("'a'", '"a"', '"null"', r'"\/"', r'"\ud83d\ude00"', "b'a'", "f'{x}'"),
    *("x", "RATE", "pi", "e", "math.pi", "missing", "len"),
]
FORMS = [
    *("[{}, {}]", "({},)", '{{"k": {}}}', "{{{}}}", "{} + {}", "{} / {}", "{} ^ {}", "-{}"),
    *("{} < {}", "{} and {}", "{} if {} else {}", "round({})", "abs({})", "sqrt({})", "str({})"),
    *("max({}, {})", "up({})", "Decimal({})", " {}", "{}\n", "\n {}", "{} # c", "{}; {}"),
]
NAMES = [
    *(
        "up",
        "down",
        "sqrt",
        "pi",
        "size",
        "inner",
        "inner.size",
        "_hidden",
        "missing",
        "up ",
        " up",
    ),
    *("up\n", "\nup", "up(1) or self.up", "ｕｐ", "", "1", "__class__", "up.real"),  # noqa: RUF001
]
STATEMENTS = [
    *("result = {}", "items.append({})", "data['k'] = {}", "del data['old']", "items = [{}]"),
    *("print({})", "result = Decimal('1.5') * 2", "def f(n):\n    return n + 1", "result = f(1)"),
    *("import math", "result = math.floor(2.5)", "result = up({})", "global RATE\nRATE = {}"),
    *("data['inner'].add(1)", "raise KeyError({})"),
]


def expression(rng, depth=2):
    if depth == 0 or rng.random() < 0.45:
        return rng.choice(ATOMS)
    return rng.choice(FORMS).format(*(expression(rng, depth - 1) for _ in range(3)))


def name(rng):
    return rng.choice(NAMES)


def call(rng):
    return f"{rng.choice(NAMES[:2] * 4 + NAMES)}({expression(rng, 1)})"


def program(rng):
    lines = [rng.choice(STATEMENTS).format(rng.choice(ATOMS[:5])) for _ in range(2)]
    return "\n".join(lines)


def picked(*texts):
    return lambda rng: rng.choice(texts)


class Kind(NamedTuple):
    body: str
    text: object
    flags: tuple = ()
    top: str = ""


FIX = ("--fix",)
ISOLATED = ("--remedy", "container")
BOX = """
class Box:
    size = 4

    def __init__(self):
        self.inner = types.SimpleNamespace(size=1)

    def up(self, n=0):
        return [n]

    def down(self, n=0):
        return (n,)

    def do_up(self, n=0):
        return {n}

    def _hidden(self, n=0):
        return "hidden"
"""
TABLE = "import pandas as pd\nTABLE = pd.DataFrame({'a': [1, 5, None], 'b': ['5', 'y', None]})"
KINDS = {
    "literal": Kind("return eval(text)", expression, ("--remedy", "literal")),
    "handed on": Kind("return list(map(eval, [text]))", expression, ("--remedy", "literal")),
    "json": Kind("return eval(text, {'true': True, 'false': False, 'null': None})", expression),
    "part of json": Kind("return eval(text, {'null': None})", expression),
    "json by name": Kind("json_text = text\nreturn eval(json_text)", expression),
    "json made Python": Kind("return eval(text.replace('null', 'None'))", expression),
    "number": Kind("return int(eval(text))", expression),
    "flag": Kind("verbose = eval(text)\nreturn verbose", expression),
    "arithmetic": Kind("x = 2\nformula = text\nreturn eval(formula)", expression),
    "no builtins": Kind(
        "return eval(text, {'__builtins__': {}}, {'x': 2})", expression, ("--remedy", "arithmetic")
    ),
    "rule": Kind("x = 2\nreturn eval(text)", expression, ("--remedy", "rule")),
    "rule over a dict": Kind(
        "names = {'x': 2, 'up': up}\nreturn eval(text, names)", expression, ("--remedy", "rule")
    ),
    "assignment": Kind(
        "scope = {'x': 2}\nformula = text\nexec(f'y = {formula}', scope)\nreturn scope['y']",
        expression,
    ),
    "method by name": Kind("self = Box()\nreturn eval(f'self.{text}(1)')", name, top=BOX),
    "attribute": Kind("self = Box()\nreturn str(eval(f'self.{text}'))[:12]", name, top=BOX),
    "attribute set": Kind(
        "self = Box()\nexec(f'self.{text} = 7')\nreturn sorted(vars(self)), self.inner",
        name,
        top=BOX,
    ),
    "function by prefix": Kind("return eval(f'do_{text}(1)')", name, top="do_up = up"),
    "whole call": Kind("self, action = Box(), text\nreturn eval('self.' + action)", call, top=BOX),
    "listed call": Kind("return eval(text, {'up': up})", call, ("--remedy", "call")),
    "query": Kind(
        "return TABLE.query(text).index.tolist()",
        picked(
            "a > 1", "b == '5'", "b == 5", "a != 1", "a.isna()", "a + 1 > 2", "c > 1", "~(a > 1)"
        ),
        top=TABLE,
    ),
    "formula": Kind(
        "return sympy.srepr(sympy.sympify(text))",
        picked("x^2", "1/2", "0.10", "gamma(x)", "beta", "f(x)", "x == 1", "x < 1", "2x", "E**I"),
        top="import sympy",
    ),
    "template": Kind(
        "return Template(text).render(a=(1, 2), d={1: 'x', 'items': 2})",
        picked("{{ a }}", "hi\n", "{{ d[1] }}", "{{ d }}", "{{ no }}", "{{ a[0] + 1 }}\n\n"),
        top="from jinja2 import Template",
    ),
    "program": Kind(
        "items, data = [], {'old': 1, 'inner': set()}\n"
        "scope = {'items': items, 'data': data, 'up': up}\n"
        "exec(text, scope)\nreturn items, data, scope.get('result')",
        program,
        ISOLATED,
    ),
    "lasting program": Kind(
        "exec(text, SCOPE)\nreturn SCOPE['items'], SCOPE.get('result')",
        program,
        ISOLATED,
        top="SCOPE = {'items': [], 'data': {'old': 1}}",
    ),
    "program without a namespace": Kind(
        "exec(text)\nreturn globals().get('RATE')", program, ISOLATED
    ),
    "fix of a literal": Kind("return eval(text)[0]", expression, FIX),
    "fix of a number": Kind("return float(eval(text))", expression, FIX),
    "fix of math": Kind("return eval(f'math.{text}(4)')", name, FIX, "import math"),
    "fix of a prefix": Kind("self = Box()\nreturn eval(f'self.do_{text}(1)')", name, FIX, BOX),
}
SURROUNDINGS = [
    "RATE = 3",
    "import math",
    "from math import sqrt, pi",
    "from math import *",
    "from decimal import Decimal",
    "e = 5",
    "def round(number):\n    return 'rounded'",
    "true = 'yes'",
]
HANDLERS = [
    "{}",
    "try:\n{}\nexcept Exception as error:\n    return error",
    "try:\n{}\nexcept ZeroDivisionError:\n    return 'zero'",
    "try:\n{}\nexcept Exception:\n    return 0",
    "try:\n{}\nexcept (ValueError, SyntaxError):\n    return text",
    "try:\n{}\nexcept NameError:\n    return text",
    "try:\n{}\nexcept AttributeError:\n    return None",
]


def source_of(kind, surroundings, handler):
    body = kind.body if handler == "{}" else handler.format(indent(kind.body, "    "))
    top = ["import types", *surroundings, "def up(n):\n    return [n]\nup(0)", dedent(kind.top)]
    return "\n".join([*top, "def use(text):", indent(body, "    "), ""])


class Outcome(NamedTuple):
    printed: str
    value: str
    error: BaseException | None


def outcomes(texts):
    """Return what `use` does with each text, in one run of the program."""
    found = []
    try:
        use = importlib.import_module("program").use
        for text in texts:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                try:
                    value = use(text)
                except Exception as error:
                    value = error
            is_error = isinstance(value, Exception)
            shown = type(value).__name__ if is_error else repr(value)
            found.append(Outcome(printed.getvalue(), shown, value if is_error else None))
    finally:
        sys.modules.pop("program", None)
        forget_remedies()
    return found


def is_honest(before, after, is_fix):
    if before[:2] == after[:2]:
        return True
    if after.error is None or not before.printed.startswith(after.printed):
        return False
    report = "".join(traceback.format_exception(after.error))
    if is_fix:
        return "literal_eval" in report or "getattr(" in report
    return "remedy" in report


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("label", KINDS)
def test_a_rewritten_program_does_what_it_did_or_raises(
    workspace, monkeypatch, child_engine, label
):
    kind, rng = KINDS[label], random.Random(label)
    require_libraries({"query": "dataframe", "formula": "symbolic"}.get(label, "template"))
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    command = ("check", "--fix") if kind.flags == FIX else ("replace", "program.py", *kind.flags)
    kept_values = 0
    for number in range(PROGRAMS_PER_KIND):
        # The first is plain, so that every kind is rewritten at least once.
        surroundings = rng.sample(SURROUNDINGS, 2) if number else []
        handler = rng.choice(HANDLERS) if number else HANDLERS[0]
        source = source_of(kind, surroundings, handler)
        count = 6 if kind.text is program else TEXTS_PER_PROGRAM
        texts = [kind.text(rng) for _ in range(count)]
        workspace.write({"program.py": source})
        expected = outcomes(texts)
        said = workspace.cli(*command)
        rewritten = workspace.read("program.py").decode()
        assert number or rewritten != source, said.out
        if rewritten == source:
            continue
        ast.parse(rewritten)
        for text, before, after in zip(texts, expected, outcomes(texts), strict=True):
            assert is_honest(before, after, kind.flags == FIX), (text, before, after, rewritten)
            kept_values += after.error is None
            if before[:2] != after[:2] and label == "lasting program":
                break  # A program that was stopped has left other values for the next.
    assert kept_values
