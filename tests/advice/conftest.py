import os
import sys

import pytest

_ENGINE = """#!{python}
import os, sys
if sys.argv[1] == "run":
    words = sys.argv[sys.argv.index("python3") + 1 :]
    os.execve(sys.executable, [sys.executable, *words], {{}})
"""


@pytest.fixture
def child_engine(tmp_path_factory, monkeypatch):
    """Put a `podman` on the path that starts a plain child, to test what crosses quickly."""
    if os.name != "posix":
        pytest.skip("needs a script that can be executed")
    engine = tmp_path_factory.mktemp("engine") / "podman"
    engine.write_text(_ENGINE.format(python=sys.executable))
    engine.chmod(0o755)
    monkeypatch.setenv("PATH", f"{engine.parent}{os.pathsep}{os.environ['PATH']}")
