"""Text that the project puts into a database or another store, and later reads back by name.

That one program's write is the other's read is a guess, so these routes are only likely.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from execlint import ir
from execlint.catalog.models import SourceModel
from execlint.catalog.moves import spelling
from execlint.flow import orm_columns, sql, sql_columns
from execlint.flow.calls import direct
from execlint.flow.entries import sources_via
from execlint.flow.limits import LIMITS
from execlint.flow.paths import INSTANCE, Field, Item, Path
from execlint.flow.questions import Flow
from execlint.flow.steps import NEEDS_WRITES, Mark, Step
from execlint.flow.templates import shape, template
from execlint.flow.written_files import spelt_alike
from execlint.ir import Class, Instruction


class Stored(NamedTuple):
    values: list[Step]
    forms: list[Step]
    """The declarations by which a framework saves a request's fields there."""


def stored(flow: Flow, fetched: Step, source: SourceModel) -> Stored:
    """Return what the project writes to the column or the key that a step reads."""
    found = Stored([], [])
    if fetched.marks & Mark.SECOND_GUESS:
        return found

    def add(writes: Iterator[Step] | list[Step], rest: Path) -> None:
        for write in writes:
            path = (*write.path, *rest)
            found.values.append(fetched.within(write.frame, write.value, path, Mark.GUESS))

    near = fetched.value.scope.module
    members = list(orm_columns.members_read(flow, fetched))
    for column, rest in sql_columns.columns_read(flow, fetched):
        add(sql_columns.written_by_sql(flow, near, column), rest)
        strings = flow.remembered(sql_columns.strings_naming, (near, column.table)) or ()
        names = (string for string in strings if ir.text_of(string) == column.table)
        classes = filter(None, map(orm_columns.class_named_by, names))
        members += [(cls, (Field(column.name), *rest)) for cls in classes]
    for cls, path in members:
        add([Step(cls.define, (INSTANCE,))], path)
    for cls, path in (*members, *orm_columns.declared_at(fetched)):
        name = str(path[0].key)
        if flow.classes.method(cls, name):
            continue
        add(flow.remembered(orm_columns.written_by_orm, (cls, name)) or [], path[1:])
        if table := orm_columns.table_name(flow, cls):
            add(sql_columns.written_by_sql(flow, cls, sql.Column(table, name)), path[1:])
        for form in flow.remembered(orm_columns.forms_filling, (cls, name)) or ():
            found.forms.append(fetched.within(None, form.value, (), Mark.GUESS))
    add(_under_key(flow, fetched, source), ())
    found.values.extend(_in_same_object(flow, fetched))
    return found


def without_other_tables(flow: Flow, field: Step, writes: list[Step]) -> list[Step]:
    """Return the writes to a class's field, less the guesses that are to another class's rows."""
    cls = field.value.defined if isinstance(field.value, ir.Define) else None
    if not isinstance(cls, Class):
        return writes
    return [
        write
        for write in writes
        if not (write.marks & Mark.GUESS and orm_columns.is_of_other_table(flow, cls, write.value))
    ]


def _under_key(flow: Flow, fetched: Step, source: SourceModel) -> Iterator[Step]:
    """Yield what is put into a store such as Redis or a shelf, under the key that is read."""
    call = fetched.value
    if not isinstance(call, ir.Call):
        return
    path = fetched.path
    if call.receiver and call.positional and call.called_name != "open":
        store, key = call.receiver, _key_text(flow, call.positional[0])
        field = flow.key(call.argument(1)) if call.called_name == "hget" else None
        field = path[0].key if call.called_name == "hgetall" and path else field
    elif path and isinstance(path[0], Item) and isinstance(path[0].key, str):
        store, key, field = call, path[0].key, None
    else:
        return
    for use in _uses_of_key(flow, call.scope.module, key):
        for user in use.users:
            if isinstance(user, ir.SetItem) and user.key is use:
                if _is_same_store(flow, store, user.holder, source):
                    yield Step(user)
            elif isinstance(user, ir.Call) and user.receiver and user.argument(0) is use:
                is_write = spelling("writes-key").match(user.called_name)
                if is_write and _is_same_store(flow, store, user.receiver, source):
                    yield from _put_by(flow, user, field)


def _in_same_object(flow: Flow, fetched: Step) -> Iterator[Step]:
    """Yield the store itself, which may also be filled by `update` or under a computed key."""
    call, path = fetched.value, fetched.path
    stores = [call]
    if isinstance(call, ir.Call) and call.receiver and call.called_name == "get":
        stores, path = flow.values(call.receiver), (Item(flow.key(call.argument(0))), *path)
    if not path or not isinstance(path[0], Item) or not isinstance(path[0].key, str):
        return
    for store in (made for made in stores if isinstance(made, ir.Call)):
        for same in (store, *spelt_alike(flow, store, store.scope.module)):
            yield fetched.within(None, same, path, Mark.OPAQUE | Mark.GUESS).being(NEEDS_WRITES)


def _key_text(flow: Flow, key: Instruction) -> str:
    """Return a literal key, or the shape of one such as `f"rule:{id}"`."""
    made = flow.constant(key)
    return shape(template(flow, made) or []) if made else ""


def _uses_of_key(flow: Flow, near: ir.Scope, key: str) -> Iterator[Instruction]:
    word = max(re.findall(r"\w+", key), key=len, default="")
    modules = [near, *flow.project.mentioning(near.path, word, LIMITS.users)] if word else []
    for module in dict.fromkeys(modules):
        for string in ir.literals(module, word):
            for made in (string, *(user for user in string.users if isinstance(user, ir.Operator))):
                if shape(template(flow, made) or []) == key:
                    yield from flow.aliases(made)


def _is_same_store(flow: Flow, read: Instruction, other: Instruction, source: SourceModel) -> bool:
    """Return whether two objects are stores of one kind, and are not opened on different names."""
    names = [spelt for name in flow.names(other) for spelt in (name, f"{name}.get()")]
    if source not in sources_via(flow, "value", names):
        return False
    first, second = _opened_on(flow, read), _opened_on(flow, other)
    return not first or not second or bool(first & second)


def _opened_on(flow: Flow, store: Instruction) -> set[str]:
    calls = (made for made in flow.values(store, callers=False) if isinstance(made, ir.Call))
    names = (name for call in calls for name in call.positional[:1])
    return {text for name in names for text in flow.strings(name, callers=False)}


def _put_by(flow: Flow, call: ir.Call, field: str | int | None) -> Iterator[Step]:
    site, method = direct(call), call.called_name
    if method.startswith("h"):
        if mapping := call.keyword("mapping") or (method == "hmset" and call.argument(1)):
            yield Step(mapping, (Item(field),))
        written = flow.key(call.argument(1, "key"))
        is_meant = field is None or written in (None, field)
        given = site.argument(2, "value") if is_meant else []
    elif method.endswith(("push", "add")):
        given = site.everything()[1:]
    else:
        given = site.argument(2 if method.endswith("setex") else 1, "value")
    yield from (Step(value, path) for value, path in given)
