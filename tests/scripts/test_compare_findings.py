"""scripts/compare_findings.py, on saved reports."""

import json
import subprocess
import sys

from checkout import CHECKOUT

SCRIPT = CHECKOUT / "scripts" / "compare_findings.py"


def finding(line, severity, origin, fingerprint="a"):
    place = {"path": "a.py", "cell": None, "line": line, "end_line": line}
    said = {"code": "XEC101", "severity": severity, "origin": origin, "message": "text is run"}
    return place | said | {"column": 1, "end_column": 9, "fingerprint": fingerprint}


def test_each_kind_of_difference_has_its_line(tmp_path):
    same = finding(9, "high", "file")
    builds = {
        "old": [finding(1, "high", "cli"), finding(2, "note", "own"), finding(3, "high", "cli")],
        "new": [
            finding(2, "high", "cli"),
            finding(3, "high", "cli", "b"),
            finding(4, "note", "own"),
        ],
    }
    (tmp_path / "projects" / "shop").mkdir(parents=True)
    for build, found in builds.items():
        (tmp_path / build).mkdir()
        report = {"findings": [*found, same], "problems": []}
        (tmp_path / build / "shop.json").write_text(json.dumps(report))
    command = [sys.executable, SCRIPT, "projects", *builds]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert [line.split()[:2] for line in done.stdout.splitlines()[:-1]] == [
        ["lost", "shop/a.py:1"],
        ["raised", "shop/a.py:2"],
        ["fingerprint", "shop/a.py:3"],
        ["new-note", "shop/a.py:4"],
    ]
