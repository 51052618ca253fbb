"""Unified diffs of bytes, as `git apply` takes them."""

from __future__ import annotations

import difflib
import io
import os
import re


def unified_diff(path: str, before: bytes, after: bytes) -> bytes:
    old, new = (_quoted(os.fsencode(f"{side}/{path}")) for side in "ab")
    # git ends a name that holds a space with a tab, and lines at LF only.
    tab = b"\t" if " " in path else b""
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        io.BytesIO(before).readlines(),
        io.BytesIO(after).readlines(),
        old + tab,
        new + tab,
    )
    ended = (
        one if one[-1:] == b"\n" else one + b"\n\\ No newline at end of file\n" for one in lines
    )
    return b"diff --git %s %s\n%s" % (old, new, b"".join(ended))


def _quoted(name: bytes) -> bytes:
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f-\xff]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
