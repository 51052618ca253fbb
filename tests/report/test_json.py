import json

from checkout import page
from report.samples import (
    EVERYTHING,
    FIXABLE,
    IN_PACKAGE,
    LONG_ROUTE,
    SINK,
    UNUSED,
    quoting,
    result,
)

from execlint.report import render


def document(checked):
    return json.loads(render(checked, "json"))


def keys(value):
    if isinstance(value, dict):
        return set(value) | keys(list(value.values()))
    return set().union(*map(keys, value)) if isinstance(value, list) else set()


def test_the_fields_of_a_finding():
    [found] = document(result(SINK))["findings"]
    source = found.pop("related")[0]
    assert source == {
        "role": "source",
        "path": "agent/run.py",
        "line": 12,
        "cell": None,
        "label": "comes from a model",
    }
    assert found == {
        "code": "XEC102",
        "name": "exec",
        "severity": "critical",
        "origin": "model",
        "path": "agent/run.py",
        "line": 40,
        "column": 5,
        "end_line": 40,
        "end_column": 22,
        "cell": None,
        "message": "model output is run by exec",
        "fingerprint": SINK.fingerprint,
        "leaves_open": [],
        "still_open": "",
        "context": "production",
        "certainty": "sure",
        "reopened": "",
        "sources": [],
        "dependency": None,
        "remedy": {
            "id": "container",
            "advice": "run it in a container",
            "fixable": False,
            "replaceable": False,
            "edits": [],
        },
    }


def test_sources_dependency_and_edits():
    long, in_package, fixable = document(result(LONG_ROUTE, IN_PACKAGE, FIXABLE))["findings"]
    assert [one["origin"] for one in long["sources"]] == ["model", "http", "cli"]
    assert long["sources"][1] == {"origin": "http", "path": "web.py", "line": 5, "cell": None}
    assert in_package["certainty"] == "likely"
    assert in_package["dependency"] == {
        "name": "calc",
        "version": "1.2",
        "path": "calc/core.py",
        "line": 9,
    }
    assert fixable["remedy"]["edits"] == [
        {"line": 3, "column": 12, "end_line": 3, "end_column": 16, "text": "int"}
    ]


def test_the_fields_of_the_run():
    run = document(EVERYTHING)
    assert (run["version"], run["root"], run["files"]) == (1, "/home/dev/shop", 812)
    assert run["findings"][0]["leaves_open"] == ["frames", "format-strings"]
    assert run["problems"] == [
        {"path": "old.py", "line": 3, "cell": None, "reason": "Python 2 syntax"}
    ]
    assert [one["by"] for one in run["accepted"]] == ["suppression", "baseline", "revision"]
    assert run["skipped"] == [{"path": "build", "why": "excluded", "is_folder": True}]
    assert run["scope"]["settings"] == [
        {"key": "exclude", "value": "build", "file": "pyproject.toml"}
    ]
    assert run["summary"] == {
        "critical": 2,
        "high": 2,
        "medium": 2,
        "note": 1,
        "hidden": 4,
        "fixable": 1,
        "silenced": 0,
        "deselected": 0,
        "stale_baseline_entries": 1,
    }


def test_a_finding_with_no_remedy_still_has_advice():
    remedy = document(result(UNUSED))["findings"][0]["remedy"]
    assert (remedy["id"], remedy["fixable"]) == (None, False)
    assert remedy["advice"].startswith("Remove the comment")


def test_paths_decode_exactly():
    path = 'a "b"\\##[c]\n\x1b\udce9é.py'
    assert document(quoting(path))["findings"][0]["path"] == path


def test_every_field_is_documented():
    text = page("reports.md")
    every = [document(EVERYTHING), document(result(LONG_ROUTE, IN_PACKAGE))]
    assert [key for key in keys(every) if f"`{key}`" not in text] == []
