import gzip
import hashlib
import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from report.samples import (
    EVERYTHING,
    GUARD,
    IN_NOTEBOOK,
    LONG_ROUTE,
    NOTE,
    SINK,
    finding,
    quoting,
    result,
)

from execlint.finding import Related
from execlint.report import render, sarif

SCHEMA = Path(__file__).parents[3] / "shared" / "sarif-schema-2.1.0.json"


def run_of(checked):
    [run] = json.loads(render(checked, "sarif"))["runs"]
    return run


def physical(one):
    return one["locations"][0]["physicalLocation"]


@pytest.mark.skipif(not SCHEMA.is_file(), reason="the OASIS schema is not beside the checkout")
@pytest.mark.parametrize("checked", [EVERYTHING, result(), quoting("a b:#?%é\udce9[x](y){0}.py")])
def test_it_is_valid(checked):
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    document = json.loads(render(checked, "sarif"))
    jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())


def test_each_rule_has_what_github_needs():
    for rule in run_of(result())["tool"]["driver"]["rules"]:
        assert rule["shortDescription"]["text"]
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert "Not reported" in rule["help"]["text"]
        assert "```python" in rule["help"]["markdown"]
        tags = rule["properties"]["tags"]
        assert ("security" in tags) == (not rule["id"].startswith("XEC9"))
        assert "security-severity" not in rule["properties"]
        assert "external/cwe/cwe-078" not in tags
        # A lookup by name runs no text: its weakness is unsafe reflection.
        weakness = "external/cwe/cwe-470" if rule["id"] == "XEC107" else "external/cwe/cwe-094"
        assert weakness in tags or not rule["id"].startswith("XEC1")


def test_each_result_has_what_github_needs():
    run = run_of(EVERYTHING)
    assert run["columnKind"] == "unicodeCodePoints"
    # Equal lengths also show that accepted findings, which would open alerts, are left out.
    for one, found in zip(run["results"], EVERYTHING.findings, strict=True):
        assert one["ruleId"] == run["tool"]["driver"]["rules"][one["ruleIndex"]]["id"]
        assert one["ruleId"] == one["properties"]["code"] == found.code
        assert found.message in one["message"]["text"]
        assert list(one["partialFingerprints"]) == ["execlint/v1"]
        assert physical(one)["region"] == {
            "startLine": found.line,
            "startColumn": found.column,
            "endLine": found.end_line,
            "endColumn": found.end_column,
        }


def test_github_ranks_each_result_by_its_own_level():
    results = run_of(result(SINK, IN_NOTEBOOK, finding(), NOTE))["results"]
    assert [one["level"] for one in results] == ["error", "error", "warning", "note"]


def test_a_fix_applies_as_the_flag_does(workspace):
    workspace.write({"a.py": "import math\ndef f(name):\n    return 'é', eval('math.' + name)\n"})
    lines = workspace.read("a.py").decode().splitlines(keepends=True)
    [one] = json.loads(workspace.cli("check", "--format", "sarif").out)["runs"][0]["results"]
    [change] = one["fixes"][0]["artifactChanges"]
    text = "".join(lines)
    for edit in reversed(change["replacements"]):
        region = edit["deletedRegion"]
        start, end = (
            len("".join(lines[: region[f"{side}Line"] - 1])) + region[f"{side}Column"] - 1
            for side in ("start", "end")
        )
        text = text[:start] + edit["insertedContent"]["text"] + text[end:]
    workspace.cli("check", "--fix")
    assert "eval" not in text
    assert (change["artifactLocation"]["uri"], text) == ("a.py", workspace.read("a.py").decode())


def test_every_source_is_a_related_location():
    [one] = run_of(result(LONG_ROUTE))["results"]
    paths = {at["physicalLocation"]["artifactLocation"]["uri"] for at in one["relatedLocations"]}
    assert paths == {"agent/run.py", "web.py", "main.py"}


def test_the_route_is_a_code_flow_that_ends_at_the_sink():
    guard, sink = run_of(result(GUARD, SINK))["results"]

    def lines(locations):
        return [location["physicalLocation"]["region"]["startLine"] for location in locations]

    def flow(one):
        return lines(
            step["location"] for step in one["codeFlows"][0]["threadFlows"][0]["locations"]
        )

    assert (flow(sink), lines(sink["relatedLocations"])) == ([12, 14, 8, 40], [12, 14, 8])
    assert (flow(guard), lines(guard["relatedLocations"])) == ([8, 40], [40])


@pytest.mark.parametrize(
    ("path", "uri"),
    [("my app/é#1%.py", "my%20app/%C3%A9%231%25.py"), ("c:a.py", "c%3Aa.py"), ("\udce9", "%E9")],
    ids=ascii,
)
def test_uris_are_relative_and_percent_encoded(path, uri):
    [one] = run_of(result(finding(path=path)))["results"]
    assert physical(one)["artifactLocation"]["uri"] == uri


def test_a_message_holds_no_link_or_placeholder():
    [one] = run_of(result(finding(message="[a](b) {0} {x} {} c[1]")))["results"]
    assert one["message"]["text"].startswith(r"[a\]\(b) {{0}} {{x}} {{}} c[1]")


def test_a_notebook_result_names_its_cell():
    [one] = run_of(result(IN_NOTEBOOK))["results"]
    assert one["message"]["text"].startswith("cell 2, line 4: ")


def test_problems_fail_the_invocation():
    [invocation] = run_of(EVERYTHING)["invocations"]
    [notification] = invocation["toolExecutionNotifications"]
    assert invocation["executionSuccessful"] is False
    assert physical(notification)["artifactLocation"]["uri"] == "old.py"
    assert run_of(result())["invocations"][0]["executionSuccessful"] is True


def test_results_over_the_upload_limit_are_counted(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 1)
    run = run_of(result(SINK, finding(), NOTE))
    [notification] = run["invocations"][0]["toolExecutionNotifications"]
    assert [one["ruleId"] for one in run["results"]] == ["XEC102"]
    assert "Left out 2 findings" in notification["message"]["text"]


@pytest.mark.parametrize("sinks", [999, 1_100, 10_500])
def test_a_guard_of_many_sinks_stays_within_the_limits_on_places(sinks):
    related = tuple(Related("sink", "app.py", line, "runs here") for line in range(1, sinks + 1))
    [one] = run_of(result(replace(GUARD, related=related)))["results"]
    flow = [step["location"] for step in one["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert len(one["locations"]) + len(one["relatedLocations"]) == 1_000
    assert len(flow) == min(sinks + 1, 10_000)
    assert flow[0]["physicalLocation"]["artifactLocation"]["uri"] == GUARD.path
    assert flow[-1]["physicalLocation"]["region"]["startLine"] == sinks
    is_cut = f"Only 999 of its {sinks:,} related places" in one["message"]["text"]
    assert is_cut == (sinks > 999)


def test_a_report_too_large_to_upload_loses_its_least_severe_results(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_GZIPPED_BYTES", 40_000)
    digests = [hashlib.sha512(str(number).encode()).hexdigest() for number in range(1_000)]
    text = render(result(SINK, *(finding(message=digest) for digest in digests)), "sarif")
    [run] = json.loads(text)["runs"]
    [notification] = run["invocations"][0]["toolExecutionNotifications"]
    assert 30_000 < len(gzip.compress(text.encode())) <= 40_000
    assert run["results"][0]["ruleId"] == SINK.code
    assert f"Left out {1_001 - len(run['results'])} findings" in notification["message"]["text"]
