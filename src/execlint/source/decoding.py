"""Bytes to text, as Python reads them."""

from __future__ import annotations

import codecs
import re

from execlint.source.text import SourceError

LINE_END = re.compile(r"\r\n?|\n")
"""Not `str.splitlines`, which also ends a line at a form feed or U+2028."""
# `tokenize.detect_encoding` is stricter than the interpreter: it refuses a Latin-1 comment above
# the coding line, and does not split at a lone CR.
_CODING_LINE = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
# Python drops Emacs's suffixes, as in `utf-8-unix`, from these two families only.
_FAMILIES = {
    "utf-8": re.compile(r"utf-8(-.*)?"),
    "latin-1": re.compile(r"(latin-1|iso-8859-1|iso-latin-1)(-.*)?"),
}
_WIDE_MARKS = {
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def wide_encoding(data: bytes) -> str | None:
    """Name the encoding of a UTF-16 or UTF-32 file, with or without a byte order mark."""
    for name, marks in _WIDE_MARKS.items():
        if data.startswith(marks):
            return name
    zeros = [byte == 0 for byte in data[:8]]
    return "UTF-16" if zeros in ([True, False] * 4, [False, True] * 4) else None


def encoding_of(data: bytes) -> str:
    """The codec that Python reads these bytes with."""
    declared = _declared_encoding(data.removeprefix(codecs.BOM_UTF8))
    if not data.startswith(codecs.BOM_UTF8):
        return declared
    if declared != "utf-8":
        raise SourceError(f"has a UTF-8 byte order mark but declares the encoding {declared}", 1)
    return "utf-8-sig"


def _declared_encoding(data: bytes) -> str:
    found = _CODING_LINE.match(data)
    if not found:
        return "utf-8"
    name = found[1].decode("ascii")
    plain = name.lower().replace("_", "-")
    return next((family for family, names in _FAMILIES.items() if names.fullmatch(plain)), name)


def decode(data: bytes) -> str:
    """The text, with no byte order mark and only LF line ends."""
    if b"\0" in data:
        if wide := wide_encoding(data):
            raise SourceError(f"is encoded as {wide}, which Python cannot read; save as UTF-8", 1)
        raise SourceError("contains a NUL byte", _line_of(data, data.index(b"\0")))
    encoding = encoding_of(data).removesuffix("-sig")
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _undecodable(data, encoding, error.start) from error
    except LookupError as error:
        raise SourceError(
            f"declares an unknown encoding, {encoding}", _coding_line(data)
        ) from error
    except (ValueError, Warning) as error:
        raise SourceError(f"cannot be decoded as {encoding}", _coding_line(data)) from error
    if encoding != "utf-8":
        _check_decoded(data, text, encoding)
    return text


def _check_decoded(data: bytes, text: str, encoding: str) -> None:
    """Refuse text that an unusual codec has made unreadable, where a sink could hide."""
    if "coding" not in text:
        raise SourceError(f"declares {encoding} but is not encoded so", _coding_line(data))
    if odd := re.search("[\0\r\ud800-\udfff]", text):
        line = text.count("\n", 0, odd.start()) + 1
        raise SourceError(f"decodes from {encoding} to the stray character {odd[0]!a}", line)


def _undecodable(data: bytes, encoding: str, offset: int) -> SourceError:
    reason = f"cannot be decoded as {encoding} (byte 0x{data[offset : offset + 1].hex()})"
    cure = "save it as UTF-8, or name its encoding in a coding line"
    return SourceError(f"{reason}; {cure}", _line_of(data, offset))


def _coding_line(data: bytes) -> int:
    return _line_of(data, data.find(b"coding"))


def _line_of(data: bytes, offset: int) -> int:
    before = data[:offset]
    return before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n") + 1
