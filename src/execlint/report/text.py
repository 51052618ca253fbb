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


def cells(text: str) -> int:
    """How many columns of a terminal it takes."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def cut_to(text: str, columns: int) -> str:
    """The longest start that fits, and at least one character."""
    text = text[: max(columns, 1)]
    while len(text) > 1 and cells(text) > columns:
        text = text[:-1]
    return text


def excerpt(line: str, limit: int, column: int = 1) -> str:
    """A source line without its indentation, cut to `limit` so that `column` stays in view."""
    indentation = len(line) - len(line.lstrip())
    focus = max(column - 1, indentation)
    fits = len(line.strip()) <= limit or focus - indentation <= limit // 2
    start = indentation if fits else focus
    shown = printable(line.rstrip()[start : start + limit + 1].replace("\t", " "))
    if start > indentation:
        shown = _CUT + shown
    return shown if cells(shown) <= limit else cut_to(shown, limit - len(_CUT)) + _CUT


def shortened_path(path: str, limit: int) -> str:
    """With folders taken from its middle until it fits."""
    parts = path.split("/")
    for dropped in range(1, len(parts)):
        if cells(path) <= limit:
            break
        head = parts[: min(1, len(parts) - 1 - dropped)]
        path = "/".join([*head, _CUT, *parts[len(head) + dropped :]])
    if cells(path) <= limit:
        return path
    return _CUT + cut_to(path[::-1], limit - len(_CUT))[::-1]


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


def wrap(prose: str, width: int, hanging: int = 0, *, split: bool = False) -> list[str]:
    """Printable lines. Code spans and commands stay whole, so that they can be copied.

    All lines but the first get `hanging` fewer columns. With `split`, no line is ever longer.
    """
    words = re.findall(r"(?:`[^`]+`|execlint remedy \w+|\S)+", printable(prose))
    if cells(whole := " ".join(words)) <= width:
        return [whole]
    lines = [""]
    words.reverse()
    while words:
        word = words.pop()
        room = width - hanging if len(lines) > 1 else width
        # A break can move `::` to the start of a line.
        longer = f"{lines[-1]} {word}" if lines[-1] else printable(word)
        if cells(longer) <= room or not (lines[-1] or split):
            lines[-1] = longer
        elif split and " " in word and (not lines[-1] or cells(word) > width - hanging):
            words += word.split()[::-1]
        elif lines[-1]:
            lines.append("")
            words.append(word)
        else:
            lines[-1] = cut_to(longer, room)
            words += filter(None, [longer[len(lines[-1]) :]])
    return lines
