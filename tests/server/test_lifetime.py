"""No file takes the server down, and it leaves no process behind."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from server.editor import marks, neovim, started
from workspace import EVAL

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")

# Loaded into the server and its worker, in place of a parser that crashes, stalls or prints.
FAULTS = """
import os, sys, time
from execlint.engine.session import Session

analyse, set_text = Session.analyse, Session.set_text

def faulty_analyse(self, path):
    if "crash" in (self._open[path].buffer if path in self._open else path):
        os._exit(9)
    if "stall" in path:
        time.sleep(600)
    analyse(self, path)

def faulty_set_text(self, path, text):
    if text and "poison" in text:
        os._exit(9)
    set_text(self, path, text)

Session.analyse, Session.set_text = faulty_analyse, faulty_set_text

if "server" in sys.orig_argv:
    from execlint.server import checker, documents

    snapshot = documents.Documents.snapshot
    noise = b"Content-Length: 99999\\r\\n\\r\\n"
    documents.Documents.snapshot = lambda self: os.write(1, noise) and snapshot(self)
    call = checker.Checker._call
    checker.Checker._call = lambda self, *given, limit=None: call(
        self, *given, limit=0.2 if given[0] == "analyse" and "stall" in given[1].path else limit
    )
"""


def state_of(process):
    """The fields of its `stat` after its name."""
    with suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return ["gone", "0"]


def children(parent):
    return [
        int(one) for one in os.listdir("/proc") if one.isdigit() and state_of(one)[1] == str(parent)
    ]


async def all_end(processes):
    async with asyncio.timeout(60):
        while any(state_of(one)[0] not in ("gone", "Z") for one in processes):
            await asyncio.sleep(0.05)


@pytest.fixture
def faulty(tmp_path, workspace):
    workspace.write({"pyproject.toml": ""})
    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    return {**os.environ, "PYTHONPATH": str(tmp_path)}


@pytest.mark.parametrize("end", ["exit", "input", "editor", "terminate", "kill"])
async def test_the_server_and_its_worker_end(workspace, end):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stand_in:
        async with started(neovim(), process_id=stand_in.pid) as editor:
            editor.open("a.py", EVAL)
            await editor.diagnostics("a.py")
            [worker] = children(editor.process.pid)
            editor.change("a.py", "\n" + EVAL)
            if end == "exit":
                await editor.client.shutdown_async(None)
                sent = len(editor.published)
                editor.client.exit(None)
                assert await editor.process.wait() == 0
                assert len(editor.published) == sent
            elif end == "input":
                editor.process.stdin.close()
            elif end == "editor":
                stand_in.communicate()
            else:
                getattr(editor.process, end)()
            await all_end([editor.process.pid, worker])
            await editor.process.wait()


async def test_a_file_that_kills_or_stalls_the_worker_costs_only_itself(workspace, faulty):
    workspace.write({"closed_crash.py": EVAL})
    async with started(neovim(), env=faulty) as editor:
        texts = {"a.py": EVAL + "crash = 1\n", "b.py": EVAL + "poison = 1\n", "stall.py": EVAL}
        for file, text in {**texts, "sound.py": EVAL}.items():
            editor.open(file, text)
        assert await editor.marks("sound.py") == [(2, "XEC101")]
        for file, cause in zip(texts, ("died", "died", "was stopped"), strict=True):
            [shown] = await editor.diagnostics(file)
            assert shown.message.startswith("not analysed")
            assert cause in shown.message
        for file in ("a.py", "b.py"):
            editor.change(file, EVAL)
            assert await editor.marks(file) == [(2, "XEC101")]
        assert len(children(editor.process.pid)) == 1


async def test_a_worker_that_is_ended_from_outside_is_replaced(editor):
    editor.open("a.py", EVAL)
    await editor.diagnostics("a.py")
    [worker] = children(editor.process.pid)
    os.kill(worker, signal.SIGKILL)
    editor.change("a.py", "\n" + EVAL)
    assert await editor.marks("a.py") == [(3, "XEC101")]


@pytest.mark.parametrize(
    "text",
    [
        "eval(" + "[" * 5000 + "]" * 5000 + ")",
        "eval(x" + " or x" * 20_000 + ")",
        "eval(x)\0",
        "# coding: nonsense\neval(x)",
        "eval('\ud800' + x)",
        "exec x\n" * 500,
    ],
    ids=["brackets", "chain", "nul", "encoding", "surrogate", "python2"],
)
async def test_hard_text_is_never_shown_as_clean(editor, text):
    editor.open("a.py", text)
    editor.open("b.py", EVAL)
    assert await editor.diagnostics("a.py")
    assert marks(await editor.diagnostics("b.py")) == [(2, "XEC101")]


async def test_an_idle_server_does_nothing(editor):
    editor.open("a.py", EVAL)
    await editor.diagnostics("a.py")
    [worker] = children(editor.process.pid)

    def reads():
        files = (Path(f"/proc/{one}/io") for one in (editor.process.pid, worker))
        return [line for file in files for line in file.read_text().split("\n") if "rchar" in line]

    before = reads()
    await asyncio.sleep(0.5)
    assert reads() == before


def test_without_pygls_it_says_what_to_install(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    outcome = workspace.cli("server")
    assert outcome.status == 2
    assert "pip install" in outcome.err
