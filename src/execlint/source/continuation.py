"""Where a statement goes on past the end of a line."""

from __future__ import annotations

import re

_TOKEN = re.compile(r"""\\.?|'''|\"\"\"|['"#()\[\]{}]""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class OpenTokens:
    """The string, brackets or backslash that carry a statement on to the next line."""

    def __init__(self) -> None:
        self._quote = ""
        self._brackets: list[str] = []
        self._continued = False

    @property
    def at_statement_start(self) -> bool:
        return not (self._quote or self._brackets or self._continued)

    @property
    def takes_comment(self) -> bool:
        """Whether a comment could follow the line last read."""
        return not (self._quote or self._continued)

    def closers(self) -> str:
        return self._quote + "".join(reversed(self._brackets))

    def read(self, line: str) -> None:
        self._continued = False
        position = 0
        while found := _TOKEN.search(line, position):
            token, position = found[0], found.end()
            if token == "\\":
                self._continued = True
            elif self._quote:
                if token.startswith(self._quote):
                    position = found.start() + len(self._quote)
                    self._quote = ""
            elif token == "#":
                break
            elif token[0] in "'\"":
                self._quote = token
            elif token in _CLOSERS:
                self._brackets.append(_CLOSERS[token])
            elif token in ")]}" and self._brackets:
                self._brackets.pop()
        if len(self._quote) == 1 and not self._continued:
            self._quote = ""
