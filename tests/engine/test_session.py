"""A session, after any edits, agrees with a run from scratch, and redoes only what they touched."""

import random

import pytest
from marked import PROJECTS, files_of
from workspace import CLEAN, EVAL

from execlint import check
from execlint.engine import session as module
from execlint.engine.ordering import place_order
from execlint.engine.running import analyser
from execlint.engine.session import Session
from execlint.syntax.limits import with_deep_stack
from execlint.syntax.validity import host_error

EDITS = 12
CALLS = "from runner import run\n\nrun(input())\n"


def checked(session):
    return with_deep_stack(session.check)


def edited(path, text, chance, originals):
    """Text that parses, since the command refuses any other."""
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    other = chance.choice(sorted(originals))
    defined = [
        one[4:].partition("(")[0] for one in originals[other].split("\n") if one[:4] == "def "
    ]
    name, dotted = chance.choice(defined or ["run"]), other.removesuffix(".py").replace("/", ".")
    choices = [
        lines[:at] + lines[at + 1 :],
        [*lines[:at], "", *lines[at:]],
        [*lines[:at], f"{lines[at]}  # execlint: ignore[XEC101,XEC102] why", *lines[at + 1 :]],
        [*lines, f"from {dotted} import {name}", f"{name}(input())", ""],
        [*lines, f"from {dotted} import {name}", f"exec({name}(input()))", ""],
        [line for line in lines if "import " not in line],
        originals[other].split("\n"),
        originals[path].split("\n"),
    ]
    texts = ["\n".join(choice) for choice in choices]
    return chance.choice([text for text in texts if not host_error(text)])


def test_a_word_that_an_open_file_comes_to_use_as_a_member_is_seen(workspace):
    sink = "class Runner:\n    def launch(self, text):\n        return eval(text)\n"
    caller = "def start(runner):\n    launch = input()\n"
    workspace.write({"runner.py": sink, "caller.py": caller})
    session = Session(workspace.root)
    session.set_text("runner.py", sink)
    session.set_text("caller.py", caller)
    assert checked(session)["runner.py"].findings[0].origin.value == "unknown"
    session.set_text("caller.py", caller + "    runner.launch(launch)\n")
    assert checked(session)["runner.py"].findings[0].origin.value == "stdin"


@pytest.mark.parametrize("project", PROJECTS, ids=lambda path: path.name)
def test_exhaustive_cold_cached_and_session_agree_after_any_edits(workspace, project):
    chance = random.Random(project.name)
    originals = {path: data.decode() for path, data in files_of(project).items()}
    workspace.write(originals)
    workspace.configure('min-severity = "note"')
    session, on_disk, unsaved = Session(workspace.root), dict(originals), {}
    for step in range(1, EDITS + 1):
        path = chance.choice(sorted(originals))
        text = edited(path, (on_disk | unsaved).get(path, ""), chance, originals)
        match chance.choice(["type", "type", "type", "close", "write", "delete"]):
            case "type":
                unsaved[path] = text
            case "close":
                unsaved.pop(path, None)
            case "write":
                on_disk[path] = text
                workspace.write({path: text})
                session.expect_changes_on_disk()
            case "delete" if on_disk.pop(path, None) is not None:
                (workspace.root / path).unlink()
                session.expect_changes_on_disk()
        if step == EDITS:
            unsaved = on_disk | unsaved
        for one in originals:
            session.set_text(one, unsaved.get(one))
        if chance.random() < 0.25 and step < EDITS:
            session.refresh()  # The next edit comes before the analysis.
            continue
        contents = {one: text.encode() for one, text in unsaved.items()}
        run = {"paths": [".", *contents], "contents": contents}
        cached = check(**run)
        found = [one for _, file in sorted(checked(session).items()) for one in file.findings]
        assert found == sorted(
            (one for one in cached.findings if one.path in unsaved), key=place_order
        )
    assert check(**run, no_cache=True).findings == cached.findings
    assert check(**run, exhaustive=True).findings == cached.findings


@pytest.fixture
def session(workspace):
    workspace.write({"runner.py": EVAL, "main.py": CALLS, "other.py": EVAL, "plain.py": CLEAN})
    session = Session(workspace.root)
    session.set_text("runner.py", EVAL)
    assert checked(session)["runner.py"].findings[0].severity == "high"
    return session


@pytest.mark.parametrize(
    ("path", "text", "redone"),
    [
        ("plain.py", CLEAN + "x = 1\n", []),
        ("main.py", CALLS + "x = 1\n", ["runner.py"]),
        ("plain.py", CALLS, ["runner.py"]),
        ("other.py", "\n" + EVAL, ["other.py"]),
    ],
)
def test_only_what_an_edit_touched_is_analysed_again(session, path, text, redone):
    session.set_text(path, text)
    session.refresh()
    urgent, others, _ = session.backlog()
    assert urgent + others == redone


def test_an_edit_does_not_list_the_project(session, monkeypatch):
    monkeypatch.delattr(module, "discover")
    session.set_text("runner.py", "\n" + EVAL)
    assert [one.line for one in checked(session)["runner.py"].findings] == [3]


def test_a_file_on_the_route_is_read_again_when_it_changes_on_disk(session, workspace):
    workspace.write({"main.py": CALLS.replace("input()", "unknown")})
    assert checked(session)["runner.py"].findings[0].severity == "medium"


def test_a_change_of_models_is_taken_up(session, workspace):
    session.set_text("plain.py", "import rules\n\nrules.run(input())\n")
    assert checked(session)["plain.py"].findings == []
    workspace.configure('[[tool.execlint.sinks]]\nnames = ["rules.run"]')
    assert len(checked(session)["plain.py"].findings) == 1


def test_a_suppression_is_not_called_unused_on_a_partial_view(workspace):
    workspace.write({"other.py": EVAL})
    session = Session(workspace.root)
    session.set_text("a.py", "x = 1  # execlint: ignore[XEC202]\n")
    session.refresh()
    assert session.results()["a.py"].findings == []
    assert [one.code for one in checked(session)["a.py"].findings] == ["XEC902"]


def test_the_trees_of_earlier_versions_do_not_pile_up(session, monkeypatch):
    monkeypatch.setattr(analyser, "MAX_NODES_REPLACED", 50)
    for number in range(1, 40):
        session.set_text("runner.py", "\n" * number + EVAL)
        [found] = checked(session)["runner.py"].findings
        assert (found.line, found.severity) == (number + 2, "high")
    [analysis] = session._analyses.values()
    assert len(analysis._analyser._project.tree) < 200


def test_a_store_by_name_in_a_file_that_was_not_read_is_seen(workspace):
    rule = "class Rule:\n    def __init__(self):\n        self.formula_text = '1'\n\n"
    rule += "    def run(self):\n        return eval(self.formula_text)\n"
    workspace.write({"app/__init__.py": "", "app/rule.py": rule, "app/edit.py": CLEAN})
    session = Session(workspace.root)
    session.set_text("app/rule.py", rule)
    session.set_text("app/edit.py", CLEAN)
    assert checked(session)["app/rule.py"].findings == []
    session.set_text("app/edit.py", "def edit(rule):\n    rule.formula_text = input()\n")
    assert len(checked(session)["app/rule.py"].findings) == 1
