"""Measures, cuts and wraps text to fit a number of columns."""

import re
import unicodedata

from execlint.report.escaping import printable

_CUT = "..."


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
