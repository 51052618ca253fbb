import os
import signal
import sys
from pathlib import Path

import pytest
from warm_workers import WarmWorkers
from workspace import Workspace


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test touches the user's cache or depends on their git or terminal settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("GIT_") or name in ("NO_COLOR", "FORCE_COLOR"):
                patch.delenv(name)
        patch.setenv("EXECLINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def warm_workers(private_environment):
    with WarmWorkers().installed() as kept:
        yield kept


@pytest.fixture
def fresh_workers(warm_workers, monkeypatch):
    """For a test of how workers start and end."""
    monkeypatch.setattr(warm_workers, "enabled", False)


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsysbinary):
    """An empty project folder, which is also the current one."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Workspace(root, capsysbinary)


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell starts a background job with Ctrl-C ignored, and commands would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
