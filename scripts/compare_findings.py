"""Show how two builds of execlint differ on a folder of projects.

A build is the path of an `execlint` command, or a folder of reports that `--save` wrote.
Exits 1 if anything differs.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

Report = dict[str, Any]
CHECK = ["check", "--isolated", "--no-cache", "--root", ".", "--format", "json"]
RANKS = ("note", "medium", "high", "critical")


class Difference(NamedTuple):
    kind: str
    place: str
    detail: str


def report_of(build: str, project: Path, jobs: int) -> Report:
    """Notes included."""
    if Path(build).is_dir():
        return json.loads(Path(build, f"{project.name}.json").read_bytes())
    program = str(Path(build).absolute()) if Path(build).is_file() else build
    command = [program, *CHECK, "--min-severity", "note", "--jobs", str(jobs)]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if not done.stdout:
        raise OSError(f"{build} wrote no report: {done.stderr.strip()}")
    return json.loads(done.stdout)


def differences(before: Report, after: Report) -> Iterator[Difference]:
    old, new = _by_place(before), _by_place(after)
    for key in sorted(old.keys() | new.keys()):
        was, now = old.get(key), new.get(key)
        place = _place(now or was)
        if now is None:
            yield Difference("lost" + _if_note(was), place, _described(was))
        elif was is None:
            yield Difference("new" + _if_note(now), place, _described(now))
        else:
            kinds = _changes(was, now)
            detail = f"{was['severity']} {was['origin']} -> {_described(now)}"
            yield from (Difference(kind, place, detail) for kind in kinds)
    old_problems, new_problems = _problems(before), _problems(after)
    yield from (Difference("new-problem", *one) for one in sorted(new_problems - old_problems))
    yield from (Difference("lost-problem", *one) for one in sorted(old_problems - new_problems))


def _changes(was: Report, now: Report) -> Iterator[str]:
    rise = RANKS.index(now["severity"]) - RANKS.index(was["severity"])
    if rise:
        yield "raised" if rise > 0 else "lowered"
    elif was["origin"] != now["origin"]:
        yield "origin"
    if was["fingerprint"] != now["fingerprint"]:
        yield "fingerprint"


def _by_place(report: Report) -> dict[tuple[object, ...], Report]:
    ends = ("line", "column", "end_line", "end_column", "code")
    return {
        (one["path"], one["cell"] or 0, *(one[field] for field in ends)): one
        for one in report["findings"]
    }


def _problems(report: Report) -> set[tuple[str, str]]:
    return {(_place(one), one["reason"]) for one in report["problems"]}


def _place(one: Report) -> str:
    cell = f":cell {one['cell']}" if one.get("cell") else ""
    return f"{one['path']}{cell}:{one['line'] or 1}"


def _if_note(finding: Report) -> str:
    return "-note" if finding["severity"] == "note" else ""


def _described(finding: Report) -> str:
    return "{code} {severity} {origin}: {message}".format(**finding)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="a folder with one project in each subfolder")
    parser.add_argument("builds", nargs="+", metavar="build", help="the old one, then the new one")
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep the last build's reports")
    parser.add_argument("--only", action="append", metavar="GLOB", help="projects, by name")
    parser.add_argument("--jobs", type=int, default=1, help="processes for each run [1]")
    arguments = parser.parse_args()
    if len(arguments.builds) != 2 and not (arguments.save and len(arguments.builds) == 1):
        parser.error("give two builds, or one build and --save")
    return arguments


def main() -> int:
    arguments = _arguments()
    counts: Counter[str] = Counter()
    for project in sorted(filter(Path.is_dir, arguments.projects.iterdir())):
        if not any(fnmatch(project.name, glob) for glob in arguments.only or ["*"]):
            continue
        try:
            reports = [report_of(build, project, arguments.jobs) for build in arguments.builds]
        except OSError as error:
            print(f"not-compared {project.name}: {error}", flush=True)
            counts["not-compared"] += 1
            continue
        if arguments.save:
            arguments.save.mkdir(parents=True, exist_ok=True)
            (arguments.save / f"{project.name}.json").write_text(json.dumps(reports[-1]))
        for kind, place, detail in differences(reports[0], reports[-1]):
            print(f"{kind} {project.name}/{place} {detail}", flush=True)
            counts[kind] += 1
    print(", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())) or "no difference")
    return 1 if counts else 0


if __name__ == "__main__":
    sys.exit(main())
