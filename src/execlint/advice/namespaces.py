"""The names that a sink offers to its text."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import libcst as cst

from execlint.checks.sinks import Sink
from execlint.flow.selectors import EACH
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.tree import find

_JSON_CONSTANTS = {"true", "false", "null"}
_MATHS = {"math", "cmath", "sqrt", "sin", "cos", "pi", "log", "exp", "pow", "round", "floor"}
_TABLE_NAME = re.compile(r"(?:^|_)(?:df\d*|data_?frame)(?:_|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Namespace:
    given: list[cst.BaseExpression] = field(default_factory=list)
    """The arguments for the globals and locals."""
    offering: list[cst.BaseExpression] = field(default_factory=list)
    """Those that may hold a name other than `__builtins__`."""
    names: frozenset[str] = frozenset()
    """The keys that are seen, and the variables that their values come from."""
    table: cst.BaseExpression | None = None
    """A DataFrame among its values."""

    @property
    def spells_json(self) -> bool:
        return len(self.names & _JSON_CONSTANTS) > 1 or "null" in self.names

    @property
    def has_maths(self) -> bool:
        return bool(self.names & _MATHS)


def namespace_of(semantics: Semantics, sink: Sink) -> Namespace:
    if sink.site is None or sink.model.rule not in ("XEC101", "XEC102"):
        return Namespace()
    arguments = sink.site.argument(1, "globals") + sink.site.argument(2, "locals")
    given = [node for node, _ in arguments if not nodes.is_constant(node, "None")]
    made = [value for node in given for value in semantics.values(node, callers=False)]
    names = {key for node in given for key in semantics.strings(node, (EACH,), callers=False)}
    for value in made:
        names.update(name.value for name in find(value, cst.Name))
    tables = (
        value
        for display in made
        for key, value in _entries(display)
        if _TABLE_NAME.search(key) or is_table(semantics, value)
    )
    offering = [node for node in given if not _is_bare(semantics, node)]
    return Namespace(given, offering, frozenset(names), next(tables, None))


def is_table_name(name: str) -> bool:
    return bool(_TABLE_NAME.search(name))


def is_table(semantics: Semantics, node: cst.BaseExpression) -> bool:
    """Whether it is a pandas object, by what made it or by the customary name."""
    names = semantics.resolver.names(node)
    is_pandas = any(name.startswith("pandas.") and "()" in name for name in names)
    return is_pandas or is_table_name(nodes.last_name(node))


def _entries(node: cst.CSTNode) -> list[tuple[str, cst.BaseExpression]]:
    if isinstance(node, cst.Call):
        return [(arg.keyword.value, arg.value) for arg in node.args if arg.keyword]
    elements = node.elements if isinstance(node, cst.Dict) else ()
    entries = (one for one in elements if isinstance(one, cst.DictElement))
    return [(nodes.string_value(one.key) or "", one.value) for one in entries]


def _is_bare(semantics: Semantics, node: cst.BaseExpression) -> bool:
    """Whether it is written in place as `{}`, or with nothing but emptied builtins."""
    if not isinstance(node, cst.Dict) or len(entries := _entries(node)) != len(node.elements):
        return False
    return all(
        key == "__builtins__" and semantics.tree.compact(value) in ("{}", "None", "[]")
        for key, value in entries
    )
