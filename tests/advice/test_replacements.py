"""`execlint replace` on each kind of sink, with the program run before and after."""

import re
from textwrap import dedent

import pytest
from advice.programs import output_of
from marked import FIXTURES, analysed
from remedies.support import IMAGE, require_engine, require_libraries

PROGRAMS = FIXTURES / "replace" / "programs"
CONTAINER = "container_remedy.py"


def replaced(workspace, program, remedy, *flags):
    """The program after `replace`, which must print the same and be clean."""
    require_libraries(remedy)
    workspace.write({"program.py": program})
    before = output_of("program.py")
    done = workspace.cli("replace", "program.py", *flags)
    assert (done.status, f"with the {remedy} remedy" in done.out) == (0, True), done.out + done.err
    assert before.strip()
    assert output_of("program.py") == before
    assert workspace.cli("check", "program.py").status == 0
    return workspace.read("program.py").decode()


@pytest.mark.parametrize("file", sorted(PROGRAMS.glob("*.py")), ids=lambda file: file.stem)
def test_a_typical_program_prints_the_same(workspace, file):
    remedy = file.stem.partition("_")[0]
    replaced(workspace, file.read_text(), remedy, *["--remedy", remedy] * (remedy == "monty"))
    assert workspace.cli("check").status == 0


def test_a_program_prints_the_same_from_a_container(workspace):
    require_engine("podman", gvisor=False)
    workspace.write({"program.py": (PROGRAMS / "monty_agent_tool.py").read_text()})
    before = output_of("program.py")
    assert "with the container remedy" in workspace.cli("replace", "program.py").out
    module = re.sub(r'(?m)^IMAGE = ".*?"', f'IMAGE = "{IMAGE}"', workspace.read(CONTAINER).decode())
    workspace.write({CONTAINER: module})
    assert (output_of("program.py"), workspace.cli("check").status) == (before, 0)


def program(body, *inputs, top=""):
    """One that prints what `body` returns or raises for each `text`."""
    lines = dedent(body).strip().replace("\n", "\n    ")
    return (
        f"{top}\ndef use(text):\n    {lines}\n\n\nfor one in {list(inputs)!r}:\n"
        "    try:\n        print(repr(use(one)))\n"
        "    except Exception as error:\n        print(repr(error).partition('(')[0])\n"
    )


TOOLS = "def up(x=1):\n    return x + 1\n\n\ndef do_down(x=1):\n    return x - 1\n"
ROBOT = "class Robot:\n    def move(self, x, y=0):\n        return x + y\n\n\nrobot = Robot()\n"
TABLE = "import pandas as pd\ndf = pd.DataFrame({'a': [1, 5], 'b': ['x', 'y']})\n"
COMPILED = """
class Formula:
    def __init__(self, text):
        self.program = compile(text, "<formula>", "eval")  # once

    def value(self, x):
        return round(eval(self.program, {"x": x}), 2)
"""
CASES = {
    "literal": (
        program("return eval(text)[0]", "[1]", " (2,)", "[", "[]"),
        "literal",
        "parse_literal(text, like_eval=True)[0]",
    ),
    "comment inside": (
        program("return eval(  # a pair\n    text)[0]", "[1]"),
        "literal",
        "like_eval=True  # a pair\n    )[0]",
    ),
    "after a pattern": (
        program("return eval(re.compile('x').sub('1', text))[0]", "[x]", top="import re"),
        "literal",
        "parse_literal(re.compile(",
    ),
    "bytes": (program("return eval(text.encode())[0]", "[1]"), "literal", "(text.encode(), "),
    "mapped": (
        program("return list(map(eval, text.split(',')))", "1,'a'"),
        "literal",
        "map(lambda text_: parse_literal(text_, like_eval=True), ",
    ),
    "json": (
        program("return eval(text, {'true': True, 'null': None})", '{"a": [true, null]}'),
        "json",
        "parse_json(text, ",
    ),
    "json made Python": (
        program("return eval(text.replace('null', 'None'))", "[null, 'null']"),
        "literal",
        "parse_literal(text.replace('null', 'None'), ",
    ),
    "json tidied on an earlier line": (
        program(
            "nullable = text\ntext = nullable.replace('```json', '')\nreturn eval(text)",
            "```json[1]",
        ),
        "json",
        "parse_json(text, ",
    ),
    "number": (program("return int(eval(text))", "2.5", "0x10"), "cast", "int(to_number(text, "),
    "flag": (program("return 1 if eval(text) else 0", "True", "False"), "cast", "to_bool(text, "),
    "attribute": (
        program("return eval('math.' + text)", "pi\n", "nope", top="import math"),
        "lookup",
        "look_up(text, math, ",
    ),
    "function by name": (
        program("return eval(f'do_{text}(3)')", "down", "nope", top=TOOLS),
        "lookup",
        '{"do_down": do_down}',
    ),
    "local by name": (
        program("side_1, side_2 = 3, 4\nreturn eval(f'side_{text}')", 1, 2, 3),
        "lookup",
        '{"side_1": side_1, "side_2": side_2}',
    ),
    "name in a table": (
        program("return eval(text, {'up': up})(2)", "up", top=TOOLS),
        "lookup",
        "look_up(text, {'up': up}, ",
    ),
    "attribute set": (
        program("exec(f'robot.{text} = 1')\nreturn vars(robot)", "x ", top=ROBOT),
        "lookup",
        "setattr(robot, attribute_name(text), 1)",
    ),
    "method call": (
        program("return eval('robot.' + text)", "move(1, y=2)", top=ROBOT),
        "call",
        '{"robot.move": robot.move})',
    ),
    "method call as a statement": (
        program("exec(f'robot.{text}')", "move(1)", "move()", top=ROBOT),
        "call",
        '{"robot.move": robot.move})',
    ),
    "trimmed call": (
        program("return eval('robot.' + text.strip())", " move(1)", top=ROBOT),
        "call",
        "call_listed('robot.' + text.strip(), {",
    ),
    "pasted arguments": (
        program("return eval(f'robot.{text[0]}({text[1]})')", ("move", "1, 2"), top=ROBOT),
        "call",
        "call_listed(f'robot.{text[0]}({text[1]})', {",
    ),
    "call built earlier": (
        program("line = f'robot.{text}'\nreturn eval(line)", "move(1)", top=ROBOT),
        "call",
        'call_listed(line, {"robot.move": robot.move})',
    ),
    "listed calls": (
        program(
            "return eval(text, {'up': up, 'r': robot})", "up(2)", "r.move(1)", top=TOOLS + ROBOT
        ),
        "call",
        '{"up": up, "r.move": robot.move}',
    ),
    "calls of the module's functions": (
        program("return eval(text)", "up(2)", "do_down(x=3)", top=TOOLS),
        "call",
        '{"up": up, "do_down": do_down}',
    ),
    "variables in reach": (
        program("x = 2\nreturn eval(text)", "x * RATE", "1 / 0", "y + 1", "1 +", top="RATE = 3"),
        "arithmetic",
        '{"RATE": RATE, "x": x}',
    ),
    "two namespaces": (
        program("a, b = {'x': 1, 'y': 1}, {'y': 2}\nreturn eval(text, a, b)", "x + y"),
        "arithmetic",
        "{**a, **b}",
    ),
    "locals": (
        program("x = 2\nreturn eval(text, {}, locals())", "x + 1"),
        "arithmetic",
        '{"x": x}',
    ),
    "chosen builtins": (
        program("return eval(text, {'__builtins__': {'up': up}})", "up(2) * 2", top=TOOLS),
        "arithmetic",
        "'up': up",
    ),
    "all of math": (
        program("return eval(text, vars(math))", "sqrt(4) + pi", top="import math"),
        "arithmetic",
        "calculate(text, vars(math), ",
    ),
    "math by a star": (
        program("return eval(text.replace('^', '**'))", "hypot(3, 4)^2", top="from math import *"),
        "arithmetic",
        "{**math.__dict__},",
    ),
    "own name taken": (
        program(
            "return calculate(text)", "1 + 1", top="def calculate(text):\n    return eval(text)"
        ),
        "arithmetic",
        "return safe_calculate(text, ",
    ),
    "in an f-string": (
        program('x = 1\nreturn f"= {eval(text)}"', "x + 1"),
        "arithmetic",
        "{calculate(text, {'x': x}, ",
    ),
    "compiled": (
        program("code = compile(text, '<s>', 'eval')\nreturn eval(code, {})", "1 + 1"),
        "arithmetic",
        "calculate(text, ",
    ),
    "compiled and then changed": (
        program("code = compile(text, '<s>', 'eval')\ntext = ''\nreturn eval(code, {})", "1 + 1"),
        "arithmetic",
        "calculate(code_source, ",
    ),
    "compiled in a constructor": (
        program("return Formula(text).value(2)", "x / 3", "x +", top=COMPILED),
        "arithmetic",
        "# once\n        self.program_source = text\n",
    ),
    "compiled from a tree": (
        program(
            "tree = ast.parse(text, mode='eval')\nreturn eval(compile(tree, '', 'eval'), {})",
            "2 * 3",
            top="import ast",
        ),
        "arithmetic",
        "calculate(ast.unparse(tree), ",
    ),
    "assigned by exec": (
        program("scope = {'x': 2}\nexec(f'y = {text}', scope)\nreturn scope['y'] / 2", "x * 3"),
        "arithmetic",
        'scope["y"] = calculate(text, scope, ',
    ),
    "rule on each row": (
        program(
            "return [row for row in ROWS if eval(text)]", "row['a'] > 1", top="ROWS = [{'a': 2}]"
        ),
        "rule",
        '{"row": row}',
    ),
    "rule with a function": (
        program("return bool(eval(text, {'up': up}, {'a': 1}))", "up(a) == 2", "b", top=TOOLS),
        "rule",
        "{'up': up, 'a': 1}",
    ),
    "query with a variable": (
        program("least = 2\nreturn len(df.query(text))", "a > @least", "c > 1", top=TABLE),
        "dataframe",
        '{"least": least}',
    ),
    "mask from eval": (
        program("return len(df[df.eval(text)])", "a > 1", top=TABLE),
        "dataframe",
        "len(filter_rows(df, text, ",
    ),
    "query of one column": (
        program(
            "column, field = text\nreturn len(df.query(f'{column}==\"{field}\"'))", "bx", top=TABLE
        ),
        "dataframe",
        "filter_rows(df, f",
    ),
    "formula with symbols": (
        program("return parse_expr(text, {'a': 2})", "a*x**2", top="from sympy import parse_expr"),
        "symbolic",
        "parse_formula(text, {'a': 2}, convert_xor=False)",
    ),
    "formula given to a solver": (
        program("return sympy.solve(text.strip())", "x**2 - 4", top="import sympy"),
        "symbolic",
        "sympy.solve(parse_formula(text.strip()))",
    ),
    "template": (
        program(
            "return Template(text).render(a=1)", "{{ a + 1 }}", top="from jinja2 import Template"
        ),
        "template",
        'render(text, {"a": 1}, like_jinja=True)',
    ),
}


@pytest.mark.parametrize(("source", "remedy", "wanted"), CASES.values(), ids=CASES)
def test_a_narrow_remedy_gives_the_same_results_and_errors(workspace, source, remedy, wanted):
    assert wanted in replaced(workspace, source, remedy)


CAPTURED = """
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        exec(text)
    return printed.getvalue()
"""
EITHER = """
    try:
        return eval(text, SCOPE)
    except SyntaxError:
        exec(text, SCOPE)
        return "ran"
"""
ISOLATED = {
    "captured output": (
        program(CAPTURED, "print(1)\nprint(2)", "1 / 0", top="import contextlib, io"),
        'run_in_scope(text, {}, {}, mode="exec", fixed_globals=True, ',
    ),
    "separate locals": (
        program(
            "out = {}\nexec(text, {'a': 2, 'up': up}, out)\nreturn out['b']", "b = up(a)", top=TOOLS
        ),
        'out, mode="exec", functions={"up": up}, variables=["b"])',
    ),
    "function added later": (
        program("ns = {}\nns['f'] = up\nexec(text, ns)\nreturn ns.get('b')", "b = f(1)", top=TOOLS),
        'functions={"f": up}',
    ),
    "the module's names": (
        program(
            "out = {}\nexec(text, globals(), out)\nreturn out", "b = up(A)", top=f"A = 1\n{TOOLS}"
        ),
        '{"A": A, "up": up}',
    ),
    "kept between calls": (
        program(EITHER, "a = 2", " a + 1", "b", top="SCOPE = {}"),
        'run_in_scope(text, SCOPE, mode="eval")',
    ),
}


@pytest.mark.parametrize(("source", "wanted"), ISOLATED.values(), ids=ISOLATED)
def test_an_isolated_program_gives_the_same_results_and_errors(workspace, source, wanted):
    assert wanted in replaced(workspace, source, "monty", "--remedy", "monty")


def test_the_teams_evaluator_is_called_where_it_is_advised(workspace):
    workspace.configure('evaluator = "acme.evaluate"')
    workspace.write({"a.py": program("return eval(text)", "1 + 1"), "acme.py": "evaluate = len\n"})
    assert workspace.cli("replace", "a.py").status == 0
    assert output_of("a.py") == "5\n"


OBSTACLES = {
    "exec(text, {'robot': robot})": "`robot` is a live object",
    "exec(text, {'db': sqlite3.connect('a')})": "offered `db`",
    "exec(text, {'read': open})": "offered `read`",
    "exec(text, {other: other, 'open': open})": "offered `open`",
    "exec(text, {f.__name__: f for f in [use]})": "under computed names",
    "def holds(rule, item: Robot):\n    assert eval(rule)": "`item` is a live object",
    "exec(text, globals())": "shares a module's",
    "exec(text)\nreturn locals()['a']": "shares a module's or a function's",
    "assert eval(text, {'robot': robot})": "`robot` is a live object",
    "assert eval(text, {'get': getattr})": "offered `get`",
    "assert eval(text, dict(globals(), a=1))": "offers a whole module",
    "assert eval(text or 'order.total > 1', {'order': other})": "reads `order.total`",
    "codes = [compile(text, '', 'eval')]\nassert eval(codes[0], {})": "only the code object",
    "code = compile(text, '', 'eval') if other else other\nassert eval(code, {})": "code object",
    "return eval('lambda x: ' + text)": "the result is called",
    "return eval(text, {'date': other})[0]": "may use `date`",
    "name = other.read() or 'robot'\nreturn eval(name)": "any global or builtin",
    "run = eval\nreturn run(text)[0]": "through another name",
    "return eval(*text)[0]": "with a star",
    "return eval(text, other)[0]": "names in `other`",
    "return eval(text, other)": "`--remedy` says",
    "name = text\nreturn eval(name)(1)": "any global or builtin",
    "return eval(f'{text}(other)')": "any global or builtin",
    "return eval(f'{text}Error')()": "may be a builtin's",
    "return eval(f're.{text}(other)')": "anything in `re`",
    "library = re\nreturn eval(f'library.{text}(other)')": "anything in `library`",
    "return eval(f'other.{text}()')": "anything in `other`",
    "action = text\neval('re.' + action)": "anything in `re`",
    "action = text\nreturn eval(action, {'re': re})": "anything in `re`",
    "action = text\nreturn eval(action, other)": "does not show all that the namespace holds",
    "action = text\nreturn eval(action, {'go': use, **other})": "does not show all",
    "if text in ('eval', 'abs'):\n    return eval(text)(other)": "may choose `eval`",
    "exec(f're.{text} = 1')": "set anything in `re`",
    "exec(f'import {text}')": "importing a module runs it",
    "return eval(f\"other['{text}']\")": "quotes and escapes",
    "try:\n    return eval(text)[0]\nexcept Exception:\n    return 0": "would hide",
    "try:\n    return eval(text)[0]\nexcept NameError:\n    return text": "would hide",
    "try:\n    exec(text, {})\nexcept Exception as e:\n    return type(e)": "would hide",
    "try:\n    exec(text, {})\nexcept Exception:\n    raise KeyError from None": "would hide",
    "with suppress(ValueError):\n    return eval(text)[0]": "would hide",
    "def run():\n    exec(text, {})\ntry:\n    run()\nexcept:\n    pass": "would hide",
    "try:\n    exec(text, {})\nexcept SystemExit:\n    pass": "SystemExit",
    "exec(text, globals())\nreturn eval(other)[0]": "shares a module's",
    "pd.set_option('a', 1)\nexec(text, {'df': df})": "`set_option`",
    "pd.DataFrame.__repr__ = other\nexec(text, {'df': df})": "stays on the host",
    "exec(compile(text, '', 'exec', 8192), {})": "compiled with flags",
    "subprocess.run(['python', '-c', text], cwd=other)": "`cwd`",
    "subprocess.run(['python', '-c', text], env=other)": "`env`",
    "subprocess.run(['python', '-c', text])\nreturn open('out').read()": "none come back",
    "subprocess.run(['python', '-c', f'import mine; {text}'])": "imports `mine`",
    "try:\n    return eval(text)[0]\nfinally:\n    return 0": "would hide",
    "assert eval(text, vars(re))": "offers a whole module",
    "assert eval(text, {name: getattr(re, name) for name in dir(re)})": "offers a whole module",
    "ns = {}\nexec(text, ns)\nreturn issubclass(ns['A'], other)": "cannot be asked",
    "return isinstance(other, eval(text))": "any global or builtin",
    "import plotly\nns = {'p': plotly}\nexec(text, ns)\nreturn ns['fig']": "figures of plotly",
    "subprocess.Popen(['python', '-c', text])": "only while it is waited for",
    "return subprocess.Popen(['python', '-c', text]).stdout.read()": "only while it is waited for",
    "checked = other.compile_checked(text)\nassert eval(checked, {})": "only the code object",
    "assert eval(text, {'a': 1}, Robot())": "may work out its names",
    "sympy.sympify(text, locals=other)": "may call anything in `other`",
    "df.query(text, inplace=True)": "`inplace`",
    "sympy.parse_expr(text, transformations='all')": "`transformations`",
    "return jinja2.Template(text)": "rendered somewhere else",
}


@pytest.mark.parametrize(("body", "reason"), OBSTACLES.items())
def test_what_is_in_the_way_is_named(body, reason):
    lines = body.replace("\n", "\n    ")
    libraries = [name for name in ("jinja2", "sqlite3", "subprocess", "sympy") if name in body]
    top = f"import {', '.join(['re', *libraries])}\n{TABLE}{ROBOT}"
    source = f"{top}def use(text, other):\n    {lines}\n"
    finding = analysed({"a.py": source.encode()})[0]
    assert not finding.remedy.replaceable
    assert reason in finding.remedy.obstacle


WHOLE_FILES = {
    "a function that nothing else calls": (
        "def search(word):\n    return [word]\ndef run(code):\n    exec(code)\n",
        "only the text can be calling `search`",
    ),
    "a decorator that drops errors": (
        "def quiet(function):\n    def call(*given):\n        try:\n"
        "            return function(*given)\n        except Exception:\n            return None\n"
        "    return call\n@quiet\ndef first(text):\n    return eval(text)[0]\n",
        "handler at line 5 would hide",
    ),
    "a tuple of errors": (
        "BAD = (ValueError, KeyError)\ndef first(text):\n    try:\n        return eval(text)[0]\n"
        "    except BAD:\n        return 0\n",
        "would hide",
    ),
    "a stored repr of a record": (
        "from collections import namedtuple\nPoint = namedtuple('Point', 'x y')\n"
        "def save(file):\n    file.write(repr(Point(1, 2)))\n"
        "def load(file):\n    return eval(file.read())[0]\n",
        "the repr made at line 4",
    ),
    "a subclass with more methods": (
        f"{ROBOT}class Drone(Robot):\n    def fly(self): ...\n"
        "def run(action):\n    eval('robot.' + action)\n",
        "`Drone` has other methods",
    ),
}


@pytest.mark.parametrize(("source", "reason"), WHOLE_FILES.values(), ids=WHOLE_FILES)
def test_the_rest_of_the_file_can_be_in_the_way(source, reason):
    [finding] = analysed({"a.py": source.encode()})
    assert (finding.remedy.fixable, finding.remedy.replaceable) == (False, False)
    assert reason in finding.remedy.obstacle


@pytest.mark.parametrize(
    ("body", "offered"),
    [
        ("token = other()\n    other(token)\n    assert eval(text)", {"other", "RATE"}),
        ("assert eval(text, {}, {})", set()),
        ("items = []\n    exec(text)\n    return items, other()", {"items", "other", "RATE"}),
    ],
)
def test_a_text_is_offered_what_it_is_there_to_use_and_no_secret(body, offered):
    source = f"RATE = 2\nKEY = 'secret'\ndef use(text, other):\n    {body}\n"
    [finding] = analysed({"a.py": source.encode()})
    assert set(re.findall(r'"(\w+)": ', finding.remedy.replacement.edits[-1].text)) == offered
