"""A worker that dies or stalls costs one file, and none outlives the command."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest
from workspace import BROKEN, CLEAN, EVAL

from execlint.engine.running.workers import Pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# Loaded by every interpreter of a run. In a worker, it signals that worker as it opens victim.py.
SABOTAGE = """
import os, signal, sys

def hook(event, arguments):
    is_worker = os.getppid() != int(os.environ["TESTS"])
    if event == "open" and str(arguments[0]).endswith("victim.py") and is_worker:
        open(os.environ["REACHED"], "w").close()
        # To this thread: sent to the process, it could arrive after the answer has left.
        signal.raise_signal(getattr(signal, os.environ["SIGNAL"]))

sys.addaudithook(hook)
if os.environ["WORKERS"] == "spawned":
    import execlint.engine.running.processes
    execlint.engine.running.processes.can_fork = lambda: False
"""
IMPATIENT = """
from execlint.cli import main
from execlint.engine.running import workers
ask = workers._Worker.ask

def ask_the_victim_briefly(worker, job, item):
    workers.SECONDS_PER_FILE = 0.5 if "victim.py" in str(item) else 120
    return ask(worker, job, item)

workers._Worker.ask = ask_the_victim_briefly
main()
"""
ALL_SURVEYED_BY_WORKERS = """
from execlint.cli import main
from execlint.engine.running import scan
scan.MANY_FILES = 0
main()
"""
SPENT_AFTER_ITEM_2 = """
import os
from execlint.engine.running.worker import Last

def job():
    return lambda item: Last(os.getpid()) if item == 2 else os.getpid()
"""
OTHERS = ["a.py", "z.py"]
# With a function, the search for its callers would open the victim for each file.
SELF_CONTAINED = "eval(input())\n"


@pytest.fixture(params=["forked", "spawned"])
def start(workspace, tmp_path, request):
    """Starts the command as the leader of a new session, so that its workers can be listed."""
    workspace.write(dict.fromkeys([*OTHERS, "victim.py"], SELF_CONTAINED))
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    started = []

    def start(name, *arguments, program=("-m", "execlint")):
        search_path = filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")])
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(search_path),
            "REACHED": str(tmp_path / "reached"),
            "SIGNAL": name,
            "TESTS": str(os.getpid()),
            "WORKERS": request.param,
        }
        process = subprocess.Popen(
            [sys.executable, *program, "check", "--format", "json", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        for left in alive_in_session(process.pid):
            os.kill(left, signal.SIGKILL)
        with process:
            process.wait()


def alive_in_session(leader):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, session, *_ = status.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(session) == leader and state != "Z":
            found.append(int(status.parent.name))
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def only_problem(process):
    out, err = process.communicate(timeout=120)
    report = json.loads(out)
    assert [one["path"] for one in report["findings"]] == OTHERS
    [problem] = report["problems"]
    assert (problem["path"], process.returncode) == ("victim.py", 2)
    assert b"victim.py" in err
    assert alive_in_session(process.pid) == []
    return problem["reason"]


@pytest.mark.parametrize("name", ["SIGKILL", "SIGSEGV"])
def test_a_dead_worker_costs_only_its_file_and_only_once(start, workspace, name):
    assert "died" in only_problem(start(name))
    assert workspace.cli("check").status == 1


def test_a_worker_that_dies_in_the_survey_loses_no_file(start):
    process = start("SIGKILL", "--jobs", "2", program=("-c", ALL_SURVEYED_BY_WORKERS))
    assert "died" in only_problem(process)


def test_a_survey_by_the_workers_gives_the_same_report(start, workspace):
    workspace.write(
        {f"more/{number}.py": (EVAL, CLEAN, BROKEN)[number % 3] for number in range(120)}
    )
    flags = ("--jobs", "2", "--no-cache")
    shared = start("SIGCONT", *flags, program=("-c", ALL_SURVEYED_BY_WORKERS))
    report = json.loads(shared.communicate(timeout=120)[0])
    assert (len(report["findings"]), len(report["problems"])) == (43, 40)
    assert report == json.loads(workspace.cli("check", "--format", "json", *flags).out)


@pytest.mark.usefixtures("fresh_workers")
def test_a_worker_that_asks_to_be_replaced_is_ended_after_its_answer(tmp_path, monkeypatch):
    (tmp_path / "spent.py").write_text(SPENT_AFTER_ITEM_2)
    monkeypatch.syspath_prepend(tmp_path)
    with Pool(1) as pool:
        answered_by = dict(pool.answers(import_module("spent").job, [1, 2, 3, 4]))
        assert answered_by[1] == answered_by[2] != answered_by[3] == answered_by[4]
        assert not Path(f"/proc/{answered_by[1]}").exists()


def test_a_stalled_worker_costs_only_its_file(start):
    assert "was stopped" in only_problem(start("SIGSTOP", program=("-c", IMPATIENT)))


def test_ctrl_c_leaves_no_worker_and_no_report(start, tmp_path):
    process = start("SIGSTOP", "--output", "report.json")
    assert eventually((tmp_path / "reached").exists)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1].strip() == b""
    assert (process.returncode, alive_in_session(process.pid)) == (130, [])
    assert sorted(os.listdir()) == sorted([*OTHERS, "victim.py"])


def test_workers_end_when_the_command_is_killed(start, tmp_path):
    process = start("SIGSTOP")
    assert eventually((tmp_path / "reached").exists)
    process.kill()
    process.wait()
    assert eventually(lambda: not resume(alive_in_session(process.pid)))


def resume(workers):
    for worker in workers:
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGCONT)
    return workers


def test_a_closed_pipe_leaves_no_worker(start):
    process = start("SIGCONT")
    process.stdout.close()
    assert (process.wait(timeout=60), process.stderr.read()) == (1, b"")
    assert alive_in_session(process.pid) == []


def test_a_tight_limit_on_memory_is_named_as_the_cause(start):
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (300_000 * 1024,) * 2); "
        "from execlint.cli import main; main()"
    )
    process = start("SIGCONT", program=("-c", limited))
    problems = json.loads(process.communicate(timeout=120)[0])["problems"]
    assert (process.returncode, len(problems)) == (2, 3)
    assert all("ran out of memory" in problem["reason"] for problem in problems)


@pytest.mark.parametrize("kind", ["Thread", "Timer"])
def test_no_room_for_a_thread_ends_the_command_with_a_message(workspace, monkeypatch, kind):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    workspace.write({"a.py": EVAL})
    monkeypatch.setattr(f"threading.{kind}.start", refuse)
    outcome = workspace.cli("check")
    assert (outcome.status, "out of memory" in outcome.err) == (2, True)
