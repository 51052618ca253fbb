"""Text from the scanned tree, made safe and short enough to show."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from execlint.finding import Finding, Problem

# Controls, format characters (bidi overrides, zero widths), surrogates and line separators.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_CUT = "..."


def printable(text: str) -> str:
    """One line that neither a terminal nor a CI runner takes for a command.

    Whatever they would act on is spelt as a Python escape, so it can still be read.
    """
    if not text.isprintable():
        text = "".join(
            _escape(character) if unicodedata.category(character) in _UNPRINTABLE else character
            for character in text
        )
    if text.lstrip().startswith("::"):
        text = text.replace(":", r"\x3a", 1)
    return escape_log_commands(text, r"\x5b")


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode("ascii")


def escape_log_commands(text: str, bracket: str) -> str:
    """Respell the bracket of `##[` and `##vso[`, which CI runners obey anywhere in a line."""
    return text.replace("##[", f"##{bracket}").replace("##vso[", f"##vso{bracket}")


def excerpt(line: str, limit: int, column: int = 1) -> str:
    """A source line without its indentation, cut to `limit` so that `column` stays in view."""
    indentation = len(line) - len(line.lstrip())
    focus = max(column - 1, indentation)
    fits = len(line.strip()) <= limit or focus - indentation <= limit // 2
    start = indentation if fits else focus - limit // 4
    shown = printable(line.rstrip()[start : start + limit + 1].replace("\t", " "))
    if start > indentation:
        shown = _CUT + shown
    return shown if len(shown) <= limit else shown[: limit - len(_CUT)] + _CUT


def place(
    path: str, cell: int | None = None, line: int | None = None, column: int | None = None
) -> str:
    """`a.py:4:1`, or `n.ipynb:cell 2:4:1`."""
    parts = [path, cell and f"cell {cell}", line, column]
    return printable(":".join(str(part) for part in parts if part))


def finding_place(finding: Finding) -> str:
    return place(finding.path, finding.cell, finding.line, finding.column)


def problem_line(problem: Problem) -> str:
    where = place(problem.path, problem.cell, problem.line)
    return printable(f"{where}: not analysed: {problem.reason}")


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def code_spans(prose: str) -> list[tuple[str, bool]]:
    """The pieces of a text, each with whether it is code: in backticks, or a `_name`."""
    pieces = re.split(r"`([^`]+)`|\b(_\w+)", prose)
    return [(piece, bool(index % 3)) for index, piece in enumerate(pieces) if piece]


def wrap(prose: str, width: int, hanging: int = 0) -> list[str]:
    """Printable lines. Code spans and commands stay whole, so that they can be copied.

    All lines but the first get `hanging` fewer columns.
    """
    lines = [""]
    for word in re.findall(r"(?:`[^`]+`|execlint remedy \w+|\S)+", printable(prose)):
        room = width - hanging if len(lines) > 1 else width
        if lines[-1] and len(lines[-1]) + 1 + len(word) > room:
            lines.append(word)
        else:
            lines[-1] += f" {word}" if lines[-1] else word
    # A break can move `::` to the start of a line.
    return [printable(line) for line in lines]
