"""A trace's worst route, as the few places that a reader needs."""

from __future__ import annotations

import libcst as cst

from execlint.checks.places import fingerprint, related
from execlint.finding import Origin, OutsideSource, Related
from execlint.flow.origin import Leaf, Trace
from execlint.flow.step import Mode, Step
from execlint.syntax import nodes
from execlint.syntax.tree import Tree


def route(tree: Tree, leaf: Leaf, sink: cst.CSTNode) -> list[Related]:
    """The source and the steps from it, one to a line."""
    if leaf.origin is Origin.OWN:
        return []
    first = leaf.step.node
    if leaf.origin is Origin.UNKNOWN:
        found = [related(tree, "step", first, _dead_end(tree, leaf.step))]
    else:
        what = "names the file, from" if Mode.LOCATOR in leaf.step.mode else "comes from"
        found = [related(tree, "source", first, f"{what} {leaf.label or leaf.origin}")]
    end = related(tree, "sink", sink, "")
    lines = {_line(found[0]), _line(end)}
    trail = list(leaf.step.trail())
    for step, following in zip(trail[1:], [*trail[2:], None], strict=False):
        place = related(tree, "step", step.node, _label(tree, step, following))
        if _line(place) not in lines:
            lines.add(_line(place))
            found.append(place)
    if leaf.origin is Origin.UNKNOWN and _line(found[0]) == _line(end):
        del found[0]
    return found


def outside_sources(tree: Tree, traced: Trace) -> tuple[OutsideSource, ...]:
    found: dict[object, OutsideSource] = {}
    for leaf in traced.leaves:
        if leaf.origin not in (Origin.OWN, Origin.UNKNOWN):
            at = related(tree, "source", leaf.step.node, leaf.label)
            source = OutsideSource(leaf.origin, at.path, at.line, at.cell, at.label, at.snippet)
            found.setdefault(_line(at), source)
    return tuple(found.values())


def route_keys(tree: Tree, traced: Trace) -> tuple[str, ...]:
    """One for each outside source, by which `--since` tells a new route to an old sink."""
    outside = (leaf for leaf in traced.leaves if leaf.origin not in (Origin.OWN, Origin.UNKNOWN))
    return tuple(sorted({fingerprint(tree, one.step.node, one.origin) for one in outside}))


def _line(place: Related) -> tuple[str, int | None, int]:
    return place.path, place.cell, place.line


def _dead_end(tree: Tree, step: Step) -> str:
    if Mode.CUT in step.mode:
        return "the search stopped here, at one of its bounds"
    if isinstance(step.node, cst.Param):
        return f"{step.node.name.value} comes from callers that are not all known"
    name = nodes.called_name(step.node)
    return f"what {name}() returns is not known" if name else "not traced beyond here"


def _label(tree: Tree, step: Step, following: Step | None) -> str:
    node = step.node
    if isinstance(node, cst.Param):
        return f"arrives as {node.name.value}"
    call = tree.enclosing(node, cst.Call)
    if following and isinstance(following.node, cst.Param) and call:
        return f"passed to {nodes.called_name(call) or 'a function'}()"
    statement = tree.statement(node)
    if isinstance(statement, cst.Return):
        return "returned"
    if isinstance(statement, cst.Assign | cst.AnnAssign | cst.AugAssign):
        is_plain = isinstance(statement, cst.Assign)
        target = statement.targets[0].target if is_plain else statement.target  # type: ignore[union-attr]
        return f"kept in {nodes.dotted(target)}" if nodes.dotted(target) else "stored"
    return f"passed to {nodes.called_name(call)}()" if nodes.called_name(call) else "passes here"
