"""Checks that a transformer writes into the code, to be made as it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.checks.guards.guard import Check
from execlint.checks.guards.name_checks import is_screening, parameter_checks
from execlint.checks.guards.reduced_builtins import globals_of
from execlint.checks.guards.stand_ins import functions_at
from execlint.checks.guards.subjects import VISITS, Part
from execlint.checks.guards.word_lists import words_in
from execlint.flow.questions import Flow
from execlint.flow.selectors import Item
from execlint.syntax import nodes
from execlint.syntax.tree import find

_CALLED = re.compile(r"(\w+)\(")


def inserted_checks(flow: Flow, exposure: Exposure, method: cst.FunctionDef) -> Iterator[Check]:
    """The tests in the functions that a transformer's method writes calls of."""
    module = flow.tree.module(method).root
    part = Part.MODULE if "Import" in method.name.value else Part.ATTRIBUTE
    for word in _names_written(flow, method):
        tables = ((node, (*path, Item(word))) for node, path in globals_of(exposure))
        given = [one for table in tables for one in functions_at(flow, *table)]
        defined = (one.owner for one in flow.scopes.bindings(module, word))
        for function in given or [one for one in defined if type(one) is cst.FunctionDef]:
            for check in filter(is_screening, parameter_checks(flow, function, part)):
                context = check.context._replace(read=method)
                yield replace(check, subject=replace(check.subject, context=context))


def _names_written(flow: Flow, method: cst.FunctionDef) -> Iterator[str]:
    """The `x` of each `ast.parse("x()")` or `ast.Name("x")` in it, or that a helper makes."""
    for text in find(method, cst.SimpleString, cst.FormattedStringText):
        yield from _CALLED.findall(text.value)  # type: ignore[attr-defined]
    for call in find(method, cst.Call):
        helpers = flow.functions(call.func) if nodes.called_name(call) not in VISITS else []
        calls = [call, *(one for helper in helpers for one in find(helper.node, cst.Call))]
        for made in (one for one in calls if flow.is_one_of(one.func, "ast.Name")):
            name = nodes.argument(made, 0, "id")
            for value in dict.fromkeys([name, *nodes.positional(call)]):
                if isinstance(value, cst.Attribute) and value.attr.value == "__name__":
                    yield nodes.last_name(value.value)
                elif value is name or isinstance(value, nodes.Text):
                    yield from filter(str.isidentifier, words_in(flow, value))
