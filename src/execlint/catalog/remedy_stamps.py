"""The stamp in a printed remedy, which tells its release, its settings and whether it was edited.

A setting is a public constant at the top level. Checksums are taken of the syntax tree and the
comments, so that a formatter changes none of them.
"""

from __future__ import annotations

import ast
import hashlib
import io
import re
import textwrap
import tokenize
from dataclasses import dataclass
from functools import cached_property

_ADVICE = "# `execlint remedy --update` renews this file, and keeps the constants that you tune."
_STAMP = re.compile(
    r"^# The (\w+) remedy of execlint (\d[\w.]*?)\.$\n"
    r"(?:# Parts: (.*)\n)?"
    rf"{re.escape(_ADVICE)}\n"
    r"((?:# Checksums: .*\n)+)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Stamp:
    id: str
    release: str
    parts: tuple[str, ...]
    checksums: tuple[str, ...]
    """That of the code, and then one for each setting as it was printed."""

    def comment(self) -> str:
        lines = [f"# The {self.id} remedy of execlint {self.release}."]
        if self.parts:
            lines.append(f"# Parts: {' '.join(self.parts)}")
        lines.append(_ADVICE)
        lines += [f"# Checksums: {line}" for line in textwrap.wrap(" ".join(self.checksums), 72)]
        return "".join(f"{line}\n" for line in lines)


def find_stamp(text: str) -> Stamp | None:
    found = _STAMP.search(text)
    if found is None:
        return None
    checksums = found[4].replace("# Checksums:", "").split()
    return Stamp(found[1], found[2], tuple((found[3] or "").split()), tuple(checksums))


def stamped(text: str, id: str, release: str, parts: tuple[str, ...]) -> str:
    """Return a module's text with its stamp, which follows the docstring."""
    stamp = Stamp(id, release, parts, ModuleText(text).checksums())
    end = text.index('"""\n', 3) + 4
    return f"{text[:end]}\n{stamp.comment()}{text[end:]}"


@dataclass(frozen=True)
class Setting:
    checksum: str
    lines: range
    """Counted from 0."""


class ModuleText:
    """A module, split into its settings and its code. Raises SyntaxError."""

    def __init__(self, text: str) -> None:
        self.text, self.lines = text, io.StringIO(text).readlines()
        self.settings: dict[str, Setting] = {}
        self._code: list[ast.stmt] = []
        for statement in ast.parse(text).body:
            name = _setting_name(statement)
            if name is None or name in self.settings:
                self._code.append(statement)
                continue
            lines = range(statement.lineno - 1, statement.end_lineno or 0)
            self.settings[name] = Setting(self._checksum([statement], lines)[:6], lines)

    def checksums(self) -> tuple[str, ...]:
        return (self.code_checksum, *(setting.checksum for setting in self.settings.values()))

    @cached_property
    def code_checksum(self) -> str:
        lines = set(range(len(self.lines)))
        for setting in self.settings.values():
            lines.difference_update(setting.lines)
        if stamp := _STAMP.search(self.text):
            first = self.text.count("\n", 0, stamp.start())
            lines.difference_update(range(first, first + stamp[0].count("\n")))
        return self._checksum(self._code, lines)[:12]

    def source(self, name: str) -> list[str]:
        return [self.lines[number] for number in self.settings[name].lines]

    @cached_property
    def _comments(self) -> dict[int, str]:
        tokens = tokenize.generate_tokens(io.StringIO(self.text).readline)
        return {
            token.start[0] - 1: token.string.strip()
            for token in tokens
            if token.type == tokenize.COMMENT
        }

    def _checksum(self, statements: list[ast.stmt], lines: range | set[int]) -> str:
        imports, others = [], []
        for statement in statements:
            if isinstance(statement, ast.Import | ast.ImportFrom):  # which tools sort and split
                module = getattr(statement, "module", "")
                imports += [(module, name.name, name.asname or "") for name in statement.names]
            else:
                others.append(_shape(statement))
        comments = [comment for line, comment in self._comments.items() if line in lines]
        return hashlib.sha256(ascii((sorted(imports), others, comments)).encode()).hexdigest()


def _setting_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name if re.fullmatch("[A-Z][A-Z_]+", name) else None
    return None


def _shape(node: object) -> object:
    """Return a tree as plain data, less the empty fields in which versions of Python differ."""
    match node:
        case ast.Expr(ast.Constant(str(docstring))):
            return docstring.split()
        case ast.JoinedStr(parts):
            return [_shape(part) for part in parts if getattr(part, "value", None) != ""]
        case ast.AST():
            fields = [(name, _shape(value)) for name, value in ast.iter_fields(node)]
            return type(node).__name__, [field for field in fields if field[1] not in (None, [])]
        case list():
            return [_shape(item) for item in node]
    return node
