import re
from pathlib import Path

import pytest

from execlint import Finding, Origin, Remedy, Result, Severity, UsageError
from execlint.engine.atomic import write_whole
from execlint.engine.editing.diffs import unified_diff
from execlint.engine.editing.fix_plan import FixPlan
from execlint.engine.editing.patching import Change, compatible
from execlint.finding import Edit, Fix
from execlint.source.text import SourceError

IMPORT = Edit(2, 1, 2, 1, "import ast\n")


def fixed_by(*edits):
    remedy = Remedy("literal", "", Fix(edits, "literals only"))
    place = ("a.py", 1, 1, 1, 1)
    return Finding("XEC101", "eval", Severity.MEDIUM, Origin.UNKNOWN, *place, "", "", remedy)


def patch(path, data, findings):
    applied, overlapping = compatible(findings, lambda one: one.remedy.edits)
    change = Change(Path(path), data, data)
    change.apply(edit for one in applied for edit in one.remedy.edits)
    return change.after, applied, overlapping


def rename(line, column, text="ast.literal_eval"):
    return Edit(line, column, line, column + 4, text)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "gb18030"])
def test_only_the_edits_change_and_an_import_is_added_once(encoding, end):
    header = f"# coding: {encoding.removesuffix('-sig')} \f\n"
    before = header + "eval(a)\né = eval(b)  # é"
    after = header + "import ast\nast.literal_eval(a)\né = ast.literal_eval(b)  # é"
    findings = [fixed_by(IMPORT, rename(2, 1)), fixed_by(IMPORT, rename(3, 5))]
    patched = patch("a.py", before.replace("\n", end).encode(encoding), findings)
    assert patched == (after.replace("\n", end).encode(encoding), findings, [])


def test_an_overlapping_fix_is_left_whole():
    outer, inner = fixed_by(Edit(1, 1, 1, 14, "int(eval(a))")), fixed_by(IMPORT, rename(1, 6))
    assert patch("a.py", b"eval(eval(a))\n", [outer, inner]) == (
        b"int(eval(a))\n",
        [outer],
        [inner],
    )


@pytest.mark.parametrize(
    ("data", "text", "cause"),
    [
        (b"\neval(a)\n", "(", "cannot be parsed"),
        (b"# coding: ascii\neval(a)\n", "é", "cannot be written in ascii"),
        (b"# coding: utf-7\n+AGU-val(a)\n", "int", "other bytes"),
    ],
)
def test_an_unfaithful_result_is_refused(data, text, cause):
    with pytest.raises(SourceError, match=cause):
        patch("a.py", data, [fixed_by(rename(2, 1, text))])


@pytest.mark.parametrize("name", ["a.py", "my dir/a b.py", "é b.py"])
@pytest.mark.parametrize("before", [b"a\nold\n", b"a\r\nold\r\n", b"a\rold\r", b"\xe9\f\nold"])
def test_git_applies_the_diff(workspace, name, before):
    workspace.commit({name: before})
    after = before.replace(b"old", b"new")
    workspace.git("apply", stdin=unified_diff(name, before, after))
    assert workspace.read(name) == after


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(28, "No space"), UsageError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_and_no_other(workspace, monkeypatch, fault, raised):
    def fail(_):
        raise fault

    workspace.write({"a": "old"})
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(raised):
        write_whole("a", b"new")
    assert workspace.contents() == {"a": b"old"}


def plan_casts(workspace):
    """Plan with a check that turns each `eval(...)` of a one-line file into `int(...)`."""

    def check(contents):
        text = contents.get(str(workspace.root / "a.py"), workspace.read("a.py")).decode()
        findings = []
        for depth, call in enumerate(re.finditer("eval", text), text.count("int")):
            end = len(text) - depth
            edit = Edit(1, call.start() + 1, 1, end + 1, "int" + text[call.end() : end])
            findings.append(fixed_by(edit))
        return Result(str(workspace.root), 1, tuple(findings))

    return FixPlan(check({}), [], {}, check)


def test_overlapping_fixes_settle_in_one_run(workspace):
    workspace.write({"a.py": "eval(eval(eval(a)))"})
    plan = plan_casts(workspace)
    plan.changes["a.py"].write()
    assert (workspace.read("a.py"), plan.skipped) == (b"int(int(int(a)))", [])


def test_an_edit_made_meanwhile_is_not_overwritten(workspace):
    workspace.write({"a.py": "eval(a)"})
    plan = plan_casts(workspace)
    workspace.write({"a.py": "newer"})
    with pytest.raises(UsageError, match="changed"):
        plan.changes["a.py"].write()
    assert workspace.read("a.py") == b"newer"
