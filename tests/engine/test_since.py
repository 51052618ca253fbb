import os

import pytest
from marked import FIXTURES
from workspace import CLEAN, EVAL, EXEC, HIGH, places, posix_only

from execlint import Skipped, UsageError, check

CALLER = "from a import run\ndef main():\n    run(input())\n"


def new(ref="HEAD", **flags):
    return places(check(since=ref, **flags))


def test_only_new_findings_are_reported(workspace):
    workspace.commit({"a.py": EVAL, "b.py": EXEC})
    workspace.commit({"a.py": CLEAN + EVAL + "    return eval(text)\n"})
    workspace.write({"untracked.py": EXEC})
    assert new("HEAD~1") == [("a.py", 5, "XEC101"), ("untracked.py", 2, "XEC102")]
    assert {one.by for one in check(since="HEAD").accepted} == {"revision"}


def test_a_new_route_to_an_old_sink_is_new(workspace):
    workspace.commit({"a.py": EVAL})
    workspace.write({"first.py": CALLER})
    assert new() == [("a.py", 2, "XEC101")]
    workspace.commit()
    workspace.write({"first.py": CLEAN + CALLER})
    assert new() == []
    workspace.write({"second.py": "import os, a\na.run(os.environ['CODE'])\n"})
    assert new() == new(paths="a.py") == [("a.py", 2, "XEC101")]


@pytest.mark.parametrize("text", [EVAL, HIGH])
@pytest.mark.parametrize("committed", [False, True])
def test_renames_are_followed(workspace, committed, text):
    workspace.commit({"a.py": CLEAN + text})
    (workspace.root / "a.py").unlink()
    workspace.write({"pkg/é b.py": CLEAN + text + "    exec(name)\n"})
    if committed:
        workspace.commit()
    assert new("HEAD~1" if committed else "HEAD") == [("pkg/é b.py", 5, "XEC102")]


def test_a_renamed_caller_is_no_new_route(workspace):
    workspace.commit({"a.py": EVAL, "first.py": CALLER})
    workspace.git("mv", "first.py", "second.py")
    assert new() == []
    workspace.write({"third.py": "import os, a\na.run(os.environ['CODE'])\n"})
    assert new() == [("a.py", 2, "XEC101")]


def test_a_copy_is_new(workspace):
    workspace.commit({"a.py": EVAL})
    workspace.write({"b.py": EVAL})
    assert new() == [("b.py", 2, "XEC101")]


def test_a_removed_suppression_is_new(workspace):
    workspace.commit({"a.py": EVAL.rstrip() + "  # noqa: XEC101\n"})
    workspace.write({"a.py": EVAL})
    assert new() == [("a.py", 2, "XEC101")]


def test_with_a_baseline_a_second_copy_is_still_new(workspace):
    workspace.commit({"a.py": EVAL})
    check(write_baseline="known.json")
    workspace.write({"a.py": EVAL + "    return eval(text)\n"})
    assert new(baseline="known.json") == [("a.py", 3, "XEC101")]


def test_a_root_below_the_top_level(workspace):
    workspace.commit({"pkg/a.py": EVAL})
    workspace.write({"pkg/b.py": EXEC})
    assert new(paths="pkg", root="pkg") == [("b.py", 2, "XEC102")]


def test_a_submodules_old_findings_are_old(workspace):
    workspace.write({"lib/a.py": EVAL})
    workspace.commit(repository="lib")
    workspace.commit()
    assert new() == []


@posix_only
def test_nothing_is_touched_and_no_configured_program_runs(workspace):
    workspace.commit(
        {"a.py": EVAL, ".gitattributes": "* filter=x diff=x", ".gitignore": "out", "out/b.py": ""}
    )
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"):
        workspace.git("config", key, f"touch {workspace.root}/ran; cat")
    workspace.write({"a.py": EVAL + EXEC})

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in workspace.root.rglob("*")}

    before = snapshot()
    assert new() == [("a.py", 4, "XEC102")]
    assert snapshot() == before


@pytest.mark.parametrize("ref", ["absent", "--output=x"])
def test_an_unknown_revision_says_what_to_do(workspace, ref):
    workspace.commit({"a.py": CLEAN})
    with pytest.raises(UsageError, match=f"{ref}.*git fetch"):
        new(ref)


def test_a_shallow_clone_says_what_to_do(workspace):
    workspace.commit({"a.py": EVAL})
    workspace.commit()
    workspace.git("clone", "-q", "--depth=1", workspace.root.as_uri(), "../shallow")
    with pytest.raises(UsageError, match=r"shallow.*--unshallow"):
        new("HEAD~1", paths="../shallow")


def test_a_partial_clone_is_not_filled_in(workspace):
    workspace.commit({"a.py": EVAL})
    workspace.commit({"a.py": EXEC})
    workspace.git("config", "uploadpack.allowFilter", "true")
    workspace.git("clone", "-q", "--filter=blob:none", workspace.root.as_uri(), "../partial")
    with pytest.raises(UsageError, match="without --filter"):
        new("HEAD~1", paths="../partial")


def test_it_needs_a_repository(workspace):
    with pytest.raises(UsageError, match="needs a git repository"):
        new()


APP = "from flask import Flask, request\nfrom a import run\napp = Flask(__name__)\n"


def view(name, value="request.args['q']"):
    return f"@app.route('/{name}')\ndef {name}():\n    return run({value})\n"


@pytest.fixture(params=["with sources", "as first released"])
def baselined(workspace, request):
    workspace.configure("baseline = 'known.json'")
    workspace.commit({"a.py": EVAL, "app.py": APP + view("first")})
    if request.param == "with sources":
        check(write_baseline="known.json")
    else:
        released = FIXTURES / "stored" / "flask-route-1" / "baseline.json"
        workspace.write({"known.json": released.read_bytes()})
    workspace.commit()
    return workspace


@pytest.mark.parametrize(
    ("views", "where"),
    [
        (view("first") + view("second", "request.form['q']"), "at app.py:9"),
        (view("first") + view("second"), "in app.py"),
        (view("first") + view("second", "input()"), "at app.py:9"),
        (view("second", "request.form['q']"), "at app.py:6"),
    ],
)
def test_a_new_source_of_a_baselined_sink_is_new(baselined, views, where):
    baselined.write({"app.py": APP + views})
    result = check(since="HEAD")
    assert (places(result), result.accepted) == ([("a.py", 2, "XEC101")], ())
    assert result.findings[0].reopened == f"it is in the baseline, but has a new source {where}"
    assert check().exit_status == 0
    check(write_baseline="known.json")
    assert new() == []


def test_a_baselined_sinks_old_sources_stay_accepted(baselined):
    baselined.write({"app.py": APP + CLEAN + view("first")})
    assert new() == []
    baselined.git("mv", "app.py", "web.py")
    assert new() == []


def test_a_source_that_the_revision_has_is_old_even_if_the_baseline_lacks_it(baselined):
    """As after an upgrade that traces further."""
    baselined.commit({"app.py": APP + view("first") + view("second")})
    assert new() == []


def test_a_sink_that_the_branch_adds_and_baselines_is_accepted(baselined):
    empty = baselined.git("mktree", stdin=b"").decode().strip()
    assert new(baselined.git("commit-tree", empty, "-m", "none").decode().strip()) == []


def test_any_of_many_callers_may_be_renamed_but_not_swapped(workspace):
    other = "import os, a\nprint('many')\nprint('lines')\na.run(os.environ['CODE'])\n"
    workspace.commit({"a.py": EVAL, "first.py": CALLER, "other.py": other})
    for old, moved in (("other.py", "moved.py"), ("first.py", "second.py")):
        workspace.git("mv", old, moved)
        assert new() == []
    workspace.write({"moved.py": other.replace("os.environ['CODE']", "os.getenv('ELSE')")})
    assert "a new source at moved.py:4" in check(since="HEAD").findings[0].reopened


def test_a_worktree_inside_the_checkout_is_no_change(workspace):
    workspace.commit({"a.py": EVAL})
    workspace.git("worktree", "add", "-q", "trees/other")
    result = check(since="HEAD")
    assert (places(result), result.skipped) == ([], (Skipped("trees/other", "worktree", True),))
    assert places(check("trees/other")) == [("a.py", 2, "XEC101")]


@posix_only
def test_committed_links_are_old_until_they_or_their_files_change(workspace):
    workspace.write({"../far.py": EVAL, "../other.py": EXEC, "text.txt": EVAL, "real.py": EVAL})
    links = {"out.py": "../far.py", "in.py": "hop", "hop": "text.txt", "twin.py": "real.py"}
    for name, target in {**links, "loop.py": "loop.py", "folder": ".."}.items():
        os.symlink(target, name)
    workspace.commit()
    assert new() == []
    os.remove("out.py")
    os.symlink("../other.py", "out.py")
    workspace.write({"text.txt": EXEC})
    assert new() == [("in.py", 2, "XEC102"), ("out.py", 2, "XEC102")]


@posix_only
@pytest.mark.parametrize("entry", ["", "."])
def test_git_never_comes_from_the_scanned_folder(workspace, monkeypatch, entry):
    workspace.commit({"git": "#!/bin/sh\necho > ran\n"})
    os.chmod("git", 0o755)
    monkeypatch.setenv("PATH", f"{entry}{os.pathsep}{os.environ['PATH']}")
    assert (check(since="HEAD").exit_status, os.path.exists("ran")) == (0, False)


@pytest.fixture
def diverged(workspace):
    """A branch that adds `ours.py`. Since it began, `trunk` has lost a finding and gained one."""
    workspace.commit({"a.py": EVAL})
    workspace.git("checkout", "-qb", "trunk")
    workspace.commit({"a.py": CLEAN, "theirs.py": HIGH})
    workspace.git("checkout", "-qb", "topic", "HEAD~1")
    workspace.commit({"ours.py": EXEC})
    return workspace


def test_a_branch_is_compared_with_its_merge_base(diverged):
    assert new("trunk") == [("ours.py", 2, "XEC102")]


def test_a_merge_in_progress_brings_no_new_findings(diverged):
    diverged.git("merge", "--no-commit", "trunk")
    assert new("trunk") == [("ours.py", 2, "XEC102")]


def test_without_a_shared_commit_the_revision_itself_is_compared(diverged):
    clone = ["clone", "-q", "--depth=1", "--no-single-branch"]
    diverged.git(*clone, diverged.root.as_uri(), "../shallow")
    result = check("../shallow", since="origin/trunk")
    assert places(result) == [("a.py", 2, "XEC101"), ("ours.py", 2, "XEC102")]
    assert "fetch more of its history" in result.warnings[0]


def test_the_revision_keeps_the_name_that_imports_start_with(workspace):
    workspace.commit({"a.py": EVAL, "main.py": CALLER.replace("from a", "from project.a")})
    assert check().findings[0].severity == "high"
    assert new() == []
