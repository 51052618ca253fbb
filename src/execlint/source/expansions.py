"""What IPython does with `{expression}` and `$name` in a magic or a shell command."""

from __future__ import annotations

import re

from execlint.source.cell_syntax import parses

_EXPANSION = re.compile(r"\{\{|\}\}|\$\$|(?<!\$)\{([^{}#]+)\}|\$([^\W\d][\w.]*+)")
_CALL = re.compile(r"(?<!\{)\{([^{}#]*\([^{}#]*)\}")
_PYTHON = r"(?:python[\d.]*|pypy3?|executable\}?)"
_TEXT_FOR_PYTHON = re.compile(
    rf"{_PYTHON}\s(?:.{{0,200}}\s)?(?:-[a-zA-Z]*c|<<<)|\|.{{0,200}}{_PYTHON}"
)


def command_as_python(command: str) -> str:
    """A shell command that may hand a variable to Python, or else only the calls in its braces."""
    if _TEXT_FOR_PYTHON.search(command) and (text := filled_in(command.lstrip("!"))):
        return f'__import__("os").system({text})'
    return calls_in(command)


def calls_in(command: str) -> str:
    """Keep the calls that IPython evaluates, as in `!echo {eval(text)}`, at their columns."""
    kept = "0"
    for found in _CALL.finditer(command):
        if _is_expression(found[1]):
            kept = kept.ljust(found.start()) + f";{found[1]}"
    return kept


def filled_in(text: str) -> str | None:
    """An expression for the text with its variables put in. None if it has none."""
    parts, done = [], 0
    for found in _EXPANSION.finditer(text):
        expression = found[1] or (found[2] or "").rstrip(".")
        if expression and _is_expression(expression):
            parts += [repr(text[done : found.start()]), f"str({expression})"]
            done = found.end()
    whole = [part for part in (*parts, repr(text[done:])) if part != "''"]
    return " + ".join(whole) if parts else None


def _is_expression(text: str) -> bool:
    return parses(f"({text})") and parses(f"0;{text}")
