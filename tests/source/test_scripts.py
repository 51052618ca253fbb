import json
import re
import shlex

import pytest
import yaml
from checkout import CHECKOUT
from workspace import EVAL

from execlint.source.scripts import SUFFIXES, is_python_file

PYTHON = [
    "/usr/bin/python3.12 -u",
    " /usr/bin/env pypy3",
    "/usr/libexec/platform-python",
    "/usr/bin/env -S PYTHONUTF8=1 python -X dev",
    "/usr/bin/env -S poetry run python",
    "/usr/bin/env -S uv run",
    "/usr/bin/env -S uv run --script",
    "/usr/bin/env -S uv run -s",
    "/usr/bin/env -S uv --quiet run --color never --script",
    "/usr/bin/env -S uv run --with x --python 3.12",
    "/usr/bin/env -S uv run --with x python",
    "/usr/bin/env -S uv run --color never python",
]
OTHER = [
    "/bin/sh",
    "/opt/python/bin/bash",
    "/usr/bin/env -S uv run --with x bash",
    "/usr/bin/env -S uv run --with python-dotenv --python python3.12 bash -e",
    "/usr/bin/env -S uv run --quiet bash -s",
    "/usr/bin/env -S uv run --with=x sh",
]
SHELL_SCRIPT = '#!/usr/bin/env -S uv run --with x bash\nexec python3 "$@"\n'
SCRIPT = f"#!/usr/bin/env python3\n{EVAL}"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
@pytest.mark.parametrize("shebang", PYTHON + OTHER)
def test_a_script_is_python_if_its_shebang_runs_python(tmp_path, shebang, encoding, newline):
    (tmp_path / "tool").write_text(f"#!{shebang}\n# python\n", encoding, newline=newline)
    assert is_python_file(str(tmp_path / "tool")) == (shebang in PYTHON)


@pytest.mark.parametrize("hook", yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_bytes()))
def test_the_hook_and_a_full_run_check_the_same_files(workspace, hook):
    python = {f"a{suffix}": EVAL for suffix in SUFFIXES if suffix != ".ipynb"}
    python |= {"wscript": EVAL, "B.PY": EVAL}
    python |= dict.fromkeys(["bin/tool", "v1.0/.tool", "tool-1.2", "a.cgi", "a.fcgi"], SCRIPT)
    python["by_uv"] = f"#!/usr/bin/env -S uv run --script\n{EVAL}"
    other = {"shell": SHELL_SCRIPT, "perl.cgi": "#!/usr/bin/perl\neval($x);\n", "Makefile": EVAL}
    other |= {"a.js": "eval(x);\n", "a.py.bak": SCRIPT}
    workspace.write(python | other)

    def checked(*arguments):
        report = json.loads(workspace.cli(*arguments).out)
        assert report["problems"] == []
        return {finding["path"] for finding in report["findings"]}

    command = [*shlex.split(hook["entry"])[1:], "--format", "json", *hook["args"]]
    passed = [name for name in python | other if re.search(hook["files"], name)]
    assert checked("check", "--format", "json") == checked(*command, *passed) == set(python)
    # A user's own `files`, such as `^src/`, takes the place of the hook's.
    assert checked(*command, *python, *other) == set(python)


def test_a_commit_of_other_scripts_alone_passes_the_hook(workspace):
    workspace.write({"shell": SHELL_SCRIPT, "old.py": EVAL})
    assert workspace.cli("check", "--python-only", "--", "shell").status == 0
