"""Cuts a module or a class into the parts that can be parsed one at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Literal, NamedTuple

import libcst as cst

from execlint.syntax.lazy import LazySuite
from execlint.syntax.limits import TOO_COMPLEX, has_too_many_branches
from execlint.syntax.module import Module
from execlint.syntax.outline import Piece
from execlint.syntax.words import as_python_reads, word_set

_DEFINED_NAME = re.compile(r"[^\s\\(\[:]+")
_IMPORT = re.compile(r"\s*+(?:import|from)\s[^;]*+")
_TABLE = re.compile(r"\s*+(\w++) *+(?::[^=\n]*+)?= *+[\[({]")
_DECLARING = ("global", "nonlocal")
_TABLE_CHARACTERS = 1500
"""A shorter table costs less to parse with its neighbours than on its own."""
Kind = Literal["definition", "import", "table", "other"]


class Part(NamedTuple):
    """A definition, an import, a long table, or a run of other statements."""

    start: int
    end: int
    kind: Kind
    names: frozenset[str]
    """Unless its kind is `other`, it binds no name but these."""
    parse: Callable[[], Sequence[cst.CSTNode]]
    """Returns its statements, or none if they cannot be parsed."""


def module_parts(module: Module) -> list[Part]:
    """Return the top-level statements of a module, none of them parsed yet."""
    parts = _unparsed(module.code, module.outline, module.statements)
    script = "".join(module.code[part.start : part.end] for part in parts if not part.names)
    if not has_too_many_branches(script, 0, len(script)):
        return parts
    # These statements are analysed as one function is, and so have its limit.
    return [
        part if part.names else part._replace(parse=partial(module.refuse, part.start, TOO_COMPLEX))
        for part in parts
    ]


def class_parts(module: Module, definition: cst.ClassDef) -> list[Part]:
    """Return the statements in the body of a class."""
    body = definition.body
    start, end = module.span(body)
    lines = (
        module.code.rfind("\n", 0, at)
        for word in _DECLARING
        for at in module.find(word, start, end)
    )
    indent = start - module.code.rfind("\n", 0, start)
    if any(module.code[line + indent] in "gn" for line in lines):
        # Its own `global` or `nonlocal` statement changes what its other statements bind.
        return [Part(start, end, "other", frozenset(), lambda: body.body)]
    if isinstance(body, LazySuite):
        return _unparsed(module.code, body.pieces(), body.statements)
    return [_parsed(module, statement) for statement in body.body]


def _unparsed(
    code: str, pieces: list[Piece], parse: Callable[[list[Piece]], Sequence[cst.CSTNode]]
) -> list[Part]:
    """Neighbours of the kind `other` make one part, since that is quicker to parse."""
    parts: list[Part] = []
    run: list[Piece] = []
    for piece in pieces:
        kind, names = _bound_by(code, piece)
        if not names and parts and not parts[-1].names:
            run.append(piece)
            parts[-1] = parts[-1]._replace(end=piece.end)
        else:
            run = [piece]
            parts.append(Part(piece.start, piece.end, kind, frozenset(names), partial(parse, run)))
    return parts


def _bound_by(code: str, piece: Piece) -> tuple[Kind, Collection[str]]:
    start, end = piece.start, piece.end
    if piece.keyword:
        name = _DEFINED_NAME.match(code, piece.name)
        if name and not _header_binds(code, start, end):
            return "definition", [as_python_reads(name[0])]
    elif _IMPORT.fullmatch(code, start, end):
        return "import", word_set(as_python_reads(code[start:end]))
    elif end - start > _TABLE_CHARACTERS and (table := _TABLE.match(code, start, end)):
        is_one_statement = not any(mark in code[table.end() : end] for mark in (":=", ";"))
        if is_one_statement:
            return "table", [as_python_reads(table[1])]
    return "other", []


def _header_binds(code: str, start: int, end: int) -> bool:
    """Return whether a decorator or a default may bind a name with `:=`."""
    walrus = code.find(":=", start, end)
    return walrus >= 0 and code.count(":\n", start, walrus) == 0


def _parsed(module: Module, statement: cst.CSTNode) -> Part:
    start, end = module.span(statement)
    is_definition = isinstance(statement, cst.FunctionDef | cst.ClassDef)
    if is_definition and not _header_binds(module.code, start, end):
        names = frozenset([statement.name.value])  # type: ignore[attr-defined]
        return Part(start, end, "definition", names, lambda: [statement])
    return Part(start, end, "other", frozenset(), lambda: [statement])
