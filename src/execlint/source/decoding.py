"""Bytes to text, as Python reads them."""

from __future__ import annotations

import io
import re
import tokenize

from execlint.source.text import SourceError

LINE_END = re.compile(r"\r\n?|\n")
"""Not `str.splitlines`, which also ends a line at a form feed or U+2028."""


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encoding_of(data: bytes) -> str:
    """Return the codec that Python reads these bytes with."""
    if data[:1].isascii() and b"coding" not in data:
        return "utf-8"  # Nearly every file, and many times quicker.
    # Unlike the interpreter, `tokenize` refuses a Latin-1 comment above the coding line.
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="replace")
    try:
        return tokenize.detect_encoding(lambda: lines.readline().encode())[0]
    except SyntaxError as error:
        reason = f"has a coding line that Python refuses ({error.msg})"
        raise SourceError(reason, _coding_line(data)) from error


def decode(data: bytes) -> str:
    """Return the text, with no byte order mark and only LF line ends."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        reason = "contains a NUL byte, as UTF-16 and UTF-32 do; save it as UTF-8"
        raise SourceError(reason, _line_of(data, data.index(b"\0")))
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        reason = (
            f"cannot be decoded as {encoding} (byte {error.object[error.start]:#04x}); "
            "save it as UTF-8, or name its encoding in a coding line"
        )
        raise SourceError(reason, _line_of(error.object, error.start)) from error
    except (LookupError, ValueError, Warning) as error:
        raise SourceError(f"cannot be decoded as {encoding}", _coding_line(data)) from error
    if not encoding.startswith("utf-8"):
        _check_decoded(data, text, encoding)
    return text


def _check_decoded(data: bytes, text: str, encoding: str) -> None:
    """Refuse text that an unusual codec has made unreadable, where a sink could hide."""
    if "coding" not in text:
        raise SourceError(f"declares {encoding} but is not encoded so", _coding_line(data))
    if stray := re.search("[\0\r\ud800-\udfff]", text):
        line = text.count("\n", 0, stray.start()) + 1
        raise SourceError(f"decodes from {encoding} to the stray character {stray[0]!a}", line)


def _coding_line(data: bytes) -> int:
    return _line_of(data, data.find(b"coding"))


def _line_of(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1
