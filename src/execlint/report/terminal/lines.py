"""Lines of styled text that fit a width."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from execlint.finding import Finding
from execlint.report.escaping import printable
from execlint.report.fitting import cells, cut_to, wrap

Span = tuple[str, str]
"""Printable text and its style: the parameters of an ANSI colour code, or nothing."""
Line = list[Span]

BOLD, DIM, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = "1", "2", "31", "32", "33", "34", "35", "36"
_SEVERITY_COLOURS = {"critical": MAGENTA, "high": RED, "medium": YELLOW, "note": BLUE}


def painted(lines: Iterable[Line], colour: bool) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text

    return "".join("".join(starmap(paint, line)) + "\n" for line in lines)


def gap(columns: int) -> Span:
    return " " * columns, ""


def padded(text: str, style: str, columns: int) -> Line:
    return [(text, style), gap(columns - cells(text))]


def tag(finding: Finding) -> Span:
    return f"{finding.severity}[{finding.code}]", f"{BOLD};{_SEVERITY_COLOURS[finding.severity]}"


def width_of(line: Line) -> int:
    return sum(cells(text) for text, _ in line)


def paragraph(head: Line, text: str, style: str, margin: int, width: int) -> Iterator[Line]:
    """`text` goes on after `head`, and its further lines start at `margin`."""
    room = width - width_of(head)
    first, *rest = wrap(text, room, room - (width - margin), split=True)
    yield [*head, (first, style)]
    yield from ([gap(margin), (line, style)] for line in rest)


def long_place(head: Line, place: str, width: int) -> Iterator[Line]:
    """Whole if at all possible, since terminals and editors make it a link."""
    first, *rest = _folders(place, width - width_of(head))
    yield [*head, (first, BLUE)]
    yield from ([gap(width_of(head)), (printable(piece), BLUE)] for piece in rest)


def command(words: Sequence[str], margin: int, width: int) -> Iterator[Line]:
    """Broken only as a shell allows, so that it can be pasted."""
    room = width - len(" \\")
    lines = [" " * margin + " ".join(words[:2])]
    for word in map(printable, words[2:]):
        quoted = shlex.quote(word)
        if cells(f"{lines[-1]} {quoted}") <= room:
            lines[-1] += f" {quoted}"
            continue
        lines[-1] += " \\"
        if cells(quoted) <= room:
            lines.append(" " * min(margin + 2, room - cells(quoted)) + quoted)
        else:
            *pieces, last = (printable(shlex.quote(part)) for part in _folders(word, room - 2))
            lines += [*(f"{piece}\\" for piece in pieces), last]
    return ([(printable(line), CYAN)] for line in lines)


def _folders(path: str, room: int) -> list[str]:
    """A path in pieces that fit, broken after a slash where there is one."""
    pieces = [""]
    for part in re.findall(r"[^/]*/|[^/]+", path):
        if pieces[-1] and cells(pieces[-1] + part) > room:
            pieces.append("")
        while cells(part) > room:
            pieces[-1:] = [head := cut_to(part, room), ""]
            part = part[len(head) :]
        pieces[-1] += part
    return pieces
