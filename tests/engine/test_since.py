import pytest
from workspace import CLEAN, EVAL, EXEC, HIGH, places, posix_only

from execlint import UsageError, check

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
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "start"]):
        workspace.git("-C", "lib", *command)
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
