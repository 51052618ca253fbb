"""The wording of advice. `fixtures/advice` holds the cases for which remedy is chosen."""

import pytest
from marked import FIXTURES, analysed, files_of

from execlint.catalog.remedies import remedies


def remedy_for(body, top="", **options):
    program = f"{top}\ndef use(given, scope, df):\n    {body}\n"
    findings = analysed({"a.py": program.encode()}, **options)
    return next(one.remedy for one in findings if one.code.startswith("XEC1"))


@pytest.mark.parametrize(
    ("body", "id", "call"),
    [
        ("return eval(given)['a']", "literal", "ast.literal_eval(given)"),
        ("return eval(scope.json_text)['a']", "json", "json.loads(scope.json_text)"),
        ("return int(eval(given))", "cast", "to_number(given)"),
        ("return eval(given) if given.isdigit() else 0", "cast", "int(given)"),
        ("return eval(f'scope.{given}')", "lookup", "getattr(scope, given)"),
        ("exec('import ' + given)", "lookup", "importlib.import_module(given)"),
        ("return round(eval(given, scope))", "arithmetic", "calculate(given, scope)"),
        ("return round(eval(compile(given, '', 'eval'), scope))", "arithmetic", "calculate(given,"),
        ("assert eval(given, {'__builtins__': {}}, scope)", "condition", "holds(given, scope)"),
        ("assert eval(given)", "condition", "holds(given)"),
        ("return eval(f'scope.df[{given}]')", "dataframe", "filter_rows(scope.df, given)"),
        ("return eval(f\"f'{given}'\", scope)", "template", "render(given, scope)"),
        ("exec(given, scope)", "container", "run_python(given)"),
    ],
)
def test_advice_shows_the_call_in_the_users_names_with_its_cost(body, id, call):
    remedy = remedy_for(body)
    assert remedy.id == id
    for part in (call, remedies()[id].cost, f"execlint remedy {id}"):
        assert part in remedy.advice


def test_a_query_names_its_own_table():
    remedy = remedy_for("sales = pd.read_csv(df)\n    sales.query(given)", "import pandas as pd")
    assert "filter_rows(sales, given)" in remedy.advice


def test_a_long_expression_is_not_quoted():
    assert "literal_eval(text)" in remedy_for(f"return eval(given.{'a' * 50})[0]").advice


def test_an_unclear_purpose_gets_the_narrow_way_and_the_isolated_way():
    unclear = remedy_for("return eval(given)").advice
    assert "execlint remedy literal" in unclear
    assert "execlint remedy container" in unclear
    assert "container" not in remedy_for("return eval(given)[0]").advice


def test_code_from_a_request_is_also_offered_gvisor():
    remedy = remedy_for("exec(request.form['a'])", "from flask import request")
    assert (remedy.id, "Linux only" in remedy.advice) == ("container", True)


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
    assert (
        "acme.evaluate(given)" in remedy_for(body, evaluator="acme.evaluate").advice
    ) == is_named


@pytest.mark.parametrize("body", ["return eval('[1]')[0]", "exec(open('version.py').read())"])
def test_a_note_asks_for_no_change(body):
    remedy = remedy_for(body)
    assert remedy.advice.startswith("nothing, while")
    assert not remedy.fixable


@pytest.mark.parametrize(
    ("check", "id"),
    [
        ("ALLOWED = (ast.Expression, ast.Constant, ast.BinOp, ast.Add)", "arithmetic"),
        ("ALLOWED = (ast.Expression, ast.Name, ast.Compare, ast.BoolOp)", "condition"),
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
    for finding in (one for fixture in fixtures for one in analysed(files_of(fixture))):
        advice = finding.remedy.advice
        assert advice[0].islower()
        assert advice.endswith(".")
        assert advice.count(". ") <= 1
        assert advice.isprintable()
