"""Time a first call, a later call and a large frame in each isolation remedy that runs locally."""

import argparse
import importlib
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from execlint.catalog.remedies import parts_for, remedy_module

REMEDIES = ("container", "gvisor", "wasm", "monty")
ROWS = 100_000


def load(id: str, folder: str) -> ModuleType:
    Path(folder, f"{id}_sandbox.py").write_text(remedy_module(id), encoding="utf-8")
    importlib.invalidate_caches()
    # execlint: ignore[XEC103] the file is one of the shipped remedies
    return importlib.import_module(f"{id}_sandbox")


def large_frame() -> pd.DataFrame:
    """Return ten columns: six of floats, and one each of integers, dates, text and categories."""
    chance = np.random.default_rng(0)
    return pd.DataFrame(chance.random((ROWS, 6)), columns=list("abcdef")).assign(
        count=np.arange(ROWS),
        day=pd.date_range("2020-01-01", periods=ROWS, freq="min"),
        name=[f"customer {number}" for number in range(ROWS)],
        city=pd.Categorical(chance.choice(["Oslo", "Rome", "Lima"], ROWS)),
    )


def timed(runs: int, call: Callable[[], bool]) -> str:
    """Return the median and range in milliseconds, after one run that warms the file cache."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        is_right = call()
        times.append((time.perf_counter() - start) * 1000)
        if not is_right:
            raise SystemExit("a sandbox gave a wrong result")
    median, digits = statistics.median(times[1:]), 1 if times[-1] < 10 else 0
    return f"{median:,.{digits}f} ({min(times[1:]):,.{digits}f}-{max(times[1:]):,.{digits}f})"


def measure(id: str, remedy: ModuleType, runs: int) -> list[str]:
    first = timed(runs, lambda: remedy.run_program("6 * n", {"n": 7}).value == 42)
    with remedy.Sandbox() as sandbox:
        later = timed(runs, lambda: sandbox.run("6 * n", {"n": 7}).value == 42)
    if "tables" not in parts_for(id):
        return [first, later, "no pandas", "no pandas"]
    frame = large_frame()

    def in_a_fresh_sandbox() -> bool:
        result = remedy.run_in_scope("df.copy()", {"df": frame}, timeout=60)
        return bool(result.equals(frame))

    with remedy.Sandbox(timeout=60) as sandbox:
        warm = timed(
            runs, lambda: sandbox.run("df.copy()", {"df": frame.copy()}).value.equals(frame)
        )
    return [first, later, timed(runs, in_a_fresh_sandbox), warm]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--image", default="localhost/execlint-test-python", help="with pandas")
    parser.add_argument("--wasm-python", default=sys.executable, help="a Python that has pyeryx")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    print("Milliseconds: median (range)\n")
    print("| Remedy | First call | Later call | Frame, first call | Frame, later call |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        sys.path.insert(0, folder)
        for id in REMEDIES:
            remedy = load(id, folder)
            vars(remedy).update(IMAGE=options.image, PYTHON=options.wasm_python)
            print(f"| `{id}` | {' | '.join(measure(id, remedy, options.runs))} |", flush=True)
    print(f"\nLoad average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
