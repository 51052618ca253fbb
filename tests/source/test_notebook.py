import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import notebook

from execlint.source.loading import load_source
from execlint.source.text import SourceError


def load(*cells, **options):
    return load_source("n.ipynb", notebook(*cells, **options).encode())


def eval_places(source):
    """The cell, line and column of each `eval` in the parsed text."""
    names = [node for node in ast.walk(ast.parse(source.text)) if getattr(node, "id", "") == "eval"]
    found = (source.position(source.line_starts[one.lineno - 1] + one.col_offset) for one in names)
    return sorted((place.cell, place.line, place.column) for place in found)


@pytest.mark.parametrize(
    "cell",
    [
        "eval(x)",
        "%time eval(x)",
        "%time y = eval(x)",
        "%timeit -n 10 -r3 -o eval(x)",
        "%time eval(\n    x\n)",
        "y = %time eval(x)",
        "if x:\n    %time eval(x)\nelse:\n    !ls",
        "%%time\neval(x)",
        "\n%%capture out\n%%time\neval(x)",
        "%%timeit -n 1 y = eval(x)\ny",
        "%%writefile tool.py\neval(x)",
        "%%an_extension\neval(x)",
        "%matplotlib inline\n!echo it's (\neval(x)",
        "a, b = !ls\neval(a)",
        "d['k'] = %env HOME\neval(d)",
        "len?\n??len\nos.*path*?\neval(x)",
        "!pip install \\\n    rich pandas\neval(x)",
        "!echo {eval(x)} {{a}} ${HOME}",
        "y = (1\n  % eval(x))",
        "y = (1\n  != eval(x))",
        "y = 1 \\\n  % eval(x)",
        "y = '''\n!not a command'''; eval(x)",
        "y = 1  # why?\neval(x)",
        "await eval(x)",
        "    y = 1\n    eval(x)",
        ">>> eval(x)",
        "# pasted\n>>> if y:\n...     eval(x)\n...\n>>> y",
        ">>> y\n<Thing at 0x1>\n>>> %time eval(x)\n3",
        "In [1]: if y:\n   ...:     eval(x)\nOut[1]: <3>",
        "time eval(x)",
        "timeit -n 3 eval(x)",
        "%%writefile app.py -a\neval(x)",
        "%%writefile -a 'my app.py'\n    return eval(x)",
        "%%writefile app.py  # the server\neval(x)",
        "%%an_extension\n    y = 1\n    eval(x)",
        "%%time\n  eval(x)",
        "%%timeit y = eval(x)\n  y",
    ],
)
def test_python_keeps_its_line_and_column(cell):
    before = cell[: cell.index("eval(")].split("\n")
    source = load(("markdown", "eval(title)"), cell, "pass")
    assert eval_places(source) == [(2, len(before), len(before[-1]) + 1)]


@pytest.mark.parametrize(
    "cell",
    [
        "%%bash\neval $(tool)",
        "%%javascript\neval(x)",
        "%%writefile a.js\neval(x)",
        "%%cypher\nMATCH (n) RETURN eval(n)",
        "!eval x",
        "pip install eval",
        "%%writefile app.sh  # starts app.py\neval(x)",
        "%%writefile app.py.txt\neval(x)",
        'y = """\n>>> eval(x)"""',
        ("raw", "eval(x)"),
    ],
)
def test_other_languages_are_dropped(cell):
    assert eval_places(load(cell, "eval(x)")) == [(2, 1, 1)]


def test_another_kernel_has_no_python():
    assert load("eval(x)", language="R").text == ""


def test_a_compound_statement_after_a_magic_keeps_its_line():
    assert [place[:2] for place in eval_places(load("\n%time for x in y: eval(x)"))] == [(1, 2)]


def test_lines_are_shown_as_written():
    source = load("x = 1", "%time eval(x)")
    assert source.line_at(source.text.index("eval")) == "%time eval(x)"


def test_an_open_string_does_not_swallow_later_cells():
    with pytest.raises(SyntaxError):
        ast.parse(load("x = '''", "eval(x)", "'''").text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saved_forms(encoding):
    data = notebook("# é\r\neval(x)\r\n").replace("\n", "\r\n").encode(encoding)
    assert eval_places(load_source("N.IPYNB", data)) == [(1, 2, 1)]


def test_format_3():
    document = {"worksheets": [{"cells": [{"cell_type": "code", "input": "eval(x)"}]}]}
    assert eval_places(load_source("n.ipynb", json.dumps(document).encode())) == [(1, 1, 1)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n"cells": [', "invalid JSON"),
        (b"[]", "no list of cells"),
        (b'{"cells": [1]}', "no cell_type"),
        (b'{"cells": [{"cell_type": "code", "source": 1}]}', "not text"),
        (b'{"cells": [{"cell_type": "code", "source": "\\u0000"}]}', "NUL"),
        (b'{"cells": ["\xe9"]}', "UTF-8"),
        pytest.param(b"[" * 200_000, "is not a notebook", id="deep"),
    ],
)
def test_a_damaged_notebook_names_the_cause(data, cause):
    with pytest.raises(SourceError, match=cause):
        load_source("n.ipynb", data)


PIECES = [
    "%time ",
    "%%time",
    "%%x",
    "x = ",
    ">>> ",
    "$x",
    "!python -c ",
    "%run x",
    "'''",
    "\n",
    "eval(x)",
    *"!?%\\'\"#()[]{} \t\f;é",
]


@pytest.mark.filterwarnings("ignore:invalid escape")
@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_cell_moves_or_alters_the_next(cell):
    source = load(cell, "marker")
    assert source.position(source.text.rindex("marker")) == (1, 1, 2)
    assert len(source.written) == source.text.count("\n")
    try:
        ast.parse(cell)
    except SyntaxError:
        return
    assert ast.dump(ast.parse(load(cell).text)) == ast.dump(ast.parse(cell))
