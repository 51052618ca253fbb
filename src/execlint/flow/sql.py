"""Reads plain SQL just far enough to say which column a result or a parameter stands for."""

from __future__ import annotations

import re
from typing import NamedTuple

_FLAGS = re.IGNORECASE | re.DOTALL
_TABLE = r"(?:\w+\.)?(\w+)"
_SELECT = re.compile(r"\s*select\s+(?:distinct\s+)?(.*?)\sfrom\s(.*)", _FLAGS)
_SOURCE = re.compile(
    rf"(?:\A|\bjoin\s)\s*{_TABLE}(?:\s+(?:as\s+)?(?!(?:join|where|left|inner)\b)(\w+))?", _FLAGS
)
_RESULT = re.compile(r"(?:(\w+)\.)?(\w+|\*)(?:\s+(?:as\s+)?(\w+))?", _FLAGS)
_INSERT = re.compile(
    rf"\s*(?:insert|replace)\s[\w\s]*?\binto\s+{_TABLE}\s*(?:\(([^()]*)\))?\s*values\s*\(", _FLAGS
)
_UPDATE = re.compile(rf"\s*update\s+(?:or\s+\w+\s+)?{_TABLE}\s[\w\s]*?\bset\s", _FLAGS)
_ASSIGNMENT = re.compile(r"\s*(?:\w+\.)?(\w+)\s*=")
_END_OF_ASSIGNMENTS = re.compile(r"\s(?:where|returning|from)\s", _FLAGS)
_CREATE = re.compile(rf"\bcreate\s+table\s+(?:if\s+not\s+exists\s+)?{_TABLE}\s*\(", _FLAGS)
_PARAMETER = re.compile(r"[?$](\d+)|%\((\w+)\)s|(?<![:\w])[:@$]([A-Za-z_]\w*)|\?|%s")
_BEFORE_READ_TABLE = re.compile(r"\b(?:from|join)\s+[\w.]*\Z|\w\Z", _FLAGS)
_STRING = re.compile(r"'[^']*'")
_NAME_QUOTES = re.compile(r'["`\[\]]')


class Column(NamedTuple):
    table: str
    name: str
    """`*` stands for all of them."""


class Assignment(NamedTuple):
    """What an INSERT or an UPDATE puts into one column."""

    column: str | int
    """Its position, where the statement names no columns."""
    parameters: list[str | int]
    """By name, or by position from 0."""
    holes: range
    """Which of the text's holes stand in the value."""


def selected(text: str) -> list[tuple[str, list[Column]]]:
    """Return the name of each result of a SELECT, with the columns that it may be."""
    statement = _SELECT.match(_plain(text))
    if not statement:
        return []
    sources = _SOURCE.findall(statement[2].lower())
    results: list[tuple[str, list[Column]]] = []
    for start, end in _list_items(statement[1], 0):
        result = _RESULT.fullmatch(statement[1][start:end].strip().lower())
        if result:
            owner, name, alias = result.groups()
            tables = [table for table, short in sources if owner in (None, table, short)]
            results.append((alias or name, [Column(table, name) for table in tables]))
        else:
            results.append(("", []))
    return results


def assignments(text: str, table: str, hole: str) -> list[Assignment]:
    """Return what a statement writes to a table. `hole` marks text that is formatted into it."""
    text = _plain(text, hole)
    values: list[tuple[str | int, int, int]] = []
    if (insert := _INSERT.match(text)) and insert[1].lower() == table:
        names = re.findall(r"\w+", (insert[2] or "").lower())
        for position, (start, end) in enumerate(_list_items(text, insert.end())):
            values.append((names[position] if position < len(names) else position, start, end))
    elif (update := _UPDATE.match(text)) and update[1].lower() == table:
        rest = _END_OF_ASSIGNMENTS.search(text, update.end())
        for start, end in _list_items(text[: rest.start() if rest else None], update.end()):
            if assigned := _ASSIGNMENT.match(text, start):
                values.append((assigned[1].lower(), assigned.end(), end))
    parameters = list(enumerate(_PARAMETER.finditer(text)))
    return [
        Assignment(
            column,
            [_key(found, order) for order, found in parameters if start <= found.start() < end],
            range(text.count(hole, 0, start), text.count(hole, 0, end)),
        )
        for column, start, end in values
    ]


def declared_columns(text: str, table: str) -> list[str]:
    """Return a table's columns in order, if the text has its CREATE TABLE."""
    text = _plain(text).lower()
    for statement in _CREATE.finditer(text):
        if statement[1] == table:
            items = (text[start:end].split() for start, end in _list_items(text, statement.end()))
            return [words[0] for words in items if words]
    return []


def _plain(text: str, kept: str = "\0") -> str:
    """Return a statement with no quotes round its names, and only `kept` inside its strings."""
    text = _STRING.sub(lambda string: f"'{kept * string[0].count(kept)}'", text)
    return _NAME_QUOTES.sub("", text)


def _list_items(text: str, start: int) -> list[tuple[int, int]]:
    """Return the spans between commas, up to the bracket that closes the list."""
    spans, depth = [], 0
    for mark in re.compile(r"[(),]").finditer(text, start):
        if mark[0] == "(":
            depth += 1
        elif depth and mark[0] == ")":
            depth -= 1
        elif not depth:
            spans.append((start, mark.start()))
            if mark[0] == ")":
                return spans
            start = mark.end()
    return [*spans, (start, len(text))]


def _key(parameter: re.Match[str], order: int) -> str | int:
    number, name = parameter[1], parameter[2] or parameter[3]
    return int(number) - 1 if number else name or order


def may_be_written(source: str, start: int, _: int) -> bool:
    """Return False where a table's name follows FROM or JOIN, or is the end of a longer word."""
    return not _BEFORE_READ_TABLE.search(source, max(start - 40, 0), start)
