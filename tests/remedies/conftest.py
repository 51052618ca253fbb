import importlib.util
import subprocess
import uuid
from functools import cache

import pytest

from remedies.sandboxes import CONTAINERS, LocalVM
from remedies.support import IMAGE, WASM_PYTHON, require_engine, require_libraries, save


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Save a remedy as a user would, and import it. Tests share it, so they monkeypatch it."""

    @cache
    def load(id):
        require_libraries(id)
        path = save(id, tmp_path_factory.mktemp(id))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.fixture
def sandbox(request, load, monkeypatch):
    module = load(request.param)
    module.IMAGE, module.PYTHON, module.Sandbox = IMAGE, WASM_PYTHON, LocalVM
    if request.param not in CONTAINERS:
        yield module
        return
    require_engine(module.ENGINE, gvisor=request.param == "gvisor")
    # A known name tells this test's containers from any others on the machine.
    known = uuid.uuid4()
    monkeypatch.setattr(uuid, "uuid4", lambda: known)
    yield module
    listing = [module.ENGINE, "ps", "--all", "--quiet", f"--filter=name={known.hex}"]
    assert subprocess.run(listing, capture_output=True, check=True).stdout == b""
