"""A sink that is kept as a value, where other code can call it with any text."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.catalog.models import SinkModel
from execlint.flow.callers import Usage
from execlint.flow.calls import CallSite
from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.flow.search import search
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.tree import Function

_WRAPPERS = ("partial", "staticmethod")


def keeper_of(flow: Flow, usage: Usage, site: CallSite) -> cst.CSTNode | None:
    """Where the sink is put in a table, or handed to a function, on its way to a call."""
    arrival = usage.routes.get(site.node)
    route = reversed([*arrival.trail()][1:]) if arrival else ()
    for ref in (one for one in route if not one.path):
        parent = flow.tree.parent(ref.node)
        is_item = cst.Subscript in map(type, nodes.targets(parent, ref.node))
        if is_item or isinstance(parent, cst.Arg | cst.DictElement | cst.Return):
            is_wrapped = nodes.called_name(flow.tree.call_given(ref.node)) in _WRAPPERS
            return None if is_wrapped else ref.node
        if site.doubt and isinstance(parent, cst.Assign | cst.AnnAssign):
            return ref.node
    return None


def resting_places(flow: Flow, value: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Where a value ends up in its own module, through plain copies."""

    def copies(ref: Ref) -> list[Ref] | None:
        parent = flow.tree.parent(ref.node)
        same = [parent] if ref.node in nodes.alternatives(parent) else flow.copies(ref.node)
        return [ref.to(one) for one in same] or None

    return (one.node for one in search([Ref(value)], copies).ends)


def is_kept(flow: Flow, node: cst.CSTNode, model: SinkModel) -> bool:
    """Whether something else may call it, as a denylist or a test of identity does not."""
    tree = flow.tree
    parent = tree.parent(node)
    if call := tree.call_given(node):
        is_class = nodes.last_name(node)[:1].isupper() or isinstance(node, cst.Call)
        library = flow.library_call(call)
        only_looks = flow.builtin_name(call.func) in ("type", "id", "repr", "print", "setattr") or (
            library and not library.model.flows and not library.model.calls
        )
        return (model.takes == "tool" or not is_class) and not only_looks
    if not model.is_builtin and model.takes != "tool":
        return False
    if isinstance(parent, cst.Element):
        display = tree.parent(parent)
        listed = {nodes.last_name(one.value) for one in getattr(display, "elements", ())}
        places = (display, *flow.copies(display))
        is_tested = any(membership(tree.parent(tree.parent(place))) for place in places)
        is_list = {"eval", "exec"} <= listed and not isinstance(tree.parent(display), cst.Return)
        return not is_tested and not is_list
    if isinstance(parent, cst.Assign | cst.AnnAssign) and parent.value is node:
        target = parent.targets[0].target if isinstance(parent, cst.Assign) else parent.target
        binding = flow.scopes.binding(target) if isinstance(target, cst.Name) else None
        is_restored = nodes.last_name(target) == nodes.last_name(node) and not binding
        return not is_restored and not (binding and isinstance(flow.scopes.home(binding), Function))
    is_entry = isinstance(parent, cst.DictElement) and parent.value is node
    return is_entry or isinstance(
        parent, cst.Return | cst.Yield | cst.Lambda | cst.BaseComp | cst.Match
    )
