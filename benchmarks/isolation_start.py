"""Time a one-line program, from call to result, in each isolation remedy that runs locally."""

import argparse
import importlib
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType

from execlint.catalog.remedies import remedy_module

REMEDIES = ("container", "gvisor", "wasm", "monty")


def load(id: str, folder: str) -> ModuleType:
    Path(folder, f"{id}_sandbox.py").write_text(remedy_module(id), encoding="utf-8")
    importlib.invalidate_caches()
    # execlint: ignore[XEC103] the file is one of the shipped remedies
    return importlib.import_module(f"{id}_sandbox")


def milliseconds(sandbox: ModuleType, with_data: bool) -> float:
    start = time.perf_counter()
    if with_data:
        value = sandbox.run_program("6 * n", {"n": 7}).value
    else:
        value = int(sandbox.run_python("print(6 * 7)"))
    elapsed = time.perf_counter() - start
    if value != 42:
        raise SystemExit(f"{sandbox.__name__} returned {value!r}")
    return elapsed * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--image", default="localhost/execlint-test-python")
    parser.add_argument("--wasm-python", default=sys.executable, help="a Python that has pyeryx")
    parser.add_argument("--with-data", action="store_true", help="time run_program instead")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    print("| Remedy | Median, ms | Range, ms |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        sys.path.insert(0, folder)
        for id in REMEDIES:
            sandbox = load(id, folder)
            vars(sandbox).update(IMAGE=options.image, PYTHON=options.wasm_python)
            milliseconds(sandbox, options.with_data)  # warms the file cache
            times = [milliseconds(sandbox, options.with_data) for _ in range(options.runs)]
            median = statistics.median(times)
            print(f"| {id} | {median:.0f} | {min(times):.0f}-{max(times):.0f} |")


if __name__ == "__main__":
    main()
