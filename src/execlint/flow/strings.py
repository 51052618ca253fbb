"""The texts that a value can be, however they are put together."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from itertools import islice, product

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.flow.calls import Given
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.templates import HOLE, Template, template
from execlint.syntax import nodes

MAX_DEPTH = 5
MAX_TEXTS = 12
MAX_EDITED = 20_000
"""Characters. A chain of `replace` calls could make a text huge."""
_CALLS = Knowledge("flow/strings")
_STRIPS = {"strip": str.strip, "lstrip": str.lstrip, "rstrip": str.rstrip}


def texts(flow: Flow, given: Given, depth: int = 0) -> list[str]:
    """With `HOLE` for what is not known, `~` for the home folder, and a constant as it prints.

    There are none where a key is seen not to be in its mapping.
    """
    return flow.remembered(_texts, (given, depth)) or [] if depth <= MAX_DEPTH else [HOLE]


def _texts(flow: Flow, question: tuple[Given, int]) -> list[str]:
    given, depth = question
    found = [text for end in flow.ends(*given) for text in _made_at(flow, end, depth + 1)]
    return list(dict.fromkeys(found))[:MAX_TEXTS]


def filled(flow: Flow, parts: Template, depth: int = 0) -> list[str]:
    choices = [
        [one] if isinstance(one, str) else texts(flow, one, depth) or [HOLE] for one in parts
    ]
    return ["".join(one) for one in islice(product(*choices), MAX_TEXTS)]


def literals(
    flow: Flow, given: Given, unreplaced: Container[str] = (), depth: int = 0
) -> Iterator[str]:
    """The literals that it is seen to be without a guess, after `strip` and `replace`."""
    ends = flow.ends(*given)
    for value in dict.fromkeys(one.node for one in ends if not one.path and not one.mode):
        if (text := nodes.string_value(value)) is not None:
            yield text
        elif depth <= MAX_DEPTH and (edited := _edited(value, unreplaced)):
            raw, edit = edited
            found = map(edit, literals(flow, raw, unreplaced, depth + 1))
            yield from (one for one in found if one != HOLE)


def _edited(
    node: cst.CSTNode, unreplaced: Container[str] = ()
) -> tuple[Given, Callable[[str], str]] | None:
    """The text that a method is called on, and what the call makes of it."""
    if not isinstance(node, cst.Call) or not (raw := nodes.receiver(node)):
        return None
    match nodes.called_name(node), [nodes.string_value(arg.value) for arg in node.args]:
        case method, ([] | [str()]) as characters if method in _STRIPS:
            return Given(raw), lambda text: _STRIPS[method](text, *characters)
        case "replace", [str(old), _] if old in unreplaced:
            return Given(raw), str
        case "replace", [str(old), str(new)]:
            return Given(raw), lambda text: _replaced(text, old, new)
    return None


def _replaced(text: str, old: str, new: str) -> str:
    is_short = len(text) + text.count(old) * len(new) <= MAX_EDITED
    return text.replace(old, new) if is_short else HOLE


def _made_at(flow: Flow, end: Ref, depth: int) -> list[str]:
    node = end.node
    if any(_is_home(flow, one.node) for one in end.trail()):
        return ["~"]
    if end.path or Mode.LOST in end.mode:
        return [] if end.path and nodes.is_constant(node, "None") else [HOLE]
    if nodes.is_constant(node) or isinstance(node, cst.Integer):
        return [str(getattr(node, "value", ""))]
    if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Minus):
        return filled(flow, ["-", Given(node.expression)], depth)
    if isinstance(node, cst.Call) and _CALLS.lists("variable", flow.names(node.func)):
        default = nodes.argument(node, 1, "default")
        return [HOLE, *(texts(flow, Given(default), depth) if default else ())]
    if edited := _edited(node):
        raw, edit = edited
        return [*map(edit, filled(flow, [raw], depth))]
    return filled(flow, template(flow, node) or _path(flow, node), depth)


def _is_home(flow: Flow, node: cst.CSTNode) -> bool:
    if isinstance(node, cst.Subscript):
        key, is_variable = nodes.index(node), flow.is_one_of(node.value, "os.environ")
    elif isinstance(node, cst.Call):
        names = flow.names(node.func)
        if _CALLS.lists("home", names):
            return True
        key, is_variable = nodes.argument(node, 0, "key"), _CALLS.lists("variable", names)
    else:
        return False
    return is_variable and flow.key(key) in _CALLS["home-variables"]


def _path(flow: Flow, node: cst.CSTNode) -> Template:
    """A path, or the name of a program, as the parts that it is made of."""
    parts: list[cst.BaseExpression | None] = []
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Divide):
        parts = [node.left, node.right]
    elif isinstance(node, cst.Call) and _CALLS.lists("unchanged", flow.names(node.func)):
        parts = [nodes.argument(node, 0) or nodes.receiver(node)]
    elif isinstance(node, cst.Call) and _CALLS.lists("joined", flow.names(node.func)):
        parts = [*nodes.positional(node)]
    joined: Template = [part for one in parts if one for part in ("/", Given(one))]
    return joined[1:] or [HOLE]
