import os
import random

import pytest
from workspace import posix_only

from execlint.engine.discovery.files import discover
from execlint.engine.discovery.path_patterns import PathPatterns
from execlint.engine.discovery.project_settings import ProjectSettings, locate
from execlint.engine.discovery.roots import relative


def listing(workspace, *named):
    return discover(ProjectSettings(workspace.root), named or [""])


def files(workspace, *named):
    return listing(workspace, *named).files


def touch(workspace, *names):
    workspace.write(dict.fromkeys(names, ""))


def test_kinds_of_file(workspace):
    touch(workspace, "a.py", "b.pyi", "c.pyw", "d.ipynb", "e.txt", "LICENSE", ".hidden/f.py")
    workspace.write({"bin/tool": "#!/usr/bin/env python3\n", "bin/other": "#!/bin/sh\npython\n"})
    assert files(workspace) == [".hidden/f.py", "a.py", "b.pyi", "bin/tool", "c.pyw", "d.ipynb"]
    assert files(workspace, "e.txt", "e.txt") == ["e.txt"]


def test_environments_are_known_by_content(workspace):
    touch(workspace, "one/pyvenv.cfg", "one/a.py", "two/conda-meta/x", "two/a.py", "venv/a.py")
    workspace.write({"one/.gitignore": "*"})
    assert files(workspace) == ["venv/a.py"]
    assert files(workspace, "one") == ["one/a.py"]


def test_nested_ignore_files_need_no_repository(workspace):
    touch(workspace, "build/a.py", "x_gen.py", "pkg/y_gen.py", "pkg/z_gen.py", "pkg/build/a.py")
    workspace.write({".gitignore": "\ufeff/build/\r\n*_gen.py\r\n", "pkg/.gitignore": "!y_gen.py"})
    assert files(workspace) == files(workspace, "pkg") == ["pkg/build/a.py", "pkg/y_gen.py"]


def test_naming_an_ignored_path_checks_it(workspace):
    touch(workspace, "out/pkg/a.py", "b.py")
    workspace.write({".gitignore": "*"})
    assert files(workspace, "out/pkg", "b.py") == ["b.py", "out/pkg/a.py"]


def test_a_tracked_file_is_never_ignored(workspace):
    touch(workspace, "lib/deep/tracked.py", "lib/deep/loose.py")
    workspace.commit({".gitignore": "lib/"})
    workspace.git("add", "-f", "lib/deep/tracked.py")
    assert files(workspace) == ["lib/deep/tracked.py"]


def test_ignoring_agrees_with_git(workspace):
    folders = ["", "a/", "b/", "a/b/", "a/b/a/", "b/c d/"]
    touch(workspace, *(folder + name for folder in folders for name in ("x.py", "xy.py", "#.py")))
    workspace.git("init", "-q")
    segments = ["a", "b", "*", "**", "x.py", "*.py", "x?.py", "[^a]", "[a-b]", "c\\ d", "\\#.py"]
    chance = random.Random(1)

    def pattern():
        middle = "/".join(chance.choices(segments, k=chance.randint(1, 3)))
        return chance.choice(["", "", "/", "!", "!/"]) + middle + chance.choice(["", "", "/", " "])

    for _ in range(150):
        ignores = {
            f"{folder}.gitignore": "\n".join(pattern() for _ in range(3)) for folder in ("", "a/")
        }
        workspace.write(ignores)
        listed = workspace.git("ls-files", "-z", "--others", "--exclude-standard").decode()
        expected = sorted(name for name in listed.split("\0") if name.endswith(".py"))
        assert files(workspace) == expected, ignores


def test_a_pattern_cannot_make_matching_explode():
    patterns = PathPatterns(["*a" * 40 + "b", "**/a/" * 40 + "b"])
    assert not patterns.covers("a/" * 60 + "a" * 200)


@posix_only
def test_links_and_special_files(workspace):
    touch(workspace, "a.py", "../outside.py")
    links = {"loop": ".", "self.py": "self.py", "gone.py": "x", "twin.py": "a.py"}
    for name, target in {**links, "far.py": "../outside.py"}.items():
        os.symlink(target, name)
    for name in ("pipe", "pipe.py", ".gitignore", "pyproject.toml"):
        os.mkfifo(name)
    assert files(workspace) == ["a.py", "far.py", "pipe.py"]
    assert "symbolic links" in listing(workspace, "self.py").problems[0].reason


def test_an_unreadable_folder_is_a_problem(workspace, monkeypatch):
    touch(workspace, "a.py", "locked/b.py")
    scandir = os.scandir

    def refusing(path):  # Permissions do not stop root, who runs many CI jobs.
        if "locked" in str(path):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        found = listing(workspace)
    assert found.files == ["a.py"]
    assert [(one.path, "denied" in one.reason) for one in found.problems] == [("locked", True)]


def test_the_root_is_git_then_pyproject_then_the_common_folder(workspace):
    touch(workspace, "a/b/c/x.py", "a/b/d/y.py")
    paths = ["a/b/c/x.py", "a/b/d"]
    assert locate(paths, None) == (workspace.root / "a/b", "")
    touch(workspace, "a/pyproject.toml")
    assert locate(paths, None) == (workspace.root / "a", "b")
    workspace.git("init", "-q")
    assert locate(paths, None) == (workspace.root, "a/b")
    assert locate(paths, "a") == (workspace.root / "a", "b")


@posix_only
@pytest.mark.parametrize("spelling", ["a/x.py", "./a//x.py", "a/../a/x.py", "../alias/a/x.py"])
def test_a_path_has_one_spelling(workspace, spelling):
    touch(workspace, "a/x.py")
    os.symlink(workspace.root, "../alias")
    assert relative(workspace.root, spelling) == "a/x.py"
    assert relative(workspace.root / "b", spelling) == "../a/x.py"


@pytest.mark.parametrize("text", ["Icon\r\r\n", "Icon\r\r", "Icon\r", "x\rIcon\n", "x\fIcon\r\n"])
def test_line_ends_in_an_ignore_file_agree_with_git(workspace, text):
    workspace.write({"Icon/a.py": "", ".gitignore": text})
    workspace.git("init", "-q")
    listed = workspace.git("ls-files", "--others", "--exclude-standard", "*.py").decode()
    assert files(workspace) == listed.split()
