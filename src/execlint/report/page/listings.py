"""Quoted code, highlighted, with the lines round it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from execlint.finding import Finding, OutsideSource, Related
from execlint.report.checkout import Checkout
from execlint.report.fitting import excerpt
from execlint.report.page.markup import Markup, element, joined
from execlint.report.routes import argument_line

_CLASSES = (
    (Comment, "c"),
    (String, "s"),
    (Number, "n"),
    (Keyword, "k"),
    (Operator.Word, "k"),
    (Name.Builtin, "b"),
    (Name.Decorator, "b"),
    (Name.Function, "f"),
    (Name.Class, "f"),
)
_LONGEST_LINE = 240
_LONGEST_CALL = 14
_LEXED_LINES = 3000
"""Only lexing from the top tells code from a long string. Further down, that takes too long."""

_Tokens = list[tuple[str, str]]
"""One line's pieces, each with its class or none."""


class Listings:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._lexed: dict[tuple[str, int | None], tuple[list[_Tokens], Iterator[_Tokens]]] = {}

    def quote(self, at: Finding | Related | OutsideSource, around: int) -> Markup:
        """Its line is marked, and in a call over several lines the argument that matters."""
        lines = self._checkout.lines(at)
        column = at.column if isinstance(at, Finding) else 1
        if not lines:
            tokens = next(_lex([excerpt(at.snippet, _LONGEST_LINE, column)]))
            return _listing([_line(at.line, tokens, "marked")]) if at.snippet else Markup()
        last, key = at.line, at.line
        if isinstance(at, Finding):
            last, key = at.end_line, argument_line(at, lines)
        wanted = {
            *range(at.line - around, min(last, at.line + _LONGEST_CALL) + around + 1),
            *range(key - around, key + around + 1),
        }
        numbers = sorted(row for row in wanted if 0 < row <= len(lines))
        filled = [row for row in numbers if lines[row - 1].strip()] or [at.line]
        margin = min(len(lines[row - 1]) - len(lines[row - 1].lstrip()) for row in filled)
        shown: list[Markup] = []
        for number in (row for row in numbers if filled[0] <= row <= filled[-1]):
            if shown and number - 1 not in wanted:
                shown.append(_line("...", [], ""))
            if len(lines[number - 1]) > _LONGEST_LINE:
                focus = column if number == at.line else 1
                tokens = next(_lex([excerpt(lines[number - 1], _LONGEST_LINE, focus)]))
            else:
                tokens = _dedented(self._tokens(at, lines, number), margin)
            shown.append(_line(number, tokens, "marked" if number in (at.line, key) else ""))
        return _listing(shown)

    def _tokens(
        self, at: Finding | Related | OutsideSource, lines: Sequence[str], number: int
    ) -> _Tokens:
        if number > _LEXED_LINES:
            return next(_lex(lines[number - 1 : number]))
        if (at.path, at.cell) not in self._lexed:
            self._lexed[at.path, at.cell] = [], _lex(lines[:_LEXED_LINES])
        done, rest = self._lexed[at.path, at.cell]
        while len(done) < number:
            done.append(next(rest, []))
        return done[number - 1]


def module(text: str) -> Markup:
    lines = enumerate(_lex(text.splitlines()), 1)
    return _listing([_line(number, tokens, "") for number, tokens in lines])


def patch(diff: str) -> Markup:
    def kind(line: str) -> str:
        if line.startswith(("--- a/", "+++ b/", '--- "a/', '+++ "b/', "@@")):
            return "c"
        return {"+": "added", "-": "removed"}.get(line[:1], "")

    filled = filter(None, re.split(r"\r?\n", diff))
    lines = [line for line in filled if not line.startswith("diff --git")]
    shown = [element("span", line.expandtabs(4), class_=f"line {kind(line)}") for line in lines]
    return element("pre", *shown, class_="patch")


def _lex(lines: Sequence[str]) -> Iterator[_Tokens]:
    text = "".join(f"{line if len(line) <= _LONGEST_LINE * 8 else ''}\n" for line in lines)
    line: _Tokens = []
    for _, kind, value in PythonLexer().get_tokens_unprocessed(text):
        name = next((name for family, name in _CLASSES if kind[: len(family)] == family), "")
        for index, piece in enumerate(value.split("\n")):
            if index:
                yield line
                line = []
            if line and line[-1][1] == name:
                piece = line.pop()[0] + piece
            line.append((piece, name))


def _dedented(tokens: _Tokens, margin: int) -> _Tokens:
    kept = []
    for text, name in tokens:
        kept.append((text[margin:], name))
        margin = max(0, margin - len(text))
    return kept


def _line(number: int | str, tokens: _Tokens, kind: str) -> Markup:
    pieces = ((text.replace("\t", "    "), name) for text, name in tokens if text)
    code = joined(*(element("i", text, class_=name) if name else text for text, name in pieces))
    return element("span", code, class_=f"line {kind}".strip(), data_line=str(number))


def _listing(lines: list[Markup]) -> Markup:
    return element("pre", *lines, class_="code")
