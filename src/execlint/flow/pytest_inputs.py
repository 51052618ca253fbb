"""What pytest fills the parameters of a test with."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from execlint.flow.questions import Flow
from execlint.flow.selectors import EACH
from execlint.flow.values import ProjectModule
from execlint.syntax import nodes
from execlint.syntax.tree import Function

_CONFTESTS = (".conftest", "..conftest", "...conftest")


def given_by_pytest(flow: Flow, function: Function, name: str) -> list[cst.CSTNode]:
    """The `parametrize` tables that hold a parameter's values, or else what its fixture gives."""
    if not isinstance(function, cst.FunctionDef):
        return []
    if tables := list(_tables(flow, function, name)):
        return tables
    takes_fixtures = function.name.value.startswith("test") or _is_fixture(function)
    fixture = next(_fixtures(flow, function, name), None) if takes_fixtures else None
    if fixture is None:
        return []
    yielded = [one.value for one in flow.tree.yields(fixture) if one.value]
    return [*nodes.results(fixture), *yielded]


def _tables(flow: Flow, function: cst.FunctionDef, name: str) -> Iterator[cst.CSTNode]:
    for call in (one.decorator for one in function.decorators):
        if isinstance(call, cst.Call) and nodes.called_name(call) == "parametrize":
            names, table = nodes.argument(call, 0, "argnames"), nodes.argument(call, 1, "argvalues")
            listed = " ".join(flow.strings(names) + flow.strings(names, (EACH,))) if names else ""
            if table and name in re.findall(r"\w+", listed):
                yield table


def _is_fixture(definition: cst.CSTNode) -> bool:
    return "fixture" in nodes.decorator_names(definition)


def _fixtures(flow: Flow, user: cst.FunctionDef, name: str) -> Iterator[cst.FunctionDef]:
    """Nearest first."""
    module, owner = flow.tree.module(user), flow.tree.class_of(user)
    bindings = [*flow.scopes.bindings(owner, name)] if owner else []
    conftests = (flow.project.module(module.path, one) for one in _CONFTESTS)
    for path in (module.path, *filter(None, conftests)):
        bindings += flow.imports.exported([ProjectModule(path)], name)
    for definition in (one.owner for one in bindings if one.owner is not user):
        if isinstance(definition, cst.FunctionDef) and _is_fixture(definition):
            yield definition
