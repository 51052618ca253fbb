"""Tests of a syntax node's kind, however they are spelt."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from execlint import ir
from execlint.checks.guards.comparisons import compared_sides
from execlint.checks.guards.shapes import class_round, sources
from execlint.checks.guards.word_lists import has_given_items, is_supplied, items_of, words_in
from execlint.flow.exceptions import sides
from execlint.flow.questions import Flow
from execlint.ir import Instruction, is_operator

UNSEEN = "?"
"""Stands for the members of a list that cannot be read."""
_CLASSES = {
    name: kind
    for name, kind in vars(ast).items()
    if type(kind) is type and issubclass(kind, ast.AST)
}
_KINDS = {*_CLASSES, "Num", "Str", "Bytes", "NameConstant", "Ellipsis"}
_BY_LOWER_CASE = {kind.lower(): kind for kind in sorted(_KINDS, reverse=True)}
_NO_CODE = {"op", "ops", "ctx", "kind", "type_ignores", "conversion", "format_spec"}
_PLAIN_TYPES = ("str", "bytes", "int", "float", "bool", "list", "tuple", "set", "dict", "type")
_MODULES = ("ast", "_ast", "libcst")


class KindTest(NamedTuple):
    test: Instruction
    """For a `visit_Kind` method, its first parameter."""
    kinds: frozenset[str]
    true_on_match: bool = True
    subject: Instruction | None = None

    @property
    def is_method(self) -> bool:
        return self.subject is None

    @property
    def matched(self) -> ir.Block | None:
        """Where control goes for a node of one of the kinds, if it branches here."""
        blocks = () if self.is_method else sides(self.test)
        return blocks[0 if self.true_on_match else 1] if blocks else None

    def leads_to(self, later: KindTest) -> bool:
        """Return whether another test is made only for the nodes that this one does not match."""
        matched = self.matched
        unmatched = (side for side in sides(self.test) if matched and side is not matched)
        return any(side.dominates(later.test.block) for side in unmatched)

    @property
    def is_of_child(self) -> bool:
        """Whether it looks at a field, such as `node.func`, and not at each node."""
        fields = (ir.GetAttribute, ir.GetItem, ir.Opaque)
        made = sources(self.subject) if self.subject else []
        are_fields = (isinstance(value, fields) and value.name != "body" for value in made)
        return bool(made) and all(are_fields)


def child_fields(kind: str) -> set[str]:
    """The fields in which a node of this kind holds more code."""
    fields = _CLASSES[kind]._fields if kind in _CLASSES and kind != "Constant" else ()
    return set(fields) - _NO_CODE


def kind_tests(flow: Flow, body: ir.Body) -> Iterator[KindTest]:
    if kinds := _visited(body.scope):
        yield KindTest(body.instructions[0], kinds)
    for test in body.instructions:
        if found := _tested(test):
            subject, listed, true_on_match = found
            # To ask whether it is a node at all tells no kinds apart.
            if (kinds := _kinds(flow, listed)) and kinds != {"AST"}:
                yield KindTest(test, kinds, true_on_match, subject)


def _visited(method: ir.Scope) -> frozenset[str]:
    """Return the kinds that a method is for, also as in `visit_ImportFrom = visit_Import`."""
    names, owner = [method.name], class_round(method)
    if owner and owner.script_mentions(method.name):
        names += [user.name for load in owner.script.named(method.name) for user in load.users]
    visited = {name.removeprefix("visit_") for name in names if name.startswith("visit_")}
    return frozenset(visited & _KINDS)


def _tested(test: Instruction) -> tuple[Instruction, Instruction, bool] | None:
    """Return the node that a test is about, the kinds, and whether it is true for those."""
    if isinstance(test, ir.Call) and test.called_name in ("isinstance", "issubclass"):
        given = test.positional
        return (given[0], given[1], True) if len(given) == 2 else None
    if is_operator(test, "isinstance") and not is_operator(test.operands[0], "catch"):
        return test.operands[0], test.operands[1], True
    if (compared := compared_sides(test)) is None:
        return None
    first, second, true_on_match = compared
    for left, right in ((first, second), (second, first)):
        if subject := next(filter(None, map(_whose_class, sources(left))), None):
            return subject, right, true_on_match
    return None


def _whose_class(value: Instruction | None) -> Instruction | None:
    """Return the `x` of `type(x).__name__`, `x.__class__`, `map(type, x)` and sets of those."""
    if isinstance(value, ir.Build) and value.is_comprehension:
        return _whose_class(value.entries[0].value)
    if isinstance(value, ir.GetAttribute):
        if value.name == "__name__":
            return _whose_class(value.holder)
        return value.holder if value.name == "__class__" else None
    if not isinstance(value, ir.Call):
        return None
    name, first = value.called_name, value.argument(0)
    if name == "map" and ir.dotted(first) == "type":
        return value.argument(1)
    if name in ("lower", "set", "frozenset"):
        return _whose_class(first or value.receiver)
    return first if name == "type" else None


def _kinds(flow: Flow, listed: Instruction) -> frozenset[str]:
    """Return those that `ast.Call`, `"Call"` or `getattr(ast, name)` can be."""
    if isinstance(listed, ir.Load) and flow.builtin_name(listed) in _PLAIN_TYPES:
        return frozenset()
    names = [*words_in(flow, listed)]
    members = [listed, *items_of(flow, listed)]
    for member in members:
        if isinstance(member, ir.Operator):
            members += [side for side in member.inputs if side not in members]
        elif isinstance(member, ir.Call) and ir.called_name(member) == "getattr":
            names += words_in(flow, member.argument(1))
        else:
            resolved = (name.rpartition(".") for name in flow.names(member))
            names += [kind for module, _, kind in resolved if module in _MODULES]
    kinds = {name if name in _KINDS else _BY_LOWER_CASE.get(name, "") for name in names} - {""}
    is_open = has_given_items(flow, listed) if kinds else not names and is_supplied(flow, listed)
    return frozenset(kinds | {UNSEEN} if is_open else kinds)
