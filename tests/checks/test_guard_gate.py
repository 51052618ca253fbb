"""Which named files make a run read the rest of the project, in case they guard a sink there."""

import ast

import pytest
from marked import PROJECTS, SINGLE_FILES, analysed, files_of

from execlint.checks.gate import may_hold_guard

GUARD_PROJECTS = [one for one in PROJECTS if one.name.startswith("guard_")]
GUARD_FILES = [one for one in SINGLE_FILES if one.parent.name == "guards"]
FILTER = 'def {}(code):\n    assert "__" not in code\n'


@pytest.mark.parametrize("project", GUARD_PROJECTS, ids=lambda path: path.name)
def test_each_file_that_guards_another_is_admitted(project):
    files = files_of(project)
    holders = {
        found.path
        for found in analysed(files)
        if any(one.role == "sink" and one.path != found.path for one in found.related)
    }
    assert [path for path in holders if not may_hold_guard(path, files[path].decode())] == []


def on_its_own(text, line):
    """The statement at a line, with the module's constants and none of its other guards."""
    statements = ast.parse(text).body
    return "\n".join(
        ast.unparse(one)
        for one in statements
        if one.lineno <= line <= one.end_lineno
        or (isinstance(one, ast.Assign) and "builtins" not in ast.unparse(one))
    )


def test_each_filter_and_wrapper_would_be_admitted_on_its_own():
    alone = [
        on_its_own(file.read_text(), found.line)
        for file in GUARD_FILES
        for found in analysed(files_of(file))
        if found.code in ("XEC204", "XEC205") and "script that is built" not in found.message
    ]
    assert len(alone) > 30
    assert [text for text in alone if not may_hold_guard("a.py", text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "from lists import BANNED\ndef ok(code):\n    return not any(w in code for w in BANNED)\n",
        "from lists import BAD\ndef ok(code):\n    return not BAD.search(code)\n",
        "def ok(code, pattern):\n    return pattern.fullmatch(code)\n",
        "import os\ndef confine():\n    os.system = None\n",
        "import sys\ndef confine():\n    for m in ('os', 'socket'):\n        del sys.modules[m]\n",
        "def ok(code):\n    return '__' not in code\ndef broken(:\n",
    ],
)
def test_a_guard_that_is_completed_elsewhere_is_admitted(text):
    assert may_hold_guard("a.py", text)


@pytest.mark.parametrize(
    "text",
    [
        'MESSAGES = [{"role": "system", "content": "important"}]\n',
        'import re\ndef title(text):\n    return re.search(r"<title>(.*)</title>", text)\n',
        "def found(store, query):\n    return store.search(query, limit=3)\n",
        "def fresh(keys):\n    seen = set()\n    return [key for key in keys if key not in seen]\n",
        "def picked(keys, row):\n    return [row[key] for key in keys if key in row]\n",
        "import sys\nimport real\nsys.modules[__name__] = real\n",
        "import sys\ndef reload():\n    del sys.modules['plugin']\n",
    ],
)
def test_a_look_alike_is_not(text):
    assert not may_hold_guard("a.py", text)


def test_the_helpers_of_a_test_module_count_and_its_tests_do_not():
    in_class = "class TestIt:\n    def test_it(self, code):\n        assert '__' not in code\n"
    assert not may_hold_guard("tests/test_a.py", FILTER.format("test_output") + in_class)
    assert may_hold_guard("tests/test_a.py", FILTER.format("vet") + in_class)
    assert may_hold_guard("checks.py", FILTER.format("test_code"))
