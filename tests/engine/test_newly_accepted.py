"""`--since` shows a reviewer the risk that a branch newly accepts, and only that."""

import pytest
from workspace import CLEAN, EVAL, EXEC, HIGH

from execlint import check
from execlint.report import FORMATS

SUPPRESSED = HIGH.rstrip() + "  # execlint: ignore[XEC101] admins only\n"
SETTINGS = "baseline = 'known.json'\nexclude = ['vendor']\n"


def newly_accepted(**flags):
    result = check(since="HEAD", **flags)
    assert result.warnings == ()
    return [(entry.finding.path, entry.by, entry.reason) for entry in result.newly_accepted]


@pytest.fixture
def project(workspace):
    """It has accepted a risk in each way already."""
    workspace.configure(SETTINGS)
    workspace.write({"old_comment.py": SUPPRESSED, "old_entry.py": EVAL, "vendor/old.py": HIGH})
    check(write_baseline="known.json")
    workspace.commit({"old_open.py": EXEC})
    return workspace


def accept_in_each_way(project):
    (project.root / "old_open.py").unlink()
    project.configure(SETTINGS + "extend-exclude = ['scripts']")
    project.write({"new_comment.py": SUPPRESSED, "new_entry.py": HIGH, "scripts/new_x.py": HIGH})
    check(write_baseline="known.json")


def test_each_way_of_accepting_a_new_sink_is_listed(project):
    accept_in_each_way(project)
    assert newly_accepted() == [
        ("new_comment.py", "suppression", "admins only"),
        ("new_entry.py", "baseline", ""),
        ("scripts/new_x.py", "settings", "exclude"),
    ]
    assert [path for path, *_ in newly_accepted(paths="scripts")] == ["scripts/new_x.py"]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_lists_them_and_none_fails(project, format):
    accept_in_each_way(project)
    done = project.cli("check", "--since", "HEAD", "--format", format)
    assert done.status == 0
    assert all(name in done.out for name in ("new_comment.py", "new_entry.py", "new_x.py"))
    assert "admins only" in done.out
    assert "newly accepted" in done.out.lower().replace("_", " ")
    if format not in ("json", "html"):  # These two list every accepted risk as well.
        assert "old_" not in done.out


def test_what_was_accepted_before_is_not_listed(project):
    assert newly_accepted() == []
    project.write({"old_entry.py": CLEAN + EVAL, "vendor/more.py": HIGH})
    project.git("mv", "old_comment.py", "moved.py")
    assert newly_accepted() == []
    project.configure(SETTINGS + "require-reason = true")
    assert newly_accepted() == []


def test_another_way_of_accepting_an_old_risk_is_not_listed(project):
    project.write({"old_entry.py": EVAL.rstrip() + "  # noqa: XEC101\n"})
    project.configure(SETTINGS + "extend-exclude = ['old_comment.py']")
    assert newly_accepted() == []


def test_an_old_finding_that_the_branch_accepts_is_listed(project):
    check(write_baseline="known.json")
    assert newly_accepted() == [("old_open.py", "baseline", "")]


def test_a_new_source_of_an_accepted_sink_is_listed(project):
    project.commit({"lib.py": EVAL.rstrip() + "  # noqa: XEC101\n"})
    project.write({"main.py": "from lib import run\nrun(input())\n"})
    assert newly_accepted() == [("lib.py", "suppression", "")]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("ignore = ['eval']", "ignore in pyproject.toml"),
        ("select = ['exec']", "select in pyproject.toml"),
        ("per-path-ignores = {'new.py' = ['eval']}", "per-path-ignores in pyproject.toml"),
        ("runners = [{names = ['new.run']}]", "runners in pyproject.toml"),
        ("min-severity = 'critical'", "min-severity"),
    ],
)
def test_any_setting_that_hides_a_new_sink_is_named(workspace, settings, cause):
    workspace.commit({"clean.py": CLEAN})
    workspace.configure(settings)
    workspace.write({"new.py": HIGH})
    assert newly_accepted() == [("new.py", "settings", cause)]
    workspace.commit()
    assert newly_accepted() == []


def test_excluding_a_source_is_listed(workspace):
    workspace.commit({"core.py": "def _run(t):\n    eval(t)\n_run('1')\n"})
    workspace.write({"web.py": "from core import _run\n_run(input())\n"})
    workspace.configure("exclude = ['web.py']")
    assert newly_accepted() == [("core.py", "settings", "exclude")]


def test_files_that_flags_name_are_taken_from_the_revision_too(workspace):
    flags = {"config": "lint.toml", "baseline": "known.json"}
    workspace.write({"lint.toml": "exclude = ['vendor']", "a.py": EVAL, "vendor/a.py": EVAL})
    check(config="lint.toml", write_baseline="known.json")
    workspace.commit()
    assert newly_accepted(**flags) == []
    workspace.write({"lint.toml": "exclude = ['vendor', 'b.py']", "b.py": HIGH, "c.py": EXEC})
    check(config="lint.toml", write_baseline="known.json")
    assert newly_accepted(**flags) == [("b.py", "settings", "exclude"), ("c.py", "baseline", "")]


def test_a_branch_may_mend_broken_settings(workspace):
    workspace.configure("exlude = []")
    workspace.commit({"a.py": EVAL})
    workspace.configure("exclude = []")
    result = check(since="HEAD")
    assert result.exit_status == 0
    assert "exlude" in result.warnings[0]
