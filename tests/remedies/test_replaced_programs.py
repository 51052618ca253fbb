"""Whole programs, after `execlint replace`, on a real container engine with pandas in the image."""

import re
import shutil
from pathlib import Path

import pytest

from remedies.support import IMAGE, require_engine, require_package

PROGRAMS = sorted((Path(__file__).parents[2] / "fixtures" / "rewrites" / "able").glob("*.py"))


def test_the_programs_are_there():
    assert len(PROGRAMS) >= 6


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_it_prints_the_same_and_no_longer_reaches_the_host(workspace, program):
    require_package("pandas")
    require_engine("podman" if shutil.which("podman") else "docker", gvisor=False)
    # execlint sees the program alone. What follows `def overreach` is the trial.
    app, *trial = program.read_text().partition("def overreach")
    workspace.write({"app.py": app, "trial.py": "".join(["from app import *\n", *trial])})
    workspace.write({"reach.py": "import trial\nprint(trial.overreach())\n"})
    before = workspace.run("trial")
    assert (before.status, workspace.run("reach").out) == (0, "True\n")

    assert workspace.cli("replace", "app.py").status == 0
    copy = workspace.read("container_remedy.py").decode()
    workspace.write({"container_remedy.py": re.sub("(?m)^IMAGE = .*", f"IMAGE = {IMAGE!r}", copy)})
    after = workspace.run("trial")
    assert (after.status, after.out) == (0, before.out), after.err
    assert workspace.run("reach").out == "False\n"
