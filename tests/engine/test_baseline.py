import json

import pytest
from marked import FIXTURES
from workspace import BROKEN, CLEAN, EVAL, EXEC, NOTE, places

from execlint import UsageError, check

CALLER = "from a import run\nrun(input())\n"


@pytest.fixture
def project(workspace):
    workspace.configure("baseline = 'known.json'")
    workspace.write({"a.py": EVAL, "pkg/b.py": EXEC})
    assert check(write_baseline="known.json").exit_status == 0
    return workspace


def entries(workspace):
    written = json.loads(workspace.read("known.json"))["entries"]
    return [(entry["path"], entry["count"]) for entry in written]


def test_the_file_is_sorted_with_an_entry_to_a_line(project):
    first = project.read("known.json")
    assert json.loads(first)["version"] == 1
    assert entries(project) == [("a.py", 1), ("pkg/b.py", 1)]
    assert len(first.splitlines()) == 7
    project.write({"a.py": "\n\n" + EVAL})
    check(["pkg", "a.py"], write_baseline="known.json")
    assert project.read("known.json") == first


def test_it_survives_moves_reformatting_and_other_spellings(project, monkeypatch):
    project.write({"a.py": CLEAN + "def run(text):\r\n  return eval(  # why\r\n   text,\r\n)\r\n"})
    monkeypatch.chdir("pkg")
    for paths in ("..", ["./b.py", "../a.py"], project.root):
        result = check(paths)
        assert (result.findings, len(result.accepted), result.stale_baseline_entries) == ((), 2, 0)


def test_a_second_copy_is_new(project):
    project.write({"a.py": EVAL + "    return eval(text)\n"})
    assert places(check()) == [("a.py", 3, "XEC101")]


def test_a_risen_severity_is_new_and_a_fallen_one_is_not(project):
    project.write({"c.py": CALLER})
    result = check()
    assert (places(result), result.stale_baseline_entries) == ([("a.py", 2, "XEC101")], 0)
    check(write_baseline="known.json")
    project.write({"c.py": ""})
    assert places(check()) == []


def test_severity_filters_change_no_entry(project):
    project.write({"note.py": NOTE})
    check(write_baseline="known.json", min_severity="critical")
    for least in ("note", "critical"):
        result = check(min_severity=least)
        assert (result.findings, result.stale_baseline_entries) == ((), 0)


def test_stale_entries_are_counted_and_dropped_on_rewrite(project):
    project.write({"a.py": CLEAN})
    (project.root / "pkg/b.py").unlink()
    assert (check().stale_baseline_entries, check().exit_status) == (2, 0)
    check(write_baseline="known.json")
    assert entries(project) == []


@pytest.mark.parametrize(
    ("text", "flags"), [(CLEAN, {"paths": "pkg"}), (CLEAN, {"select": "XEC102"}), (BROKEN, {})]
)
def test_what_a_run_could_not_see_is_neither_stale_nor_lost(project, text, flags):
    project.write({"a.py": text})
    assert check(**flags).stale_baseline_entries == 0
    check(write_baseline="known.json", **flags)
    assert entries(project) == [("a.py", 1), ("pkg/b.py", 1)]


def test_an_auditor_sees_past_it(project):
    assert len(check(no_suppressions=True).findings) == 2


@pytest.mark.parametrize(
    "damage", ["", "<<<<<<< HEAD", "[]", '{"version": 1}', '{"version": 1, "entries": [{}]}']
)
def test_a_damaged_file_is_an_error_until_a_whole_run_rewrites_it(project, damage):
    project.write({"known.json": damage})
    with pytest.raises(UsageError, match=r"known\.json is damaged"):
        check()
    if damage:
        with pytest.raises(UsageError, match="damaged"):
            check("pkg", write_baseline="known.json")
    check(write_baseline="known.json")
    assert places(check()) == []


@pytest.mark.parametrize("flag", ["baseline", "write_baseline"])
def test_a_later_version_is_an_error_and_is_kept(project, flag):
    project.write({"known.json": '{"version": 2}'})
    with pytest.raises(UsageError, match=r"version 2.*upgrade"):
        check(**{flag: "known.json"})
    assert project.read("known.json") == b'{"version": 2}'


def test_a_missing_file_says_how_to_make_it(project):
    with pytest.raises(UsageError, match="--write-baseline"):
        check(baseline="absent.json")


def test_it_can_be_saved_with_a_bom_and_crlf(project):
    saved = project.read("known.json").decode().replace("\n", "\r\n").encode("utf-8-sig")
    project.write({"known.json": saved})
    assert places(check()) == []


@pytest.mark.parametrize(
    "stored", sorted((FIXTURES / "stored").glob("baseline-*")), ids=lambda one: one.name
)
def test_a_baseline_of_each_released_format_still_covers_its_findings(stored):
    """These files are never rewritten: they stand for what users have committed."""
    result = check(stored, root=stored, isolated=True, baseline=stored / "baseline.json")
    assert (result.findings, result.stale_baseline_entries) == ((), 0)
    assert len(result.accepted) == 6


BOTH_RELEASES = FIXTURES / "stored" / "both-releases"


@pytest.fixture(params=["c8e7f9c.json", "3242f7f.json"])
def released(workspace, request):
    """A project with the baseline that a release wrote for it, as `known.json`."""
    workspace.write({"app.py": (BOTH_RELEASES / "app.py").read_bytes()})
    workspace.write({"known.json": (BOTH_RELEASES / request.param).read_bytes()})
    return workspace


def test_a_baseline_of_each_release_is_honoured_in_full(released):
    entries = json.loads(released.read("known.json"))["entries"]
    result = check(baseline="known.json")
    assert (result.findings, result.stale_baseline_entries) == ((), 0)
    assert len(result.accepted) == sum(entry["count"] for entry in entries)


def test_a_second_use_of_eval_as_a_value_is_new_to_a_released_baseline(released):
    call = b"    return sorted(rows, key=eval)\n"
    released.write({"app.py": released.read("app.py").replace(call, call * 2)})
    assert places(check(baseline="known.json")) == [("app.py", 19, "XEC101")]


def test_reasons_follow_findings_that_are_now_reported_at_their_call(released):
    text = released.read("known.json").decode().replace('"count"', '"reason": "ours", "count"')
    released.write({"known.json": text})
    assert check(write_baseline="known.json").warnings == ()
    assert {entry.reason for entry in check(baseline="known.json").accepted} == {"ours"}


def give_reason(workspace, reason, file="known.json"):
    """As a person would, in an editor."""
    said = json.dumps(reason, ensure_ascii=False)
    text = workspace.read(file).decode().replace('"count"', f'"reason": {said}, "count"', 1)
    workspace.write({file: text})


def reasons(result):
    return {one.finding.path: one.reason for one in result.accepted}


REASON = 'für Admins, "reason": {see #12}'


@pytest.mark.parametrize(
    ("change", "flags"),
    [
        ({}, {}),
        ({}, {"paths": "pkg"}),
        ({}, {"exclude": "a.py"}),
        ({"c.py": CALLER}, {}),
        ({"a.py": EVAL + "    return eval(text)\n"}, {}),
    ],
)
def test_a_reason_is_reported_and_survives_rewriting(project, change, flags):
    give_reason(project, REASON)
    assert reasons(check()) == {"a.py": REASON, "pkg/b.py": ""}
    project.write(change)
    assert check(write_baseline="known.json", **flags).warnings == ()
    assert reasons(check()) == {"a.py": REASON, "pkg/b.py": ""}
    assert "für".encode() in project.read("known.json")


def test_reasons_survive_a_merge_conflict(project):
    give_reason(project, REASON)
    first, second = project.read("known.json").decode().split('    {"path": "pkg')
    project.write({"known.json": f'{first}<<<<<<< HEAD\n=======\n{{"path": "pkg{second}>>>>>>>'})
    check(write_baseline="known.json")
    assert reasons(check())["a.py"] == REASON


def test_a_mistyped_reason_is_not_overwritten(project):
    typed = project.read("known.json").replace(b'"count"', b'"reason": "ours" "count"', 1)
    project.write({"known.json": typed})
    with pytest.raises(UsageError, match="mend that entry"):
        check(write_baseline="known.json")
    assert project.read("known.json") == typed


def test_a_reason_that_goes_with_its_finding_is_printed(project):
    give_reason(project, "ours")
    project.write({"a.py": EVAL.replace("run", "renamed")})
    assert "with its reason: ours" in project.cli("check", "--write-baseline", "known.json").err


def test_a_risen_severity_says_why_it_is_back(project):
    project.write({"c.py": CALLER})
    assert check().findings[0].reopened == "the baseline accepts it only up to medium"


def test_a_released_baseline_takes_reasons_and_keeps_its_entries(workspace):
    stored = FIXTURES / "stored" / "baseline-1"
    workspace.write({file.name: file.read_bytes() for file in stored.glob("*.*")})
    give_reason(workspace, "ours", "baseline.json")
    before = json.loads(workspace.read("baseline.json"))
    check(write_baseline="baseline.json")
    after = json.loads(workspace.read("baseline.json"))
    for entry in after["entries"]:
        entry.pop("sources", None)
    assert after == before


@pytest.fixture
def packages(workspace, monkeypatch):
    for name in ("one", "two"):
        settings = "[tool.execlint]\nbaseline = 'known.json'"
        workspace.write({f"{name}/a.py": EVAL, f"{name}/pyproject.toml": settings})

    def write_each():
        for name in ("one", "two"):
            check(name, write_baseline=f"{name}/known.json")

    return write_each


@pytest.mark.parametrize("paths", [["one/a.py", "two/a.py"], ["."]])
def test_each_packages_baseline_is_used(workspace, packages, paths):
    workspace.git("init", "-q")
    packages()
    result = check(paths)
    assert (result.findings, len(result.accepted), result.warnings) == ((), 2, ())
    assert len(check(paths, no_suppressions=True).findings) == 2


def test_a_packages_baseline_that_cannot_be_used_is_named(workspace, packages):
    packages()  # With no repository, each package is its own root.
    (workspace.root / "two/known.json").unlink()
    result = check(["one/a.py", "two/a.py"])
    assert len(result.findings) == 2
    assert "one/known.json was not used" in result.warnings[0]
    assert "no baseline file" in result.warnings[1]


def test_the_roots_baseline_holds_in_a_package_with_settings_of_its_own(project):
    project.git("init", "-q")
    project.write({"pkg/pyproject.toml": "[tool.execlint]\nrequire-reason = true"})
    assert places(check("pkg/b.py")) == places(check()) == []


def test_a_packages_baseline_accepts_nothing_outside_it(workspace, packages):
    workspace.git("init", "-q")
    check(write_baseline="one/known.json")
    workspace.write({"two/pyproject.toml": ""})
    assert places(check()) == [("two/a.py", 2, "XEC101")]
