"""Naming a file reports the findings whose sink, guard or outside source is in it."""

import pytest
from workspace import CLEAN, EVAL, LOOKUP, places

from execlint import check

CORE = 'def _run(t):\n    return eval(t)\n\n\n_run("1")\n'
SINK = [("core.py", 2, "XEC101")]
GUARD = "def screen(text):\n    if 'import' in text:\n        raise ValueError\n"
GUARDED = "from guard import screen\ndef _run(t):\n    screen(t)\n    return eval(t)\n"


def view(call="_run", module="core", text="request.args['q']"):
    return (
        f"from flask import request\nfrom {module} import {call}\n"
        f"def view():\n    return {call}({text})\n"
    )


def hook(*files):
    return check(files, as_hook=True)


def test_the_file_of_a_source_reports_its_sink(workspace):
    workspace.commit({"core.py": CORE, "other.py": EVAL, "clean.py": CLEAN})
    workspace.write({"web.py": view()})
    result = check("web.py")
    assert (places(result), result.exit_status, result.files) == (SINK, 1, 1)
    assert result.findings[0] == check().findings[0]
    assert check("clean.py").findings == ()


def test_each_of_several_sources_reports_the_sink(workspace):
    callers = {
        **{f"web{number}.py": view() for number in range(8)},
        "local.py": view(text="input()"),
    }
    workspace.commit({"core.py": CORE, **callers})
    for name in callers:
        assert places(check(name)) == SINK, name


@pytest.mark.parametrize("named", ["web.py", "guard.py", "core.py"])
def test_a_guard_and_its_sink_are_reported_together(workspace, named):
    workspace.commit({"core.py": GUARDED, "guard.py": GUARD, "web.py": view()})
    assert places(check(named)) == [("core.py", 4, "XEC101"), ("guard.py", 1, "XEC205")]


def test_the_sinks_own_comments_and_settings_decide(workspace):
    workspace.commit({"lib/core.py": CORE, "app/web.py": view(module="lib.core")})
    workspace.write({"lib/pyproject.toml": "[tool.execlint]\nbaseline = 'known.json'"})
    check("lib", write_baseline="lib/known.json")
    assert [entry.by for entry in check("app").accepted] == ["baseline"]
    workspace.write({"lib/core.py": CORE.replace("eval(t)", "eval(t)  # noqa: XEC101")})
    assert [entry.by for entry in check("app").accepted] == ["suppression"]


def test_a_baseline_written_for_a_source_covers_what_it_reports(workspace):
    workspace.commit({"core.py": CORE, "other.py": EVAL})
    check(write_baseline="known.json")
    workspace.write({"web.py": view()})
    check("web.py", write_baseline="known.json")
    result = check(baseline="known.json")
    assert (result.findings, result.stale_baseline_entries) == ((), 0)


def test_a_fix_changes_no_file_that_was_not_named(workspace):
    workspace.commit({"core.py": LOOKUP, "web.py": view("find")})
    assert workspace.cli("check", "--fix", "web.py").status == 1
    assert workspace.read("core.py") == LOOKUP.encode()


def test_the_hook_fails_a_commit_that_only_joins_a_source_to_a_sink(workspace):
    idle = "def handle(text):\n    return text\n"
    workspace.commit({"core.py": CORE, "service.py": idle, "web.py": view("handle", "service")})
    joined = "from core import _run\ndef handle(text):\n    return _run(text)\n"
    workspace.write({"service.py": joined})
    assert places(hook("service.py")) == SINK
    workspace.commit()
    workspace.write({"service.py": joined + CLEAN})
    assert places(hook("service.py")) == []


@pytest.fixture
def baselined(workspace):
    workspace.configure("baseline = 'known.json'")
    workspace.commit({"core.py": CORE, "web.py": view(), "clean.py": CLEAN})
    check(write_baseline="known.json")
    workspace.commit()
    return workspace


def test_the_hook_fails_a_second_route_to_a_baselined_sink(baselined):
    baselined.write({"api.py": view(text="request.form['q']")})
    result = hook("api.py")
    assert (places(result), result.exit_status) == (SINK, 1)
    assert "a new source at api.py:4" in result.findings[0].reopened
    check(write_baseline="known.json")
    assert hook("api.py").exit_status == 0


def test_the_hook_passes_a_commit_that_adds_no_route(baselined):
    baselined.write({"untracked.py": view(text="request.form['q']"), "clean.py": CLEAN * 2})
    assert hook("clean.py").exit_status == 0
    (baselined.root / "untracked.py").unlink()
    baselined.git("mv", "web.py", "views.py")
    assert hook("views.py").exit_status == 0


def test_the_hook_says_so_if_it_cannot_compare(baselined, monkeypatch):
    baselined.write({"api.py": view(text="request.form['q']")})
    monkeypatch.setenv("PATH", "")
    assert "not compared with HEAD" in hook("api.py").warnings[0]


def test_the_hook_works_before_the_first_commit(workspace):
    workspace.git("init", "-q")
    workspace.write({"core.py": CORE, "web.py": view()})
    assert places(hook("web.py")) == SINK
