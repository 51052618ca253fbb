"""Checks that a transformer writes into the code, to be made as it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from execlint import ir
from execlint.checks.exposure import Exposure
from execlint.checks.guards.guard import Check
from execlint.checks.guards.name_checks import is_screening, parameter_checks
from execlint.checks.guards.reduced_builtins import globals_of
from execlint.checks.guards.shapes import VISITS, functions_run
from execlint.checks.guards.stand_ins import functions_at
from execlint.checks.guards.subjects import Part
from execlint.checks.guards.word_lists import words_in
from execlint.flow.paths import Item
from execlint.flow.questions import Flow
from execlint.flow.templates import shape, template
from execlint.flow.variables import defined
from execlint.ir import Instruction

_CALLED = re.compile(r"(\w+)\(")


def inserted_checks(flow: Flow, exposure: Exposure, method: ir.Body) -> Iterator[Check]:
    """Yield the tests in the functions that a transformer's method writes calls of."""
    part = Part.MODULE if "Import" in method.scope.name else Part.ATTRIBUTE
    for word in _names_written(flow, method):
        given = [
            function
            for table in globals_of(exposure)
            for function in functions_at(flow, *table.part(Item(word)))
        ]
        global_ones = map(defined, flow.variables.visible(method.scope.module, word).found)
        for function in given or [found for found in global_ones if isinstance(found, ir.Function)]:
            for check in filter(is_screening, parameter_checks(flow, function, part)):
                context = check.context._replace(read=method.instructions[0])
                yield replace(check, subject=replace(check.subject, context=context))


def _names_written(flow: Flow, method: ir.Body) -> Iterator[str]:
    """Yield the `x` of each `ast.parse("x()")` or `ast.Name("x")` in it, or in a helper."""
    for value in method.instructions:
        if isinstance(value, ir.Constant | ir.Format):
            yield from _CALLED.findall(shape(template(flow, value) or []))
        elif isinstance(value, ir.Call) and value.called_name not in VISITS:
            helpers = functions_run(flow, value.callee)
            inner = (call for helper in helpers for call in ir.calls_named(helper, "Name"))
            for call in (value, *inner):
                if flow.is_one_of(call.callee, "ast.Name"):
                    yield from _names_given(flow, call.argument(0, "id"), value)


def _names_given(flow: Flow, name: Instruction | None, call: ir.Call) -> Iterator[str]:
    for value in dict.fromkeys([name, *call.positional]):
        if isinstance(value, ir.GetAttribute) and value.name == "__name__":
            yield value.holder.name
        elif value is name or isinstance(value, ir.Constant):
            yield from filter(str.isidentifier, words_in(flow, value))
