"""Tells Python from the other things that a cell can hold."""

import ast
import warnings


def parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def is_code(line: str) -> bool:
    """Neither blank nor a comment."""
    return line.strip()[:1] not in ("", "#")


def margin_of(lines: list[str]) -> str:
    """The indentation of the first line of code."""
    first = next(filter(is_code, lines), "")
    return first[: len(first) - len(first.lstrip(" \t"))]


def cell_parses(lines: list[str]) -> bool:
    """IPython strips a cell's margin."""
    return parses("\n".join(["if 1:", *lines] if margin_of(lines) else lines))
