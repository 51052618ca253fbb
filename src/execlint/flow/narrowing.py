"""Text that an earlier test has narrowed to a choice among known values."""

from __future__ import annotations

import libcst as cst

from execlint.flow.containers import Literal
from execlint.flow.entries import sources_via
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH
from execlint.flow.values import External
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership


def narrowed(flow: Flow, ref: Ref) -> list[Ref] | None:
    """The values that a variable was compared with, and any that it has been given since."""
    use = ref.node
    if ref.path or not isinstance(use, (cst.Name, cst.Attribute, cst.Subscript)):
        return None
    if flow.scopes.binding(use):
        return None
    for test, holds in flow.control.conditions(use, about=nodes.last_name(use)):
        if found := _choices(flow, ref, test, holds):
            return found
    return _matched(flow, ref)


def _choices(
    flow: Flow, ref: Ref, test: cst.CSTNode, holds: bool, is_part: bool = False
) -> list[Ref]:
    if isinstance(test, cst.BooleanOperation):
        sides = [_choices(flow, ref, side, holds, True) for side in (test.left, test.right)]
        return sides[0] + sides[1] if all(sides) else []
    if not holds and isinstance(test, (cst.Name, cst.Attribute)) and is_part:
        # It is empty, which a test such as `x and x not in KNOWN` lets through.
        return [ref.to(test, mode=Mode.FIXED)] if _given_since(flow, ref, test) == [] else []
    listed, equal = membership(test), equality(test)
    found = listed or equal
    since = _given_since(flow, ref, found[0]) if found and found[2] == holds else None
    if found is None or since is None:
        return []
    if equal:
        return [ref.to(found[1]), *since] if _is_literal(found[1]) else []
    ends = flow.near.ends(found[1], (EACH,))
    if _is_sieve(flow, ref, ends):
        return []
    is_own = all(isinstance(one.node, Literal) for one in flow.near.ends(found[1]) or [ref])
    if is_own or (ends and all(not one.path and _is_literal(one.node) for one in ends)):
        return [ref.to(found[1], (EACH,)), *since]
    if ends and all(_is_library_table(flow, one) for one in ends):
        return [ref.to(found[1], mode=Mode.FIXED), *since]
    return []


def _is_sieve(flow: Flow, ref: Ref, allowed: list[Ref]) -> bool:
    """Whether a loop tests characters, of which any text can be put together again."""
    bindings = flow.scopes.seen_by(ref.node)
    is_looped = any(isinstance(one.owner, (cst.For, cst.CompFor)) for one in bindings)
    texts = [(nodes.string_value(one.node), one.path) for one in allowed]
    return is_looped and any(text and (path or len(text) == 1) for text, path in texts)


def _matched(flow: Flow, ref: Ref) -> list[Ref] | None:
    case = flow.tree.enclosing(ref.node, cst.MatchCase)
    match = flow.tree.parent(case) if case else None
    if not case or not isinstance(match, cst.Match) or _given_since(flow, ref, match.subject) != []:
        return None
    pattern = case.pattern
    options = (
        [one.pattern for one in pattern.patterns] if type(pattern) is cst.MatchOr else [pattern]
    )
    values = [one.value for one in options if isinstance(one, cst.MatchValue)]
    return [ref.to(value) for value in values] if len(values) == len(options) else None


def _is_library_table(flow: Flow, end: Ref) -> bool:
    """A library's constant, by the capitals of its name."""
    table = next((one.node for one in end.trail() if nodes.last_name(one.node).isupper()), None)
    values = flow.types(table)
    names = [one.name for one in values if isinstance(one, External) and not one.is_unknown]
    is_constant = all(name.rpartition(".")[2].isupper() for name in names)
    is_source = sources_via(flow, "value", flow.names(end.node))
    return bool(names) and len(names) == len(values) and is_constant and not is_source


def _is_literal(node: cst.CSTNode) -> bool:
    is_number = isinstance(node, cst.BaseNumber) or nodes.is_constant(node)
    return is_number or nodes.string_value(node) is not None


def _given_since(flow: Flow, ref: Ref, tested: cst.CSTNode) -> list[Ref] | None:
    """What a variable can have been given since its test; nothing if another one was tested."""
    tree, use = flow.tree, ref.node
    if isinstance(tested, cst.Name) and isinstance(use, cst.Name):
        if tested.value != use.value:
            return None
        before, now = (flow.scopes.reaching(one).bindings for one in (tested, use))
        span = range(tree.end(tested), tree.start(use))
        frame = tree.frame(use)
        since = [
            one
            for one in now
            if one not in before
            or tree.start(one.target) in span
            or (tree.frame(one.target) is not frame and flow.scopes.home(one) is frame)
        ]
        return flow.sources.from_bindings(ref, since) if len(since) < len(now) or not now else None
    if tree.compact(tested) != tree.compact(use) or not isinstance(use, cst.BaseExpression):
        return None
    stores = filter(flow.scopes.binding, tree.spelt_like(use, tree.frame(use)))
    return (
        None if any(tree.end(tested) <= tree.start(one) < tree.start(use) for one in stores) else []
    )
