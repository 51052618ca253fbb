"""Unified diffs of bytes, as `git apply` takes them."""

from __future__ import annotations

import difflib
import io
import os
import re


def unified_diff(path: str, before: bytes | None, after: bytes) -> bytes:
    """`before` is None for a new file."""
    old, new = (_quoted(os.fsencode(f"{side}/{path}")) for side in "ab")
    # git ends a name that holds a space with a tab, and lines at LF only.
    tab = b"\t" if " " in path else b""
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        io.BytesIO(before or b"").readlines(),
        io.BytesIO(after).readlines(),
        b"/dev/null" if before is None else old + tab,
        new + tab,
    )
    ended = (
        line if line[-1:] == b"\n" else line + b"\n\\ No newline at end of file\n" for line in lines
    )
    mode = b"new file mode 100644\n" if before is None else b""
    return b"diff --git %s %s\n%s%s" % (old, new, mode, b"".join(ended))


def _quoted(name: bytes) -> bytes:
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f-\xff]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
