"""Rewrites the sample report in the docs from what execlint prints today."""

import argparse
import re
import sys
from pathlib import Path

import execlint
from execlint.report import render

TOP = Path(__file__).resolve().parent.parent
PROJECT = TOP / "fixtures" / "sample"
PAGES = (TOP / "docs" / "reports.md",)
SAMPLE = re.compile(r"(?<=```text\n)critical\[.*?(?=```)", re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one is stale")
    only_checks = parser.parse_args().check
    report = render(execlint.check(PROJECT, root=PROJECT, isolated=True, no_cache=True), "full")
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        fresh, found = SAMPLE.subn(lambda _: report, text, count=1)
        if not found:
            sys.exit(f"{page} has no sample report")
        if only_checks and fresh != text:
            sys.exit(f"{page} is stale: run python scripts/sample_report.py")
        if fresh != text:
            page.write_text(fresh, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
