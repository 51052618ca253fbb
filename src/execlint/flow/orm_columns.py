"""The columns that the project reads and writes through the classes of an ORM."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow.calls import Frame, Result, direct, entered
from execlint.flow.limits import LIMITS
from execlint.flow.narrowing import narrowed
from execlint.flow.objects import Instance
from execlint.flow.paths import INSTANCE, Field, Item, Path, is_named, name_pattern
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.ir import Class, Instruction
from execlint.syntax import prefilters

_WRITERS = (
    *("create", "acreate", "update", "aupdate", "insert", "values"),
    *("get_or_create", "aget_or_create", "update_or_create", "aupdate_or_create"),
)


class Table(NamedTuple):
    """The class of a row or a query."""

    cls: Class
    reached: Step
    """Where the search from that row or query met the class."""


def tables_of(flow: Flow, value: Instruction) -> list[Table]:
    """Return the classes that a row is fetched by, or that a query is about."""
    found: list[Table] = []

    def along_query(step: Step) -> list[Step] | None:
        made = step.value
        if Field in map(type, step.path):
            return None
        kinds = (kind.of if isinstance(kind, Instance) else kind for kind in flow.types(made))
        if classes := [kind for kind in kinds if isinstance(kind, Class)]:
            found.extend(Table(cls, step) for cls in classes)
            return []
        if isinstance(made, ir.GetAttribute):
            is_on_class = Class in map(type, flow.types(made.holder))
            is_manager = made.name in ("objects", "query")
            return [step.to(made.holder, ())] if is_on_class or is_manager else None
        if not isinstance(made, ir.Call) or flow.functions(made.callee):
            return None
        named = made.positional[:1] if spelling("takes-table").match(made.called_name) else []
        return [step.to(part, ()) for part in (*named, made.receiver) if part] or None

    flow.likely.origins(Step(value), LIMITS.side_callers, through=along_query)
    return found


def members_read(flow: Flow, fetched: Step) -> Iterator[tuple[Class, Path]]:
    """Yield the class of a fetched row, with the path from an instance to what is read."""
    value, path = fetched.value, fetched.path
    calls = [part.site.call for part in path if isinstance(part, Result)]
    tables = (flow.remembered(tables_of, start) for start in (value, *calls))
    for cls, reached in next(filter(None, tables), []):
        members = (n for n, part in enumerate(path) if _has_member(flow, cls, part.key))
        if (start := next(members, None)) is not None:
            yield cls, (Field(path[start].key), *path[start + 1 :])
            continue
        names = _projection(flow, cls, [*calls, *(step.value for step in reached.trail())])
        position = path[-1].key if path and len(names) > 1 else None
        for index, name in enumerate(names):
            if position in (None, index):
                yield cls, (Field(name),)


def _has_member(flow: Flow, cls: Class, name: str | int | None) -> bool:
    if not isinstance(name, str) or name in ("objects", "query"):
        return False
    return any(owner.stores(name) or owner.hint(name) for owner in flow.classes.lineage(cls))


def _projection(flow: Flow, cls: Class, query: list[Instruction]) -> list[str]:
    """Return the columns that `values_list("a", "b")` or `select(Model.a, Model.b)` asks for."""
    for call in (part for part in query if isinstance(part, ir.Call)):
        if call.called_name == "values_list":
            return [ir.text_of(name) or "" for name in call.positional]
        columns = [given for given in call.positional if isinstance(given, ir.GetAttribute)]
        is_query = spelling("takes-table").match(call.called_name)
        if is_query and columns and cls in flow.types(columns[0].holder):
            return [column.name if cls in flow.types(column.holder) else "" for column in columns]
    return []


def declared_at(declaration: Step) -> Iterator[tuple[Class, Path]]:
    """Yield the same, where a search for any instance's field has met `field = Column(...)`."""
    stored = declaration.previous.value if declaration.previous else None
    if not isinstance(stored, ir.Store) or not isinstance(stored.owner, Class):
        return
    for step in declaration.trail():
        if isinstance(step.value, ir.Define) and isinstance(step.value.defined, Class):
            if step.path[:2] == (INSTANCE, Field(stored.name)):
                yield step.value.defined, step.path[1:]
            return


def table_name(flow: Flow, cls: Class) -> str:
    """Return what SQL calls a class's table, if the class says."""
    stores = [*flow.classes.in_body(flow.classes.lineage(cls), "__tablename__")]
    stores += [store for store in ir.mentions(cls, "db_table") if isinstance(store, ir.Store)]
    return next((text for store in stores if (text := ir.text_of(store.value))), "")


def class_named_by(string: Instruction) -> Class | None:
    """Return the class whose table a string names."""
    if not any(user.name in ("__tablename__", "db_table") for user in string.users):
        return None
    classes = (scope for scope in string.scope.outwards() if isinstance(scope, Class))
    return next((cls for cls in classes if cls.name != "Meta"), None)


def written_by_orm(flow: Flow, column: tuple[Class, str]) -> list[Step]:
    """Return what is put into a column of a fetched row, or by a query."""
    cls, name = column
    found = []
    for target, value, path in _writes(flow, cls, name):
        for table in flow.remembered(tables_of, target) or ():
            if cls in flow.classes.lineage(table.cls):
                found.append(Step(value, path, _call_naming(flow, table, value.scope)))
    return found


def is_of_other_table(flow: Flow, cls: Class, write: Instruction) -> bool:
    """Return whether an assignment is to a row that is seen to be fetched by another class."""
    tables = flow.remembered(tables_of, write.holder) if isinstance(write, ir.SetAttribute) else []
    family = flow.places.family(cls) if tables else []
    return bool(tables) and not any(table.cls in family for table in tables)


def _call_naming(flow: Flow, table: Table, function: ir.Scope) -> Frame | None:
    """Return the call that gives a generic function this table, and so also gives the values."""
    for step in table.reached.trail():
        call = ir.call_given(step.value)
        for parameter, site in flow.parameters_given(call, step.value) if call else ():
            if parameter.scope is function and isinstance(function, ir.Function):
                return entered(function, site, None)
    return None


def _writes(flow: Flow, cls: Class, name: str) -> Iterator[tuple[Instruction, Instruction, Path]]:
    """Yield each row or query that is given a column of this name, with the value and its part."""
    for store in flow.places.assignments(cls, name):
        if not flow.classes.self_class(store.holder):
            yield store.holder, store, ()
    for module in flow.project.mentioning(cls.path, "setattr", LIMITS.users):
        for call in ir.calls_named(module, "setattr"):
            if len(call.positional) == 3 and _may_name(flow, call.positional[1], name):
                row, key, value = call.positional
                yield row, *_value_under(key, value, name)
    for user in _modules_using(flow, cls):
        for word in _WRITERS:
            for call in filter(
                None, map(ir.call_of, ir.mentions(user, word, prefilters.is_given_arguments))
            ):
                yield from ((call, *given) for given in _given_for(call, name))


def _modules_using(flow: Flow, cls: Class) -> list[ir.Scope]:
    """Return the modules that define or import a class or one of its subclasses."""
    modules: dict[ir.Scope, None] = {}
    for kind in (cls, *flow.places.subclasses(cls)):
        modules |= dict.fromkeys([kind.module, *flow.project.importers(kind.path, kind.name)])
    return list(modules)[: LIMITS.users]


def _may_name(flow: Flow, key: Instruction, name: str) -> bool:
    """Return whether a computed name may be a column's: it is, or it is not known."""
    if not is_named(name_pattern(key), name):
        return False
    choices = narrowed(flow, Step(key), key, key.block, key.index) or [Step(key)]
    ends = [end for choice in choices for end in flow.ends(choice.value, choice.path, False)]
    return not ends or any(ir.text_of(end.value) in (None, name) for end in ends)


def _value_under(key: Instruction, value: Instruction, name: str) -> tuple[Instruction, Path]:
    """In `for key, value in table.items()`, the value for one name is that item of the table."""
    key, made = ir.source_of(key), ir.source_of(value)
    if isinstance(key, ir.Iterate) and isinstance(made, ir.Iterate) and key.source is made.source:
        pairs = ir.source_of(key.source.operands[0]) if isinstance(key.source, ir.Iterate) else None
        if isinstance(pairs, ir.Call) and pairs.called_name == "items" and pairs.receiver:
            return pairs.receiver, (Item(name),)
    return value, ()


def _given_for(call: ir.Call, name: str) -> Iterator[tuple[Instruction, Path]]:
    """Yield what a call gives a column: by keyword, in `**values`, or in a dictionary."""
    yield from direct(call).argument(None, name)
    tables = [] if call.called_name.endswith("create") else call.positional[:1]
    for table in filter(None, (*tables, call.keyword("defaults"))):
        made = ir.source_of(table)
        entries = made.entries if isinstance(made, ir.Build) else []
        # The keys may be the columns themselves, as in `{Model.name: value}`.
        by_column = [entry for entry in entries if isinstance(entry.key, ir.GetAttribute)]
        if by_column:
            yield from ((value, ()) for value, key, _ in by_column if key and key.name == name)
        elif ir.text_of(made) is None and not made.name[:1].isupper():
            yield table, (Item(name),)


def forms_filling(flow: Flow, column: tuple[Class, str]) -> list[ir.Store]:
    """Return the `model = ...` of each form or serializer that saves a column as it is sent."""
    cls, name = column
    found = []
    for module in _modules_using(flow, cls):
        for store in ir.mentions(module, "model", prefilters.is_assigned):
            if not isinstance(store, ir.Store) or not isinstance(options := store.owner, Class):
                continue
            form = options.parent if options.name == "Meta" else options
            if not isinstance(form, Class) or not _is_listed(flow, options, name):
                continue
            models = (kind for kind in flow.types(store.value) if isinstance(kind, Class))
            if any(cls in flow.classes.lineage(model) for model in models) and any(
                map(spelling("model-form").match, flow.classes.library_bases(form))
            ):
                found.append(store)
    return found


def _is_listed(flow: Flow, options: Class, name: str) -> bool:
    def listed(option: str) -> list[str | None]:
        stores = options.stores(option)
        return [ir.text_of(item) for store in stores for item in flow.items(store.value)]

    if name in (*listed("exclude"), *listed("read_only_fields")):
        return False
    return bool(options.stores("exclude") or {name, "__all__"} & {*listed("fields")})
