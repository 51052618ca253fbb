"""What the remedies need of the machine, and what to do when it is missing."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from requirements import missing

PRINTED = os.environ.get("EXECLINT_PRINTED")
"""A folder of printed remedies, for a Python that is too old to import execlint."""
IMAGE = os.environ.get("EXECLINT_TEST_IMAGE", "localhost/execlint-test-python")
ENGINE = os.environ.get("EXECLINT_TEST_ENGINE")
WASM_PYTHON = os.environ.get("EXECLINT_WASM_PYTHON", sys.executable)


def save(id, folder):
    path = folder / f"{id}_sandbox.py"
    if PRINTED:
        return Path(shutil.copy(Path(PRINTED, path.name), path))
    from execlint.catalog.remedies import remedy_module

    path.write_text(remedy_module(id), encoding="utf-8")
    return path


def containers(engine, name):
    listing = [engine, "ps", "--all", "--quiet", f"--filter=name={name}"]
    return subprocess.run(listing, capture_output=True, check=True).stdout.split()


@cache
def succeeds(*command):
    try:
        return subprocess.run(command, capture_output=True, timeout=60).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def require_package(name):
    try:
        metadata.version(name)
    except metadata.PackageNotFoundError:
        missing(f'{name} is not installed: pip install ".[remedies,cel]"')


def require_libraries(id):
    if PRINTED:
        return
    from execlint.catalog.remedies import remedies

    if id != "wasm":
        for requirement in remedies()[id].requires:
            require_package(re.match(r"[\w-]+", requirement)[0])
    elif not succeeds(WASM_PYTHON, "-c", "import eryx"):
        missing("pyeryx is not installed: it needs Python 3.12+, or set EXECLINT_WASM_PYTHON")


def require_engine(engine, *, gvisor):
    if not succeeds(engine, "image", "inspect", IMAGE):
        missing(f"no container engine with the image {IMAGE}: see .ci/isolation")
    if gvisor and not shutil.which("runsc"):
        missing("runsc is not installed: see .ci/isolation")
