"""GitHub annotations and GitLab code quality."""

import json

import pytest
from report.samples import EVERYTHING, IN_NOTEBOOK, SINK, finding, result

from execlint.finding import Accepted, Severity
from execlint.report import render


def test_an_annotation():
    assert render(result(SINK), "github") == (
        "::error file=agent/run.py,line=40,endLine=40,col=5,endColumn=22,"
        "title=XEC102 exec (critical)::model output is run by exec. "
        "Use instead: run it in a container (execlint remedy container).\n"
    )


def test_annotations_come_worst_first_and_problems_are_errors():
    levels = [line.split()[0] for line in render(EVERYTHING, "github").splitlines()]
    assert levels == [*["::error"] * 4, *["::warning"] * 2, "::notice", "::error"]


def test_annotations_are_escaped_as_the_runner_expects():
    line = render(result(finding(path="a,b:c%0A\r\n.py", message="5%, a:b\r\nc")), "github")
    assert "file=a%2Cb%3Ac%250A%0D%0A.py," in line
    assert "::5%25, a:b%0D%0Ac." in line


def test_an_annotation_over_several_lines_has_no_columns():
    assert ",line=3,endLine=5,title=" in render(result(finding(end_line=5)), "github")


@pytest.mark.parametrize("format", ["github", "gitlab"])
def test_a_notebook_finding_names_its_cell(format):
    assert "cell 2, line 4: typed input" in render(result(IN_NOTEBOOK), format)


def test_a_gitlab_entry():
    [entry] = json.loads(render(result(SINK), "gitlab"))
    assert entry.pop("description").startswith(SINK.message)
    assert entry == {
        "check_name": "XEC102",
        "fingerprint": SINK.fingerprint,
        "severity": "critical",
        "location": {"path": "agent/run.py", "lines": {"begin": 40}},
    }


def test_gitlab_severities_and_problems():
    entries = json.loads(render(EVERYTHING, "gitlab"))
    assert {entry["severity"] for entry in entries} == {"critical", "major", "minor", "info"}
    assert (entries[-1]["check_name"], entries[-1]["location"]["path"]) == ("XEC900", "old.py")


def test_clean_reports_are_empty():
    assert (render(result(), "github"), render(result(), "gitlab")) == ("", "[]\n")


def fingerprints(checked, format):
    report = json.loads(render(checked, format))
    if format == "gitlab":
        return [entry["fingerprint"] for entry in report]
    return [one["partialFingerprints"]["execlint/v1"] for one in report["runs"][0]["results"]]


@pytest.mark.parametrize("format", ["sarif", "gitlab"])
def test_copies_of_a_call_keep_distinct_fingerprints(format):
    first, second = finding(line=3), finding(line=9)
    one, two = fingerprints(result(first, second), format)
    assert one != two
    assert fingerprints(result(finding(line=13), finding(line=19)), format) == [one, two]
    worse = finding(line=9, severity=Severity.HIGH)
    assert fingerprints(result(worse, first), format) == [two, one]
    assert fingerprints(result(second, accepted=(Accepted(first, "suppression"),)), format) == [two]
