"""What the program itself writes to a file that it then reads or runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import basename

import libcst as cst

from execlint.flow.selectors import EACH
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.syntax import nodes

_SAME_FILE = {
    *("str", "fspath", "Path", "abspath", "realpath", "resolve", "absolute", "as_posix", "quote"),
    *("open", "fdopen"),
}
_SAME_TREE = {"join", "joinpath", "dirname", "basename", "with_suffix", "with_name"}
_WRITES = ("write", "write_bytes", "write_text", "writelines")
_MAX_PARTS = 20


@dataclass
class _Identity:
    marks: set[object] = field(default_factory=set)
    """What tells a file from others."""
    names: set[str] = field(default_factory=set)
    """The literal file names that were joined to a folder."""
    steps: list[Step] = field(default_factory=list)


def written_to(semantics: Semantics, location: cst.CSTNode) -> list[cst.BaseExpression]:
    """The expressions whose text goes into the file at a path, in the functions that handle it."""
    wanted = _identity(semantics, location, False)
    writes = _writes(semantics, wanted)
    return [text for to, text in writes if wanted.marks & _identity(semantics, to, False).marks]


def written_under(semantics: Semantics, folder: cst.CSTNode, name: str) -> list[cst.BaseExpression]:
    """The same for the files in a folder, but for those that are seen not to be called `name`."""
    wanted = _identity(semantics, folder, True)
    found = []
    for location, text in _writes(semantics, wanted):
        target = _identity(semantics, location, True)
        is_other = name and target.names and name not in target.names
        if wanted.marks & target.marks and not is_other:
            found.append(text)
    return found


def file_names(semantics: Semantics, path: Step) -> list[str]:
    """The literal texts that a path can end in."""
    found = []
    work = [Step(path.node, stack=path.stack)]
    for start in work:
        for step in (step for step, ends in semantics.moves.search(start) if ends):
            parts = [] if Mode.LOST in step.mode else _path_parts(step.node) or _inputs(step.node)
            last = parts[-1] if parts else nodes.string_value(step.node)
            if isinstance(last, str):
                found.append(last)
            elif last and len(work) < _MAX_PARTS:
                is_starred = getattr(semantics.tree.parent(last), "star", "") == "*"
                work.append(Step(last, (EACH,) * is_starred, stack=step.stack))
    return found


def _inputs(node: cst.CSTNode) -> list[nodes.Part]:
    """What a path is made from, with the part that says most about its end last."""
    if inner := _wrapped(node):
        return [inner]
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Modulo):
        return [node.left]
    if isinstance(node, cst.FormattedString | cst.BinaryOperation):
        return [one for one in nodes.string_parts(node) if one is not node]
    if not isinstance(node, cst.Call):
        return []
    holder = [*filter(None, [nodes.receiver(node)])]
    return [*holder] if nodes.called_name(node) == "format" else [*holder, *nodes.positional(node)]


def _writes(
    semantics: Semantics, file: _Identity
) -> list[tuple[cst.BaseExpression, cst.BaseExpression]]:
    tree = semantics.tree
    frames = dict.fromkeys(tree.frame(step.node) for step in file.steps)
    searched = [one for one in frames if not isinstance(one, cst.Module) or len(frames) == 1]
    found = []
    for frame in dict.fromkeys([*searched, *_helpers(semantics, file)]):
        for word in (*_WRITES, "save", "urlretrieve", "copyfileobj", "print"):
            for name in tree.names(word, frame):
                call = tree.call_of(tree.reference(name))
                target, content = _write(call) if call else (None, None)
                if target and content:
                    found.append((target, content))
    return found


def _helpers(semantics: Semantics, file: _Identity) -> Iterator[cst.CSTNode]:
    """The project's functions that are handed the path, with something else, before its use."""
    tree, use = semantics.tree, file.steps[0].node if file.steps else None
    if isinstance(use, cst.Name) and isinstance(tree.frame(use), cst.FunctionDef):
        for name in tree.names(use.value, tree.frame(use)):
            call = tree.call_given(name)
            if call and len(call.args) > 1 and tree.end(call) < tree.start(use):
                yield from (one.node for one in semantics.resolver.functions(call.func))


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


def _identity(semantics: Semantics, node: cst.CSTNode, by_folder: bool) -> _Identity:
    """With `by_folder`, a path is known by the folder that it is built on."""
    found = _Identity()
    work = [Step(node)]
    for start in work:
        for step, ends in semantics.moves.search(start):
            found.steps.append(step)
            if not ends or nodes.is_constant(step.node):
                continue
            inner: nodes.Part | None = None if Mode.LOST in step.mode else _wrapped(step.node)
            if not inner and by_folder and (parts := _path_parts(step.node)):
                inner = parts[0]
                found.names.update(_file_name(parts[-1]))
            if not inner:
                is_fresh = isinstance(step.node, cst.Call) and "emp" in nodes.called_name(step.node)
                is_local = is_fresh or isinstance(step.node, cst.Param)
                found.marks.add(step.node if is_local else semantics.tree.compact(step.node))
            elif isinstance(inner, cst.CSTNode) and len(work) < _MAX_PARTS:
                work += {Step(inner, stack=step.stack)} - {*work}
    return found


def _wrapped(node: cst.CSTNode) -> cst.BaseExpression | None:
    if not isinstance(node, cst.Call) or nodes.called_name(node) not in _SAME_FILE:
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
    if isinstance(node, cst.FormattedString | cst.BinaryOperation):
        parts = nodes.string_parts(node)
        return parts if len(parts) > 1 and not isinstance(parts[0], str) else []
    if isinstance(node, cst.Call) and nodes.called_name(node) in (*_SAME_TREE, "Path"):
        holder = nodes.receiver(node)
        is_method = holder and nodes.last_name(holder) not in ("path", "pathlib", "osp")
        return [*([holder] if holder and is_method else []), *nodes.positional(node)]
    return []


def _file_name(part: nodes.Part) -> list[str]:
    text = part if isinstance(part, str) else "/" + (nodes.string_value(part) or "")
    return [basename(text)] if "/" in text and "." in basename(text) else []
