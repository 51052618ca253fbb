"""Turns nodes into the plain data of a finding."""

from __future__ import annotations

from hashlib import sha256
from typing import Any

import libcst as cst

from execlint.catalog.rules import rule
from execlint.finding import Finding, Origin, Related, Role, Severity
from execlint.source.kinds import context_of
from execlint.syntax import nodes
from execlint.syntax.tree import Tree, walk

MAX_SNIPPET = 500
MAX_QUOTED = 40


def span(tree: Tree, node: cst.CSTNode) -> tuple[int, int]:
    """For a definition or a compound statement, the line that opens it."""
    start, end = tree.start(node), tree.end(node)
    if not isinstance(node, cst.BaseCompoundStatement):
        return start, end
    code = tree.module(node).code
    inside = tree.start(node.name) if isinstance(node, cst.FunctionDef | cst.ClassDef) else start
    first = code.rfind("\n", 0, inside) + 1
    line = code[first:end].partition("\n")[0].rstrip()
    return first + len(line) - len(line.lstrip()), first + len(line)


def related(tree: Tree, role: Role, node: cst.CSTNode, label: str) -> Related:
    source, start = tree.module(node).source, span(tree, node)[0]
    line, _, cell = source.position(start)
    return Related(role, source.path, line, label, cell, source.line_at(start)[:MAX_SNIPPET])


def finding(
    tree: Tree, node: cst.CSTNode, code: str, severity: Severity, origin: Origin, **rest: Any
) -> Finding:
    source = tree.module(node).source
    first, last = span(tree, node)
    start, end = source.position(first), source.position(last)
    return Finding(
        code=code,
        name=rule(code).name,
        severity=severity,
        origin=origin,
        path=source.path,
        line=start.line,
        column=start.column,
        end_line=end.line,
        end_column=end.column,
        cell=start.cell,
        fingerprint=fingerprint(tree, node, code),
        aliases=aliases(tree, node, code),
        snippet=source.line_at(first)[:MAX_SNIPPET],
        context=context_of(source.path),
        **rest,
    )


def fingerprint(tree: Tree, node: cst.CSTNode, kind: str) -> str:
    """Baselines store this, so what goes into it must not change."""
    code = "" if isinstance(node, cst.BaseCompoundStatement) else normalised(node)
    parts = (kind, tree.module(node).path, tree.qualified_name(node), code)
    return sha256("\0".join(parts).encode("utf-8", "backslashreplace")).hexdigest()[:20]


def aliases(tree: Tree, node: cst.CSTNode, code: str) -> tuple[str, ...]:
    """Return the fingerprints that a call's sink has as a value, as in `sorted(rows, key=eval)`.

    A sink that cannot be followed to a call is reported where it is held. A baseline may have it
    from there, if it was written by a release that followed less.
    """
    if not isinstance(node, cst.Call) or rule(code).role != "sink":
        return ()
    builtin = {"XEC101": "eval", "XEC102": "exec"}.get(code)
    if nodes.called_name(node) == builtin:
        return ()
    held = [arg.value for arg in node.args if nodes.last_name(arg.value)]
    if builtin and builtin not in map(nodes.last_name, held):
        mentions = tree.module(node).names(builtin)
        held += [tree.reference(name) for name in mentions if not tree.call_named(name)]
    return tuple(dict.fromkeys(fingerprint(tree, value, code) for value in held))


def normalised(node: cst.CSTNode) -> str:
    """The code without what a formatter changes: layout, quotes, parentheses, number spelling."""
    words: list[str] = []
    text = ""
    for part in walk(node):
        if isinstance(part, cst.SimpleString | cst.FormattedStringText):
            is_plain = isinstance(part, cst.SimpleString)
            literal = nodes.string_value(part) if is_plain else part.value
            text += (literal or "").replace("\\", "").replace("'", '"')
        elif isinstance(part, cst.Name | cst.Integer | cst.Float):
            words += [text, _spelling(part)]
            text = ""
        elif isinstance(part, cst.Call | cst.Subscript | cst.Attribute | cst.BinaryOperation):
            words.append(type(getattr(part, "operator", part)).__name__)
    return " ".join(filter(None, [*words, text]))


def _spelling(leaf: cst.Name | cst.Integer | cst.Float) -> str:
    if isinstance(leaf, cst.Float):
        return repr(float(leaf.value))
    return leaf.value if isinstance(leaf, cst.Name) else leaf.value.lower().replace("_", "")


def quoted(tree: Tree, node: cst.CSTNode, otherwise: str) -> str:
    """The user's own expression, if it is short enough to stand in a sentence."""
    text = tree.text(node)
    return text if len(text) <= MAX_QUOTED and "\n" not in text else otherwise
