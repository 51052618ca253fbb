"""The printed remedies on Python 3.9 and pandas 2: this folder's own tests, run there."""

import os
import subprocess
from pathlib import Path

import pytest
from requirements import missing

from execlint.catalog.models import REMEDY_IDS
from execlint.catalog.remedies import OLDEST_PYTHON, remedies
from remedies.support import save

HERE = Path(__file__).parent
NARROW = "against_python arithmetic call dataframe like_eval parsers rule symbolic template"
SANDBOXES = "messages run_child run_in_scope run_program tables"
# The first need Python 3.10. The last compares with the image's pandas, which is newer.
LEFT_OUT = "monty microvm condition wasm gvisor those_of_the_host"


@pytest.fixture
def run_on(tmp_path):
    for id in REMEDY_IDS:
        save(id, tmp_path)

    def run_on(pandas, *arguments):
        python = Path(os.environ.get("EXECLINT_OLD_PYTHONS", ""), f"pandas-{pandas}/bin/python")
        if not python.exists():
            missing("no Python 3.9: see .ci/old-pythons")
        paths = {"EXECLINT_PRINTED": str(tmp_path), "PYTHONPATH": str(HERE.parent)}
        done = subprocess.run(
            [python, *arguments],
            cwd=tmp_path,
            env=os.environ | paths,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr
        return done.stdout

    return run_on


def test_each_compiles_and_imports_if_its_library_is_there(run_on):
    modules = [f"{id}_sandbox" for id, info in remedies().items() if info.python == OLDEST_PYTHON]
    run_on("2.2.0", "-m", "compileall", "-q", ".")
    program = f"import sys, wasm_sandbox, {', '.join(modules)}; print(sys.version_info[:2])"
    assert run_on("2.2.0", "-c", program) == f"{OLDEST_PYTHON}\n"


@pytest.mark.parametrize(
    ("pandas", "names"),
    [("2.2.0", NARROW), ("2.2.0", SANDBOXES), ("2.3.3", "dataframe")],
    ids=["narrow", "sandboxes", "pandas 2.3"],
)
def test_their_tests_pass(run_on, pandas, names):
    files = [HERE / f"test_{name}.py" for name in names.split()]
    chosen = " and ".join(f"not {word}" for word in LEFT_OUT.split())
    options = ["-q", "--tb=short", "-c", os.devnull, f"--rootdir={HERE}", f"--confcutdir={HERE}"]
    run_on(pandas, "-m", "pytest", *options, "-p", "no:cacheprovider", "-k", chosen, *files)
