"""What the command's flags do to the report, on real findings."""

import json

import pytest
from report.samples import flat
from workspace import BROKEN, CLEAN, EVAL, EXEC, HIGH


def test_exit_zero_forgives_findings_and_not_errors(workspace):
    workspace.write({"a.py": HIGH})
    done = workspace.cli("check", "--exit-zero")
    assert (done.status, done.out) == (0, workspace.cli("check").out)
    assert workspace.cli("check", "--exit-zero", "absent.py").status == 2
    workspace.write({"b.py": BROKEN})
    assert workspace.cli("check", "--exit-zero").status == 2


def test_quiet_prints_findings_and_errors_only(workspace):
    assert workspace.cli("check", "--quiet") == (0, b"", b"")
    workspace.write({"a.py": HIGH, "b.py": EXEC, "c.py": BROKEN})
    done = workspace.cli("check", "-q")
    assert (done.status, "c.py" in done.err) == (2, True)
    assert workspace.cli("check").out.startswith(done.out + "\nFix first\n")


def test_verbose_shows_each_step(workspace):
    hops = "".join(f"v{number + 1} = v{number}\n" for number in range(12))
    workspace.write({"a.py": f"v0 = input()\n{hops}eval(v12)\n"})
    assert "12 steps" in workspace.cli("check").out
    assert all(hop in workspace.cli("check", "-v").out for hop in hops.splitlines())


def test_statistics(workspace):
    workspace.write({"a.py": HIGH, "b.py": EVAL, "c.py": EXEC})
    done = workspace.cli("check", "--statistics")
    assert (done.status, done.out.splitlines()[:4]) == (
        1,
        [
            "2  XEC101  eval  1 high, 1 medium",
            "1  XEC102  exec  1 medium",
            "",
            "3 findings in 3 files: 1 high, 2 medium.",
        ],
    )
    assert len(workspace.cli("check", "--statistics", "--quiet").out.splitlines()) == 2
    rules = json.loads(workspace.cli("check", "--statistics", "--format=json").out)
    assert [(one["code"], one["count"], one["high"]) for one in rules] == [
        ("XEC101", 2, 1),
        ("XEC102", 1, 0),
    ]


@pytest.mark.parametrize("flags", [("--verbose", "--quiet"), ("--statistics", "--format=sarif")])
def test_flags_that_conflict(workspace, flags):
    done = workspace.cli("check", *flags)
    assert (done.status, done.out, flags[0] in done.err) == (2, "", True)


@pytest.mark.parametrize("form", ["--format=full", "--format=markdown", "--statistics"])
@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--select=XEC103"], "Rules: only XEC103. Not shown: 1 finding of rules that are"),
        (["--ignore=eval"], "Rules: all but XEC101."),
        (["lib"], "Checked only: lib."),
        (["--min-severity=critical"], "Not shown: 1 high (`--min-severity high`)."),
        (["--exclude=a.py"], "Skipped: 1 file excluded (a.py)."),
    ],
)
def test_a_narrowed_run_does_not_look_clean(workspace, form, flags, says):
    workspace.write({"a.py": HIGH, "lib/b.py": CLEAN})
    done = workspace.cli("check", "--root=.", form, *flags)
    assert (done.status, says in flat(done.out)) == (0, True), done.out


def test_the_root_is_named_when_it_is_not_the_current_folder(workspace):
    workspace.write({"app/a.py": HIGH})
    assert "start from" not in workspace.cli("check", "--root=.").out
    assert "Paths and commands start from" in workspace.cli("check", "--root=app", "app").out


@pytest.mark.parametrize(
    ("code", "quoted"),
    [
        ("eval(\n    # why\n    input(),\n    {},\n)\n", "eval( ... input(), ...)"),
        ("eval(input(),\n     {})\n", "eval(input(),"),
        (
            "import autogen\nautogen.UserProxyAgent(\n    name='a',\n"
            "    code_execution_config={\n        'use_docker': False,\n    },\n)\n",
            "autogen.UserProxyAgent( ... 'use_docker': False, ...)",
        ),
    ],
)
def test_a_call_over_several_lines_shows_the_argument_that_matters(workspace, code, quoted):
    workspace.write({"a.py": code})
    assert f"  {quoted}\n" in workspace.cli("check").out
