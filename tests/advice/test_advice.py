"""The wording of advice. `fixtures/advice` holds the cases for which remedy is chosen."""

import pytest
from marked import FIXTURES, analysed, files_of


def remedy_for(body, top="", **options):
    program = f"{top}\ndef use(given, scope, df):\n    {body}\n"
    findings = analysed({"a.py": program.encode()}, **options)
    return next(one.remedy for one in findings if one.code.startswith("XEC1"))


@pytest.mark.parametrize(
    ("body", "id", "call"),
    [
        ("return eval(given)['a']", "literal", "`ast.literal_eval(given)` or the stricter `parse_"),
        ("return eval(scope.json_text)['a']", "json", "parse_json(scope.json_text, "),
        (
            "return int(eval(given))",
            "cast",
            "`ast.literal_eval(given)` or the stricter `to_number(given, ",
        ),
        ("return eval(f'scope.{given}')", "lookup", "look_up(given, scope, "),
        ("return round(eval(given, scope))", "arithmetic", "calculate(given, scope, "),
        ("return round(eval(compile(given, '', 'eval'), scope))", "arithmetic", "calculate(given,"),
        ("assert eval(given, {'__builtins__': {}}, scope)", "rule", "evaluate_rule(given, scope,"),
        ("exec(given, scope)", "container", "run_in_scope(given, scope, "),
    ],
)
def test_advice_quotes_the_rewrite(body, id, call):
    remedy = remedy_for(body)
    assert (remedy.id, call in remedy.advice) == (id, True)
    assert f"`{remedy.replacement.edits[-1].text}`" in remedy.advice


@pytest.mark.parametrize("body", ["exec(given, globals())", "return eval(f'df[{given}]')"])
def test_advice_shows_no_call_where_none_would_work(body):
    remedy = remedy_for(body)
    assert (remedy.replaceable, bool(remedy.obstacle), "`" in remedy.advice) == (False, True, False)


def test_a_query_names_its_own_table():
    remedy = remedy_for("sales = pd.read_csv(df)\n    sales.query(given)", "import pandas as pd")
    assert "filter_rows(sales, given, " in remedy.advice


def test_a_long_expression_is_not_quoted():
    assert "literal_eval(...)" in remedy_for(f"return eval(given.{'a' * 90})[0]").advice


def test_an_unclear_purpose_gets_the_narrow_way_and_the_isolated_way():
    unclear = remedy_for("return eval(given)").advice
    assert "parse it as a literal" in unclear
    assert "run it in a container" in unclear
    assert "container" not in remedy_for("return eval(given)[0]").advice


def test_code_from_a_request_is_also_offered_gvisor():
    remedy = remedy_for("exec(request.form['a'])", "from flask import request")
    assert (remedy.id, "gVisor" in remedy.advice) == ("container", True)


@pytest.mark.parametrize(
    ("body", "is_named"),
    [
        ("return round(eval(given, scope))", True),
        ("assert eval(given)", True),
        ("return eval(given)", True),
        ("return eval(given)[0]", False),
        ("exec(given)", False),
    ],
)
def test_the_teams_evaluator_is_named_for_expressions_only(body, is_named):
    assert ("acme.evaluate" in remedy_for(body, evaluator="acme.evaluate").advice) == is_named


@pytest.mark.parametrize("body", ["return eval('[1]')[0]", "exec(open('version.py').read())"])
def test_a_note_asks_for_no_change(body):
    remedy = remedy_for(body)
    assert remedy.advice.startswith("nothing, while")
    assert not remedy.fixable


@pytest.mark.parametrize(
    ("check", "id"),
    [
        ("ALLOWED = (ast.Expression, ast.Constant, ast.BinOp, ast.Add)", "arithmetic"),
        ("ALLOWED = (ast.Expression, ast.Name, ast.Compare, ast.BoolOp)", "rule"),
        ("ALLOWED = (ast.Expression, ast.Constant, ast.List, ast.Dict)", "literal"),
    ],
)
def test_an_allowlist_shows_what_is_expected(check, id):
    body = (
        "if all(isinstance(one, ALLOWED) for one in ast.walk(ast.parse(given, mode='eval'))):\n"
        "        return eval(given)"
    )
    remedy = remedy_for(body, f"import ast\n{check}")
    assert (remedy.id, remedy.fixable) == (id, False)


def test_all_advice_is_one_or_two_sentences_that_follow_the_lead_in():
    fixtures = sorted((FIXTURES / "advice").glob("*.py"))
    findings = [one for fixture in fixtures for one in analysed(files_of(fixture))]
    assert findings
    for finding in findings:
        advice = finding.remedy.advice
        assert advice[0].islower()
        assert advice.endswith(".")
        assert advice.count(". ") <= 1
        assert advice.isprintable()


@pytest.mark.parametrize("body", ["exec(code, globals())", "runpy.run_path(code)"])
def test_a_models_code_is_not_trusted_whatever_its_names(body):
    top = "import runpy\nfrom langchain_core.tools import tool\n"
    program = f"{top}@tool\ndef load_plugin(code: str):\n    {body}\n"
    assert [one.remedy.id for one in analysed({"a.py": program.encode()})] == ["container"]


def test_code_that_drives_a_host_application_is_told_what_helps_there():
    top = "import bpy\nfrom langchain_core.tools import tool\n"
    program = f"{top}@tool\ndef run(code: str):\n    exec(code, {{'bpy': bpy}})\n"
    [finding] = analysed({"a.py": program.encode()})
    assert (finding.remedy.id, finding.remedy.replaceable) == ("trusted", False)
    assert "drives Blender" in finding.remedy.advice
    assert "approve each program" in finding.remedy.advice
