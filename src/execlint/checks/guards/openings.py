"""The calls by which an interpreter looks up, in the host, a name that the code chooses."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import NamedTuple

import libcst as cst

from execlint.checks.guards.node_kinds import kind_tests
from execlint.flow.narrowing import narrowed
from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.syntax import nodes
from execlint.syntax.module import Module

_FIELDS = {
    "getattr": ("attr", "id"),
    "attrgetter": ("attr",),
    "import_module": ("name", "module"),
    "__import__": ("name", "module"),
    "globals": ("id",),
}
"""Each way to look a name up, with the fields of a syntax node that may hold the name."""


class Power(Enum):
    ATTRIBUTES = "reads any attribute of host objects"
    BUILTINS = "reaches any builtin"
    GLOBALS = "reaches any global"
    MODULES = "imports any module"


class Opening(NamedTuple):
    call: cst.Call
    power: Power
    function: cst.CSTNode
    """The one that evaluates its operands."""


def openings(flow: Flow, module: Module) -> Iterator[Opening]:
    for word, fields in _FIELDS.items():
        for name in module.names(word, prefilter=partial(_mentions, module, fields)):
            call = flow.tree.call_named(name)
            if call and (found := _opening(flow, call, word)):
                yield found


def _mentions(module: Module, fields: tuple[str, ...], _: str, start: int, end: int) -> bool:
    piece = module.member_at(start)
    return any(module.offsets(one, piece.start, piece.end) for one in fields)


def _opening(flow: Flow, call: cst.Call, word: str) -> Opening | None:
    parent = flow.tree.parent(call)
    match word, nodes.positional(call):
        case "getattr", [holder, name, *_]:
            if flow.is_one_of(holder, "builtins") and _is_field(flow, name, "id"):
                return _dispatched(flow, call, Power.BUILTINS)
            return _of_attribute(flow, call, holder, name)
        case "attrgetter", [name] if isinstance(parent, cst.Call) and parent.args:
            return _of_attribute(flow, call, parent.args[0].value, name)
        case "import_module" | "__import__", [name, *_] if _is_field(flow, name, *_FIELDS[word]):
            return _dispatched(flow, call, Power.MODULES)
        case "globals", _ if isinstance(parent, cst.Subscript) and (key := nodes.index(parent)):
            return _dispatched(flow, call, Power.GLOBALS) if _is_field(flow, key, "id") else None
    return None


def _of_attribute(
    flow: Flow, call: cst.Call, holder: cst.BaseExpression, name: cst.BaseExpression
) -> Opening | None:
    """As in `getattr(evaluate(node.value), node.attr)`."""
    if not _is_field(flow, name, "attr"):
        return None
    made = (holder, *flow.scopes.values_of(holder))
    for choice in (one for value in made for one in nodes.alternatives(value) or [value]):
        if not isinstance(choice, cst.Call):
            continue
        if any(_reads(flow, one, "value") for one in nodes.positional(choice)):
            callees = flow.functions(choice.func)
            function = callees[0].node if callees else flow.tree.frame(call)
            return Opening(call, Power.ATTRIBUTES, function)
    return None


def _is_field(flow: Flow, node: cst.BaseExpression, *fields: str) -> bool:
    """Whether it is a name taken from a syntax node, and not checked against a list."""
    return _reads(flow, node, *fields) and narrowed(flow, Ref(node)) is None


def _reads(flow: Flow, node: cst.BaseExpression, *fields: str) -> bool:
    spellings = (node, *flow.scopes.values_of(node))
    written = [one for one in spellings if isinstance(one, cst.Attribute)]
    # A pattern reads a field too: `case ast.Attribute(attr=name)`.
    bindings = flow.scopes.seen_by(node)
    captured = (getattr(flow.tree.parent(one.owner), "key", None) for one in bindings)
    return any(nodes.last_name(one) in fields for one in (*written, *captured))


def _dispatched(flow: Flow, call: cst.Call, power: Power) -> Opening:
    """It belongs to the user of its function that tells the most kinds of node apart."""
    tree, handler = flow.tree, flow.tree.frame(call)
    if not isinstance(handler, cst.FunctionDef) or tree.class_of(handler):
        return Opening(call, power, handler)
    users = map(tree.frame, flow.reads(handler.name))
    functions = [one for one in users if isinstance(one, cst.FunctionDef)]
    busiest = max(functions, key=lambda one: len(list(kind_tests(flow, one))), default=handler)
    return Opening(call, power, busiest)
