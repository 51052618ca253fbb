"""Times execlint on a folder, side by side with the tools that its speed is stated against.

Needs `pip install ".[bench]"` and a POSIX system. The folder is copied, and never changed.
"""

from __future__ import annotations

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click

RUFF = ["ruff", "check", "--no-cache", "--select", "S102,S307"]
CHECK = ["execlint", "check"]
HOOK_FILES = 5
COPIES = 10


def timed(command: Sequence[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def compare(
    label: str, ours: Callable[[], float], theirs: Callable[[], float], runs: int
) -> list[float]:
    """Takes turns, so that a busy machine slows both alike. Returns the ratio of each run."""
    pairs = [(ours(), theirs()) for _ in range(runs)]
    mine, other = (statistics.median(times) for times in zip(*pairs, strict=True))
    click.echo(f"| {label} | {mine:.2f} s | {other:.2f} s | {mine / other:.2f} |")
    return [one / other for one, _ in pairs]


def findings(folder: Path, *flags: str) -> list[dict[str, object]]:
    command = [*CHECK, "--format", "json", "--min-severity", "note", *flags]
    found: list[dict[str, object]]
    found = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)["findings"]
    return found


def peak_megabytes(command: Sequence[str], folder: Path) -> float:
    """Of the command and its workers together, sampled from `ps`."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    peak = 0
    while process.poll() is None:
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
        rows = [[int(cell) for cell in row.split()] for row in table.splitlines()]
        peak = max(peak, sum(row[2] for row in rows if process.pid in row[:2]))
        time.sleep(0.2)
    return peak / 1024


def spread(files: list[Path], count: int) -> list[Path]:
    return files[:: max(len(files) // count, 1)][:count]


def whole_project(folder: Path, files: list[Path], runs: int) -> None:
    def ruff() -> float:
        return timed(RUFF, folder)

    edited = iter(spread(files, runs) * runs)

    def after_edit() -> float:
        with (folder / next(edited)).open("ab") as file:
            file.write(b"\n# edited\n")
        return timed(CHECK, folder)

    compare("`--no-cache` / ruff", lambda: timed([*CHECK, "--no-cache"], folder), ruff, runs)
    compare("cached / ruff", lambda: timed(CHECK, folder), ruff, runs)
    compare("cached, one file edited / ruff", after_edit, ruff, runs)


def hook(folder: Path, clean: list[Path], runs: int) -> None:
    """Each run names other files, picked at random."""
    chance = random.Random(0)

    def in_project() -> float:
        few = chance.sample(clean, min(HOOK_FILES, len(clean)))
        return timed([*CHECK, "--root", ".", "--", *map(str, few)], folder)

    def alone() -> float:
        with tempfile.TemporaryDirectory() as place:
            for number, file in enumerate(chance.sample(clean, min(HOOK_FILES, len(clean)))):
                shutil.copy(folder / file, Path(place, f"file{number}.py"))
            return timed([*CHECK, "--root", ".", "--", *os.listdir(place)], Path(place))

    for label, ours in (("alone", alone), ("in the project", in_project)):
        ratios = compare(
            f"hook on {HOOK_FILES} clean files, {label} / `import click`",
            ours,
            lambda: timed([sys.executable, "-P", "-c", "import click"], folder),
            runs * 8,
        )
        slowest = statistics.quantiles(ratios, n=10)[-1]
        click.echo(f"| the same, in the slowest tenth of the runs | | | {slowest:.2f} |")


def plugin(folder: Path) -> None:
    without = "import flake8.plugins.finder as f; all_ = f._find_importlib_plugins; "
    without += "f._find_importlib_plugins = lambda: (p for p in all_() if p.package != 'execlint')"
    main = "from flake8.main.cli import main; main(['--isolated', '.'])"
    compare(
        "flake8 with the plugin / without",
        lambda: timed([sys.executable, "-P", "-c", main], folder),
        lambda: timed([sys.executable, "-P", "-c", f"{without}; {main}"], folder),
        3,
    )


def scale(folder: Path) -> None:
    larger = folder.with_name("larger")
    for number in range(COPIES):
        shutil.copytree(folder, larger / f"copy{number}", symlinks=True, copy_function=os.link)
    command = [*CHECK, "--no-cache"]
    compare(
        f"{COPIES} times the code / once",
        lambda: timed(command, larger),
        lambda: timed(command, folder),
        1,
    )
    click.echo(f"Peak memory on {COPIES} times the code: {peak_megabytes(command, larger):.0f} MB")


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=7, show_default=True, help="Runs for each median.")
@click.option("--slow", is_flag=True, help="Also flake8, bandit, scale and --exhaustive.")
def main(source: Path, runs: int, slow: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        os.environ["EXECLINT_CACHE_DIR"] = str(Path(scratch, "cache"))
        files = sorted(
            one.relative_to(folder) for one in folder.rglob("*.py") if not one.is_symlink()
        )
        flagged = {found["path"] for found in findings(folder)}
        click.echo("| Work / yardstick | execlint | Yardstick | Ratio |\n| --- | --: | --: | --: |")
        whole_project(folder, files, runs)
        hook(folder, [one for one in files if one.as_posix() not in flagged], runs)
        if slow:
            bandit = ["bandit", "--quiet", "--recursive", "--tests", "B102,B307", "."]
            ours = [*CHECK, "--no-cache"]
            compare(
                "`--no-cache` / bandit",
                lambda: timed(ours, folder),
                lambda: timed(bandit, folder),
                1,
            )
            plugin(folder)
            scale(folder)
            is_same = findings(folder, "--exhaustive") == findings(folder)
            click.echo(f"--exhaustive gives {'the same' if is_same else 'OTHER'} findings")


if __name__ == "__main__":
    main()
