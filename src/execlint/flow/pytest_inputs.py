"""What pytest fills the parameters of a test with."""

from __future__ import annotations

import re
from collections.abc import Iterator

from execlint import ir
from execlint.flow.objects import ProjectModule
from execlint.flow.paths import EACH
from execlint.flow.questions import Flow
from execlint.flow.variables import defined
from execlint.ir import Function, Instruction
from execlint.source.kinds import is_test

_CONFTESTS = (".conftest", "..conftest", "...conftest")


def given_by_pytest(flow: Flow, function: Function, name: str) -> list[Instruction]:
    """Return the `parametrize` tables that hold a parameter's values, or what its fixture gives."""
    if tables := list(_tables(flow, function, name)):
        return tables
    is_collected = function.name.startswith("test") and is_test(function.path)
    takes_fixtures = is_collected or _is_fixture(function)
    fixture = next(_fixtures(flow, function, name), None) if takes_fixtures else None
    if fixture is None:
        return []
    return [one.value for one in fixture.exits if one.value and one.kind in ("return", "yield")]


def _tables(flow: Flow, function: Function, name: str) -> Iterator[Instruction]:
    for call in (decoration.callee for decoration in function.decorations):
        if isinstance(call, ir.Call) and call.called_name == "parametrize":
            names, table = call.argument(0, "argnames"), call.argument(1, "argvalues")
            listed = " ".join(flow.strings(names) + flow.strings(names, (EACH,))) if names else ""
            if table and name in re.findall(r"\w+", listed):
                yield table


def _is_fixture(function: Function) -> bool:
    return "fixture" in function.decorator_names


def _fixtures(flow: Flow, user: Function, name: str) -> Iterator[Function]:
    """Yield those of a name, nearest first."""
    stores = [*user.owner.stores(name)] if user.owner else []
    conftests = (flow.project.module(user.path, module) for module in _CONFTESTS)
    for path in (user.path, *filter(None, conftests)):
        stores += flow.variables.exported([ProjectModule(path)], name)
    for function in map(defined, stores):
        if isinstance(function, Function) and function is not user and _is_fixture(function):
            yield function
