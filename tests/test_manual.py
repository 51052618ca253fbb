"""The manual's commands print what it shows, and its links and flags exist."""

import re
import shlex

import pytest
from checkout import CHECKOUT, page
from manual import BLOCK, follow, matches, run
from workspace import posix_only

README = CHECKOUT / "README.md"
DOCS = sorted((CHECKOUT / "docs").glob("*.md"))
PAGES = [README, CHECKOUT / "CHANGELOG.md", *DOCS]
WITH_SESSIONS = [
    path.name for path in DOCS if "```console" in page(path.name) and path.name != "start.md"
]


def prose(path):
    return BLOCK.sub("", path.read_text(encoding="utf-8"))


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.+)", prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_first_command_of_the_readme_passes_in_a_clone(workspace, monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    arguments = re.search(r"\.venv/bin/execlint (.+)", README.read_text(encoding="utf-8"))[1]
    done = workspace.cli(*shlex.split(arguments))
    assert done.status == 0, done.out + done.err
    assert re.search(r"No findings in \d{3,} files", done.out)


@posix_only
def test_the_first_page_ends_in_a_hook_that_stops_a_new_finding(workspace, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(workspace.root.parent / "pre-commit"))
    workspace.git("init", "--quiet")
    workspace.git("config", "user.name", "Test")
    workspace.git("config", "user.email", "test@example.invalid")
    follow(page("start.md"), workspace)
    assert workspace.git("log", "--format=%s") == b"Replace eval\n"

    workspace.write({"new.py": "eval(input())\n"})
    assert "new.py:1" in run("git add new.py && git commit -m more")
    assert workspace.git("log", "--format=%s") == b"Replace eval\n"


@posix_only
@pytest.mark.parametrize("name", WITH_SESSIONS)
def test_commands_print_what_the_page_shows(workspace, name):
    assert follow(page(name), workspace)


def test_only_a_line_of_dots_stands_for_other_output():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd\n", "a\nd\ne\n")
    assert not matches("a...\n", "abcd\n")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    broken = []
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose(path)):
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("command", ["check", "replace", "remedy"])
def test_the_manual_and_the_command_have_the_same_flags(workspace, command):
    flag = r"--[a-z][a-z-]*"
    offered = set(re.findall(flag, workspace.cli(command, "--help").out)) - {"--help"}
    manual = "\n".join(path.read_text(encoding="utf-8") for path in [README, *DOCS])
    shown = " ".join(re.findall(f'execlint {command} ([^`"|#\n]*)', manual))
    assert set(re.findall(flag, shown)) <= offered
    assert offered <= set(re.findall(flag, manual))
