import json
import os

import pytest
from workspace import EXEC, LOOKUP, notebook, posix_only


def test_a_fix_says_what_it_narrows_reports_the_rest_and_settles(workspace):
    workspace.write({"a.py": LOOKUP, "b.py": EXEC})
    done = workspace.cli("check", "--fix", "--format", "json")
    assert "a.py:5:12: fixed XEC101" in done.err
    assert [one["path"] for one in json.loads(done.out)["findings"]] == ["b.py"]
    assert (done.status, workspace.read("b.py")) == (1, EXEC.encode())
    fixed = workspace.read("a.py")
    assert b"getattr" in fixed
    assert workspace.cli("check", "--fix", "a.py")[::2] == (0, b"")
    assert workspace.read("a.py") == fixed


def test_the_diff_changes_nothing_and_applies_to_the_same_result(workspace):
    original = f"# coding: latin-1\n{LOOKUP}# é".replace("\n", "\r\n").encode("latin-1")
    workspace.commit({"a b.py": original, "twin.py": original})
    done = workspace.cli("check", "--diff", "a b.py")
    assert (done.status, workspace.read("a b.py")) == (1, original)
    assert "would fix XEC101" in done.err
    workspace.git("apply", stdin=done.stdout)
    workspace.cli("check", "--fix", "twin.py")
    assert workspace.read("a b.py") == workspace.read("twin.py") != original


@posix_only
def test_mode_and_links_stay_and_a_link_out_must_be_named(workspace):
    workspace.write({"../real.py": LOOKUP})
    os.chmod("../real.py", 0o751)
    os.symlink("../real.py", "link.py")
    assert "links out of the project" in workspace.cli("check", "--fix").err
    assert workspace.read("link.py") == LOOKUP.encode()
    assert workspace.cli("check", "--fix", "link.py").status == 0
    assert os.path.islink("link.py")
    assert os.stat("../real.py").st_mode & 0o777 == 0o751


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("a.py", LOOKUP.rstrip() + "  # noqa: XEC101\n", []),
        ("a.py", LOOKUP, ["--baseline", "known.json"]),
        ("a.py", LOOKUP, ["--ignore", "XEC101"]),
        ("a.ipynb", notebook(LOOKUP), []),
    ],
)
def test_what_is_not_reported_and_notebooks_are_left(workspace, name, text, flags):
    workspace.write({name: text})
    workspace.cli("check", "--write-baseline", "known.json")
    assert workspace.cli("check", "--fix", *flags).err == ""
    assert workspace.read(name) == text.encode()


def test_standard_input_is_fixed_onto_standard_output(workspace):
    workspace.write({"a.py": EXEC})
    arguments = ("check", "--format", "concise", "--stdin-filename", "a.py", "-")
    piped = (LOOKUP + EXEC).replace("\n", "\r\n").encode()
    done = workspace.run("execlint", *arguments, "--fix", stdin=piped)
    assert done.stdout == piped.replace(
        b"eval('math.' + name)", b'getattr(math, name.lstrip(" ").rstrip())'
    )
    assert (done.status, "XEC102" in done.err, workspace.read("a.py")) == (1, True, EXEC.encode())
    assert workspace.run("execlint", *arguments, "--fix", stdin=b"a = 1")[:2] == (0, b"a = 1")
    assert "+++ b/a.py" in workspace.run("execlint", *arguments, "--diff", stdin=piped).out
