"""The documented set-up, in real Neovim."""

import json
import os
import re
import subprocess
from pathlib import Path

from checkout import page
from requirements import program

from execlint.catalog.remedies import remedy_module

HERE = Path(__file__).resolve().parent
RUNNER = """\
def count(text):
    return "😋", int(eval(text))
def run(code):
    exec(code)
def calculate(formula):
    return eval(formula)
"""


def test_neovim_shows_findings_and_applies_actions(workspace, tmp_path):
    init = tmp_path / "init.lua"
    init.write_text(re.search(r"```lua\n(.*?)```", page("editors.md"), re.DOTALL)[1])
    workspace.write(
        {"pyproject.toml": "", "runner.py": RUNNER, "main.py": "from runner import count\n"}
    )
    homes = {
        f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")
    }
    done = subprocess.run(
        [program("nvim"), "--headless", "-n", "-u", init, "-l", HERE / "neovim_session.lua"],
        env=os.environ | homes,
        capture_output=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr.decode()
    seen = json.loads(done.stdout)
    assert seen["opened"][:2] == [
        ["XEC101", "WARN", "eval(text)"],
        ["XEC102", "WARN", "exec(code)"],
    ]
    assert ["XEC101", "ERROR", "eval(text)"] in seen["traced"]
    assert "XEC102" in seen["hover"]
    assert '    return "😋", int(ast.literal_eval(text))' in seen["text"]
    [module] = set(workspace.root.glob("*.py")) - {
        workspace.root / one for one in ("main.py", "runner.py")
    }
    assert module.read_text(encoding="utf-8").strip() == remedy_module("arithmetic").strip()
    assert "    exec(code)  # execlint: ignore[XEC102] <reason>" in seen["text"]
