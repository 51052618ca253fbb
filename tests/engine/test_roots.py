import pytest
from workspace import EVAL, places

from execlint import check


@pytest.mark.parametrize("registered", ["in .gitmodules", "in the index"])
def test_a_file_of_a_submodule_is_checked_as_in_a_full_run(workspace, monkeypatch, registered):
    workspace.write({"lib/a.py": EVAL, "main.py": "from lib.a import run\nrun(input())\n"})
    workspace.commit(repository="lib")
    workspace.git("init", "-q")
    assert check("lib/a.py").root == str(workspace.root / "lib")
    if registered == "in the index":
        workspace.commit({".gitignore": "a.py"})
    else:
        workspace.write({".gitmodules": '[submodule "x"]\r\n\tpath = lib\r\n'})
    assert check("lib/a.py").findings == check("lib").findings == check().findings
    assert [(one.path, one.severity) for one in check().findings] == [("lib/a.py", "high")]
    monkeypatch.chdir("lib")
    assert places(check("a.py")) == [("a.py", 2, "XEC101")]
