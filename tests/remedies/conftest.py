import importlib.util
import itertools
import uuid
from functools import cache
from types import SimpleNamespace

import pytest

from remedies.sandboxes import CONTAINERS, LocalVM
from remedies.support import (
    ENGINE,
    IMAGE,
    WASM_PYTHON,
    containers,
    require_engine,
    require_libraries,
    save,
)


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
    module.IMAGE, module.PYTHON = IMAGE, WASM_PYTHON
    if request.param == "microvm":
        monkeypatch.setattr(module.e2b, "Sandbox", LocalVM)
    if request.param in CONTAINERS:
        module.ENGINE = ENGINE or module.ENGINE
        require_engine(module.ENGINE, gvisor=request.param == "gvisor")
    # A known start of their names tells this test's containers from any others on the machine.
    prefix, numbers = uuid.uuid4().hex, itertools.count()
    names = SimpleNamespace(uuid4=lambda: SimpleNamespace(hex=f"{prefix}-{next(numbers)}"))
    monkeypatch.setattr(module, "uuid", names, raising=False)
    module.containers = lambda: containers(module.ENGINE, prefix)
    yield module
    for link in list(module._OPEN_LINKS):  # pytest still holds the test's scopes
        link.close()
    if request.param in CONTAINERS:
        assert module.containers() == []
