import pytest

from execlint.flow.sql import Column, assignments, declared_columns, selected


@pytest.mark.parametrize(
    ("statement", "written"),
    [
        ("INSERT INTO t (a, b) VALUES (?, ?)", {"a": [0], "b": [1]}),
        ('insert or replace into "t" ("a", [b]) values (max(1, %s), %s)', {"a": [0], "b": [1]}),
        ("INSERT INTO main.t (a, b) VALUES ('x, y?', $1::text)", {"a": [], "b": [0]}),
        ("INSERT INTO t VALUES (NULL, :text)", {0: [], 1: ["text"]}),
        ("UPDATE t\nSET a = %(x)s,\n b = a || %(y)s\nWHERE c = %(z)s", {"a": ["x"], "b": ["y"]}),
        ("UPDATE t SET a = 1 WHERE b = ?", {"a": []}),
        ("INSERT INTO other_t (a) VALUES (?)", {}),
        ("INSERT INTO t (a", {}),
        ("Could not update t", {}),
    ],
)
def test_the_parameters_that_each_column_is_given(statement, written):
    assert {one.column: one.parameters for one in assignments(statement, "t", "\0")} == written


def test_text_that_is_formatted_in_belongs_to_its_column():
    found = assignments("UPDATE t SET a = '\0 \0', b = \0 WHERE c = \0", "t", "\0")
    assert [list(one.holes) for one in found] == [[0, 1], [2]]


def test_a_result_is_known_by_its_table_and_its_own_name():
    statement = "SELECT count(a, b), r.body AS text, u.name FROM rules r JOIN users AS u ON r.a = 1"
    assert selected(statement) == [
        ("", []),
        ("text", [Column("rules", "body")]),
        ("name", [Column("users", "name")]),
    ]


def test_columns_are_declared_in_order():
    schema = "CREATE TABLE s (x); CREATE TABLE t (id DECIMAL(4, 2), body TEXT DEFAULT 'a, b')"
    assert declared_columns(schema, "t") == ["id", "body"]
