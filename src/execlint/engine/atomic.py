"""Writes a file whole or not at all."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from pathlib import Path

from execlint.engine.discovery.roots import StrPath
from execlint.engine.interruptions import uninterrupted
from execlint.errors import UsageError


def write_whole(path: StrPath, data: bytes) -> None:
    """Keeps an existing file's mode and owner, and writes through a link of either kind."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A device or a pipe must not be replaced.
            return
        with uninterrupted():
            if is_hard_linked(path):
                Path(path).write_bytes(data)  # A new file would split it from its other names.
            else:
                _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise UsageError(f"cannot write {os.fspath(path)}: {error.strerror}") from error


def is_hard_linked(path: StrPath) -> bool:
    return os.path.isfile(path) and os.stat(path).st_nlink > 1


def _replace(target: Path, data: bytes) -> None:
    old = target.stat() if target.exists() else None
    if old and not os.access(target, os.W_OK):
        raise PermissionError(0, "it is read-only")
    draft = target.with_name(f".execlint-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if old:
                _copy_access(old, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_access(old: os.stat_result, draft: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # Only root may give a file away.
            os.chown(draft, old.st_uid, old.st_gid)
    draft.chmod(stat.S_IMODE(old.st_mode))
