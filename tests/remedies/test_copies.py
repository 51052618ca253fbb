"""A team's own copies: their parts, their release, and how they are renewed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from execlint.catalog import remedy_copies
from execlint.catalog.models import REMEDY_IDS
from execlint.catalog.remedies import parts_for, remedy_module
from execlint.catalog.remedy_copies import read_copy
from execlint.catalog.remedy_stamps import stamped
from execlint.version import VERSION

OLD = Path(__file__).parents[2] / "fixtures" / "remedy_copies"
FIRST_CONTAINER = (OLD / "first_container.txt").read_text()
SECOND_CAST = (OLD / "second_cast.txt").read_text()


def ruff(*arguments, text):
    command = [sys.executable, "-m", "ruff", *arguments, "--isolated", "--quiet", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True)


@pytest.mark.parametrize("id", [id for id in REMEDY_IDS if id != "trusted"])
def test_each_copy_names_its_release(id):
    copy = read_copy(remedy_module(id))
    assert (copy.id, copy.release, copy.is_edited, copy.is_behind) == (id, VERSION, False, False)


@pytest.mark.parametrize("id", ["container", "monty"])
def test_each_part_stands_alone(id):
    pytest.importorskip("ruff")
    for part in parts_for(id):
        text = remedy_module(id, [part])
        assert ruff("check", "--select=F", text=text).stdout == "", part
        assert part == "tables" or len(text) < len(remedy_module(id))
    defined = {
        getattr(node, "name", "") for node in ast.parse(remedy_module(id, ["run_child"])).body
    }
    assert {"run_child", "run_in_scope", "_Mirror"} & defined == {"run_child"}


def test_a_report_says_when_a_copy_is_behind_and_update_renews_it(workspace):
    tuned = FIRST_CONTAINER.replace("docker.io/library/python:3.13-slim", "localhost/ours")
    workspace.write(
        {"app/runner.py": tuned, "cast.py": SECOND_CAST, "new.py": remedy_module("json")}
    )
    report = workspace.cli("check")
    warnings = [line for line in (report.out + report.err).splitlines() if "remedy of" in line]
    assert len(warnings) == 2
    assert "app/runner.py is the container remedy of execlint 0.1.0" in warnings[0]

    assert workspace.cli("remedy", "--update").status == 0
    assert workspace.read("cast.py").decode() == remedy_module("cast")
    expected = remedy_module("container").replace(
        "docker.io/library/python:3.13-slim", "localhost/ours"
    )
    assert workspace.read("app/runner.py").decode() == expected
    report = workspace.cli("check")
    assert "remedy of" not in report.out + report.err
    assert workspace.cli("remedy", "--update").out.count("up to date") == 3


def earlier(text, release="0.1.5"):
    """The cast remedy as another release might have printed it."""
    docstring, _, rest = text.partition("\n\n# The cast")
    return stamped(docstring + "\n\n" + rest.partition("\n\n")[2], "cast", release, ())


def test_an_untuned_setting_takes_the_new_default_and_a_tuned_one_stays():
    old = earlier(remedy_module("cast").replace("MAX_LENGTH = 100", "MAX_LENGTH = 7"))
    assert read_copy(old).is_behind
    assert remedy_copies.renewed(old) == remedy_module("cast")
    tuned = remedy_copies.renewed(old.replace("= 7", "= 9  # ours"))
    assert tuned == remedy_module("cast").replace("MAX_LENGTH = 100", "MAX_LENGTH = 9  # ours")
    assert not read_copy(tuned).is_edited


def test_a_copy_is_not_behind_a_release_that_prints_the_same_or_an_older_one():
    assert not read_copy(earlier(remedy_module("cast"))).is_behind
    assert not read_copy(earlier(remedy_module("cast") + "X = 1\n", "99.0.0")).is_behind


@pytest.mark.parametrize(
    "edited",
    [
        SECOND_CAST.replace("(10, 0)", "(10,)"),
        SECOND_CAST + "# our own remark\n",
        SECOND_CAST + "OUR_LIMIT = 1\n",
        SECOND_CAST + "def (\n",
    ],
    ids=["code", "comment", "constant", "broken"],
)
def test_other_edits_are_never_overwritten(workspace, edited):
    workspace.write({"cast_remedy.py": edited, "other.py": SECOND_CAST})
    done = workspace.cli("remedy", "--update")
    assert (done.status, workspace.read("cast_remedy.py").decode()) == (1, edited)
    assert "cast_remedy.py: left, because it" in done.out
    assert workspace.read("other.py").decode() == remedy_module("cast")


def test_formatting_and_line_endings_are_no_edits(workspace):
    pytest.importorskip("ruff")
    assert not read_copy(ruff("format", text=remedy_module("container")).stdout).is_edited
    workspace.write({"cast.py": "\ufeff" + SECOND_CAST.replace("\n", "\r\n")})
    assert workspace.cli("remedy", "--update", "cast.py").status == 0
    found = workspace.read("cast.py")
    assert found == remedy_module("cast").replace("\n", "\r\n").encode()


def test_update_adds_parts(workspace):
    workspace.write({"box.py": workspace.cli("remedy", "container", "--parts=run_in_scope").out})
    assert not read_copy(workspace.read("box.py").decode()).offers(["tables"])
    assert workspace.cli("remedy", "--update", "--parts=tables").status == 0
    assert workspace.read("box.py").decode() == remedy_module(
        "container", ["run_in_scope", "tables"]
    )


def test_the_recipe_of_an_image(workspace):
    recipe = workspace.cli("remedy", "gvisor", "--containerfile", "pandas>=2,<3", "matplotlib").out
    assert [line for line in recipe.splitlines() if not line.startswith("#")] == [
        "FROM docker.io/library/python:3.13-slim",
        "RUN python3 -m pip install --no-cache-dir 'pandas>=2,<3' matplotlib",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--update", "missing.py"], "missing.py"),
        (["--containerfile"], "name the remedy"),
        (["wasm", "--containerfile"], "has no image"),
        (["container", "--containerfile", "a\nRUN b"], "not a requirement"),
        (["container", "pandas"], "add --containerfile"),
        (["monty", "--parts=tables"], "has no part 'tables'"),
        (["json", "--parts=tables"], "no parts"),
    ],
)
def test_wrong_usage(workspace, arguments, cause):
    done = workspace.cli("remedy", *arguments)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
