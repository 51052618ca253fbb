"""Standard input, output and error: encodings, colour and closed pipes."""

from __future__ import annotations

import errno
import os
import sys
from typing import TextIO

from execlint.errors import UsageError
from execlint.report.escaping import printable
from execlint.report.options import WIDTH

_WIDEST = 120
_NARROWEST = 60


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    is_forced = os.environ.get("FORCE_COLOR", "0") not in ("", "0")
    return (is_terminal(sys.stdout) and _obeys_escape_codes()) or is_forced


def _obeys_escape_codes() -> bool:
    """A legacy Windows console would print them."""
    if sys.platform != "win32":
        return True  # Without loading rich, which would slow every start.
    from rich.console import detect_legacy_windows

    return not detect_legacy_windows()


def width() -> int:
    """Fixed unless a person is reading, so that piped output is the same everywhere."""
    if not is_terminal(sys.stdout):
        return WIDTH
    import shutil

    return max(_NARROWEST, min(_WIDEST, shutil.get_terminal_size().columns))


def utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def read_input() -> bytes:
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return sys.stdin.buffer.read()


def show(text: str) -> None:
    """Text for a person, escaped where the console's encoding lacks a character."""
    emit(_encoded(text, sys.stdout))


def emit(data: bytes) -> None:
    try:
        _write(data, sys.stdout)
    except OSError as error:
        # A reader that has gone, such as `head`, has all that it wants. Windows says EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise UsageError(f"cannot write to standard output: {error.strerror}") from error


def say(line: str) -> None:
    """One line on standard error."""
    try:
        _write(_encoded(f"{printable(line)}\n", sys.stderr), sys.stderr)
    except OSError:
        return  # There is nowhere left to complain.


def _encoded(text: str, stream: TextIO | None) -> bytes:
    return text.encode(stream.encoding if stream else "utf-8", errors="backslashreplace")


def _write(data: bytes, stream: TextIO | None) -> None:
    if stream is None:
        return
    try:
        stream.flush()
        stream.buffer.write(data)
        stream.buffer.flush()
    except OSError:
        # Or Python would try the rest again as it exits, and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
