"""Python text with its comments and string contents blanked, at unchanged offsets.

This is what lets the gate and the outline tell code from prose without a parser, on any host and
for any version of the language. A string keeps `OPEN` and `CLOSE` at its ends, and an f-string
keeps the braces and code of its fields.
"""

from __future__ import annotations

import re
import sys
from typing import NamedTuple

OPEN, CLOSE, FILLER = '"', "'", "?"
MAX_STRING_NESTING = 150

_IN_FIELD = re.compile(r"""[#"'()\[\]{}:]|!(?!=)""")
_IN_FORMAT = re.compile(r"""\\N\{[^{}"']*\}|\\[^{}]|[{}"'\n]""")
_IN_RAW_FORMAT = re.compile(r"""\\[^{}]|[{}"'\n]""")
_PLAIN_FIELD = re.compile(r"[\w.]++\}")
_FORMAT_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])\Z", re.IGNORECASE)
_PLAIN_STRING = re.compile(
    "|".join(
        rf"{q * 3}[^{q}\\]*+(?:(?:\\.|{q}(?!{q * 2}))[^{q}\\]*+)*{q * 3}"
        rf"|(?!{q * 3}){q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}"
        for q in "\"'"
    ),
    re.DOTALL,
)
_TO_NEXT = re.compile(
    rf"""([^#"']*+)(?:(?<![fFtTrR])({_PLAIN_STRING.pattern})|(#[^\n]*+)|.)""", re.DOTALL
)


class Mask(NamedTuple):
    code: str
    """Past a string that never ends, the text is left as it was."""
    comments: list[tuple[int, str]]


def mask(text: str, until: int = sys.maxsize) -> Mask:
    """What starts past `until` may be left as it was."""
    return _Masker(text).run(until)


def comments(text: str) -> list[tuple[int, str]]:
    """The offset and text of each real comment."""
    return mask(text).comments


class _Unterminated(Exception):
    pass


class _Masker:
    def __init__(self, text: str) -> None:
        self.text = text
        self.done = 0
        self.pieces: list[str] = []
        self.comments: list[tuple[int, str]] = []

    def run(self, until: int) -> Mask:
        text, pieces = self.text, self.pieces
        try:
            while self.done <= until and (found := _TO_NEXT.match(text, self.done)):
                # Comments and plain strings are blanked here, without a further call.
                code, string, comment = found.groups()
                if string:
                    pieces += (code, OPEN, FILLER * (len(string) - 2), CLOSE)
                elif comment:
                    pieces += (code, " " * len(comment))
                    self.comments.append((found.end(1), comment))
                else:
                    self._comment_or_string(found.end(1), 0)
                    continue
                self.done = found.end()
        except _Unterminated:
            pass
        return Mask("".join(pieces) + text[self.done :], self.comments)

    def _put(self, start: int, replacement: str) -> None:
        self.pieces += (self.text[self.done : start], replacement)
        self.done = start + len(replacement)

    def _fill(self, end: int, last: str) -> None:
        self._put(self.done, FILLER * (end - self.done - 1) + last)

    def _comment_or_string(self, start: int, nesting: int) -> None:
        text = self.text
        if text[start] == "#":
            end = text.find("\n", start)
            comment = text[start:end] if end >= 0 else text[start:]
            self.comments.append((start, comment))
            self._put(start, " " * len(comment))
        elif text[start - 1] in "fFtTrR" and (
            prefix := _FORMAT_PREFIX.search(text, max(start - 2, 0), start)
        ):
            quote = text[start] * (3 if text.startswith(text[start] * 3, start) else 1)
            self._put(start, OPEN.ljust(len(quote), FILLER))
            stops = _IN_RAW_FORMAT if "r" in prefix[0].lower() else _IN_FORMAT
            self._format_text(quote, stops, nesting + 1, in_spec=False)
        elif string := _PLAIN_STRING.match(text, start):
            self._put(start, OPEN + FILLER * (string.end() - start - 2) + CLOSE)
        else:
            raise _Unterminated

    def _format_text(self, quote: str, stops: re.Pattern[str], nesting: int, in_spec: bool) -> None:
        """Blank up to the end of the f-string, or of the field whose format spec this is."""
        position = self.done
        while nesting <= MAX_STRING_NESTING and (found := stops.search(self.text, position)):
            stop, position = found[0], found.end()
            if self.text.startswith(quote, found.start()):
                if in_spec:
                    break
                return self._fill(found.start() + len(quote), CLOSE)
            if stop == "}" and in_spec:
                return self._fill(position, "}")
            if stop == "\n" and len(quote) == 1 and not in_spec:
                break
            if stop == "{" and not in_spec and self.text.startswith("{", position):
                position += 1
            elif stop == "{":
                self._fill(position, "{")
                if plain := _PLAIN_FIELD.match(self.text, position):
                    self._put(plain.end(), "")
                else:
                    self._field(quote, stops, nesting)
                position = self.done
        raise _Unterminated

    def _field(self, quote: str, stops: re.Pattern[str], nesting: int) -> None:
        position, depth = self.done, 0
        while found := _IN_FIELD.search(self.text, position):
            stop, position = found[0], found.end()
            if stop in "#\"'":
                self._comment_or_string(found.start(), nesting)
                position = self.done
            elif stop in "([{":
                depth += 1
            elif depth:
                depth -= stop in ")]}"
            else:
                self._put(found.start(), "")
                return self._format_text(quote, stops, nesting + 1, in_spec=True)
        raise _Unterminated
