import importlib.util

import pytest

from remedies.support import require_libraries, save


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Save a remedy as a user would, and import it."""

    def load(id):
        require_libraries(id)
        path = save(id, tmp_path_factory.mktemp(id))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
