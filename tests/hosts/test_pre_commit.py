"""Real `pre-commit`, which builds the hook's environment from a copy of this project."""

import json
import shutil

import pytest
from checkout import CHECKOUT
from workspace import CLEAN, EVAL, LOOKUP, notebook

SHIPPED = ("src", "rules", "fixtures/examples")
SHIPPED_FILES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml")


@pytest.fixture
def hooks(workspace, monkeypatch):
    copy = workspace.root.parent / "hooks"
    for folder in SHIPPED:
        shutil.copytree(CHECKOUT / folder, copy / folder)
    for file in SHIPPED_FILES:
        shutil.copy(CHECKOUT / file, copy)
    workspace.commit(repository=copy)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(workspace.root.parent / "pre-commit"))
    revision = workspace.git("-C", copy, "rev-parse", "HEAD").decode().strip()
    ids = [{"id": "execlint"}, {"id": "execlint-fix"}]
    settings = {"repos": [{"repo": str(copy), "rev": revision, "hooks": ids}]}
    workspace.write({".pre-commit-config.yaml": json.dumps(settings)})


@pytest.mark.usefixtures("hooks")
def test_both_hooks_and_a_harmless_change(workspace):
    workspace.configure("exclude = ['vendor']\nbaseline = 'known.json'")
    workspace.write({"known.py": EVAL})
    workspace.cli("check", "--write-baseline", "known.json")
    reported = {"-dash.py": EVAL, "n.ipynb": notebook("eval(x)"), "fixable.py": LOOKUP}
    reported["by_uv"] = f"#!/usr/bin/env -S uv run --script\n{EVAL}"
    workspace.write({"shell": '#!/bin/sh\nexec python3 "$@"\n'})
    workspace.commit({**reported, "clean.py": CLEAN, "vendor/lib.py": LOOKUP})

    done = workspace.run("pre_commit", "run", "--all-files")

    assert done.status == 1, done.out + done.err
    checking, fixing = done.out.split("- hook id: execlint\n")[1].split("- hook id: execlint-fix\n")
    assert all(f"{name}:" in checking for name in reported)
    assert not any(
        f"{name}:" in checking for name in ("vendor/lib.py", "known.py", "shell", "clean.py")
    )
    assert "1 file excluded" in checking
    assert "fixable.py:5:12: fixed XEC101" in fixing
    assert workspace.git("diff", "--name-only") == b"fixable.py\n"

    # In the same test, since building the hook's environment takes most of the time.
    workspace.commit()
    workspace.write({"new.py": CLEAN})
    workspace.git("add", "new.py")
    done = workspace.run("pre_commit", "run", "execlint")
    assert (done.status, "Passed" in done.out) == (0, True), done.out + done.err

    # A commit that only adds a route, and then one that adds a second to the accepted sink.
    workspace.commit({"core.py": 'def _run(t):\n    eval(t)\n_run("1")\n'})
    for name in ("web.py", "api.py"):
        route = "from flask import request\nfrom core import _run\n_run(request.args['q'])\n"
        workspace.write({name: route})
        workspace.git("add", name)
        done = workspace.run("pre_commit", "run", "execlint")
        assert (done.status, "core.py:2" in done.out) == (1, True), done.out + done.err
        workspace.cli("check", "--write-baseline", "known.json")
        workspace.commit()
