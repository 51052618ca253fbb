"""Bounds on what is handed to a parser, and the stack that those bounds assume."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from execlint.source.text import Source, SourceError

MAX_CHARACTERS = 8_000_000
MAX_BRACKETS = 200
"""Python's own limit."""
MAX_CHAIN = 10_000
"""Operators, calls and `elif` clauses that hang from one another."""
_STACK_BYTES = 250 * 2**20
_RECURSION = 100_000

_LINKS = re.compile(r"[-+*/%@&|^~<>.(\[{)\]},\n]|\b(?:and|or|not|if|elif|lambda|await)\b")

T = TypeVar("T")


def check_size(source: Source) -> None:
    if len(source.text) > MAX_CHARACTERS:
        raise SourceError(f"too large to analyse: over {MAX_CHARACTERS:,} characters")


def check_nesting(source: Source, code: str, start: int, end: int) -> None:
    """libcst recurses in native code, where running out of stack kills the process."""
    if end - start < MAX_CHAIN and sum(code.count(one, start, end) for one in "([{") < MAX_BRACKETS:
        return
    outer: list[int] = []
    chain = clauses = 0
    for link in _LINKS.finditer(code, start, end):
        token = link[0]
        if token in "([{":
            chain += 1
            outer.append(chain)
        elif token in ")]}":
            chain = outer.pop() if outer else 0
        elif token == "," or (token == "\n" and not outer and code[link.start() - 1] != "\\"):
            chain = outer[-1] if outer else 0
        elif token == "elif":
            clauses += 1
        elif token != "\n":
            chain += 1
        if len(outer) > MAX_BRACKETS:
            reason = f"nested too deeply: over {MAX_BRACKETS} open brackets"
        elif max(chain, clauses) > MAX_CHAIN:
            reason = f"nested too deeply: a chain of over {MAX_CHAIN:,} operators or clauses"
        else:
            continue
        line, _, cell = source.position(link.start())
        raise SourceError(reason, line, cell)


def with_deep_stack(work: Callable[[], T]) -> T:
    """Run `work` on a thread whose stack holds anything within the limits."""
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    recursion, stack = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(max(recursion, _RECURSION))
    try:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join()
    finally:
        threading.stack_size(stack)
        sys.setrecursionlimit(recursion)
    if errors:
        raise errors[0]
    return results[0]
