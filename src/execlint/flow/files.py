"""What the program itself writes to a file that it then reads or runs."""

from __future__ import annotations

import libcst as cst

from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.syntax import nodes

_SAME_FILE = {
    *("str", "fspath", "Path", "abspath", "realpath", "resolve", "absolute", "as_posix", "quote"),
    *("open", "fdopen"),
}
_WRITES = {"write", "writelines", "write_text", "write_bytes"}


def written_to(semantics: Semantics, location: cst.CSTNode) -> list[cst.BaseExpression]:
    """The expressions whose text goes into the file at a path, in the functions that handle it."""
    tree = semantics.tree
    marks, frames = _identity(semantics, location)
    found: list[cst.BaseExpression] = []
    for frame in frames:
        for word in (*sorted(_WRITES), "save", "urlretrieve", "copyfileobj", "print"):
            for name in tree.names(word, frame):
                call = tree.call_of(tree.reference(name))
                target, content = _write(call) if call else (None, None)
                if target and content and marks & _identity(semantics, target)[0]:
                    found.append(content)
    return list(dict.fromkeys(found))


def _write(call: cst.Call) -> tuple[cst.BaseExpression | None, cst.BaseExpression | None]:
    """Where a call writes, and what."""
    name, first, second = nodes.called_name(call), nodes.argument(call, 0), nodes.argument(call, 1)
    if name == "write" and second:
        return first, second
    if name in _WRITES:
        return nodes.receiver(call), first
    if name == "save":
        return first, nodes.receiver(call)
    if name == "print":
        return nodes.keyword(call, "file"), first
    return second, call if name == "urlretrieve" else first


def _identity(semantics: Semantics, node: cst.CSTNode) -> tuple[set[object], list[cst.CSTNode]]:
    """What tells a file from others, and the functions that its path goes through."""
    tree = semantics.tree
    marks: set[object] = set()
    frames: dict[cst.CSTNode, None] = {}
    work = [node]
    for start in work:
        for step, ends in semantics.moves.search(Step(start)):
            frames[tree.frame(step.node)] = None
            if not ends or nodes.is_constant(step.node):
                continue
            inner = _wrapped(step.node) if Mode.LOST not in step.mode else None
            if inner and inner not in work:
                work.append(inner)
            elif not inner:
                is_fresh = isinstance(step.node, cst.Call) and "emp" in nodes.called_name(step.node)
                is_local = is_fresh or isinstance(step.node, cst.Param)
                marks.add(step.node if is_local else tree.text(step.node))
    return marks, [one for one in frames if not isinstance(one, cst.Module) or len(frames) == 1]


def _wrapped(node: cst.CSTNode) -> cst.BaseExpression | None:
    if not isinstance(node, cst.Call) or nodes.called_name(node) not in _SAME_FILE:
        return None
    first = nodes.argument(node, 0, "file")
    is_mode = len(nodes.string_value(first) or "long") < 3
    return nodes.receiver(node) if first is None or is_mode else first
