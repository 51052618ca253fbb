"""Times execlint side by side with the tools that its speed is stated against.

A PART is one of those below, with no PART for all. PART:NAME,NAME picks projects or shapes.
Needs `pip install ".[bench]"` and a POSIX system. No project is changed.
"""

from __future__ import annotations

import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Coroutine, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import click
from editor import Editor
from extremes import EXTREMES
from projects import EVERY, LARGE, PROJECTS, SIX, THIRTEEN, export
from shapes import SHAPES
from timing import (
    BANDIT,
    CHECK,
    COLD,
    LLMSAFE,
    RUFF,
    Stopwatch,
    heading,
    largest_megabytes,
    megabytes,
    peak_megabytes,
    processor_seconds,
    remark,
    row,
)

from execlint.report.escaping import printable
from execlint.server.checker import PAUSE

HOOK_FILES = 5
COPIES = 10
EDITED_FILES = 20
EDITS = 1000


@dataclass(frozen=True)
class Bench:
    watch: Stopwatch
    projects: Path
    clones: Path | None
    scratch: Path

    def project(self, name: str) -> Path:
        if not (self.projects / name).is_dir():
            if self.clones is None:
                raise click.ClickException(f"{self.projects} lacks {name}; give --clones")
            export(name, self.clones, self.projects / name)
        return self.projects / name

    def folders(self, names: Sequence[str]) -> dict[str, Path]:
        return {name: self.project(name) for name in names}

    @property
    def briefly(self) -> Stopwatch:
        """For a yardstick that is slow."""
        return replace(self.watch, runs=min(self.watch.runs, 2))


def findings(folder: Path, *flags: str) -> list[dict[str, Any]]:
    command = [*CHECK, "--format", "json", "--min-severity", "note", *flags]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)["findings"]


def python_files(folder: Path) -> list[str]:
    files = (one for one in folder.rglob("*.py") if not one.is_symlink())
    return sorted(one.relative_to(folder).as_posix() for one in files)


def side_by_side(
    watch: Stopwatch, label: str, folders: dict[str, Path], ours: list[str], theirs: list[str]
) -> None:
    """Print a row for each project, and for their sum if they are a whole set."""
    times = {
        name: watch.compare(f"{name}, {label}", watch.of(ours, folder), watch.of(theirs, folder))
        for name, folder in folders.items()
    }
    for title, names in (("six", SIX), ("thirteen", THIRTEEN)):
        if times.keys() >= names.keys():
            mine, other = zip(*(times[name] for name in names), strict=True)
            row(f"the {title} together, {label}", sum(mine), sum(other))


def cold(bench: Bench, names: Sequence[str]) -> None:
    """Without the cache, against ruff."""
    side_by_side(bench.watch, "cold / ruff", bench.folders(names), COLD, RUFF)


def llmsafe(bench: Bench, names: Sequence[str]) -> None:
    """Without the cache, against llmsafe."""
    side_by_side(bench.briefly, "cold / llmsafe", bench.folders(names), COLD, LLMSAFE)


def bandit(bench: Bench, names: Sequence[str]) -> None:
    """Without the cache, against bandit."""
    side_by_side(bench.briefly, "cold / bandit", bench.folders(names), COLD, BANDIT)


def cached(bench: Bench, name: str) -> None:
    """With the cache, also after an edit, against ruff."""
    watch, folder = bench.watch, bench.scratch / "edited" / name
    shutil.copytree(bench.project(name), folder, symlinks=True)
    files, chance = python_files(folder), random.Random(0)

    def after_edit() -> float:
        with (folder / chance.choice(files)).open("ab") as file:
            file.write(b"\n# edited\n")
        return watch.time(CHECK, folder)

    watch.time(CHECK, folder)
    watch.compare(f"{name}, cached / ruff", watch.of(CHECK, folder), watch.of(RUFF, folder))
    watch.compare(f"{name}, cached, one file edited / ruff", after_edit, watch.of(RUFF, folder))


def hook(bench: Bench, name: str) -> None:
    """The hook on a few files, cached, against ruff on the whole project."""
    watch, folder = replace(bench.watch, runs=bench.watch.runs * 3), bench.project(name)
    flagged = {found["path"] for found in findings(folder)}
    chance = random.Random(0)

    def measure(kind: str, files: list[str]) -> None:
        times = []

        def run() -> float:
            few = chance.sample(files, min(HOOK_FILES, len(files)))
            times.append(watch.time([*CHECK, "--root", ".", "--", *few], folder))
            return times[-1]

        label = f"{name}, the hook on {HOOK_FILES} files {kind} / ruff"
        _, ruff = watch.compare(label, run, watch.of(RUFF, folder))
        row("the slowest of those runs / ruff", max(times), ruff)

    measure("without findings", [one for one in python_files(folder) if one not in flagged])
    measure("with findings", sorted(flagged))


def flagged_files(folder: Path) -> list[str]:
    return sorted({one["path"] for one in findings(folder) if not one["cell"]})


def with_a_new_line(text: str, number: int) -> str:
    """Every line moves, and the code is new each time."""
    return f"typed_{number} = {number}\n{text}"


async def server(bench: Bench, name: str) -> None:
    """From an edit in the server to its diagnostics, the pause included, against ruff."""
    watch, folder = bench.watch, bench.project(name)
    flagged, chance = flagged_files(folder), random.Random(0)
    async with Editor(folder).running() as editor:
        first = await editor.set_text(flagged[0], editor.saved(flagged[0]))
        row(f"{name}, the server's first diagnostics / ruff", first, watch.time(RUFF, folder))
        editor.close(flagged[0])
        for kind, files in (("any file", python_files(folder)), ("a file with findings", flagged)):
            ours, theirs = [], []
            for path in chance.sample(files, min(EDITED_FILES, len(files))):
                await editor.set_text(path, text := editor.saved(path))
                await editor.settle()
                theirs.append(watch.time(RUFF, folder))
                used, edits = processor_seconds(editor.process), range(watch.runs)
                times = [await editor.set_text(path, with_a_new_line(text, n)) for n in edits]
                used = (processor_seconds(editor.process) - used) / watch.runs
                ours.append(PAUSE + used if watch.cpu else statistics.median(times))
                editor.close(path)
            ruff = statistics.median(theirs)
            row(f"{name}, an edit to {kind} / ruff", statistics.median(ours), ruff)
            row("in the slowest of those files / ruff", max(ours), ruff)


async def growth(bench: Bench, name: str) -> None:
    """The server's memory over 1,000 edits."""
    folder = bench.project(name)
    files = random.Random(0).sample(flagged := flagged_files(folder), min(5, len(flagged)))
    async with Editor(folder).running() as editor:
        for number in range(1, EDITS + 1):
            path = files[number % len(files)]
            await editor.set_text(path, with_a_new_line(editor.saved(path), number))
            if number % (EDITS // 5) == 0:
                await editor.settle()
                size = f"{megabytes(editor.process):.0f} MB"
                remark(f"{name}, the server after {number:,} edits", size)


def shapes(bench: Bench, name: str) -> None:
    """Time and memory on generated code at ten times its size, against its size."""
    watch, shape = bench.watch, SHAPES[name]
    small, large = (
        shape.write(bench.scratch / f"{name}{size}", size) for size in (shape.size, shape.size * 10)
    )
    if len(findings(small, "--no-cache")) < shape.size:
        raise click.ClickException(f"some sinks of the shape {name} are not reported")
    command = [*COLD, "--jobs", "1", *shape.flags]
    label = f"{name}, {shape.size * 10} / {shape.size}"
    watch.compare(label, watch.of(command, large), watch.of(command, small))
    sizes = largest_megabytes(command, large), largest_megabytes(command, small)
    row("its memory", *sizes, form="{:.0f} MB")


def limits(bench: Bench, name: str) -> None:
    """A generated file that is just inside a limit."""
    folder = bench.scratch / "limits" / name
    folder.mkdir(parents=True)
    (folder / "app.py").write_text(EXTREMES[name](), encoding="utf-8")
    try:
        result = f"{bench.watch.time(COLD, folder, must_analyse_all=True):.1f} s"
    except click.ClickException:
        result = "NOT ANALYSED"
    remark(f"just inside the limits: {name}", result)
    shutil.rmtree(folder)


def memory(bench: Bench, name: str) -> None:
    """Time and peak memory on ten copies."""
    watch, folder, larger = replace(bench.watch, runs=1), bench.project(name), bench.scratch / name
    for number in range(COPIES):
        without_root = shutil.ignore_patterns(".git")
        shutil.copytree(folder, larger / f"copy{number}", symlinks=True, ignore=without_root)
    watch.compare(f"{name}, {COPIES} copies / one", watch.of(COLD, larger), watch.of(COLD, folder))
    remark(f"peak memory on {COPIES} copies", f"{peak_megabytes(COLD, larger):.0f} MB")


def flake8(bench: Bench, names: Sequence[str]) -> None:
    """flake8 with the plugin, cold and cached, against flake8 without it."""
    without = "import flake8.plugins.finder as f; all_ = f._find_importlib_plugins; "
    without += "f._find_importlib_plugins = lambda: (p for p in all_() if p.package != 'execlint')"
    main = "from flake8.main.cli import main; main(['--isolated', '.'])"
    forget = "import os, shutil; shutil.rmtree(os.environ['EXECLINT_CACHE_DIR'], True)"
    python, folders = [sys.executable, "-P", "-c"], bench.folders(names)
    alone, label = [*python, f"{without}; {main}"], "flake8 with the plugin, {} / without"
    afresh = [*python, f"{forget}; {main}"]
    side_by_side(bench.briefly, label.format("cold"), folders, afresh, alone)
    for folder in folders.values():
        findings(folder)
    side_by_side(bench.briefly, label.format("cached"), folders, [*python, main], alone)


async def shown_by_server(folder: Path, files: Sequence[str]) -> list[tuple[object, ...]]:
    """Once each of the files has been emptied, edited and put back."""
    async with Editor(folder).running() as editor:
        for path in files:
            text = editor.saved(path)
            for version in ("", with_a_new_line(text, 0), text):
                await editor.set_text(path, version)
        await editor.settle()
        return [
            (path, one.range.start.line + 1, one.code, one.message.partition("\n")[0])
            for path in files
            for one in editor.diagnostics(path)
            if one.code
        ]


async def agreement(bench: Bench, name: str) -> None:
    """Whether each way to run gives the findings of a cold run."""
    folder = bench.project(name)

    def compare(
        way: str, found: list[tuple[object, ...]], expected: list[tuple[object, ...]]
    ) -> None:
        odd = (Counter(found) - Counter(expected)) + (Counter(expected) - Counter(found))
        places = ", ".join(sorted({f"{path}:{line}" for path, line, *_ in odd}))
        remark(f"{name}, {way}", f"DIFFERS at {places}" if odd else f"the same {len(found)}")

    def in_full(found: list[dict[str, Any]]) -> list[tuple[object, ...]]:
        return [(one["path"], one["line"], json.dumps(one)) for one in found]

    cold_run = findings(folder, "--no-cache")
    findings(folder)
    compare("cached", in_full(findings(folder)), in_full(cold_run))
    compare("`--exhaustive`", in_full(findings(folder, "--exhaustive")), in_full(cold_run))
    visible = [
        (one["path"], one["line"], one["code"], printable(f"{one['severity']}: {one['message']}"))
        for one in cold_run
        if one["severity"] != "note" and not one["cell"]
    ]
    compare("the server", await shown_by_server(folder, flagged_files(folder)), visible)


class Part(NamedTuple):
    run: Callable[[Bench, Sequence[str]], None]
    help: str | None
    default: Collection[str]
    choices: Collection[str] = EVERY


def each(
    run: Callable[[Bench, str], Coroutine[Any, Any, None] | None], *names: Collection[str]
) -> Part:
    def run_each(bench: Bench, chosen: Sequence[str]) -> None:
        for name in chosen:
            if started := run(bench, name):
                asyncio.run(started)

    return Part(run_each, run.__doc__, *names)


PARTS = {
    "cold": Part(cold, cold.__doc__, PROJECTS),
    "cached": each(cached, [LARGE]),
    "hook": each(hook, [LARGE]),
    "server": each(server, [LARGE]),
    "llmsafe": Part(llmsafe, llmsafe.__doc__, THIRTEEN),
    "bandit": Part(bandit, bandit.__doc__, SIX),
    "flake8": Part(flake8, flake8.__doc__, SIX),
    "growth": each(growth, [LARGE]),
    "shapes": each(shapes, SHAPES, SHAPES),
    "limits": each(limits, EXTREMES, EXTREMES),
    "memory": each(memory, [LARGE]),
    "agreement": each(agreement, PROJECTS),
}


def chosen(argument: str) -> tuple[Part, list[str]]:
    name, _, listed = argument.partition(":")
    if name not in PARTS:
        raise click.UsageError(f"no part {name}; there are {', '.join(PARTS)}")
    part = PARTS[name]
    names = listed.split(",") if listed else list(part.default)
    if unknown := [one for one in names if one not in part.choices]:
        raise click.UsageError(f"{name} has no {unknown[0]}; it has {', '.join(part.choices)}")
    return part, names


_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(
    help=__doc__, epilog="\b\n" + "\n".join(f"{name:10} {one.help}" for name, one in PARTS.items())
)
@click.argument("parts", nargs=-1, metavar="[PART]...")
@click.option(
    "--projects",
    type=_FOLDER,
    default=Path(tempfile.gettempdir(), "bench"),
    show_default=True,
    help="Where the projects' Python files are, or are to be exported.",
)
@click.option("--clones", type=_FOLDER, help="A folder of git clones, each named owner+name.")
@click.option("--runs", type=click.IntRange(1), default=7, help="Runs for each median. [7]")
@click.option("--cpu", is_flag=True, help="Take CPU time, which is steadier on a busy machine.")
def main(parts: Sequence[str], projects: Path, clones: Path | None, runs: int, cpu: bool) -> None:
    work = [chosen(one) for one in parts or PARTS]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EXECLINT_CACHE_DIR"] = str(Path(scratch, "cache"))
        bench = Bench(Stopwatch(runs, cpu), projects, clones, Path(scratch))
        heading()
        for part, names in work:
            part.run(bench, names)


if __name__ == "__main__":
    main()
