"""What the program itself writes to a file that it then reads or runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from posixpath import basename

import libcst as cst

from execlint.catalog.moves import spelling
from execlint.flow.entries import sources_via
from execlint.flow.questions import Flow
from execlint.flow.readers import MAX_RARE_MODULES
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import Edges, search
from execlint.flow.selectors import EACH, REPLACED, Field, Slot
from execlint.flow.side_searches import origins_of
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding
from execlint.syntax.tree import find

MAX_PLACES = 12
"""Places where one path is made, from which writes are looked for."""
_MAX_FUNCTIONS = 6
_MAX_STEPS = 120


def written_to(flow: Flow, location: cst.CSTNode) -> list[cst.BaseExpression]:
    """The expressions whose text goes into the file at a path."""
    return _expressions(flow.remembered(contents, Ref(location)))


def written_under(flow: Flow, folder: cst.CSTNode, name: str) -> list[cst.BaseExpression]:
    """The same for the files in a folder, but for those that are seen not to be called `name`."""
    return _expressions(contents(flow, Ref(folder), name or "*"))


def written_module(flow: Flow, name: cst.BaseExpression) -> list[cst.BaseExpression]:
    """What is written to a Python file that an import of this name may mean.

    For a name that is worked out, that is one whose path is made from the same variable.
    """
    tree, stems = flow.tree, [one.rpartition(".")[2] for one in flow.in_file.strings(name)]
    within = tree.module(name).root if stems else tree.frame(name)
    made_of = _variables(flow, name)

    def is_meant(literal: cst.BaseExpression) -> bool:
        last = nodes.string_parts(literal)[-1]
        is_python = isinstance(last, str) and last.endswith(".py")
        if not is_python or stems:
            return is_python and basename(str(last))[:-3] in stems
        return not made_of.isdisjoint(_variables(flow, tree.statement(literal)))

    def same_file(ref: Ref) -> Iterator[Ref]:
        outer = _outer(flow, ref.node)
        is_last = ref.node in (_path_parts(outer) or _inputs(outer))[-1:]
        return iter([ref.to(outer)] * (not ref.path and is_last))

    literals = filter(is_meant, tree.literals(".py", within))
    steps = (ref for one in literals for ref in flow.in_file.onward(one, through=same_file).steps)
    return [text for ref in steps if not ref.path and (text := _written(flow, ref.node))]


def _variables(flow: Flow, node: cst.CSTNode) -> set[Binding]:
    """Those that stand in an expression, and in what they were last given; but no import."""
    names = [
        one
        for one in find(node, cst.Name)
        if flow.scopes.reaching(one).bindings and flow.tree.reference(one) is one
    ]
    names += [
        one
        for name in names
        for value in flow.scopes.values_of(name)
        for one in find(value, cst.Name)
    ]
    bindings = (
        one for name in names if not flow.classes.self_class(name) for one in flow.bindings(name)
    )
    return {one for one in bindings if not isinstance(one.owner, cst.ImportAlias)}


def _outer(flow: Flow, node: cst.CSTNode) -> cst.CSTNode:
    """The call, attribute or operation that a value is part of."""
    parent = flow.tree.parent(node)
    outer = flow.tree.call_given(node) or flow.tree.call_of(parent) or parent
    return flow.tree.parent(outer) if isinstance(outer, cst.FormattedStringExpression) else outer


def _expressions(found: list[Ref]) -> list[cst.BaseExpression]:
    return [one.node for one in found if isinstance(one.node, cst.BaseExpression)]


def contents(flow: Flow, location: Ref, under: str = "") -> list[Ref]:
    """Goes back to where the path is made, and from there on to each write."""

    def same_file(ref: Ref) -> Iterator[Ref]:
        outer = _outer(flow, ref.node)
        if ref.path:
            return
        if _wrapped(outer) is ref.node or nodes.last_name(outer) == "name":
            yield ref.to(outer)
        elif under and (parts := _path_parts(outer)) and parts[0] is ref.node:
            name = _file_name(parts[-1])
            yield from [ref.to(outer)] * (under == "*" or name in ("", under))

    def onwards(uses: Edges, ref: Ref) -> list[Ref]:
        # A path in an object is found again by name, and one deep in a container is given up.
        return [*(uses(ref) or ()), *same_file(ref)] if len(ref.path) < 2 else []

    found: dict[Ref, None] = {}
    for start in list(_starts(flow, location, bool(under)))[:MAX_PLACES]:
        is_shared = isinstance(flow.tree.frame(start.node), cst.Module)
        uses = (flow if is_shared else flow.in_file).uses.bounded(_MAX_FUNCTIONS)
        for ref in search([start], partial(onwards, uses), _MAX_STEPS).steps:
            if (
                not ref.path
                and not ref.mode & (Mode.DOUBT | Mode.LOST)
                and (text := _written(flow, ref.node))
            ):
                found[Ref(text, mode=ref.mode.only(Mode.GUESS), stack=ref.stack)] = None
    return list(found)


def _starts(flow: Flow, location: Ref, by_folder: bool) -> Iterator[Ref]:
    seen: set[cst.CSTNode] = set()
    for end in _makings(flow, location, by_folder):
        whole = next(one for one in end.trail() if not one.path)
        if nodes.is_constant(end.node) or whole.node in seen:
            continue
        seen.add(whole.node)
        if _is_fresh(end.node):
            yield from (Ref(end.node, path, stack=end.stack) for path in ((), (Slot(None),)))
        else:
            yield Ref(whole.node, stack=whole.stack)
            yield from map(Ref, _same_path(flow, whole.node))


def _makings(flow: Flow, location: Ref, by_folder: bool) -> list[Ref]:
    """Where a path is made. With `by_folder`, it is known by the folder that it is built on."""

    def unwrapped(ref: Ref) -> list[Ref] | None:
        inner: nodes.Part | None = None if Mode.LOST in ref.mode else _wrapped(ref.node)
        if not inner and by_folder and (parts := _path_parts(ref.node)):
            inner = parts[0]
        is_path = isinstance(inner, cst.CSTNode) and ref.path in ((), (Field("name"),))
        return [ref.to(inner, ())] if is_path and isinstance(inner, cst.CSTNode) else None

    return origins_of(flow, Ref(location.node, stack=location.stack), True, through=unwrapped)


def _same_path(flow: Flow, made: cst.CSTNode) -> list[cst.BaseExpression]:
    """The other places that spell out the same path."""
    tree, text = flow.tree, nodes.string_value(made)
    home = tree.module(made)
    if text is None:
        is_built = isinstance(
            made,
            (cst.Call, cst.BinaryOperation, cst.FormattedString, cst.Attribute, cst.Subscript),
        )
        within = tree.enclosing(made, cst.ClassDef) or tree.frame(made)
        alike = tree.spelt_like(made, within) if is_built else []
        return [
            one
            for one in alike
            if tree.frame(one) is tree.frame(made) or not _has_locals(flow, one)
        ]
    stem = re.search(r"\w+", basename(text))
    others = (
        flow.project.mentioning(home.path, stem[0], MAX_RARE_MODULES + 1)
        if stem and flow.crosses_files
        else []
    )
    modules = dict.fromkeys([home, *others * (len(others) <= MAX_RARE_MODULES)])
    quoted = [f"{quote}{text}{quote}" for quote in "\"'" if text]
    literals = (
        one for module in modules for way in quoted for one in tree.literals(way, module.root)
    )
    return [one for one in literals if one is not made and nodes.string_value(one) == text]


def _has_locals(flow: Flow, node: cst.CSTNode) -> bool:
    names = (one for one in find(node, cst.Name) if flow.scopes.is_read(one))
    bindings = (
        one for name in names if not flow.classes.self_class(name) for one in flow.bindings(name)
    )
    return any(not isinstance(flow.scopes.home(one), cst.Module) for one in bindings)


def is_temporary(flow: Flow, location: Ref) -> bool:
    """Whether the file is made for this run, so that it holds only what is written to it."""
    ends = [one.node for one in _makings(flow, location, True) if not nodes.is_constant(one.node)]
    return bool(ends) and all(map(_is_fresh, ends))


def _is_fresh(node: cst.CSTNode) -> bool:
    return bool(spelling("temporary").search(nodes.called_name(node)))


def folders(flow: Flow, location: Ref) -> list[Ref]:
    """What a path starts with."""
    return _makings(flow, location, True)


def file_names(flow: Flow, location: Ref) -> list[str]:
    """The literal texts that a path can end in."""
    found = []

    def edges(ref: Ref) -> list[Ref] | None:
        if ref.path[:1] == (REPLACED,) or ref.mode & (Mode.DOUBT | Mode.LOST):
            return []
        if (following := flow.sources(ref)) is not None:
            return following
        parts = _path_parts(ref.node) or _inputs(ref.node)
        last = parts[-1] if parts else nodes.string_value(ref.node)
        if isinstance(last, cst.CSTNode):
            return [ref.to(last, (EACH,) * (getattr(flow.tree.parent(last), "star", "") == "*"))]
        found.extend([last] if last else [])
        return []

    search([Ref(location.node, stack=location.stack)], edges)
    return found


def _inputs(node: cst.CSTNode) -> list[nodes.Part]:
    """What a path is made from, with the part that says most about its end last."""
    if inner := _wrapped(node):
        return [inner]
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Modulo):
        return [node.left]
    if isinstance(node, (cst.FormattedString, cst.BinaryOperation)):
        return [one for one in nodes.string_parts(node) if one is not node]
    if not isinstance(node, cst.Call):
        return []
    holder = [*filter(None, [nodes.receiver(node)])]
    return [*holder] if nodes.called_name(node) == "format" else [*holder, *nodes.positional(node)]


def _written(flow: Flow, file: cst.CSTNode) -> cst.BaseExpression | None:
    """What is written to a path or an open file at this use of it."""
    tree = flow.tree
    if (call := tree.call_of(tree.parent(file))) and nodes.receiver(call) is file:
        return (
            nodes.argument(call, 0)
            if spelling("writes-file").match(nodes.called_name(call))
            else None
        )
    if not (call := tree.call_given(file)):
        return None
    name, given = nodes.called_name(call), nodes.positional(call)
    keyword = nodes.last_name(getattr(tree.parent(file), "keyword", None)) or None
    position = given.index(file) if file in given else None  # type: ignore[arg-type]
    if any(
        one.fills(keyword, position) for one in sources_via(flow, "download", flow.names(call.func))
    ):
        return call
    if (name, keyword) == ("print", "file") or (
        name in ("copyfileobj", "dump", "safe_dump") and position == 1
    ):
        return given[0] if given else None
    if position == 0 and name in ("write", "save"):
        return given[1] if given[1:] else nodes.receiver(call) if name == "save" else None
    return None


def _wrapped(node: cst.CSTNode) -> cst.BaseExpression | None:
    if not isinstance(node, cst.Call) or not spelling("same-file").match(nodes.called_name(node)):
        return None
    if nodes.called_name(node) == "Path" and len(node.args) > 1:
        return None
    first = nodes.argument(node, 0, "file")
    is_mode = len(nodes.string_value(first) or "long") < 3
    return nodes.receiver(node) if first is None or is_mode else first


def _path_parts(node: cst.CSTNode) -> list[nodes.Part]:
    """The folder that a path is built on, and what follows it."""
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Divide):
        return [node.left, node.right]
    if isinstance(node, (cst.FormattedString, cst.BinaryOperation)):
        parts = nodes.string_parts(node)
        return parts if len(parts) > 1 and not isinstance(parts[0], str) else []
    if isinstance(node, cst.Call) and spelling("same-tree").match(nodes.called_name(node)):
        holder = nodes.receiver(node)
        is_method = holder and nodes.last_name(holder) not in ("path", "pathlib", "osp")
        return [*([holder] if holder and is_method else []), *nodes.positional(node)]
    return [node.value] if isinstance(node, cst.Attribute) and node.attr.value == "parent" else []


def _file_name(part: nodes.Part) -> str:
    text = part if isinstance(part, str) else "/" + (nodes.string_value(part) or "")
    return basename(text) if "/" in text and "." in basename(text) else ""
