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
