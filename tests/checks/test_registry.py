"""A rule is its data file and one module."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import execlint
from execlint.catalog.location import RULES
from execlint.catalog.rules import rules
from execlint.checks.registry import registered_rules

DATA = """\
name = "debugger"
summary = "A debugger is started."
role = "sink"
check = "debugger.started_debuggers"
triggers = [{ words = ["breakpoint"] }]
explanation = "Whoever holds the terminal can run any code."
"""
MODULE = """\
from execlint import ir
from execlint.checks import places
from execlint.finding import Origin, Remedy, Severity


def started_debuggers(file):
    for call in ir.calls_named(file.module, "breakpoint"):
        yield places.finding(
            call, "XEC199", Severity.HIGH, Origin.STDIN,
            message="a debugger is started", remedy=Remedy("trusted", "remove it"),
        )
"""


def test_a_new_rule_needs_no_change_to_any_other_file(workspace, tmp_path_factory):
    package = tmp_path_factory.mktemp("site") / "execlint"
    shutil.copytree(Path(execlint.__file__).parent, package)
    shutil.copytree(RULES, package / "data" / "rules", dirs_exist_ok=True)
    (package / "data" / "rules" / "XEC199.toml").write_text(DATA)
    (package / "checks" / "debugger.py").write_text(MODULE)
    workspace.write({"a.py": "# breakpoint\nbreakpoint()\n", "b.py": "print('breakpoint')\n"})
    done = workspace.run(
        "execlint", "check", "--format", "json", env={"PYTHONPATH": str(package.parent)}
    )
    found = json.loads(done.out)["findings"]
    assert [(one["path"], one["line"], one["name"]) for one in found] == [("a.py", 2, "debugger")]


def test_every_rule_about_code_is_registered_once():
    registered = sorted(code for rule in registered_rules() for code in rule.codes)
    assert registered == [one.code for one in rules() if not one.code.startswith("XEC9")]


def test_the_gate_is_built_without_libcst():
    program = (
        "import sys; from execlint.engine.running.survey import ScanOptions, gate_for;"
        "gate_for(ScanOptions()); sys.exit('libcst' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
