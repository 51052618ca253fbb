"""Bounds on what is handed to a parser, and the stack that those bounds assume."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from execlint.source.text import Source, SourceError
from execlint.syntax.mask import FILLER
from execlint.syntax.outline import pieces

MAX_CHARACTERS = 8_000_000
MAX_STATEMENT = 1_000_000
"""Characters, apart from white space, comments and the inside of strings."""
MAX_BRACKETS = 200
"""Python's own limit."""
MAX_CHAIN = 10_000
"""Operators, calls and `elif` clauses that hang from one another."""
_STACK_BYTES = 250 * 2**20
_RECURSION = 100_000

_LINKS = re.compile(
    r"[-+*/%@&|^~<>.(\[{)\]},;\n]|(?<![^\W\d])(?:and|or|not|if|elif|lambda|await)\b"
)

T = TypeVar("T")


def check_size(source: Source) -> None:
    if len(source.text) > MAX_CHARACTERS:
        raise SourceError(f"too large to analyse: over {MAX_CHARACTERS:,} characters")


def is_oversized(code: str, start: int, end: int) -> bool:
    """Whether a statement in masked code would cost a parser many seconds and a gigabyte."""
    return end - start > MAX_STATEMENT and (
        end - start - sum(code.count(one, start, end) for one in f" \t\n{FILLER}") > MAX_STATEMENT
    )


def check_nesting(source: Source, code: str, start: int) -> None:
    """libcst recurses in native code, where running out of stack or memory kills the process.

    `code` is the mask of some statements, and stands for the source from `start` on.
    """
    if len(code) < MAX_BRACKETS or (
        len(code) < MAX_CHAIN and sum(map(code.count, "([{")) < MAX_BRACKETS
    ):
        return
    indent = code[: len(code) - len(code.lstrip(" \t"))]
    for piece in pieces(code, 0, len(code), indent):
        if excess := _excess(code, piece.start, piece.end):
            line, _, cell = source.position(start + excess[0])
            raise SourceError(excess[1], line, cell)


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


def _excess(code: str, start: int, end: int) -> tuple[int, str] | None:
    """Where a statement first passes a limit, and which."""
    if is_oversized(code, start, end):
        return start, f"too large to analyse: a statement of over {MAX_STATEMENT:,} characters"
    level, clauses = _Level(), 0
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
        elif token in ("elif", "lambda"):
            # These go on nesting past a line end or a comma.
            clauses += 1
        elif token != "\n":
            level.links += 1
        if len(outer) > MAX_BRACKETS:
            return at, f"nested too deeply: over {MAX_BRACKETS} open brackets"
        if level.links + level.inner > MAX_CHAIN or clauses > MAX_CHAIN:
            return at, f"nested too deeply: a chain of over {MAX_CHAIN:,} operators or clauses"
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
