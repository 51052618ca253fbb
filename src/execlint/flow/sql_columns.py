"""The columns that the project reads and writes in plain SQL."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow import sql
from execlint.flow.calls import Frame, Given, Result, direct, is_method_call
from execlint.flow.limits import LIMITS
from execlint.flow.overwrites import identity
from execlint.flow.paths import EACH, Item, Path
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.flow.templates import HOLE, holes, shape, template
from execlint.ir import Instruction


def columns_read(flow: Flow, fetched: Step) -> Iterator[tuple[sql.Column, Path]]:
    """Yield the columns that a part of a query's result is, each with the path that is left."""
    method, path = ir.called_name(fetched.value), fetched.path
    while is_method_call(path):
        method, path = str(path[0].key), path[2:]
    if spelling("fetches-value").match(method):
        path = (Item(0), *path)
    elif not spelling("fetches-row").match(method) and path and not isinstance(path[0].key, str):
        path = path[1:]
    key = path[0].key if path else None
    for text in _statements(flow, fetched):
        results = sql.selected(text)
        if [name for name, _ in results] == ["*"]:
            tables = [column.table for column in results[0][1]]
            names = [key] if isinstance(key, str) else _declared(flow, fetched.value, tables[:1])
            results = [(name, [sql.Column(table, name) for table in tables]) for name in names]
        for position, (name, columns) in enumerate(results):
            if key in (None, position, name):
                yield from ((column, path[1:]) for column in columns)


def _statements(flow: Flow, fetched: Step) -> list[str]:
    """Return the SQL that is given to the call which fetches, or else last run on its cursor."""
    calls = [part.site.call for part in fetched.path if isinstance(part, Result)]
    cursors = [step.value for step in fetched.trail() if ir.source_of(step.value) is fetched.value]
    value: Instruction | None = fetched.value
    for _ in range(LIMITS.nesting):
        if isinstance(value, ir.Call):
            calls.append(value)
            cursors += [value.receiver] if value.receiver else []
            value = value.receiver and ir.source_of(value.receiver)
    calls += filter(None, map(_last_run, cursors))
    for call in calls:
        first = call.argument(0, "sql", "query") if isinstance(call, ir.Call) else None
        if first and (texts := _texts(flow, first)):
            return texts
    return []


def _last_run(cursor: Instruction) -> ir.Call | None:
    calls = filter(None, map(ir.call_of, cursor.body.named("execute")))
    own = (call for call in calls if call.receiver and identity(call.receiver) == identity(cursor))
    earlier = [call for call in own if call.dominates(cursor)]
    return max(earlier, key=lambda call: call.index, default=None)


def _texts(flow: Flow, statement: Instruction) -> list[str]:
    found = []
    for made in flow.values(statement, callers=False):
        if ir.called_name(made) == "text" and len(made.operands) > 1:
            found += flow.strings(made.operands[1], callers=False)
        elif parts := template(flow, made):
            found.append(shape(parts))
    return found


def strings_naming(flow: Flow, question: tuple[ir.Scope, str]) -> list[Instruction]:
    """Return the strings, in the package of a module, that name a table to declare or fill it."""
    near, table = question
    modules = dict.fromkeys([near, *flow.project.mentioning(near.path, table, LIMITS.users)])
    found = (ir.literals(module, table, prefilter=sql.may_be_written) for module in modules)
    return [string for strings in found for string in strings]


def _declared(flow: Flow, near: Instruction, tables: list[str]) -> list[str]:
    for table in tables:
        for string in flow.remembered(strings_naming, (near.scope.module, table)) or ():
            if names := sql.declared_columns(shape(template(flow, string) or []), table):
                return names
    return []


def written_by_sql(flow: Flow, near: ir.Scope, column: sql.Column) -> Iterator[Step]:
    """Yield what an INSERT or an UPDATE puts into a column."""
    for string in flow.remembered(strings_naming, (near.module, column.table)) or ():
        statement = _whole_text(string)
        parts = template(flow, statement) or []
        for assigned in sql.assignments(shape(parts), column.table, HOLE):
            name = assigned.column
            if isinstance(name, int):
                name = "".join(_declared(flow, string, [column.table])[name : name + 1])
            if name != column.name:
                continue
            yield from (Step(*holes(parts)[index].given) for index in assigned.holes)
            for call, frame in _calls_given(flow, statement):
                for key in assigned.parameters:
                    if given := _parameter(call, key, is_spread="$1" in shape(parts)):
                        yield Step(given.value, given.path, frame)


def _whole_text(string: Instruction) -> Instruction:
    """Return the expression that a string is added to or filled in by, or else itself."""
    for user in string.users:
        if isinstance(user, ir.Operator) and user.symbol in ("+", "%"):
            return _whole_text(user)
        if user.name == "format" and (call := ir.call_of(user)):
            return call
    return string


def _calls_given(flow: Flow, statement: Instruction) -> Iterator[tuple[ir.Call, Frame | None]]:
    """Yield the calls that may bind a statement's parameters, also in a helper that runs it."""
    for step in flow.onward(statement).steps:
        call = ir.call_given(step.value) if step.is_whole else None
        if call and call.called_name == "text":
            binders = map(ir.call_of, flow.members_used(call, "bindparams"))
            yield from ((binder, None) for binder in binders if binder)
            yield from _calls_given(flow, call)
        elif call and not flow.functions(call.callee):
            yield call, step.frame


def _parameter(call: ir.Call, key: str | int, is_spread: bool) -> Given | None:
    """`is_spread`: the driver takes each parameter as an argument of its own, as asyncpg does."""
    values = call.argument(1, "parameters", "params", "args", "vars", "values")
    if isinstance(key, str) and (named := call.keyword(key)):
        return Given(named)
    if values and call.called_name.endswith("many"):
        return Given(values, (EACH, Item(key)))
    if is_spread and isinstance(key, int):
        return next(iter(direct(call).argument(key + 1)), None)
    return Given(values, (Item(key),)) if values else None
