"""A trace's worst route, as the few places that a reader needs."""

from __future__ import annotations

import libcst as cst

from execlint.checks.places import fingerprint, related
from execlint.finding import Origin, OutsideSource, Related
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import Result
from execlint.flow.traces import Leaf, Trace
from execlint.syntax import nodes
from execlint.syntax.tree import Tree


def route(tree: Tree, leaf: Leaf, sink: cst.CSTNode) -> list[Related]:
    """The source and the steps from it, one to a line."""
    if leaf.origin is Origin.OWN:
        return []
    trail = [one for one in leaf.step.trail() if not isinstance(one.node, cst.Module)]
    if leaf.origin is Origin.UNKNOWN:
        trail = trail[next((n for n, one in enumerate(trail) if not _is_definition(one)), 0) :]
        found = [related(tree, "step", trail[0].node, leaf.label or _dead_end(leaf.step, trail[0]))]
    else:
        what = "names the file, from" if Mode.LOCATOR in leaf.step.mode else "comes from"
        found = [
            related(tree, "source", source_node(tree, leaf), f"{what} {leaf.label or leaf.origin}")
        ]
        trail = trail[
            next(n for n, one in enumerate(trail) if one.node is source_node(tree, leaf)) :
        ]
    end = related(tree, "sink", sink, "")
    lines = {_line(found[0]), _line(end)}
    for ref, following in zip(trail[1:], [*trail[2:], None], strict=False):
        if _is_step(tree, ref):
            place = related(tree, "step", ref.node, _label(tree, ref, following))
            if _line(place) not in lines:
                lines.add(_line(place))
                found.append(place)
    if leaf.origin is Origin.UNKNOWN and _line(found[0]) == _line(end) and not leaf.label:
        del found[0]
    return found


def source_node(tree: Tree, leaf: Leaf) -> cst.CSTNode:
    """Where the text comes in, which may be a call of a client that was made elsewhere."""
    trail = [one for one in leaf.step.trail() if not isinstance(one.node, cst.Module)]
    if Result not in map(type, leaf.step.path) or not leaf.is_fetched:
        return next(
            (one.node for one in trail if not _is_definition(one) and not _is_import(tree, one)),
            leaf.step.node,
        )
    first = next(one for one in leaf.step.path if isinstance(one, Result))
    return next((one.node for one in trail if one.node is first.site.node), leaf.step.node)


def _is_definition(ref: Ref) -> bool:
    return isinstance(ref.node, cst.ClassDef | cst.FunctionDef | cst.Decorator)


def _is_import(tree: Tree, ref: Ref) -> bool:
    return isinstance(tree.statement(ref.node), cst.Import | cst.ImportFrom)


def _is_step(tree: Tree, ref: Ref) -> bool:
    """Not the way to a callee, a class or a `self`, which is how the route was found."""
    is_callee = Result in map(type, ref.path[:2])
    is_self = isinstance(ref.node, cst.Param) and ref.node.name.value in ("self", "cls")
    return not (is_callee or is_self or _is_import(tree, ref) or _is_definition(ref))


def outside_sources(tree: Tree, traced: Trace) -> tuple[OutsideSource, ...]:
    found: dict[object, OutsideSource] = {}
    for leaf in traced.outside:
        at = related(tree, "source", source_node(tree, leaf), leaf.label)
        source = OutsideSource(leaf.origin, at.path, at.line, at.cell, at.label, at.snippet)
        found.setdefault(_line(at), source)
    return tuple(found.values())


def route_keys(tree: Tree, traced: Trace) -> tuple[str, ...]:
    """One for each outside source, by which `--since` tells a new route to an old sink."""
    return tuple(
        sorted({fingerprint(tree, source_node(tree, one), one.origin) for one in traced.outside})
    )


def _line(place: Related) -> tuple[str, int | None, int]:
    return place.path, place.cell, place.line


def _dead_end(end: Ref, shown: Ref) -> str:
    if Mode.CUT in end.mode:
        return "the search stopped here, at one of its bounds"
    if Mode.DOUBT in end.mode:
        return "this may be the same object"
    if isinstance(shown.node, cst.Param):
        return "a parameter; not all callers were found"
    name = nodes.called_name(shown.node)
    return f"{name}() was not traced" if name else "not traced beyond here"


def _label(tree: Tree, ref: Ref, following: Ref | None) -> str:
    node = ref.node
    if isinstance(node, cst.Param):
        return f"received as `{node.name.value}`"
    call = tree.enclosing(node, cst.Call)
    if following and isinstance(following.node, cst.Param) and call:
        is_guess = Mode.GUESS in ref.mode and Mode.GUESS not in following.mode
        return f"{'likely ' * is_guess}passed to {nodes.called_name(call) or 'a function'}()"
    statement = tree.statement(node)
    if isinstance(statement, cst.Return):
        return "returned"
    if isinstance(statement, cst.Assign | cst.AnnAssign | cst.AugAssign):
        target = nodes.first_target(statement) or getattr(statement, "target", None)
        return f"assigned to `{nodes.dotted(target)}`" if nodes.dotted(target) else "stored"
    return f"passed to {nodes.called_name(call)}()" if nodes.called_name(call) else "used here"
