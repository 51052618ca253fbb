"""Makes half-typed text parse, and leaves each readable statement at its line and column."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise
from keyword import iskeyword
from typing import NamedTuple

from execlint.source.text import Source, SourceError
from execlint.syntax.mask import mask
from execlint.syntax.validity import check_syntax, host_error

MAX_CHARACTERS = 1_000_000
MAX_FAULTS = 100
"""A text with more is something other than Python with a slip in it."""

_KEYWORD = re.compile(
    r"\s*(?:async\s+)?(?:(def|class|if|elif|else|for|while|try|except|finally|with)\b|(@))"
)
_SOFT_KEYWORD = re.compile(r"\s*(match|case)\b.*:\s*$", re.DOTALL)
_DEFINED = re.compile(r"\s*((?:async\s+)?def|class)\s+([^\W\d]\w*)")
_ASSIGNED = re.compile(r"\s*([^\W\d][\w.]*\s*=)(?!=)")
_STOPS = re.compile(r"[(\[{)\]}]|(?<!\\)\n")
_FOLLOWS = {
    "elif": {"if", "elif"},
    "else": {"if", "elif", "for", "while", "except"},
    "except": {"try", "except"},
    "finally": {"try", "except", "except-else"},
}
_BEFORE = {"elif": "if 1: 0", "else": "if 1: 0", "except": "try: 0", "finally": "try: 0"}
_AFTER = {"try": "finally: 0", "@": "def f(): 0"}
_ANY_TEST = "if _:"
_STAND_INS = {
    "elif": "elif _:",
    "else": "else:",
    "try": "try:",
    "except": "except _:",
    "finally": "finally:",
    "case": "case _:",
}
# Never bound, so what an unreadable statement assigns has an unknown origin.
_UNKNOWN = "_unreadable_"


class Recovered(NamedTuple):
    text: str
    faults: list[int]
    """The lines, from 1, of the statements that are unreadable, unfinished or out of place."""


def recover(text: str) -> Recovered:
    """Text that is whole, or past help, comes back as it is, with no faults."""
    if len(text) <= MAX_CHARACTERS and host_error(text):
        recovery = _Recovery(text.split("\n"))
        if recovery.run():
            return Recovered("\n".join(recovery.lines), sorted(one + 1 for one in recovery.faults))
    return Recovered(text, [])


@dataclass
class _Statement:
    """A logical line: a simple statement, a decorator or the header of a block."""

    first: int
    last: int
    indent: str
    keyword: str = ""
    colon: int = 0
    """For a header whose block is still to come, the column after its colon."""


@dataclass
class _Block:
    indent: str
    owner: str = ""
    previous: _Statement | None = None
    decorators: list[_Statement] = field(default_factory=list)


class _Recovery:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.faults: set[int] = set()
        self._blocks = [_Block("")]
        self._is_too_deep = False
        text = "\n".join(lines)
        self._unpaired = [quotes for quotes in ('"""', "'''") if text.count(quotes) % 2]

    def run(self) -> bool:
        at = self._next_code(0)
        while at < len(self.lines) and len(self.faults) <= MAX_FAULTS:
            at = self._next_code(self._take(at).last + 1)
        self._enter("", depth=0)
        return len(self.faults) <= MAX_FAULTS

    def _next_code(self, at: int) -> int:
        while at < len(self.lines) and self.lines[at].lstrip()[:1] in ("", "#"):
            at += 1
        return at

    def _take(self, at: int) -> _Statement:
        statement = self._whole_definition(at) or self._readable(at) or self._stand_in(at)
        if self._is_stray(statement):
            self._rewrite(statement, "")
            return statement
        block = self._enter(statement.indent)
        was_too_deep, self._is_too_deep = self._is_too_deep, statement.indent != block.indent
        if self._is_too_deep:
            self._pull_back(statement, block)
            if was_too_deep:  # One missing header is one fault.
                self.faults.discard(statement.first)
        elif (block.owner == "match") != (statement.keyword == "case"):
            self._rehead(statement, "case _:" if block.owner == "match" else _ANY_TEST)
        elif statement.keyword in _FOLLOWS:
            before = block.previous.keyword if block.previous else ""
            if before not in _FOLLOWS[statement.keyword]:
                self._rehead(statement, _ANY_TEST)
            elif (before, statement.keyword) == ("except", "else"):
                statement.keyword = "except-else"
        self._finish(block, statement.keyword)
        block.previous = statement
        block.decorators = [*block.decorators, statement] if statement.keyword == "@" else []
        return statement

    # Where a statement stands

    def _is_stray(self, statement: _Statement) -> bool:
        """A line typed at the margin, in the middle of a block, does not end that block."""
        following = self._next_code(statement.last + 1)
        if statement.colon or following == len(self.lines):
            return False
        indent = _indent(self.lines[following])
        is_open = any(block.indent == indent for block in self._blocks)
        header = self._blocks[-1].previous
        is_body = bool(header and header.colon and len(statement.indent) <= len(header.indent))
        return len(indent) > len(statement.indent) and (is_open or is_body)

    def _enter(self, indent: str, depth: int = 1) -> _Block:
        """Open or close blocks, down to `depth` of them, for a statement at this indent."""
        block = self._blocks[-1]
        if (header := block.previous) and header.colon:
            if len(indent) > len(block.indent) and indent.startswith(block.indent):
                self._blocks.append(_Block(indent, header.keyword))
            else:
                self._give_body(header)
            header.colon = 0
        while len(self._blocks) > depth and not (
            depth and indent.startswith(self._blocks[-1].indent)
        ):
            self._finish(self._blocks.pop(), "")
        return self._blocks[-1] if depth else block

    def _finish(self, block: _Block, following: str) -> None:
        """Mend a `try` or a decorator that does not get what has to follow it."""
        previous = block.previous
        if previous and previous.keyword == "try" and following not in ("except", "finally"):
            self._rehead(previous, _ANY_TEST)
        if following not in ("@", "def", "class"):
            for decorator in block.decorators:
                self._rewrite(decorator, "pass")

    # Reading a statement

    def _whole_definition(self, at: int) -> _Statement | None:
        """Most definitions are whole, and one parse of each is far quicker than one a line."""
        if not (defined := _DEFINED.match(self.lines[at])):
            return None
        indent, last = _indent(self.lines[at]), self._end_of_indented(at)
        text = "\n".join(self.lines[at : last + 1])
        if host_error(f"if 1:\n{text}" if indent else text):
            return None
        return _Statement(at, last, indent, defined[1].split()[-1])

    def _end_of_indented(self, at: int) -> int:
        """The last of the following lines that are deeper than this one, or close a bracket."""
        width = len(_indent(self.lines[at]))
        while (following := self._next_code(at + 1)) < len(self.lines):
            line = self.lines[following]
            if len(_indent(line)) <= width and not line[width:].startswith((")", "]", "}")):
                break
            at = following
        return at

    def _logical_line(self, at: int) -> list[str] | None:
        """Its masked lines, if its brackets and strings are all closed."""
        size = 1
        while at + size // 4 < len(self.lines):
            text = "\n".join(self.lines[at : at + size]) + "\n"
            code, depth = mask(text).code, 0
            for stop in _STOPS.finditer(code):
                depth += (stop[0] in "([{") - (stop[0] in ")]}")
                if depth <= 0 and stop[0] == "\n":
                    if _closes_strings(text[: stop.start()]):
                        return _split_like(text[: stop.start()], code)
                    break
            size *= 4
        return None

    def _readable(self, at: int) -> _Statement | None:
        code = self._logical_line(at)
        if code is None or self._runs_into_next_docstring(at, at + len(code) - 1):
            return None
        statement = _Statement(at, at + len(code) - 1, _indent(self.lines[at]), _keyword(code))
        if code[-1].rstrip().endswith(":"):
            statement.colon = len(code[-1].rstrip())
        text = "\n".join(self.lines[at : statement.last + 1]).lstrip()
        if statement.colon:
            text += "\n case 1: 0" if statement.keyword == "match" else "\n  0"
        if statement.keyword == "case" or (code[0].split()[:1] == ["case"] and host_error(text)):
            text, statement.keyword = f"match 1:\n {text}", "case"
        before, after = _BEFORE.get(statement.keyword, ""), _AFTER.get(statement.keyword, "")
        try:
            check_syntax(Source("", f"{before}\n{text}\n{after}\n"))
        except SourceError:
            return None
        return statement

    def _runs_into_next_docstring(self, first: int, last: int) -> bool:
        """Quotes that were just typed pair with those which open the next docstring."""
        return (
            last > first
            and self.lines[last].strip() in self._unpaired
            and self.lines[last - 1].rstrip().endswith(":")
        )

    def _stand_in(self, at: int) -> _Statement:
        """Replace an unreadable statement. Its block, and the names that it binds, are kept."""
        line = self.lines[at]
        code = mask(line).code.rstrip()
        statement = _Statement(at, at, _indent(line), _keyword([code]))
        if statement.keyword == "@" or not (statement.keyword or code.endswith(":")):
            if _open_brackets(code) > 0 or code.endswith("\\"):
                statement.last = self._end_of_indented(at)
            assigned = _ASSIGNED.match(line)
            stand_in = f"{assigned[1]} {_UNKNOWN}" if assigned else "pass"
            if statement.keyword == "@":
                stand_in = f"@{_UNKNOWN}"
            self._rewrite(statement, "pass" if host_error(stand_in.lstrip("@")) else stand_in)
            return statement
        statement.last = self._end_of_header(at, code)
        header = _definition("\n".join(self.lines[at : statement.last + 1]))
        self._rewrite(statement, header or _STAND_INS.get(statement.keyword, _ANY_TEST))
        return statement

    def _end_of_header(self, at: int, code: str) -> int:
        """The line that closes its brackets, if it is seen to span lines."""
        if _open_brackets(code) > 0 and not code.endswith(":"):
            for number in range(at + 1, self._end_of_indented(at) + 1):
                later = mask(self.lines[number]).code.strip()
                if later.endswith(":") or later.startswith(")"):
                    return number if _open_brackets(later) < 0 or later[0] == ")" else at
        return at

    # Rewriting a statement

    def _rewrite(self, statement: _Statement, code: str) -> None:
        self.faults.add(statement.first)
        line = statement.indent + code if code else ""
        blanks = [""] * (statement.last - statement.first)
        # A header goes last, where its block can be added to it.
        self.lines[statement.first : statement.last + 1] = [*blanks, line]
        statement.keyword = _keyword([code])
        statement.colon = len(line) if code.endswith(":") else 0

    def _rehead(self, statement: _Statement, header: str) -> None:
        """Give a clause another header. A block on the same line stays in its columns."""
        line = self.lines[statement.last]
        code = mask(line).code.rstrip()
        start = len(code) - len(code.partition(":")[2].lstrip())
        self._rewrite(statement, header)
        if not code.endswith(":"):
            inline = header.ljust(start - len(statement.indent)) + line[start:]
            fits = len(statement.indent + header) <= start and header == _ANY_TEST
            is_kept = fits and not host_error(inline)
            self._rewrite(statement, inline if is_kept else f"{header} pass")
            statement.keyword, statement.colon = _keyword([header]), 0

    def _give_body(self, header: _Statement) -> None:
        if header.keyword == "match":
            self._rewrite(header, _ANY_TEST)
        self.faults.add(header.first)
        line = self.lines[header.last]
        self.lines[header.last] = f"{line[: header.colon]} pass{line[header.colon :]}"

    def _pull_back(self, statement: _Statement, block: _Block) -> None:
        """Fill the room before a statement that is too deep with one that does nothing."""
        room = len(statement.indent) - len(block.indent)
        is_simple = not statement.keyword and statement.first not in self.faults
        if not is_simple or room < 2 or block.owner == "match":
            statement.indent = block.indent
            self._rewrite(statement, "case _: pass" if block.owner == "match" else "pass")
        else:
            self.faults.add(statement.first)
            code = self.lines[statement.first].lstrip()
            self.lines[statement.first] = block.indent + "0;".ljust(room) + code


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())].rpartition("\f")[2]


def _keyword(code: list[str]) -> str:
    found = _KEYWORD.match(code[0]) or _SOFT_KEYWORD.match("\n".join(code))
    return found[found.lastindex or 0] if found else ""


def _open_brackets(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _closes_strings(text: str) -> bool:
    return mask(f"{text}\n#").comments[-1:] == [(len(text) + 1, "#")]


def _split_like(text: str, code: str) -> list[str]:
    """The mask hides the line ends inside strings."""
    starts = Source("", text).line_starts
    return [code[start : end - 1] for start, end in pairwise(starts)]


def _definition(header: str) -> str | None:
    """The plainest header with the name and the parameters of an unreadable one."""
    code = mask(header).code
    if not (defined := _DEFINED.match(code)) or iskeyword(defined[2]):
        return None
    if defined[1] == "class":
        return f"class {defined[2]}:"
    names = [
        found[1]
        for found in re.finditer(r"[(,][\s*]*([^\W\d]\w*)", code)
        if _open_brackets(code[: found.start(1)]) == 1 and not iskeyword(found[1])
    ]
    return f"{' '.join(defined[1].split())} {defined[2]}({', '.join(dict.fromkeys(names))}):"
