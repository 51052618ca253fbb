"""`execlint replace`: which calls it takes, where the module goes, and what it says."""

import os
import subprocess
import sys

import pytest
from workspace import BROKEN, notebook, posix_only

from execlint import UsageError, check
from execlint.catalog.remedies import remedy_module
from execlint.engine.editing.replacement_plan import plan_replacements

PAIR = "def first(text):\n    return eval(text)[0]\n"
SHOW = "print(first(str([7])))\n"
MAIN = f"if __name__ == '__main__':\n    {SHOW}"
LIVE = "def run(code, robot: Robot):\n    exec(code, {'robot': robot})\n"
GUARD = "def screen(text):\n    if '__' in text or 'import' in text:\n        raise ValueError\n"
GUARDED = "from guard import screen\ndef run(text):\n    screen(text)\n    return eval(text)[0]\n"


def python(*arguments):
    return subprocess.run([sys.executable, "-B", *arguments], capture_output=True, text=True).stdout


IMPORTED = ["-c", f"from app.sub.a import first\n{SHOW}"]
PACKAGE = {"app/__init__.py": "", "app/sub/__init__.py": "", "app/util.py": ""}
LAYOUTS = {
    "package": (PACKAGE, PAIR, "app", [IMPORTED]),
    "absolute imports": (PACKAGE, f"import app.util\n{PAIR}{MAIN}", "app", [["-m", "app.sub.a"]]),
    "relative imports": (PACKAGE, f"from .. import util\n{PAIR}{MAIN}", "app", [IMPORTED]),
    "script in a package": (PACKAGE, PAIR + MAIN, "app/sub", [IMPORTED, ["app/sub/a.py"]]),
    "neighbour named like a library": (
        PACKAGE | {"app/sub/json.py": "", "app/sub/click.py": ""},
        f"import json\nimport click\n{PAIR}",
        "app/sub",
        [IMPORTED],
    ),
    "namespace package": ({}, PAIR, "app/sub", [IMPORTED]),
    "script": ({}, PAIR + MAIN, "app/sub", [["app/sub/a.py"]]),
    "stray __init__": (PACKAGE | {"__init__.py": ""}, PAIR, "app", [IMPORTED]),
    "path set by the script": (
        PACKAGE,
        f"import sys\nsys.path.append('.')\nfrom app import util\n{PAIR}{MAIN}",
        "app",
        [["app/sub/a.py"]],
    ),
}


@pytest.mark.parametrize(("others", "text", "home", "runs"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_module_goes_where_the_file_can_import_it(workspace, others, text, home, runs):
    workspace.write({**others, "app/sub/a.py": text, "pyproject.toml": ""})
    assert f"wrote {home}/literal_remedy.py" in workspace.cli("replace", "app/sub/a.py").out
    assert [python(*run) for run in runs] == ["7\n"] * len(runs)


def test_a_package_is_seen_without_a_mark_of_the_root(workspace):
    workspace.write({**PACKAGE, "app/sub/a.py": PAIR})
    assert workspace.cli("replace", "app/sub/a.py").status == 0
    assert python(*IMPORTED) == "7\n"


def test_the_module_is_written_once_and_its_edits_are_kept(workspace):
    workspace.commit({**PACKAGE, "app/a.py": PAIR * 2, "app/sub/a.py": PAIR, "app/b.py": PAIR})
    workspace.cli("replace", "app/a.py:2", "app/sub/a.py")
    tuned = workspace.read("app/literal_remedy.py").replace(b"100_000", b"500")
    workspace.write({"app/literal_remedy.py": tuned})
    assert "wrote" not in workspace.cli("replace", ".").out
    assert [data for path, data in workspace.contents().items() if "remedy" in path] == [tuned]
    assert workspace.read("app/a.py").count(b"import") == 1
    assert workspace.cli("replace", ".")[:2] == (0, b"Nothing to replace.\n")


def test_a_file_of_the_users_is_never_overwritten(workspace):
    workspace.write({"a.py": PAIR + SHOW, "literal_remedy.py": "mine = 1\n"})
    workspace.cli("replace", "a.py")
    assert workspace.read("literal_remedy.py") == b"mine = 1\n"
    assert workspace.read("literal_remedy_2.py") == remedy_module("literal").encode()
    assert python("a.py") == "7\n"


def test_the_diff_changes_nothing_and_gives_the_same_files(workspace):
    original = f"# coding: latin-1\nimport os\n{PAIR}# é".replace("\n", "\r\n").encode("latin-1")
    workspace.commit({"a b.py": original})
    done = workspace.cli("replace", "a b.py", "--diff")
    assert (done.status, workspace.contents()) == (0, {"a b.py": original})
    assert "would write literal_remedy.py" in done.err
    workspace.git("apply", stdin=done.stdout)
    patched = workspace.contents()
    workspace.git("checkout", ".")
    workspace.git("clean", "-f")
    workspace.cli("replace", "a b.py")
    assert workspace.contents() == patched
    assert patched["a b.py"] == original.replace(
        b"os\r\n", b"os\r\nfrom literal_remedy import parse_literal\r\n\r\n\r\n"
    ).replace(b"eval(text)", b"parse_literal(text, like_eval=True)")


def test_all_files_change_or_none(workspace):
    workspace.write({"a.py": PAIR, "b.py": PAIR})
    result = check(".")
    plan = plan_replacements(result.root, result.findings)
    workspace.write({"b.py": "newer"})
    with pytest.raises(UsageError, match=r"b\.py changed"):
        plan.write()
    assert workspace.contents() == {"a.py": PAIR.encode(), "b.py": b"newer"}


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("b.py", LIVE, "`robot` is a live object"),
        ("b.py", "def load_plugin(code):\n    exec(code)\n", "execlint remedy trusted"),
        ("b.ipynb", notebook(PAIR), "notebooks are not rewritten"),
    ],
)
def test_what_is_left_has_a_reason_and_the_rest_is_replaced(workspace, name, text, reason):
    workspace.write({"a.py": PAIR, name: text})
    done = workspace.cli("replace", ".")
    assert (done.status, reason in done.out, workspace.read(name)) == (1, True, text.encode())
    assert b"parse_literal" in workspace.read("a.py")


def test_a_guard_stays_until_all_of_its_sinks_are_replaced(workspace):
    workspace.commit({"guard.py": GUARD, "a.py": GUARDED, "b.py": GUARDED, "c.py": GUARDED})
    kept = "guard.py:1: keep this guard, which has 2 more sinks: b.py:4, c.py:4"
    assert kept in workspace.cli("replace", "a.py:4").out
    assert "guard.py:1: this guard now protects nothing" in workspace.cli("replace", ".").out
    assert workspace.read("guard.py") == GUARD.encode()


def test_a_line_may_name_what_a_path_leaves(workspace):
    hidden = f"{PAIR.rstrip()}  # noqa: XEC101\nsecond = eval('[1]')[0]\n"
    workspace.write({"a.py": hidden})
    assert (workspace.cli("replace", "a.py").status, workspace.contents()["a.py"]) == (
        0,
        hidden.encode(),
    )
    assert workspace.cli("replace", "a.py:2:12", "a.py:3").status == 0
    assert b"eval(" not in workspace.read("a.py")


def test_another_remedy_can_be_picked(workspace):
    workspace.write({"a.py": PAIR})
    workspace.cli("check")
    assert "pip install 'simpleeval" in workspace.cli("replace", "a.py", "--remedy=arithmetic").out
    assert sorted(workspace.contents()) == ["a.py", "arithmetic_remedy.py"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.py:1"], "lines that do are 2"),
        (["a.py", "--remedy", "rules"], "did you mean 'rule'"),
        (["a.py", "absent.py"], "absent.py"),
        (["a.py", "broken.py"], "nothing was replaced"),
        (["-"], "standard input"),
    ],
)
def test_wrong_usage_changes_nothing(workspace, arguments, cause):
    workspace.write({"a.py": PAIR, "broken.py": BROKEN})
    before, done = workspace.contents(), workspace.cli("replace", *arguments)
    assert (done.status, cause in done.err, workspace.contents()) == (2, True, before)


@posix_only
def test_a_link_out_of_the_project_must_be_named(workspace):
    workspace.commit({"../real.py": PAIR})
    os.symlink("../real.py", "link.py")
    assert "links out of the project" in workspace.cli("replace", ".").out
    assert workspace.read("link.py") == PAIR.encode()


LOADER = """
import importlib.util, pathlib
for path in pathlib.Path("skills").glob("[a-z]*.py"):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    skill = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(skill)
    print(skill.first(str([7])))
"""


@pytest.mark.parametrize("others", [{}, {"skills/__init__.py": ""}], ids=["folder", "package"])
def test_a_plugin_that_is_loaded_by_path_can_import_its_module(workspace, others):
    workspace.commit({"main.py": LOADER, "skills/pair.py": PAIR, **others})
    assert workspace.cli("replace", "skills/pair.py:2").status == 0
    assert python("main.py") == "7\n"


def test_a_package_keeps_its_module_though_its_setup_loads_files_by_path(workspace):
    workspace.commit({"setup.py": LOADER, "skills/pair.py": PAIR, "skills/__init__.py": ""})
    assert "wrote skills/literal_remedy.py" in workspace.cli("replace", "skills/pair.py").out


@pytest.mark.parametrize(
    ("name", "text", "is_told"),
    [
        ("pyproject.toml", '[project]\nrequires-python = ">=3.8,<4"', True),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.10"', False),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.7"', True),
        ("setup.cfg", "[options]\npython_requires = >= 3.6", True),
        ("setup.py", "setup(python_requires='>=3.9')", False),
        ("setup.py", "setup(python_requires='>=3')", True),
    ],
)
def test_a_project_for_older_pythons_is_told(workspace, name, text, is_told):
    workspace.write({"a.py": PAIR, name: text})
    assert ("needs Python 3.9 or later" in workspace.cli("replace", "a.py").out) == is_told
