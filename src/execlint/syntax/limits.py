"""Bounds on what is handed to a parser, and the stack that those bounds assume."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from execlint.source.text import Source, SourceError
from execlint.syntax.mask import FILLER, mask
from execlint.syntax.outline import Piece, class_members, pieces

MAX_CHARACTERS = 8_000_000
MAX_CODE = 1_000_000
"""Characters, apart from white space, comments, the inside of strings and oversized statements."""
MAX_STATEMENT = 500_000
"""Characters, counted in the same way."""
MAX_BRANCHES = 2_000
"""In one function or other statement. Some questions cost the square of their number."""
TOO_COMPLEX = f"too complex to analyse: over {MAX_BRANCHES:,} branches"
MAX_BRACKETS = 200
"""Python's own limit."""
MAX_CHAIN = 3_000
"""Operators and calls that hang from one another."""
_STACK_BYTES = 250 * 2**20
_RECURSION = 1_000_000

_LINKS = re.compile(r"[-+*/%@&|^~<>.(\[{)\]},;\n]|(?<![^\W\d])(?:and|or|not|if|lambda|await)\b")
_BRANCH_WORDS = ("if", "elif", "and", "or", "for", "while", "except", "case", "lambda")
_BRANCH = re.compile(rf"(?<![^\W\d])(?:{'|'.join(_BRANCH_WORDS)})\b")

T = TypeVar("T")


def check_size(source: Source) -> None:
    text = source.text
    if len(text) > MAX_CHARACTERS:
        raise SourceError(f"too large to analyse: over {MAX_CHARACTERS:,} characters")
    if len(text) > MAX_CODE and _size(text, 0, len(text)) > MAX_CODE:
        code = mask(text).code
        statements = (part for piece in pieces(code, 0, len(code)) for part in _parts(code, piece))
        sizes = (_size(code, statement.start, statement.end) for statement in statements)
        if sum(size for size in sizes if size <= MAX_STATEMENT) > MAX_CODE:
            raise SourceError(f"too large to analyse: over {MAX_CODE:,} characters of code")


def _size(code: str, start: int, end: int) -> int:
    return end - start - sum(code.count(blank, start, end) for blank in f" \t\n{FILLER}")


def _parts(code: str, statement: Piece) -> list[Piece]:
    """Return the members of a class, and any other statement as a whole."""
    return (statement.keyword == "class" and class_members(code, statement)) or [statement]


def is_oversized(code: str, start: int, end: int) -> bool:
    """Whether a statement in masked code would cost a parser many seconds and a gigabyte."""
    return end - start > MAX_STATEMENT and _size(code, start, end) > MAX_STATEMENT


def has_too_many_branches(code: str, start: int, end: int) -> bool:
    # To count the letters alone is many times quicker, and can only find more.
    return (
        end - start > MAX_BRANCHES
        and sum(code.count(word, start, end) for word in _BRANCH_WORDS) > MAX_BRANCHES
        and len(_BRANCH.findall(code, start, end)) > MAX_BRANCHES
    )


def check_nesting(source: Source, code: str, start: int) -> None:
    """libcst recurses in native code, where running out of stack or memory kills the process.

    `code` is the mask of some statements, and stands for the source from `start` on.
    """
    if _is_small(code, 0, len(code)):
        return
    indent = code[: len(code) - len(code.lstrip(" \t"))]
    for piece in pieces(code, 0, len(code), indent):
        if not _is_small(code, piece.start, piece.end) and (excess := _excess(code, piece)):
            line, _, cell = source.position(start + excess[0])
            raise SourceError(excess[1], line, cell)


def _is_small(code: str, start: int, end: int) -> bool:
    """Return whether a span has too few characters to pass any limit."""
    if end - start < MAX_BRACKETS:
        return True
    brackets = sum(code.count(bracket, start, end) for bracket in "([{")
    return brackets < MAX_BRACKETS and _size(code, start, end) < min(MAX_CHAIN, MAX_STATEMENT)


@dataclass(slots=True)
class _Level:
    """Bounds the height of the tree for the text in one pair of brackets, or outside all."""

    links: int = 0
    """The operators in the present item."""
    inner: int = 0
    """The tallest brackets in the present item."""
    tallest: int = 0
    """Among the earlier items."""

    def end_item(self) -> int:
        self.tallest = max(self.tallest, self.links + self.inner)
        self.links = self.inner = 0
        return self.tallest


def _excess(code: str, statement: Piece) -> tuple[int, str] | None:
    """Where a statement first passes a limit, and which."""
    for part in _parts(code, statement):
        if has_too_many_branches(code, part.start, part.end):
            return part.start, TOO_COMPLEX
    start, end = statement.start, statement.end
    if is_oversized(code, start, end):
        return start, f"too large to analyse: a statement of over {MAX_STATEMENT:,} characters"
    level = _Level()
    outer: list[_Level] = []
    for link in _LINKS.finditer(code, start, end):
        token, at = link[0], link.start()
        if token in "([{":
            level.links += 1
            outer.append(level)
            level = _Level()
        elif token in ")]}" and outer:
            height, level = level.end_item(), outer.pop()
            level.inner = max(level.inner, height)
        elif token in ",;" or (token == "\n" and not outer and code[at - 1] != "\\"):
            level.end_item()
        elif token != "\n":
            level.links += 1
        if len(outer) > MAX_BRACKETS:
            return at, f"nested too deeply: over {MAX_BRACKETS} open brackets"
        if level.links + level.inner > MAX_CHAIN:
            return at, f"nested too deeply: a chain of over {MAX_CHAIN:,} operators or calls"
    return None


def with_deep_stack(work: Callable[[], T]) -> T:
    """Run `work` on a thread whose stack holds anything within the limits."""
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    recursion = sys.getrecursionlimit()
    sys.setrecursionlimit(max(recursion, _RECURSION))
    try:
        _start_deep_thread(run).join()
    finally:
        sys.setrecursionlimit(recursion)
    if errors:
        raise errors[0]
    return results[0]


def _start_deep_thread(run: Callable[[], None]) -> threading.Thread:
    """The stack size is a setting of the whole process, so it is put back at once."""
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
    except RuntimeError as error:
        raise MemoryError(f"no room for a stack of {_STACK_BYTES // 2**20} MB") from error
    finally:
        threading.stack_size(usual)
    return thread
