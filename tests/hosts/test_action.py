"""action.yml: linted with actionlint, and its script run as the runner would run it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from checkout import CHECKOUT, page
from requirements import program
from workspace import CLEAN, EVAL

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text(encoding="utf-8"))
EXAMPLE = page("examples/github-workflow.yml")
STEPS = ACTION["runs"]["steps"]


def lint(folder, workflow):
    """The action lies beside the workflow, so that its metadata and inputs are checked too."""
    (folder / ".git").mkdir()
    (folder / ".github" / "workflows").mkdir(parents=True)
    (folder / ".github" / "workflows" / "ci.yml").write_text(
        workflow.replace("uses: OWNER/execlint@REF", "uses: ./")
    )
    shutil.copy(CHECKOUT / "action.yml", folder)
    return subprocess.run([program("actionlint")], cwd=folder, capture_output=True, text=True)


def test_the_example_workflow_passes_actionlint(tmp_path):
    linted = lint(tmp_path, EXAMPLE)
    assert linted.returncode == 0, linted.stdout + linted.stderr


def test_actionlint_checks_the_example_against_the_action(tmp_path):
    assert '"snice" is not defined' in lint(tmp_path, EXAMPLE.replace("since:", "snice:")).stdout


def test_the_steps_pass_actionlint(tmp_path):
    # actionlint does not read a composite action's steps, so they are given to it as a job.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": STEPS}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    linted = lint(tmp_path, yaml.safe_dump(workflow))
    assert linted.returncode == 0, linted.stdout + linted.stderr


def test_no_expression_is_pasted_into_a_script():
    assert not any("${{" in step.get("run", "") for step in STEPS)


def test_the_docs_list_every_input():
    assert re.findall(r"(?m)^\| `([a-z-]+)` \|", page("ci.md")) == list(ACTION["inputs"])


@pytest.fixture
def project(workspace):
    workspace.write({"my app/run.py": EVAL, "clean.py": CLEAN})
    return workspace.root


def run_action(project, **inputs):
    """Run the last step, with the execlint under test where the step before installs it."""
    command = project.parent / "execlint" / "bin" / "execlint"
    command.parent.mkdir(parents=True, exist_ok=True)
    if not command.exists():
        command.symlink_to(Path(sys.executable).with_name("execlint"))
    values = {
        f"${{{{ inputs.{name} }}}}": inputs.get(name.replace("-", "_"), spec["default"])
        for name, spec in ACTION["inputs"].items()
    }
    environment = {
        **os.environ,
        **{variable: values[expression] for variable, expression in STEPS[-1]["env"].items()},
        "RUNNER_TEMP": str(project.parent),
        "GITHUB_STEP_SUMMARY": str(project.parent / "summary.md"),
    }
    shell = [program("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[-1]["run"]]
    return subprocess.run(shell, cwd=project, env=environment, capture_output=True, text=True)


def test_a_finding_fails_the_step_after_every_report_is_written(project):
    step = run_action(project, sarif_file="new/out put.sarif", html_file="-a/b/audit.html")
    assert step.returncode == 1, step.stderr
    assert step.stdout.startswith("::warning file=my app/run.py,line=2,")
    for report in ("../summary.md", "new/out put.sarif", "-a/b/audit.html"):
        assert "run.py" in (project / report).read_text(encoding="utf-8")


def test_inputs_reach_the_command(project):
    assert run_action(project, paths="clean.py", summary="false").returncode == 0
    assert not (project.parent / "summary.md").exists()
    step = run_action(project, paths="clean.py\n\n  my app\n", fail_on="high", summary="false")
    assert (step.returncode, step.stdout.count("XEC101")) == (0, 1)


def test_dependencies_are_read_from_the_given_environment(project):
    (project / "clean.py").write_text("import pricing\npricing.evaluate(input())\n")
    site = str(CHECKOUT / "fixtures" / "dependencies" / "site-packages")
    step = run_action(project, dependencies="true", environment=site, summary="false")
    assert "XEC106" in step.stdout, step.stderr


@pytest.mark.parametrize(
    "name", ["paths", "since", "baseline", "fail_on", "min_severity", "dependencies", "environment"]
)
def test_an_input_is_never_shell_code(project, name):
    step = run_action(project, summary="false", **{name: '"; touch marker; echo "$(touch marker)'})
    assert step.returncode == 2
    assert not (project / "marker").exists()


def test_the_recipe_reports_only_the_pull_requests_findings(workspace, project):
    """The job checks out a merge with the newest base branch, which has a finding of its own."""
    workspace.commit()
    workspace.git("checkout", "-qb", "topic")
    workspace.commit({"ours.py": EVAL})
    workspace.git("checkout", "-qb", "trunk", "HEAD~1")
    workspace.commit({"theirs.py": EVAL})
    workspace.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
    checkout, action = yaml.safe_load(EXAMPLE)["jobs"]["new-findings"]["steps"]
    depth = f"--depth={checkout['with']['fetch-depth']}"
    workspace.git("clone", "-q", depth, project.as_uri(), "../job")
    step = run_action(project.parent / "job", since=action["with"]["since"])
    assert re.findall(r"file=([^,]+)", step.stdout) == ["ours.py"], step.stderr
    assert f"since: {action['with']['since']}" in page("ci.md")


def test_since_works_in_a_checkout_that_another_user_owns(workspace, project, monkeypatch):
    workspace.commit()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "dubious ownership" in workspace.cli("check", "--since", "HEAD").err
    step = run_action(project, since="HEAD")
    assert (step.returncode, step.stdout, step.stderr) == (0, "", "")


def test_python_finds_its_library_in_both_steps(tmp_path):
    """A stand-in for Python, and then for execlint, lists the folder that libraries come from."""
    python = tmp_path / "tools" / "bin" / "python"
    installed = tmp_path / "execlint" / "bin"
    for script in (python, installed / "python", installed / "execlint"):
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text('#!/bin/sh\nls "${LD_LIBRARY_PATH%%:*}/"\n')
        script.chmod(0o755)
    (tmp_path / "tools" / "lib").mkdir()
    (tmp_path / "tools" / "lib" / "libpython3.so").touch()
    environment = {**os.environ, "PYTHON": str(python), "RUNNER_TEMP": str(tmp_path)}
    shell = [program("bash"), "-ec", STEPS[1]["run"]]
    install = subprocess.run(shell, env=environment, capture_output=True, text=True)
    assert install.stdout.split() == ["libpython3.so"] * 2
    assert run_action(tmp_path / "tools", summary="false").stdout.split() == ["libpython3.so"]


def test_the_example_uses_no_action_that_runs_on_node_20():
    first_on_node_24 = {"actions/checkout": 5, "actions/upload-artifact": 6}
    for action, version in re.findall(r"uses: (actions/[\w-]+)@v(\d+)", EXAMPLE):
        assert int(version) >= first_on_node_24[action]


def test_a_path_is_never_an_option(project):
    assert run_action(project, paths="--ignore=XEC101", summary="false").returncode == 2
