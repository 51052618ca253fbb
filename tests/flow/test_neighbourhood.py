"""Which sinks are analysed for the sake of a named file's guards."""

import pytest

from execlint.flow.neighbourhood import neighbourhood
from execlint.project.index import Index
from execlint.syntax.words import imports

PROJECT = {
    "guard.py": "",
    "app.py": "import guard\nfrom runner.core import run",
    "runner/__init__.py": "",
    "runner/core.py": "from . import util",
    "runner/util.py": "",
    "other/__init__.py": "",
    "other/tool.py": "import runner",
    "alone.py": "import os",
}


def near(files, path):
    return neighbourhood(Index({name: imports(text) for name, text in files.items()}), [path])


def test_it_holds_what_the_users_of_a_file_import():
    assert near(PROJECT, "guard.py") == {name for name in PROJECT if name[0] in "gr"} | {"app.py"}


def test_a_script_that_nothing_imports_stands_alone():
    assert near(PROJECT, "alone.py") == {"alone.py"}


@pytest.mark.parametrize("importer", ["top.py", "folder/inner.py"])
def test_a_relative_import_outside_any_package_may_reach_the_root(importer):
    files = {**PROJECT, importer: "from . import anything"}
    assert near(files, importer) == set(files)
