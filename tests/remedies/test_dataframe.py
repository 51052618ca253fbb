import sys

import pytest


@pytest.fixture
def remedy(load):
    return load("dataframe")


@pytest.fixture
def table(remedy):
    return remedy.pd.DataFrame(
        {
            "age": [17, 30, 45, 62],
            "city": ["Oslo", "Lima", "A & `B` @c", None],
            "unit price": [1.5, -2.0, None, 8.0],
            "active": [True, False, True, True],
            "joined": remedy.pd.date_range("2023-12-01", periods=4, freq="40D"),
        },
        index=[10, 20, 30, 40],
    )


@pytest.mark.parametrize(
    "text",
    [
        "age > 20",
        "18 <= age < 50",
        "age > 20 and city == 'Lima'",
        "age < 20 | age > 60 & active",
        "city in ['Oslo', 'Lima']",
        "age not in (17, 30)",
        "not active",
        "~(age > 20)",
        "active == True",
        "`unit price` * 2 + age > 25",
        "`unit price` < -1",
        "age % 2 == 0",
        "age >= @limit and city in @cities",
        'city == "A & `B` @c"',
        "age > 100",
        "index > 20",
        "ilevel_0 == 10 or index in [30]",
        "city.isnull()",
        "`unit price`.notna() & ~city.isna()",
        "city.str.contains('o') and index > 0",
        "city.str.contains('^o.*|a$', case=False, na=False)",
        "city.str.contains('(', regex=False, na=False)",
        "city.str.lower().str.startswith('l', na=False)",
        "city.str.len() > 4",
        "age.between(18, 50) and city.isin(@cities)",
        "`unit price`.abs() > 1.5",
        "joined.dt.year == 2024 and joined > '2024-02-01'",
    ],
)
def test_it_keeps_the_rows_that_pandas_keeps(remedy, table, text):
    names = {"limit": 30, "cities": ["Oslo", "Lima"]}
    expected = table.query(text, local_dict=names)
    assert remedy.filter_rows(table, text, names).equals(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age.size > 0", "cannot hold"),
        ("city.str.repeat(9) == ''", "cannot hold"),
        ("city.to_csv('out.csv')", "cannot hold"),
        ("age.apply(@f)", "unknown column or name"),
        ("city.str.contains('(a+)+b')", "no groups"),
        ("city.str.contains(pat='a*a*')", "one repeat"),
        ("'a'.isnull()", "only a column"),
        ("age.str.len() > 1", "cannot filter"),
        ("age[10] > 0", "cannot hold"),
        ("__import__('math')", "cannot hold"),
        ("import math", "invalid syntax"),
        ("@table > 0", "unknown column or name: 'table'"),
        ("height > 0", "unknown column or name: 'height'"),
        ("age", "true or false"),
        ("age > 'x'", "cannot filter"),
        ("age == [17]", "use `in`"),
        ("17 in age", "column on its left"),
        ("city * 1000000000 == 'x'", "needs numbers"),
        ("age > 9 ** 9 ** 9", "cannot hold"),
        pytest.param("-" * 990 + "age > 0", "too deeply", id="deep"),
        pytest.param("active and " * 100 + "active", "longer than", id="long"),
    ],
)
def test_refusals(remedy, table, text, cause):
    with pytest.raises(ValueError, match=cause):
        remedy.filter_rows(table, text)


def test_a_missing_text_differs_from_any_other(remedy, table):
    table, text = table.convert_dtypes(), "city != 'Oslo'"
    assert remedy.filter_rows(table, text).equals(table.query(text))


def test_a_named_index_can_be_used_and_a_column_hides_it(remedy, table):
    for other in (table.rename_axis("id"), table.assign(index=[1, 30, 1, 1], id=25)):
        for text in ("id > 20", "index > 20"):
            assert remedy.filter_rows(other, text).equals(other.query(text))


@pytest.mark.parametrize("text", ["height > 0", "age > @limit", "age >", "age > 'x'"])
def test_like_eval_it_raises_what_pandas_raises(remedy, table, text):
    with pytest.raises((NameError, SyntaxError, TypeError)) as expected:
        table.query(text)
    with pytest.raises(expected.type) as raised:
        remedy.filter_rows(table, text, like_eval=True)
    if sys.version_info >= (3, 10) or expected.type is not SyntaxError:
        assert str(raised.value) == str(expected.value)


@pytest.mark.parametrize(
    "text",
    [
        "city.str.contains('o') and age > 0",
        "age > 0 and city.str.contains('o')",
        "city.str.startswith('L') or age > 50",
        "age > 50 or city.str.startswith('L')",
        "city.str.contains('o') & city.str.contains('s')",
    ],
)
def test_a_missing_text_in_a_column_of_objects_counts_as_it_does_in_query(remedy, table, text):
    table = table.astype({"city": object})  # as pandas 2 holds all text
    assert remedy.filter_rows(table, text).equals(table.query(text))
