"""The cache saves work and never changes a result."""

import json
import os
import subprocess
import sys

import pytest
from workspace import BROKEN, CLEAN, EVAL

from execlint import check
from execlint.engine.discovery import reader

CALLER = "from sink import run\nfrom texts import text\n\nrun(text())\n"
ASKS = "def text():\n    return input()\n"
CONSTANT = "def text():\n    return '1 + 1'\n"
PROJECT = {"sink.py": EVAL, "caller.py": CALLER, "texts.py": ASKS}
MODEL = 'sinks = [{ names = ["engine.execute"] }]'


@pytest.fixture(autouse=True)
def folder(workspace, tmp_path, monkeypatch):
    """The cache of a project that has enough files for every part of it to be used."""
    workspace.write(PROJECT | {f"plain/m{number}.py": CLEAN for number in range(60)})
    monkeypatch.setenv("EXECLINT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def settled(monkeypatch):
    """Files count as written long ago, so that their stamps are trusted."""
    monkeypatch.setattr(reader, "_TICK_NS", 0)


def origins(paths="."):
    result = check(paths, min_severity="note")
    assert result.problems == ()
    return [one.origin.value for one in result.findings]


def contents(folder):
    return {one: one.read_bytes() for one in folder.rglob("*") if one.is_file()}


def test_a_second_run_gives_the_same_result_with_no_worker(workspace, monkeypatch):
    workspace.write({"broken.py": BROKEN, "fix.py": "def f(a):\n    return int(eval(a)['b'])\n"})
    first = check()
    assert (len(first.findings), len(first.problems)) == (2, 1)
    monkeypatch.setattr(sys, "executable", str(workspace.root / "no-such-python"))
    assert check() == first


@pytest.mark.parametrize("paths", [".", "sink.py"])
def test_an_edit_of_the_same_size_and_time_to_another_file_is_seen(workspace, settled, paths):
    assert origins(paths) == ["stdin"]
    before = os.stat("texts.py")
    workspace.write({"texts.py": CONSTANT})
    os.utime("texts.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert os.stat("texts.py").st_size == before.st_size
    assert origins(paths) != ["stdin"]
    assert check(paths, min_severity="note") == check(paths, min_severity="note", no_cache=True)


def files_read_by_a_run(monkeypatch):
    read, usual = [], reader.Files.read
    with monkeypatch.context() as patch:
        patch.setattr(reader.Files, "read", lambda *given: read.append(given[1]) or usual(*given))
        check()
    return [one for one in read if one.startswith("plain/")]


def test_an_untouched_file_is_not_read_again(settled, monkeypatch):
    check()
    os.utime("plain/m7.py")
    assert files_read_by_a_run(monkeypatch) == ["plain/m7.py"]
    assert files_read_by_a_run(monkeypatch) == []


def test_a_file_that_was_just_written_is_read_again(monkeypatch):
    monkeypatch.setattr(reader, "_TICK_NS", 10**12)
    check()
    assert len(files_read_by_a_run(monkeypatch)) == 60


def test_unsaved_text_is_not_taken_for_the_file_on_disk(settled):
    assert origins() == ["stdin"]
    assert check(contents={"sink.py": CLEAN.encode()}).findings == ()
    assert origins() == ["stdin"]


def test_a_deleted_and_a_new_caller_are_seen(workspace):
    assert origins() == ["stdin"]
    os.remove("caller.py")
    assert origins() == ["unknown"]
    workspace.write({"plain/new.py": "import os, sink\nsink.run(os.environ['A'])\n"})
    assert origins() == ["environment"]


def test_a_file_that_becomes_a_caller_or_a_sink_is_seen(workspace):
    workspace.write({"caller.py": "import sink\n"})
    assert origins() == ["unknown"]
    workspace.write({"caller.py": "import sink\nsink.run(input())\n", "plain/m1.py": EVAL})
    assert origins() == ["stdin", "unknown"]


def test_an_edit_that_no_search_would_reach_needs_no_worker(workspace, monkeypatch):
    workspace.write({"caller.py": CALLER, "bystander.py": "import os\n"})
    first = check()
    workspace.write({"bystander.py": "import re\n", "test_a.py": CALLER})
    monkeypatch.setattr(sys, "executable", str(workspace.root / "no-such-python"))
    later = check()
    assert (later.findings, later.problems) == (first.findings, ())


def test_a_module_that_appears_is_seen(workspace):
    os.remove("texts.py")
    assert origins() == ["unknown"]
    workspace.write({"texts.py": ASKS})
    assert origins() == ["stdin"]


def test_changed_settings_are_seen(workspace):
    workspace.write({"own.py": "import engine\n\ndef f(a):\n    engine.execute(a)\n"})
    assert origins() == ["stdin"]
    workspace.configure('exclude = ["caller.py"]')
    assert check() == check(no_cache=True)
    workspace.configure(MODEL)
    assert [one.path for one in check().findings] == ["sink.py", "own.py"]


def test_text_that_stands_in_for_a_file_is_not_remembered():
    assert (
        check(contents={"texts.py": b"def text(): return other()\n"}).findings[0].origin.value
        == "unknown"
    )
    assert origins() == ["stdin"]


def test_a_damaged_cache_changes_nothing(folder):
    expected = check()
    saved = contents(folder)
    assert saved
    for damage in (
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"stdin", b"model"),
        lambda data: b"\x80\xff" + data,
    ):
        for file, data in saved.items():
            file.write_bytes(damage(data))
        assert check() == expected


def test_a_cache_that_cannot_be_written_changes_nothing(workspace, folder):
    # A file in the folder's place stops root too, as permissions do not.
    folder.write_text("")
    assert workspace.cli("check")[::2] == (1, b"")
    assert folder.read_text() == ""


def test_concurrent_runs_agree(folder):
    command = [sys.executable, "-m", "execlint", "check", "--format", "json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    [report] = {run.communicate(timeout=120)[0] for run in runs}
    assert [one["origin"] for one in json.loads(report)["findings"]] == origins() == ["stdin"]
    assert len(contents(folder)) == 1


def test_only_plain_data_is_stored_and_only_outside_the_tree(workspace, folder):
    before = contents(workspace.root)
    check(no_cache=True)
    assert not folder.exists()
    check()
    assert contents(workspace.root) == before
    [stored] = contents(folder).values()
    assert all(json.loads(line) for line in stored.splitlines()[1:])
    assert stored.isascii()
