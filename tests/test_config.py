import pytest
from workspace import EVAL, EXEC, HIGH, NOTE, codes, places

from execlint import UsageError, check
from execlint.config import read_settings

SETTINGS = '# é\n[tool.execlint]\nignore = [" xec101 , exec", "XEC2"]\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_saved_forms(workspace, encoding, end):
    workspace.write({"pyproject.toml": SETTINGS.replace("\n", end).encode(encoding)})
    assert read_settings(workspace.root / "pyproject.toml").ignore == ("XEC101", "XEC102", "XEC2")


@pytest.mark.parametrize(("encoding", "cause"), [("utf-16", "UTF-16"), ("cp1252", "line 1 is not")])
def test_other_encodings_are_named(workspace, encoding, cause):
    workspace.write({"pyproject.toml": SETTINGS.encode(encoding)})
    with pytest.raises(UsageError, match=cause):
        read_settings(workspace.root / "pyproject.toml")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("exlude = []", "'exlude'; did you mean 'exclude'"),
        ("fail_on = 'high'", "did you mean 'fail-on'"),
        ("per-file-ignores = {}", "did you mean 'per-path-ignores'"),
        ("select = ['XEC1011']", "'XEC1011'; did you mean 'XEC101'"),
        ("select = []", "names no rule"),
        ("per-path-ignores = {a = ['evl']}", "did you mean 'eval'"),
        ("per-path-ignores = ['a']", "expected a table"),
        ("fail-on = 'hihg'", "did you mean 'high'"),
        ("exclude = [1]", "exclude: expected a list of strings"),
        ("jobs = true", "jobs: expected a whole number"),
        ("require-reason = 'yes'", "true or false"),
        ("evaluator = 'a b'", "dotted name"),
        ("sinks = [{name = 'a.b'}]", "did you mean 'names'"),
        ("output = 'report.txt'", "on the command line"),
        ("fix = true", "on the command line"),
        ("select = [", "invalid TOML"),
    ],
)
def test_a_wrong_setting_names_itself_and_its_file(workspace, settings, message):
    workspace.configure(settings)
    with pytest.raises(UsageError, match=rf"pyproject\.toml: .*{message}"):
        read_settings(workspace.root / "pyproject.toml")


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("select = 'XEC101'", {}, ["XEC101"]),
        ("ignore = ['eval']", {}, ["XEC102"]),
        ("select = ['XEC101']\nignore = ['XEC1']", {}, ["XEC101"]),
        ("select = ['XEC1']\nignore = ['XEC1']", {}, []),
        ("select = ['XEC101']", {"select": "xec102"}, ["XEC102"]),
        ("ignore = ['XEC101']", {"select": ["XEC101"]}, ["XEC101"]),
        ("ignore = ['XEC101']", {"ignore": "XEC102"}, ["XEC101"]),
        ("select = ['nonsense']", {"isolated": True}, ["XEC101", "XEC102"]),
        ("per-path-ignores = {'pkg/' = ['XEC1']}", {}, ["XEC101"]),
        ("per-path-ignores = {'*' = 'XEC'}", {"no_suppressions": True}, ["XEC101", "XEC102"]),
    ],
)
def test_choosing_rules(workspace, settings, flags, expected):
    workspace.write({"a.py": EVAL, "pkg/b.py": EXEC})
    workspace.configure(settings)
    assert codes(check(**flags)) == expected


@pytest.mark.parametrize(
    ("flags", "shown", "status"),
    [
        ({}, 2, 1),
        ({"fail_on": "critical"}, 2, 0),
        ({"min_severity": "high"}, 1, 1),
        ({"min_severity": "critical"}, 0, 0),
        ({"min_severity": "critical", "fail_on": "high"}, 1, 1),
        ({"paths": "note.py", "min_severity": "note"}, 1, 0),
        ({"paths": "note.py", "fail_on": "note"}, 1, 1),
    ],
)
def test_nothing_hidden_fails(workspace, flags, shown, status):
    workspace.write({"medium.py": EVAL, "high.py": HIGH, "note.py": NOTE})
    result = check(**flags)
    assert (len(result.findings), result.exit_status) == (shown, status)


def test_a_file_has_the_same_settings_however_it_is_reached(workspace, monkeypatch):
    names = ["a.py", "api/a.py", "api/b.py", "api/old/c.py", "api/gen/d.py"]
    workspace.configure("exclude = ['gen']")
    workspace.commit(
        {
            **dict.fromkeys(names, EVAL),
            "api/b.py": EXEC,
            "api/pyproject.toml": "[tool.execlint]\nignore = ['XEC101']\nexclude = ['./old']",
            "api/old/c.py": EXEC,
            "api/gen/d.py": EXEC,
            "api/gen/pyproject.toml": "[tool.execlint]\nunread = 1",
        }
    )
    expected = [("a.py", 2, "XEC101"), ("api/b.py", 2, "XEC102")]
    assert places(check()) == places(check(names)) == expected
    monkeypatch.chdir("api")
    assert places(check()) == expected[1:]


@pytest.mark.parametrize("header", ["", "[tool.execlint]\n"])
def test_a_named_settings_file_replaces_the_projects(workspace, header):
    workspace.configure("exclude = ['a.py']")
    workspace.write({"a.py": EVAL, "b.py": EVAL, "ci/x.toml": f"{header}exclude = ['/b.py']"})
    assert places(check(config="ci/x.toml")) == [("a.py", 2, "XEC101")]
    with pytest.raises(UsageError, match=r"absent\.toml"):
        check(config="absent.toml")


def test_the_teams_models_and_evaluator_are_used(workspace):
    workspace.configure(
        "evaluator = 'acme.safe.evaluate'\nsinks = [{names = ['acme.run_script']}]\n"
        "sources = [{names = ['acme.fetch()'], origin = 'network'}]"
    )
    workspace.write({"a.py": "import acme\nacme.run_script(acme.fetch())\n", "b.py": EVAL})
    theirs, plain = check().findings
    assert (theirs.code, theirs.origin) == ("XEC103", "network")
    assert "acme.safe.evaluate" in plain.remedy.advice
