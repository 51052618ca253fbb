"""What a shell and a terminal do elsewhere, and a program must do for itself on Windows."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Iterable

IS_WINDOWS = sys.platform == "win32"
_STANDARD_OUTPUT = -11
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x4


def expanded(paths: Iterable[str]) -> tuple[str, ...]:
    """A pattern that matches nothing is kept, to be reported as missing."""
    found: list[str] = []
    for path in paths:
        is_pattern = IS_WINDOWS and not os.path.lexists(path)
        found += (is_pattern and sorted(glob.glob(path, recursive=True))) or [path]
    return tuple(found)


def enable_colour() -> bool:
    """Ask the console to obey escape codes. A legacy one refuses, and would print them."""
    if not IS_WINDOWS:
        return True
    import ctypes

    kernel32 = vars(ctypes)["WinDLL"]("kernel32")  # Type checkers elsewhere do not know it.
    kernel32.GetStdHandle.restype = ctypes.c_void_p
    console, mode = ctypes.c_void_p(kernel32.GetStdHandle(_STANDARD_OUTPUT)), ctypes.c_ulong()
    return bool(
        kernel32.GetConsoleMode(console, ctypes.pointer(mode))
        and kernel32.SetConsoleMode(console, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)
    )
