"""Compares `execlint check ARCHIVE` with a check of its unpacked tree: the findings and the time.

python benchmarks/archives.py FOLDER_OF_ARCHIVES
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path
from statistics import median

RUNS = 5
_CHECK = [sys.executable, "-P", "-m", "execlint", "check", "--format=json", "--min-severity=note"]
_AS_AUDITOR = ["--isolated", "--no-suppressions", "--no-cache"]


def unpacked(archive: Path, folder: Path) -> Path:
    """Unpack an archive, and return the root of its project."""
    if archive.suffix in (".whl", ".zip"):
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder)
        return folder
    with tarfile.open(archive) as tarred:
        tarred.extractall(folder, filter="data")
    [top] = folder.iterdir()
    return top


def timed_check(*arguments: str | Path) -> tuple[float, dict]:
    start = time.perf_counter()
    done = subprocess.run([*_CHECK, *map(str, arguments)], capture_output=True)
    return time.perf_counter() - start, json.loads(done.stdout)


def verdicts(report: dict) -> list[tuple]:
    """Return what must agree. A fingerprint stands for the rule, the inner path and the code."""
    keys = ("fingerprint", "line", "column", "severity", "origin", "message")
    findings = [tuple(finding[key] for key in keys) for finding in report["findings"]]
    return [(report["files"], len(report["problems"])), *sorted(findings)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    totals = [0.0, 0.0]
    print("| Archive | Files | Findings | Same | Archive | Tree | Ratio |")
    for archive in sorted(parser.parse_args().folder.iterdir()):
        with tempfile.TemporaryDirectory() as folder:
            root = unpacked(archive, Path(folder))
            pairs = [
                (timed_check(archive), timed_check(*_AS_AUDITOR, "--root", root, root))
                for _ in range(RUNS)
            ]
        packed_time = median(packed[0] for packed, _ in pairs)
        tree_time = median(tree[0] for _, tree in pairs)
        totals = [totals[0] + packed_time, totals[1] + tree_time]
        (_, report), (_, tree_report) = pairs[0]
        is_same = verdicts(report) == verdicts(tree_report)
        print(
            f"| {archive.name} | {report['files']} | {len(report['findings'])} | {is_same} "
            f"| {packed_time:.2f} s | {tree_time:.2f} s | {packed_time / tree_time:.2f} |",
            flush=True,
        )
    print(f"In all: {totals[0]:.1f} s against {totals[1]:.1f} s, {totals[0] / totals[1]:.2f} times")


if __name__ == "__main__":
    main()
