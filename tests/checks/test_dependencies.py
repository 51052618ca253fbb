"""The calls in fixtures/dependencies/app, against the packages beside it."""

import json
from functools import cache

import pytest
from marked import FIXTURES, SITE, expected, files_of, words_for

import execlint
from execlint.report import FORMATS

APP = FIXTURES / "dependencies" / "app"
FILES = files_of(APP)


@cache
def checked(**options):
    flags = {"dependencies": True, "environment": SITE, "min_severity": "note", **options}
    return execlint.check(APP, root=APP, isolated=True, **flags)


def finding_on(code):
    return next(one for one in checked().findings if one.snippet.strip().startswith(code))


@pytest.mark.parametrize("path", FILES)
def test_findings_are_as_marked(path):
    marks = {(line, code): words for _, line, code, words in expected({path: FILES[path]})}
    found = {(one.line, one.code): words_for(one) for one in checked().findings if one.path == path}
    assert sorted(found) == sorted(marks)
    assert [at for at, words in marks.items() if not found[at] >= set(words)] == []


def test_the_gate_and_the_cache_change_nothing():
    assert checked(exhaustive=True, no_cache=True).findings == checked().findings
    assert checked(jobs=1) == checked()


def test_every_file_was_analysed():
    assert checked().problems == ()
    assert {one.why for one in checked().packages.unread} == {"missing"}


def test_the_route_goes_on_to_the_package_that_runs_the_text():
    finding = finding_on("storefront.show(text)")
    package = finding.dependency
    assert (package.name, package.version) == ("pricing", "1.4")
    assert (package.path, package.line) == ("pricing/_engine.py", 2)
    assert list(dict.fromkeys(one.path for one in package.route)) == [
        "storefront.py",
        "checkout/__init__.py",
        "pricing/_engine.py",
    ]
    assert [one.role for one in package.route].count("sink") == 1
    assert (
        finding.message == "request data is run by pricing 1.4, through storefront.show(formula=)"
    )
    assert "newer release of pricing" in finding.remedy.advice
    assert not finding.remedy.replaceable


def test_a_guard_in_the_package_is_on_the_route_and_is_no_finding():
    route = finding_on("pricing.screened(text)").dependency.route
    assert [(one.path, one.line) for one in route if one.role == "guard"] == [
        ("pricing/guarded.py", 11)
    ]
    assert {one.path for one in checked().findings} <= set(FILES)


def test_a_switch_that_cannot_be_read_makes_the_route_likely():
    assert finding_on("parse(text, True)").certainty == "sure"
    assert finding_on("return parse(text, trusted)").certainty == "likely"


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_names_the_place_in_the_package(workspace, format):
    workspace.write({"app.py": "import pricing\npricing.screened(input())\n"})
    done = workspace.cli("check", "--dependencies", "--environment", str(SITE), "--format", format)
    assert done.status == 1
    assert "pricing 1.4" in done.out
    assert format == "concise" or "guarded.py" in done.out


def test_json_has_the_route_and_the_packages(workspace):
    workspace.write({"app.py": "import pricing\npricing.screened(input())\n"})
    done = workspace.cli("check", "--dependencies", "--environment", str(SITE), "--format", "json")
    report = json.loads(done.out)
    [finding], [package] = report["findings"], report["packages"]["read"]
    sink = {"path": "pricing/guarded.py", "line": 13}
    assert finding["dependency"] == {"name": "pricing", "version": "1.4", **sink}
    assert [one["role"] for one in finding["related"]] == ["source", "step", "guard", "sink"]
    unreached = [{key: one[key] for key in sink} for one in package["unreached"]]
    assert sink not in unreached
    assert {"path": "pricing/_engine.py", "line": 2} in unreached
