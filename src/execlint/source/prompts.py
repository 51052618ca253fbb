"""Code pasted from a console, with its prompts, which IPython takes off."""

from __future__ import annotations

import re

from execlint.source.cell_syntax import cell_parses, parses

_FIRST = re.compile(r"\s*(?:>>>|In \[\d+\]:)(?: |$)")
_ANY = re.compile(r"\s*(?:>>>|In \[\d+\]:|\.{3,}:?)(?: |$)")


def prompt_width(lines: list[str]) -> int:
    """Of the first prompt, in a cell that opens with one. Otherwise 0."""
    first = next((line for line in lines if line.strip()[:1] not in ("", "#", "%")), "")
    found = _FIRST.match(first)
    return found.end() if found else 0


def without_prompts(lines: list[str]) -> list[str]:
    return [line[found.end() :] if (found := _ANY.match(line)) else line for line in lines]


def without_output(lines: list[str], python: list[str]) -> list[str]:
    """If the cell is no Python as it is, drop what the console printed between the prompts."""
    if cell_parses(python):
        return python
    return [
        rewritten if _ANY.match(line) or parses(rewritten) else ""
        for line, rewritten in zip(lines, python, strict=True)
    ]
