"""Functions and classes that are fetched from their module by a name that is worked out."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.flow.graph import Graph
from execlint.flow.limits import LIMITS
from execlint.flow.objects import External, ProjectModule
from execlint.flow.paths import EACH, Item, is_named, name_pattern
from execlint.flow.steps import Mark, Step, search
from execlint.ir import Class, Function, Instruction
from execlint.syntax import prefilters

_IMPORTERS = ("import_module", "__import__")
_LOADED = (
    "importlib.import_module()",
    "builtins.__import__()",
    "importlib.util.module_from_spec()",
)
_SPLITS = ("split", "rsplit", "partition", "rpartition")


def fetched_by_name(graph: Graph, step: Step, definition: Function | Class) -> Iterator[Step]:
    """Yield the values that a top-level definition may be, though no code spells its name."""
    query, name = graph.types.project.store.query, definition.name
    for call in query(_lookups, (graph, definition.module), []):
        if call.called_name == "globals":
            yield step.within(None, call, (Item(name), *step.path))
        elif is_named(name_pattern(call.argument(1)), name):
            yield step.within(None, call)
    if definition.store and not name.startswith("_") and not _is_read(graph, definition.store):
        for value in query(_guesses, (graph, definition), []):
            yield step.within(None, value, None, Mark.GUESS)


def _is_read(graph: Graph, store: ir.Store) -> bool:
    return any(map(may_bring_text, (*store.users, *graph.places.readers(store).places)))


def may_bring_text(read: Instruction) -> bool:
    """Return whether a read of a function is more than a call with constants."""
    call = ir.call_of(read)
    return not call or not all(isinstance(one.value, ir.Constant) for one in call.arguments)


def _lookups(graph: Graph, module: ir.Scope) -> list[ir.Call]:
    """Return each `getattr(module, ...)`, and each `globals()` that is looked into."""
    project, found = graph.types.project, []
    for call in ir.calls_named(module, "globals"):
        if any(isinstance(user, ir.GetItem) or user.name == "get" for user in call.users):
            found.append(call)
    word = project.dotted_names(module.path)[0].rpartition(".")[2]
    for user in (module, *project.importers(module.path, word)):
        for named in ir.mentions(user, "getattr", prefilters.first_given(word, "modules[")):
            fetch = ir.call_of(named)
            holder = fetch.argument(0) if fetch else None
            if fetch and holder and ProjectModule(module.path) in graph.types.of(holder):
                found.append(fetch)
    return found


def _guesses(graph: Graph, definition: Function | Class) -> list[Instruction]:
    """Return where a definition that nothing reads is likely to be fetched from a loaded module."""
    found = list(_named_in_strings(graph, definition))
    if found:
        return found
    for module, prefix in graph.types.project.store.query(
        _loaded_modules, (graph, definition.module), []
    ):
        if any(
            name.startswith(prefix) for name in graph.types.project.dotted_names(definition.path)
        ):
            for alias in graph.nearby.onward((Step(module),)).steps:
                users = alias.value.users if alias.is_whole else ()
                found += [user for user in users if _may_fetch(user, definition, bool(prefix))]
    return found


def _named_in_strings(graph: Graph, definition: Function | Class) -> Iterator[Instruction]:
    """Yield each `getattr` on a loaded module that a string with the definition's name gets to."""

    def split(step: Step) -> Iterator[Step]:
        for user in step.value.users if not step.path else ():
            if user.name in _SPLITS and (call := ir.call_of(user)):
                yield step.to(call, (EACH,))

    project, name = graph.types.project, definition.name
    if not graph.types.project.store.query(_loaded_modules, (graph, definition.module), []):
        return
    for module in project.mentioning(definition.path, name, LIMITS.rare_modules):
        for literal in ir.literals(module, name, prefilter=prefilters.ends_string):
            if (ir.text_of(literal) or "").replace(":", ".").rpartition(".")[2] != name:
                continue
            table = graph if literal.scope.parent is None else graph.nearby
            for step in search([Step(literal)], table.successors(split)).steps:
                call = ir.call_given(step.value) if step.is_whole else None
                if not call or call.called_name != "getattr" or call.argument(1) is not step.value:
                    continue
                if any(map(_is_loaded, graph.types.of(call.arguments[0].value))):
                    yield call


def _loaded_modules(graph: Graph, home: ir.Scope) -> list[tuple[ir.Call, str]]:
    """Return each import by a computed name in a package, with what that name starts with."""
    found = []
    for word in (*_IMPORTERS, "module_from_spec"):
        for module in graph.types.project.mentioning(home.path, word, LIMITS.rare_modules):
            for named in ir.mentions(module, word, prefilters.is_given_no_literal):
                call = ir.call_of(named)
                if call and any(map(_is_loaded, graph.types.of(call))):
                    pattern = name_pattern(call.argument(0)) if word in _IMPORTERS else "*"
                    found.append((call, pattern.rstrip("*")))
    return found


def _is_loaded(found: object) -> bool:
    return isinstance(found, External) and found.name in _LOADED


def _may_fetch(user: Instruction, definition: Function | Class, has_prefix: bool) -> bool:
    """Any name on any module says too little of a function, but a class is there to be made."""
    if isinstance(user, ir.GetAttribute):
        return user.name == definition.name
    if not isinstance(user, ir.Call) or user.called_name != "getattr":
        return False
    pattern = name_pattern(user.argument(1))
    is_telling = has_prefix or pattern != "*" or isinstance(definition, Class)
    return is_telling and is_named(pattern, definition.name)
